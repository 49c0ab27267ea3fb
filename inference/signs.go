package inference

import (
	"math"

	onnx "github.com/gomlx/compute-onnx/support/protos"
)

// The further outputs, each of one float32, by which a translator can speak of its own picture.
const (
	DoubtOutput   = "doubt"
	NoveltyOutput = "novelty"
)

// Signs are those outputs. Each is nil if the network does not give it.
type Signs struct {
	// Doubt, from 0 to 1, ranks pictures by how likely their lesions are wrong.
	Doubt *float64 `json:"doubt"`
	// Novelty is the scan's distance from those that the network learned on. Nearly all such scans lie under 1.
	Novelty *float64 `json:"novelty"`
}

// IsSign reports whether an output is one of the Signs.
func IsSign(output *onnx.ValueInfoProto) bool {
	return (output.Name == DoubtOutput || output.Name == NoveltyOutput) && elementType(output) == onnx.TensorProto_FLOAT
}

func signsOf(outputs map[string][]float32) Signs {
	number := func(values []float32) *float64 {
		if len(values) != 1 || math.IsNaN(float64(values[0])) || math.IsInf(float64(values[0]), 0) {
			return nil
		}
		return new(float64(values[0]))
	}
	return Signs{number(outputs[DoubtOutput]), number(outputs[NoveltyOutput])}
}
