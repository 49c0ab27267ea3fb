// Package onnxtest writes tiny networks whose results are known, for tests.
package onnxtest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/gomlx/compute-onnx/support/protos"
	"google.golang.org/protobuf/proto"
)

// Free marks an axis of any size.
const Free = -1

// Network is a chain of operators, each fed by the one before.
type Network struct {
	shape   []int64
	graph   protos.GraphProto
	current string

	Opset int64
	// Element is the type of the input and the output.
	Element protos.TensorProto_DataType
	// Result is the output's, if that differs.
	Result protos.TensorProto_DataType
}

// New starts a network whose input, called "x", has the given shape.
func New(shape ...int64) *Network {
	return &Network{shape: shape, current: "x", Opset: 17, Element: protos.TensorProto_FLOAT}
}

// Then adds an operator with any further inputs and attributes of integer lists.
func (n *Network) Then(operator string, attributes map[string][]int64, inputs ...string) *Network {
	node := &protos.NodeProto{OpType: operator, Input: append([]string{n.current}, inputs...), Output: []string{n.current + "+"}}
	for name, values := range attributes {
		node.Attribute = append(node.Attribute, &protos.AttributeProto{Name: name, Type: protos.AttributeProto_INTS, Ints: values})
	}
	n.graph.Node, n.current = append(n.graph.Node, node), node.Output[0]
	return n
}

// Mode sets that attribute of the last operator.
func (n *Network) Mode(mode string) *Network {
	node := n.graph.Node[len(n.graph.Node)-1]
	node.Attribute = append(node.Attribute, &protos.AttributeProto{Name: "mode", Type: protos.AttributeProto_STRING, S: []byte(mode)})
	return n
}

// Int sets an attribute of the last operator that is one integer.
func (n *Network) Int(name string, value int64) *Network {
	node := n.graph.Node[len(n.graph.Node)-1]
	node.Attribute = append(node.Attribute, &protos.AttributeProto{Name: name, Type: protos.AttributeProto_INT, I: value})
	return n
}

// Output names what the last operator returns.
func (n *Network) Output() string { return n.current }

// Constant adds a tensor and returns its name.
func (n *Network) Constant(tensor *protos.TensorProto) string {
	tensor.Name = fmt.Sprint("constant", len(n.graph.Initializer))
	n.graph.Initializer = append(n.graph.Initializer, tensor)
	return tensor.Name
}

// Weights is Constant for float32 values.
func (n *Network) Weights(values []float32, shape ...int64) string {
	return n.Constant(&protos.TensorProto{Dims: shape, DataType: int32(protos.TensorProto_FLOAT), FloatData: values})
}

// Ints is Constant for a list of integers.
func (n *Network) Ints(values ...int64) string {
	return n.Constant(&protos.TensorProto{Dims: []int64{int64(len(values))}, DataType: int32(protos.TensorProto_INT64), Int64Data: values})
}

// RandomWeights is Weights with small values from a seeded source.
func (n *Network) RandomWeights(random *rand.Rand, shape ...int64) string {
	count := int64(1)
	for _, length := range shape {
		count *= length
	}
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(0.1 * random.NormFloat64())
	}
	return n.Weights(values, shape...)
}

// Save writes the network to a temporary file with a name outside ASCII, and returns its path.
func (n *Network) Save(tb testing.TB) string {
	tb.Helper()
	tensor := func(name string, element protos.TensorProto_DataType, shape *protos.TensorShapeProto) []*protos.ValueInfoProto {
		kind := &protos.TypeProto_Tensor{ElemType: int32(element), Shape: shape}
		return []*protos.ValueInfoProto{{Name: name, Type: &protos.TypeProto{Value: &protos.TypeProto_TensorType{TensorType: kind}}}}
	}
	shape := &protos.TensorShapeProto{}
	for _, length := range n.shape {
		axis := &protos.TensorShapeProto_Dimension{}
		if length != Free {
			axis.Value = &protos.TensorShapeProto_Dimension_DimValue{DimValue: length}
		}
		shape.Dim = append(shape.Dim, axis)
	}
	n.graph.Name, n.graph.Input, n.graph.Output = "test", tensor("x", n.Element, shape), tensor(n.current, cmp.Or(n.Result, n.Element), nil)
	content, err := proto.Marshal(&protos.ModelProto{IrVersion: 8, Graph: &n.graph, OpsetImport: []*protos.OperatorSetIdProto{{Version: n.Opset}}})
	path := filepath.Join(tb.TempDir(), "réseau.onnx")
	if err == nil {
		err = os.WriteFile(path, content, 0o666)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// Tones adds the logits of three classes, for a grey input from 0 to 1: the background, what is under 0.25, and what is over 0.75.
func (n *Network) Tones() *Network {
	return n.Then("Conv", nil, n.Weights([]float32{0, -40, 40}, 3, 1, 1, 1), n.Weights([]float32{0, 10, -30}, 3))
}

// Negative saves a network that inverts a colour image of any size.
func Negative(tb testing.TB) string { return New(1, 3, Free, Free).Then("Neg", nil).Save(tb) }
