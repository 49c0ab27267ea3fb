// Package onnxtest writes tiny networks whose results are known, for tests.
package onnxtest

import (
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
}

// New starts a network whose input, called "x", has the given shape.
func New(shape ...int64) *Network { return &Network{shape: shape, current: "x"} }

// Then adds an operator with any further inputs and attributes of integer lists.
func (n *Network) Then(operator string, attributes map[string][]int64, inputs ...string) *Network {
	node := &protos.NodeProto{OpType: operator, Input: append([]string{n.current}, inputs...), Output: []string{n.current + "+"}}
	for name, values := range attributes {
		node.Attribute = append(node.Attribute, &protos.AttributeProto{Name: name, Type: protos.AttributeProto_INTS, Ints: values})
	}
	n.graph.Node, n.current = append(n.graph.Node, node), node.Output[0]
	return n
}

// Weights adds a constant and returns its name.
func (n *Network) Weights(values []float32, shape ...int64) string {
	name := string(rune('A' + len(n.graph.Initializer)))
	n.graph.Initializer = append(n.graph.Initializer, &protos.TensorProto{Name: name, Dims: shape, DataType: int32(protos.TensorProto_FLOAT), FloatData: values})
	return name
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
	tensor := func(name string, shape *protos.TensorShapeProto) []*protos.ValueInfoProto {
		kind := &protos.TypeProto_Tensor{ElemType: int32(protos.TensorProto_FLOAT), Shape: shape}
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
	n.graph.Name, n.graph.Input, n.graph.Output = "test", tensor("x", shape), tensor(n.current, nil)
	content, err := proto.Marshal(&protos.ModelProto{IrVersion: 8, Graph: &n.graph, OpsetImport: []*protos.OperatorSetIdProto{{Version: 17}}})
	path := filepath.Join(tb.TempDir(), "réseau.onnx")
	if err == nil {
		err = os.WriteFile(path, content, 0o666)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// Negative saves a network that inverts a colour image of any size.
func Negative(tb testing.TB) string { return New(1, 3, Free, Free).Then("Neg", nil).Save(tb) }
