package optimize

import (
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
)

// channelsLast is the form in which a convolution is a product of matrices, with a row for each pixel.
type channelsLast struct{ form }

// forCPU rewrites a network exactly, but for the convolutions that are to be int8.
func forCPU(s *source, quantized []*convolution) *graph {
	g := newGraph(s)
	l := channelsLast{form{
		graph: g, held: map[string]string{},
		enter: func(x string) string { return g.transpose(x, 0, 2, 3, 1) },
		leave: func(x string) string { return g.transpose(x, 0, 3, 1, 2) },
	}}
	for _, node := range s.model.Graph.Node {
		switch c := s.convolutionOf(node); {
		case slices.ContainsFunc(quantized, func(q *convolution) bool { return q.node == node }):
			l.put(node, l.withBias(c, l.quantized(c)))
		case c != nil && c.suitsWinograd():
			l.put(node, l.withBias(c, l.winograd(c)))
		case c != nil && c.isHead():
			g.splitHead(c)
			g.standFor(node)
		default:
			l.putOrKeep(node, l.follow(node))
		}
	}
	return g
}

// follow keeps a node with channels last if its input is so already, and otherwise returns "".
func (l channelsLast) follow(node *onnx.NodeProto) string {
	if !slices.ContainsFunc(node.Input, l.holds) {
		return ""
	}
	switch x := node.Input[0]; {
	case is(node, elementwise...) && len(node.Input) == 1:
		return l.like(node, l.of(x))
	case is(node, elementwise...) && l.shapes[x].isPicture() && l.shapes[node.Input[1]].isPicture():
		return l.like(node, l.of(x), l.of(node.Input[1]))
	case is(node, "InstanceNormalization"):
		return l.normalize(node)
	case is(node, "Pad") && (len(node.Input) < 4 || node.Input[3] == ""): // it names no axes
		pads := l.op("Gather", node.Input[1], l.ints(0, 2, 3, 1, 4, 6, 7, 5))
		return l.like(node, slices.Concat([]string{l.of(x), pads}, node.Input[2:min(3, len(node.Input))])...)
	}
	return ""
}

func (l channelsLast) normalize(node *onnx.NodeProto) string {
	epsilon := float32(1e-5)
	if given := attribute(node, "epsilon"); given != nil {
		epsilon = given.F
	}
	mean := func(x string) string { return l.reduce("ReduceMean", x, 0, 1, 2) }
	x, scale, shift := l.of(node.Input[0]), node.Input[1], node.Input[2]
	centred := l.op("Sub", x, mean(x))
	spread := l.op("Sqrt", l.op("Add", mean(l.op("Mul", centred, centred)), l.float(epsilon)))
	y := l.op("Mul", centred, l.op("Div", scale, spread))
	if values := floatsOf(l.constants[shift]); len(values) > 0 && slices.Max(values) == 0 && slices.Min(values) == 0 {
		return y
	}
	return l.op("Add", y, shift)
}

// withBias leaves out a bias that normalisation would only take away again.
func (l channelsLast) withBias(c *convolution, y string) string {
	output, used := c.node.Output[0], map[string]bool{l.outputs[0].Name: true}
	for _, node := range l.model.Graph.Node {
		if !is(node, "InstanceNormalization") {
			markInputs(node, used)
		}
	}
	if bias := c.bias(); len(bias) > 0 && used[output] {
		return l.op("Add", y, bias[0])
	}
	return y
}
