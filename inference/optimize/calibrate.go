package optimize

import (
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"
)

// seen is what calibration learns of a value inside the network.
type seen struct {
	shape     []int64 // for the last scan
	low, high float32 // over all scans, and taking in 0; only for a convolution's input
}

func (s *seen) isPicture() bool { return s != nil && len(s.shape) == 4 && s.shape[0] == 1 }

// probe is the network with a further output for each value that a rewrite must know about.
type probe struct {
	content      []byte
	values, taps []string
}

// newProbe makes each tap a list: the value's least, its greatest, and then its shape.
func newProbe(s *source) (p probe, err error) {
	g := newGraph(s)
	g.nodes = slices.Clone(s.model.Graph.Node)
	convolved := map[string]bool{}
	for _, node := range g.nodes {
		if is(node, "Conv", "ConvTranspose") {
			convolved[node.Input[0]], p.values = true, append(p.values, node.Input[0])
		} else if is(node, elementwise...) && len(node.Input) > 1 {
			p.values = append(p.values, node.Input...)
		}
	}
	slices.Sort(p.values)
	p.values = slices.Compact(p.values)
	for _, name := range p.values {
		extremes := g.floats([]float32{0, 0}, 2)
		if convolved[name] {
			extremes = g.cast(g.join(g.reshape(g.op("ReduceMin", name), 1), g.reshape(g.op("ReduceMax", name), 1)), onnx.TensorProto_FLOAT)
		}
		tap := g.join(extremes, g.cast(g.op("Shape", name), onnx.TensorProto_FLOAT))
		p.taps, g.outputs = append(p.taps, tap), append(g.outputs, &onnx.ValueInfoProto{Name: tap})
	}
	p.content, err = g.encode()
	return p, err
}

// record adds what one scan gave at the taps.
func (p probe) record(taps map[string][]float32, all map[string]*seen) {
	for i, name := range p.values {
		tap := taps[p.taps[i]]
		now := &seen{low: min(tap[0], 0), high: max(tap[1], 0)}
		if before := all[name]; before != nil {
			now.low, now.high = min(now.low, before.low), max(now.high, before.high)
		}
		for _, length := range tap[2:] {
			now.shape = append(now.shape, int64(length))
		}
		all[name] = now
	}
}
