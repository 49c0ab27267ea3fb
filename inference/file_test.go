package inference

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	onnx "github.com/gomlx/compute-onnx/support/protos"

	"sonolens/inference/onnxtest"
)

func TestFloat16InputAndOutput(t *testing.T) {
	network := onnxtest.New(1, 3, free, free).Then("Relu", nil)
	network.Element = onnx.TensorProto_FLOAT16
	scan := noise(image.Pt(33, 21), 1)
	if picture, _ := translated(t, Options{Model: network.Save(t), Range: Range{0, 1}}, scan); largestDifference(picture, scan) > 0 {
		t.Error("the picture changed")
	}
}

func TestWeightsInAFileBeside(t *testing.T) {
	save := func(location, weights string) string {
		network := onnxtest.New(1, 3, free, free)
		path := network.Then("Mul", nil, network.Constant(&onnx.TensorProto{
			DataType: int32(onnx.TensorProto_FLOAT), DataLocation: onnx.TensorProto_EXTERNAL,
			ExternalData: []*onnx.StringStringEntryProto{{Key: "location", Value: location}, {Key: "offset", Value: "2"}, {Key: "length", Value: "4"}},
		})).Save(t)
		if err := os.WriteFile(filepath.Join(filepath.Dir(path), "weights"), []byte(weights), 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	const one, two = "..\x00\x00\x80\x3f", "..\x00\x00\x00\x40"
	scan := noise(image.Pt(8, 8), 1)
	if picture, _ := translated(t, Options{Model: save("weights", one)}, scan); largestDifference(picture, scan) > 0 {
		t.Error("multiplying by 1 changed the picture")
	}
	first, _ := Describe(save("weights", one))
	if second, _ := Describe(save("weights", two)); first.SHA256 == second.SHA256 {
		t.Error("other weights have the same checksum")
	}
	for want, path := range map[string]string{"cut short": save("weights", one[:4]), "outside": save("../weights", one), "absent": save("absent", one)} {
		if _, err := Describe(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
