package train

import (
	"io"
	"strconv"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"
)

// Direction chooses one of the two generators.
type Direction int

// The directions.
const (
	ToTissue Direction = iota
	ToScan
)

// Export writes a generator as an ONNX model: float32, channels first, values from -1 to 1, any height and width.
func (t *Trainer) Export(w io.Writer, direction Direction, title string) error {
	const irVersion, opset = 8, 17
	network, input := toTissue[value], value{"input", scanChannels}
	if direction == ToScan {
		network, input = toScan[value], value{"input", tissueChannels}
	}
	l := onnxLayers{store: t.store, graph: &onnx.GraphProto{Name: "generator"}}
	output := l.atAnySize(input, func(x value) value { return network(l, t.settings, x) })
	l.graph.Node[len(l.graph.Node)-1].Output[0], output.name = "output", "output"
	l.graph.Input = []*onnx.ValueInfoProto{describe(input)}
	l.graph.Output = []*onnx.ValueInfoProto{describe(output)}

	data, err := proto.Marshal(&onnx.ModelProto{
		IrVersion:    irVersion,
		OpsetImport:  []*onnx.OperatorSetIdProto{{Version: opset}},
		ProducerName: "sonolens",
		Graph:        l.graph,
		MetadataProps: []*onnx.StringStringEntryProto{
			{Key: "sonolens.range", Value: "-1,1"},
			{Key: "sonolens.size", Value: strconv.Itoa(t.settings.Size)},
			{Key: "sonolens.title", Value: title},
		},
	})
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// atAnySize extends the picture's last row and column to a size that the network accepts, and crops its result.
func (l onnxLayers) atAnySize(x value, network func(value) value) value {
	shape := l.operator("Shape", []string{x.name})
	missing := l.operator("Mod", []string{l.operator("Neg", []string{shape}), l.ints(1, 1, sizeMultiple, sizeMultiple)})
	pads := l.operator("Concat", []string{l.ints(0, 0, 0, 0), missing}, intAttribute("axis", 0))
	y := network(value{l.operator("Pad", []string{x.name, pads}, textAttribute("mode", "edge")), x.channels})
	size := l.operator("Slice", []string{shape, l.ints(2), l.ints(4)})
	return value{l.operator("Slice", []string{y.name, l.ints(0, 0), size, l.ints(2, 3)}), y.channels}
}

func describe(picture value) *onnx.ValueInfoProto {
	fixed := func(n int) *onnx.TensorShapeProto_Dimension {
		return &onnx.TensorShapeProto_Dimension{Value: &onnx.TensorShapeProto_Dimension_DimValue{DimValue: int64(n)}}
	}
	free := func(name string) *onnx.TensorShapeProto_Dimension {
		return &onnx.TensorShapeProto_Dimension{Value: &onnx.TensorShapeProto_Dimension_DimParam{DimParam: name}}
	}
	shape := []*onnx.TensorShapeProto_Dimension{fixed(1), fixed(picture.channels), free("height"), free("width")}
	return &onnx.ValueInfoProto{Name: picture.name, Type: &onnx.TypeProto{Value: &onnx.TypeProto_TensorType{
		TensorType: &onnx.TypeProto_Tensor{ElemType: int32(onnx.TensorProto_FLOAT), Shape: &onnx.TensorShapeProto{Dim: shape}},
	}}}
}
