package inference

import (
	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"
)

// withFixedSize returns the model with its working size written into its input, if it is a translator that has one.
// DirectML and CoreML compile only for fixed sizes, and on any GPU the arithmetic on shapes is then done once.
func (m *Model) withFixedSize() (*Model, error) {
	if m.Kind != Translates && m.Kind != Unstated || m.size.X == 0 || m.size.Y == 0 {
		return m, nil
	}
	var network onnx.ModelProto
	if err := proto.Unmarshal(m.content, &network); err != nil {
		return nil, err
	}
	shape := m.layout.shape(m.size)
	shape[0] = int64(max(m.batch, 1))
	for i, dimension := range fedInputs(network.Graph)[0].GetType().GetTensorType().GetShape().GetDim() {
		dimension.Value = &onnx.TensorShapeProto_Dimension_DimValue{DimValue: shape[i]}
	}
	fixed := *m
	var err error
	fixed.content, err = proto.Marshal(&network)
	return &fixed, err
}
