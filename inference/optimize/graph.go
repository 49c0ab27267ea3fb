package optimize

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"

	"sonolens/inference"
)

// graph is a new version of a network, which is built node by node. It shares the source's nodes and weights.
type graph struct {
	*source
	nodes   []*onnx.NodeProto
	weights []*onnx.TensorProto
	outputs []*onnx.ValueInfoProto
	added   int // nodes and constants
}

func newGraph(s *source) *graph {
	g := &graph{source: s, weights: slices.Clone(s.model.Graph.Initializer)}
	for i, output := range s.model.Graph.Output {
		if i == 0 || inference.IsSign(output) {
			g.outputs = append(g.outputs, output)
		}
	}
	return g
}

func (g *graph) newName(kind string) string {
	g.added++
	return fmt.Sprint("sonolens/", kind, "_", g.added)
}

// attributes are an operator's, each an int64 or a list of them.
type attributes map[string]any

// op adds an operator and returns the name of its output.
func (g *graph) op(kind string, inputs ...string) string { return g.opWith(kind, nil, inputs...) }

func (g *graph) opWith(kind string, with attributes, inputs ...string) string {
	node := &onnx.NodeProto{OpType: kind}
	for _, name := range slices.Sorted(maps.Keys(with)) {
		attribute := &onnx.AttributeProto{Name: name, Type: onnx.AttributeProto_INTS}
		if list, ok := with[name].([]int64); ok {
			attribute.Ints = list
		} else {
			attribute.Type, attribute.I = onnx.AttributeProto_INT, with[name].(int64)
		}
		node.Attribute = append(node.Attribute, attribute)
	}
	return g.like(node, inputs...)
}

// like adds an operator of a node's kind and attributes, on other inputs.
func (g *graph) like(node *onnx.NodeProto, inputs ...string) string {
	name := g.newName(node.OpType)
	g.nodes = append(g.nodes, &onnx.NodeProto{Name: name, OpType: node.OpType, Attribute: node.Attribute, Input: inputs, Output: []string{name}})
	return name
}

// standFor makes the value that was added last take the place of a node's output.
func (g *graph) standFor(node *onnx.NodeProto) { g.nodes[len(g.nodes)-1].Output[0] = node.Output[0] }

func (g *graph) cast(x string, to onnx.TensorProto_DataType) string {
	return g.opWith("Cast", attributes{"to": int64(to)}, x)
}

func (g *graph) transpose(x string, order ...int64) string {
	return g.opWith("Transpose", attributes{"perm": order}, x)
}

func (g *graph) reshape(x string, shape ...int64) string { return g.op("Reshape", x, g.ints(shape...)) }

func (g *graph) join(lists ...string) string {
	return g.opWith("Concat", attributes{"axis": int64(0)}, lists...)
}

// reduce applies ReduceMean or its like along some axes, and keeps them.
func (g *graph) reduce(kind, x string, axes ...int64) string {
	const axesBecameInput = 18
	if g.opset >= axesBecameInput {
		return g.op(kind, x, g.ints(axes...))
	}
	return g.opWith(kind, attributes{"axes": axes}, x)
}

// constant adds a tensor whose values are a slice of the given kind.
func (g *graph) constant(kind onnx.TensorProto_DataType, values any, shape ...int64) string {
	tensor := &onnx.TensorProto{Name: g.newName("constant"), DataType: int32(kind), Dims: shape, RawData: rawBytes(values)}
	g.weights = append(g.weights, tensor)
	return tensor.Name
}

func rawBytes(values any) []byte {
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for a type without a fixed size
	return raw
}

func (g *graph) floats(values []float32, shape ...int64) string {
	return g.constant(onnx.TensorProto_FLOAT, values, shape...)
}

func (g *graph) float(value float32) string { return g.floats([]float32{value}) }

func (g *graph) ints(values ...int64) string {
	return g.constant(onnx.TensorProto_INT64, values, int64(len(values)))
}

func (g *graph) int(value int64) string { return g.constant(onnx.TensorProto_INT64, []int64{value}) }

// encode returns the ONNX file, without what no output needs.
func (g *graph) encode() ([]byte, error) {
	needed := map[string]bool{}
	for _, output := range g.outputs {
		needed[output.Name] = true
	}
	built := &onnx.GraphProto{Name: g.model.Graph.Name, Input: g.model.Graph.Input, Output: g.outputs}
	for _, node := range slices.Backward(g.nodes) {
		if slices.ContainsFunc(node.Output, func(name string) bool { return name != "" && needed[name] }) {
			built.Node = append(built.Node, node)
			markInputs(node, needed)
		}
	}
	slices.Reverse(built.Node)
	built.Initializer = slices.DeleteFunc(slices.Clone(g.weights), func(t *onnx.TensorProto) bool { return !needed[t.Name] })

	const weightsNeedNotBeInputs = 4
	return proto.Marshal(&onnx.ModelProto{
		IrVersion: max(g.model.IrVersion, weightsNeedNotBeInputs), OpsetImport: g.model.OpsetImport, Functions: g.model.Functions,
		ProducerName: "sonolens", DocString: g.model.DocString, MetadataProps: g.model.MetadataProps, Graph: built,
	})
}

// markInputs includes the values that a branch or a loop takes from around it.
func markInputs(node *onnx.NodeProto, needed map[string]bool) {
	for _, name := range node.Input {
		needed[name] = true
	}
	for _, attribute := range node.Attribute {
		for _, inner := range attribute.G.GetNode() {
			markInputs(inner, needed)
		}
	}
}

func attribute(node *onnx.NodeProto, name string) *onnx.AttributeProto {
	for _, a := range node.Attribute {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// intsOr is a node's list of the given name, or its default.
func intsOr(node *onnx.NodeProto, name string, fallback ...int64) []int64 {
	if list := attribute(node, name).GetInts(); len(list) > 0 {
		return list
	}
	return fallback
}

// floatsOf returns the values of a float32 tensor, and nil for any other.
func floatsOf(tensor *onnx.TensorProto) []float32 {
	if tensor.GetDataType() != int32(onnx.TensorProto_FLOAT) {
		return nil
	}
	if len(tensor.FloatData) > 0 {
		return tensor.FloatData
	}
	values := make([]float32, len(tensor.RawData)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(tensor.RawData[4*i:]))
	}
	return values
}
