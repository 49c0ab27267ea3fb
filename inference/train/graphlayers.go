package train

import (
	"github.com/gomlx/gomlx/core/graph"
)

// graphLayers builds layers into a GoMLX program. Where GoMLX's own gradient
// is slow on ONNX Runtime's CPU kernels, a layer brings its own.
type graphLayers struct{ *program }

func dims(x node) (batch, channels, height, width int) {
	d := x.Shape().Dimensions
	return d[0], d[1], d[2], d[3]
}

// withGradients returns forward(inputs), whose gradients by each input come from backward. The loss must depend on every result.
// GoMLX's hook covers a single edge, so one on each result catches the incoming gradient
// and one on each input swaps in ours. The stock gradients between them are never computed.
func withGradients(inputs []node, forward, backward func([]node) []node) []node {
	var incoming, gradients []node
	hooked := make([]node, len(inputs))
	for i, input := range inputs {
		hooked[i] = graph.IdentityWithCustomGradient(input, func(_, _ node) node {
			if gradients == nil {
				gradients = backward(incoming)
			}
			return gradients[i]
		})
	}
	results := forward(hooked)
	incoming, hooked = make([]node, len(results)), make([]node, len(results))
	for i, result := range results {
		hooked[i] = graph.IdentityWithCustomGradient(result, func(_, gradient node) node {
			incoming[i], gradients = gradient, nil
			return gradient
		})
	}
	return hooked
}

// withGradient is withGradients for one result.
func withGradient(inputs []node, forward func(inputs []node) node, backward func(incoming node) []node) node {
	return withGradients(inputs,
		func(in []node) []node { return []node{forward(in)} },
		func(incoming []node) []node { return backward(incoming[0]) })[0]
}

func (l graphLayers) conv(name string, x node, spec convSpec) node {
	_, inputs, _, _ := dims(x)
	kernel := l.variable(name+"/kernel", kernelStart(inputs, spec.kernel), spec.channels, inputs, spec.kernel, spec.kernel)
	y := l.convolved(x, kernel, spec)
	if !spec.bias {
		return y
	}
	c := l.channelwise(y)
	return c.picture(with(graph.Add, c.values, c.spread(l.variable(name+"/bias", initial{}, spec.channels))))
}

// convolved chooses the quickest way to convolve on the device.
func (l graphLayers) convolved(x, kernel node, spec convSpec) node {
	batch, inputs, height, width := dims(x)
	switch {
	case l.store.onCPU() && suitsTiles(x, spec):
		return l.fromPixels(convolveByTiles(l.byPixel(x), kernel, spec.padding))
	case l.isByPixel(x) && spec.kernel == 1 && spec.stride == 1 && spec.padding == 0:
		y := linear(graph.Reshape(l.byPixel(x).whole(), -1, inputs), graph.Reshape(kernel, -1, inputs))
		return l.fromPixels(extent{height, width, batch, spec.channels}.split(y))
	}
	return convolve(x, kernel, spec.stride, spec.padding)
}

// linear multiplies rows by a weight that has a row for each output.
func linear(rows, weight node) node {
	return withGradient([]node{rows, weight}, func(in []node) node {
		return timesTransposed(in[0], in[1])
	}, func(incoming node) []node {
		return []node{graph.MatMul(incoming, weight), graph.DotGeneral(incoming, []int{0}, nil, rows, []int{0}, nil)}
	})
}

func (l graphLayers) upConv(name string, x node, channels int) node {
	_, inputs, _, _ := dims(x)
	return convolveTransposed(x, l.variable(name+"/kernel", kernelStart(inputs, 3), inputs, channels, 3, 3))
}

func (l graphLayers) relu(x node, slope float64) node {
	if !l.isByPixel(x) {
		return rectify(x, slope)
	}
	c := l.channelwise(x)
	return c.picture(each(c.values, func(band node) node { return rectify(band, slope) }))
}

// rectify finds its slopes by a product and a clamp, which ONNX Runtime vectorises; a selection or a sign it does not.
func rectify(x node, slope float64) node {
	const steep = 1e30
	bound := func(value float64) node { return graph.Scalar(x.Graph(), x.DType(), value) }
	return graph.Mul(x, graph.StopGradient(graph.Clamp(bound(slope), graph.MulScalar(x, steep), bound(1))))
}

func (graphLayers) tanh(x node) node    { return graph.Tanh(x) }
func (graphLayers) sigmoid(x node) node { return graph.Sigmoid(x) }
func (graphLayers) mul(a, b node) node  { return graph.Mul(a, b) }

func (l graphLayers) add(a, b node) node {
	if (l.isByPixel(a) || l.isByPixel(b)) && a.Shape().Equal(b.Shape()) {
		sum := l.byPixel(a)
		sum.bands = eachPair(sum.bands, l.byPixel(b).bands, graph.Add)
		return l.fromPixels(sum)
	}
	return graph.Add(a, b)
}

func (graphLayers) affine(x node, scale, shift float64) node {
	return graph.AddScalar(graph.MulScalar(x, scale), shift)
}

func (graphLayers) logSumExp(x node) node {
	highest := graph.StopGradient(graph.ReduceAndKeep(x, graph.ReduceMax, 2, 3))
	return graph.Add(graph.Log(graph.ReduceAndKeep(graph.Exp(graph.Sub(x, highest)), graph.ReduceSum, 2, 3)), highest)
}

func (graphLayers) channels(x node, from, to int) node {
	return graph.SliceAxis(x, 1, graph.AxisRange(from, to))
}

func (graphLayers) stack(a, b node) node { return graph.Concatenate([]node{a, b}, 1) }

func (graphLayers) pair(a, b node) node { return graph.Concatenate([]node{a, b}, 0) }

func (graphLayers) unpair(x node) (a, b node) {
	return graph.SliceAxis(x, 0, graph.AxisRange(0, 1)), graph.SliceAxis(x, 0, graph.AxisRange(1, 2))
}

func (graphLayers) mirror(x node) node { return graph.Reverse(x, 3) }

func (l graphLayers) reflect(x node, pixels int) node {
	if !l.isByPixel(x) {
		return reflectAlong(x, pixels, 2, 3)
	}
	b := l.byPixel(x)
	padded := extent{b.height + 2*pixels, b.width + 2*pixels, b.batch, b.channels}
	return l.fromPixels(padded.split(reflectAlong(graph.Reshape(b.whole(), b.height, b.width, -1), pixels, 0, 1)))
}

func reflectAlong(x node, pixels int, axes ...int) node {
	for _, axis := range axes {
		size := x.Shape().Dimensions[axis]
		mirrored := func(from int) node {
			return graph.Reverse(graph.SliceAxis(x, axis, graph.AxisRange(from, from+pixels)), axis)
		}
		x = graph.Concatenate([]node{mirrored(1), x, mirrored(size - 1 - pixels)}, axis)
	}
	return x
}

func (graphLayers) tap(x node) node { return x }
