package train

import (
	"errors"
	"fmt"
	"strconv"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/nlpodyssey/safetensors"
	"google.golang.org/protobuf/proto"

	"sonolens/inference"
)

// The titles that FeatureNetwork gives.
const (
	DINOv2      = "DINOv2"
	InceptionV3 = "Inception-v3"
)

// DINOv2Side is the side of the images that its features are usually taken from.
const DINOv2Side = 16 * patchSide

// FeatureNetwork turns a safetensors file of DINOv2 or Inception-v3, as timm stores them, into an ONNX network.
// That takes one colour image with values from -1 to 1, and returns the features that timm's classifier would be given.
func FeatureNetwork(content []byte) (network []byte, title string, err error) {
	const irVersion, opset, colours = 8, 17, 3
	file, err := safetensors.Deserialize(content)
	if err != nil {
		return nil, "", fmt.Errorf("not a safetensors file, or a damaged one: %w", err)
	}
	p, input := &pretrained{file: file}, value{"input", colours}
	l := onnxLayers{store: &store{variables: map[string]*tensors.Tensor{}}, graph: &onnx.GraphProto{Name: "features"}}
	var features, side int
	switch {
	case p.has("pos_embed"):
		title, side, features = DINOv2, DINOv2Side, addDINOv2(l, p, input)
	case p.has(inceptionFirst + ".conv.weight"):
		title, side, features = InceptionV3, inceptionSide, inception{l, p}.add(input)
	default:
		p.err = errors.New("its tensors have unknown names")
	}
	if p.err != nil {
		return nil, "", fmt.Errorf("%w; the file must be DINOv2 or Inception-v3 as timm stores them, such as timm/vit_small_patch14_dinov2.lvd142m", p.err)
	}
	l.graph.Input = []*onnx.ValueInfoProto{tensorInfo(input.name, fixed(1), fixed(colours), fixed(side), fixed(side))}
	l.addOutput(tensorInfo("output", fixed(1), fixed(features)))
	network, err = proto.Marshal(&onnx.ModelProto{
		IrVersion: irVersion, OpsetImport: []*onnx.OperatorSetIdProto{{Version: opset}}, ProducerName: "sonolens", Graph: l.graph,
		MetadataProps: []*onnx.StringStringEntryProto{{Key: inference.RangeKey, Value: "-1,1"}},
	})
	return network, title, err
}

// addDINOv2 ends the graph with the class token after the last normalisation, and returns its length.
func addDINOv2(l onnxLayers, p *pretrained, picture value) int {
	const network, side = "dinov2", DINOv2Side / patchSide
	e := Encoder{Width: p.encoderWidth()}
	if p.err != nil {
		return 0
	}
	for p.has("blocks." + strconv.Itoa(e.Blocks) + ".norm1.weight") {
		e.Blocks++
	}
	l.store.set(network+frozenPart+"patches/kernel", p.read("patch_embed.proj.weight", e.Width, 3, patchSide, patchSide).tensor())
	l.store.set(network+frozenPart+"patches/bias", p.read("patch_embed.proj.bias", e.Width).tensor())
	p.copyTransformer(l.store, e, network, side)

	scale, shift := newArray(1, 3, 1, 1), newArray(1, 3, 1, 1)
	for colour, deviation := range imageNetDeviation {
		scale.Data[colour], shift.Data[colour] = 0.5/deviation, (0.5-imageNetMean[colour])/deviation
	}
	x := l.add(l.mul(picture, value{name: l.floats("", scale)}), value{name: l.floats("", shift)})
	x = embed[value](l, e, network, x, side)
	for block := range e.Blocks {
		x = transformerBlock[value](exactLayers{l}, e, network, block, x)
	}
	class := l.layerNorm(value{l.reshape(l.slice(x.name, 1, 0, 1), 1, e.Width), e.Width})
	perChannel := func(name string) value { return value{name: l.floats(name, p.read(name, e.Width))} }
	l.add(l.mul(class, perChannel("norm.weight")), perChannel("norm.bias"))
	return e.Width
}

// exactLayers does not round weights to bytes, so that a distance is the one that other programs give.
type exactLayers struct{ onnxLayers }

func (l exactLayers) dense(name string, x value, channels int) value {
	matrix := l.transpose(l.constant(name+".weight", channels, x.channels).name, 1, 0)
	return l.add(value{l.operator("MatMul", []string{x.name, matrix}), channels}, l.constant(name+".bias", channels))
}
