package optimize

import (
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes/float16"
)

// forGPU puts the convolutions, and what lies between them, in half precision. Input and output stay float32.
func forGPU(s *source) *graph {
	g := newGraph(s)
	halves := form{
		graph: g, held: map[string]string{},
		enter: func(x string) string {
			if values := floatsOf(s.constants[x]); len(values) > 0 {
				return g.constant(onnx.TensorProto_FLOAT16, float16.FromFloat32s(values...), s.constants[x].Dims...)
			}
			return g.cast(x, onnx.TensorProto_FLOAT16)
		},
		leave: func(x string) string { return g.cast(x, onnx.TensorProto_FLOAT) },
	}
	for _, node := range s.model.Graph.Node {
		halves.putOrKeep(node, inHalves(halves, node))
	}
	return g
}

// inHalves returns a node's output in half precision, or "" if it stays as it is.
func inHalves(halves form, node *onnx.NodeProto) string {
	var pictures int // how many of its inputs hold values, and not sizes or places
	switch follows := slices.ContainsFunc(node.Input, halves.holds); {
	case is(node, "Tanh", "Sigmoid"): // they cost little, and a half-precision tanh crashes Mesa's software driver
		return ""
	case is(node, "Conv", "ConvTranspose"), follows && (is(node, elementwise...) || is(node, "Concat", "InstanceNormalization")):
		pictures = len(node.Input)
	case follows && is(node, "Resize", "Slice", "AveragePool", "SpaceToDepth", "DepthToSpace") && halves.holds(node.Input[0]),
		follows && is(node, "Pad") && (len(node.Input) < 3 || node.Input[2] == ""):
		pictures = 1
	default:
		return ""
	}
	inputs := slices.Clone(node.Input)
	for i, name := range inputs[:pictures] {
		if name != "" {
			inputs[i] = halves.of(name)
		}
	}
	return halves.like(node, inputs...)
}
