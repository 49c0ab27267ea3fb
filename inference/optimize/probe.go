package optimize

import (
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
)

// shape is that of a value inside the network, for one scan. It is nil if it is not known.
type shape []int64

func (s shape) isPicture() bool { return len(s) == 4 && s[0] == 1 }

// probe is the network with a further output for the shape of each value that a rewrite must know about.
type probe struct {
	content      []byte
	values, taps []string
}

func newProbe(s *source) (p probe, err error) {
	g := newGraph(s)
	g.nodes = slices.Clone(s.model.Graph.Node)
	for _, node := range g.nodes {
		if is(node, "Conv", "ConvTranspose") {
			p.values = append(p.values, node.Input[0])
		} else if is(node, elementwise...) && len(node.Input) > 1 {
			p.values = append(p.values, node.Input...)
		}
	}
	slices.Sort(p.values)
	p.values = slices.Compact(p.values)
	for _, name := range p.values {
		// The 0 in front keeps a scalar's shape from being an empty output.
		tap := g.cast(g.join(g.ints(0), g.op("Shape", name)), onnx.TensorProto_FLOAT)
		p.taps, g.outputs = append(p.taps, tap), append(g.outputs, &onnx.ValueInfoProto{Name: tap})
	}
	p.content, err = g.encode()
	return p, err
}

// record adds what a scan gave at the taps.
func (p probe) record(taps map[string][]float32, shapes map[string]shape) {
	for i, name := range p.values {
		for _, length := range taps[p.taps[i]][1:] {
			shapes[name] = append(shapes[name], int64(length))
		}
	}
}
