package train

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"sonolens/inference"
	"sonolens/inference/internal/cue"
)

// Direction chooses one of a run's networks.
type Direction int

// The directions.
const (
	ToTissue Direction = iota
	ToScan
	ToMask
)

// Directions lists the networks that a kind exports, the main one first.
func (k Kind) Directions() []Direction {
	switch k {
	case UNet:
		return []Direction{ToMask}
	case CUT:
		return []Direction{ToTissue}
	}
	return []Direction{ToTissue, ToScan}
}

// Export writes a network as an ONNX model: float32, channels first, values from -1 to 1.
// A generator takes one picture of any size; a segmenter a batch of them with their prompts, and returns logits.
func (t *Trainer) Export(w io.Writer, direction Direction, title string) error {
	const irVersion, opset = 8, 17
	s := t.settings
	l := onnxLayers{store: t.store, graph: &onnx.GraphProto{Name: "generator"}}
	metadata := []*onnx.StringStringEntryProto{
		{Key: inference.RangeKey, Value: "-1,1"},
		{Key: inference.SizeKey, Value: strconv.Itoa(s.Size)},
		{Key: inference.TitleKey, Value: title},
		{Key: networksKey, Value: s.networks().String()},
	}
	if direction == ToTissue && s.drawsDetail() {
		metadata = slices.DeleteFunc(metadata, func(entry *onnx.StringStringEntryProto) bool { return entry.Key == inference.SizeKey })
	}
	if s.GraphicsHidden && direction != ToScan {
		metadata = append(metadata, &onnx.StringStringEntryProto{Key: inference.GraphicsKey, Value: "hidden"})
	}
	input := value{"input", scanChannels}
	if direction == ToMask && t.labels != nil {
		labels, _ := json.Marshal(t.labels) // fails only for a type that JSON cannot hold
		metadata = append(metadata, &onnx.StringStringEntryProto{Key: inference.LabelsKey, Value: string(labels)})
	}
	switch {
	case s.Classes > 0:
		l.addClassifier(s, input)
		metadata = append(metadata, &onnx.StringStringEntryProto{Key: inference.KindKey, Value: string(inference.Segments)})
	case direction == ToMask:
		prompts, batch := value{inference.PromptsInput, cue.Channels}, free("batch")
		l.graph.Name = "segmenter"
		l.graph.Input = []*onnx.ValueInfoProto{describe(input, batch, ""), describe(prompts, batch, "prompt_")}
		segmenterAnswer(l, s, input, prompts)
		l.addOutput(describe(value{"output", 1}, batch, "logit_"))
		metadata = append(metadata,
			&onnx.StringStringEntryProto{Key: inference.PromptsKey, Value: strconv.FormatBool(s.Prompts)},
			&onnx.StringStringEntryProto{Key: inference.MirrorsKey, Value: strconv.FormatBool(s.mirrors() && !s.Encoder.Used())}) // a second pass of an encoder gains too little
	case direction == ToScan:
		input.channels = s.targetChannels()
		l.addGenerator(input, sizeMultiple, func(x value) value { return toScan(l, s, x) })
	default:
		for _, key := range slices.Sorted(maps.Keys(t.Metadata)) {
			metadata = append(metadata, &onnx.StringStringEntryProto{Key: key, Value: t.Metadata[key]})
		}
		var seen look[value]
		l.addGenerator(input, s.inputMultiple(), func(x value) (picture value) {
			picture, seen = toTissue(l, s, x)
			return picture
		})
		if s.HasLesionBranch() {
			if err := t.addSigns(l, seen); err != nil {
				return err
			}
		}
	}

	data, err := proto.Marshal(&onnx.ModelProto{
		IrVersion:     irVersion,
		OpsetImport:   []*onnx.OperatorSetIdProto{{Version: opset}},
		ProducerName:  "sonolens",
		Graph:         l.graph,
		MetadataProps: metadata,
	})
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// addClassifier is a segmenter of several classes as other programs expect one: no prompts, and the background first.
func (l onnxLayers) addClassifier(s Settings, input value) {
	batch := free("batch")
	l.graph.Name, l.graph.Input = "segmenter", []*onnx.ValueInfoProto{describe(input, batch, "")}
	noPrompts := l.affine(l.channels(l.fold(input, cue.Cell), 0, cue.Channels), 0, 0)
	logits := l.stack(l.affine(input, 0, 0), l.enlarge(segmenterAnswer(l, s, input, noPrompts), outlineCell))
	l.addOutput(describe(value{"output", logits.channels}, batch, ""))
}

func (l onnxLayers) addGenerator(input value, multiple int, network func(value) value) {
	l.graph.Input = []*onnx.ValueInfoProto{describe(input, fixed(1), "")}
	output := l.atMultiple(input, multiple, network)
	l.addOutput(describe(value{"output", output.channels}, fixed(1), ""))
}

// atMultiple extends the picture's last row and column to a size that the network accepts, and crops its result.
func (l onnxLayers) atMultiple(x value, multiple int, network func(value) value) value {
	if multiple == 1 {
		return network(x)
	}
	shape := l.operator("Shape", []string{x.name})
	missing := l.operator("Mod", []string{l.operator("Neg", []string{shape}), l.ints(1, 1, multiple, multiple)})
	pads := l.operator("Concat", []string{l.ints(0, 0, 0, 0), missing}, intAttribute("axis", 0))
	y := network(value{l.operator("Pad", []string{x.name, pads}, textAttribute("mode", "edge")), x.channels})
	return value{l.operator("Slice", []string{y.name, l.ints(0, 0), l.sizeOf(x), l.ints(2, 3)}), y.channels}
}

type dimension = *onnx.TensorShapeProto_Dimension

func fixed(n int) dimension {
	return &onnx.TensorShapeProto_Dimension{Value: &onnx.TensorShapeProto_Dimension_DimValue{DimValue: int64(n)}}
}

func free(name string) dimension {
	return &onnx.TensorShapeProto_Dimension{Value: &onnx.TensorShapeProto_Dimension_DimParam{DimParam: name}}
}

// describe declares a picture of free size. Those with the same grid have the same height and width.
func describe(picture value, batch dimension, grid string) *onnx.ValueInfoProto {
	return tensorInfo(picture.name, batch, fixed(picture.channels), free(grid+"height"), free(grid+"width"))
}

func tensorInfo(name string, shape ...dimension) *onnx.ValueInfoProto {
	return &onnx.ValueInfoProto{Name: name, Type: &onnx.TypeProto{Value: &onnx.TypeProto_TensorType{
		TensorType: &onnx.TypeProto_Tensor{ElemType: int32(onnx.TensorProto_FLOAT), Shape: &onnx.TensorShapeProto{Dim: shape}},
	}}}
}
