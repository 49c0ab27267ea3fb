package optimize

import (
	"encoding/binary"
	"fmt"
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes/float16"
	"google.golang.org/protobuf/proto"
)

// leastOpset has every operator that the rewrites use.
const leastOpset = 11

// source is a network in the one form that the rewrites know, whichever exporter wrote it.
type source struct {
	model     *onnx.ModelProto
	opset     int64
	constants map[string]*onnx.TensorProto
	shapes    map[string]shape // by a value's name, once probed
}

// readSource takes an ONNX file that has already run.
func readSource(content []byte) (*source, error) {
	s := &source{model: &onnx.ModelProto{}, constants: map[string]*onnx.TensorProto{}, shapes: map[string]shape{}}
	if err := proto.Unmarshal(content, s.model); err != nil {
		return nil, err
	}
	if err := s.raiseOpset(); err != nil {
		return nil, err
	}
	graph := s.model.Graph
	widen(graph)
	for _, tensor := range graph.Initializer {
		s.constants[tensor.Name] = tensor
	}
	graph.Input = slices.DeleteFunc(graph.Input, func(input *onnx.ValueInfoProto) bool { return s.constants[input.Name] != nil })
	for _, node := range graph.Node {
		if value := attribute(node, "value").GetT(); is(node, "Constant") && value != nil {
			s.constants[node.Output[0]] = value
		} else if is(node, "Identity") && s.constants[node.Input[0]] != nil { // PyTorch shares equal weights so
			s.constants[node.Output[0]] = s.constants[node.Input[0]]
		}
	}
	return s, nil
}

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

// is reports whether a node is one of the given standard operators.
func is(node *onnx.NodeProto, kinds ...string) bool {
	return isStandard(node.Domain) && slices.Contains(kinds, node.OpType)
}

// raiseOpset brings a generator up from the opsets that older PyTorch wrote. Of its operators only Pad has changed.
func (s *source) raiseOpset() error {
	standard := slices.IndexFunc(s.model.OpsetImport, func(set *onnx.OperatorSetIdProto) bool { return isStandard(set.Domain) })
	if standard < 0 {
		return fmt.Errorf("it names no opset; export it with opset %d or later", leastOpset)
	}
	set, graph := s.model.OpsetImport[standard], s.model.Graph
	if s.opset = max(set.Version, leastOpset); set.Version >= leastOpset {
		return nil
	}
	for _, node := range graph.Node {
		if is(node, "Pad") && attribute(node, "value").GetF() == 0 {
			pads := intsOr(node, "pads")
			tensor := &onnx.TensorProto{Name: node.Output[0] + "/pads", DataType: int32(onnx.TensorProto_INT64), Dims: []int64{int64(len(pads))}, Int64Data: pads}
			graph.Initializer, node.Input = append(graph.Initializer, tensor), append(node.Input, tensor.Name)
			node.Attribute = slices.DeleteFunc(node.Attribute, func(a *onnx.AttributeProto) bool { return a.Name != "mode" })
		} else if !is(node, elementwise...) && !is(node, "Conv", "ConvTranspose", "InstanceNormalization", "Constant", "Concat", "Cast", "Transpose") {
			return fmt.Errorf("its %s is of opset %d; export it with opset %d or later", node.OpType, set.Version, leastOpset)
		}
	}
	set.Version = leastOpset
	return nil
}

// widen turns all that is float16 in a graph into float32.
func widen(graph *onnx.GraphProto) {
	const half, single = int32(onnx.TensorProto_FLOAT16), int32(onnx.TensorProto_FLOAT)
	tensors := slices.Clone(graph.GetInitializer())
	for _, node := range graph.GetNode() {
		for _, a := range node.Attribute {
			if is(node, "Cast") && a.Name == "to" && a.I == int64(half) {
				a.I = int64(single)
			}
			tensors = append(tensors, a.T)
			widen(a.G)
		}
	}
	for _, value := range slices.Concat(graph.GetInput(), graph.GetOutput(), graph.GetValueInfo()) {
		if kind := value.GetType().GetTensorType(); kind.GetElemType() == half {
			kind.ElemType = single
		}
	}
	for _, tensor := range tensors {
		if tensor.GetDataType() != half {
			continue
		}
		for _, bits := range tensor.Int32Data {
			tensor.FloatData = append(tensor.FloatData, float16.FromBits(uint16(bits)).Float32())
		}
		for bits := range slices.Chunk(tensor.RawData, 2) {
			tensor.FloatData = append(tensor.FloatData, float16.FromBits(binary.LittleEndian.Uint16(bits)).Float32())
		}
		tensor.DataType, tensor.Int32Data, tensor.RawData = single, nil, nil
	}
}

// convolution is a plain two-dimensional one of a single picture, with fixed weights, or a transposed one that doubles it.
type convolution struct {
	node            *onnx.NodeProto
	in, out         int64 // channels
	kernel, strides [2]int64
	pads            []int64 // top, left, bottom, right
	weights         *onnx.TensorProto
	input           shape
	transposed      bool
}

// convolutionOf returns nil for a node that is not one.
func (s *source) convolutionOf(node *onnx.NodeProto) *convolution {
	if !is(node, "Conv", "ConvTranspose") {
		return nil
	}
	weights, input, padding := s.constants[node.Input[1]], s.shapes[node.Input[0]], string(attribute(node, "auto_pad").GetS())
	if len(weights.GetDims()) != 4 || weights.DataType != int32(onnx.TensorProto_FLOAT) || !input.isPicture() ||
		attribute(node, "group").GetI() > 1 || slices.Max(intsOr(node, "dilations", 1)) > 1 || padding != "" && padding != "NOTSET" {
		return nil
	}
	c := &convolution{
		node: node, out: weights.Dims[0], in: weights.Dims[1], weights: weights, input: input,
		kernel: [2]int64(weights.Dims[2:]), strides: [2]int64(intsOr(node, "strides", 1, 1)), pads: intsOr(node, "pads", 0, 0, 0, 0),
	}
	if c.transposed = is(node, "ConvTranspose"); c.transposed {
		if c.in, c.out = c.out, c.in; !c.doubles() {
			return nil
		}
	}
	return c
}

func (s *source) convolutions() (all []*convolution) {
	for _, node := range s.model.Graph.Node {
		if c := s.convolutionOf(node); c != nil {
			all = append(all, c)
		}
	}
	return all
}

// pixels is about how many times the convolution applies its kernel.
func (c *convolution) pixels() int64 {
	if c.transposed {
		return c.input[2] * c.input[3]
	}
	return c.input[2] * c.input[3] / (c.strides[0] * c.strides[1])
}

func (c *convolution) taps() int64 { return c.kernel[0] * c.kernel[1] }

// work is its number of multiplications.
func (c *convolution) work() float64 { return float64(c.pixels() * c.taps() * c.in * c.out) }

// bias names its bias, if it has one.
func (c *convolution) bias() []string {
	return slices.DeleteFunc(slices.Clone(c.node.Input[2:]), func(name string) bool { return name == "" })
}
