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

// withGradient returns forward(inputs), whose gradients by each input come from backward.
// GoMLX's hook covers a single edge, so one on the result catches the incoming gradient
// and one on each input swaps in ours. The stock gradients between them are never computed.
func withGradient(inputs []node, forward func(inputs []node) node, backward func(incoming node) []node) node {
	var gradients []node
	hooked := make([]node, len(inputs))
	for i, input := range inputs {
		hooked[i] = graph.IdentityWithCustomGradient(input, func(_, _ node) node { return gradients[i] })
	}
	return graph.IdentityWithCustomGradient(forward(hooked), func(_, incoming node) node {
		gradients = backward(incoming)
		return incoming
	})
}

func (l graphLayers) conv(name string, x node, spec convSpec) node {
	_, inputs, _, _ := dims(x)
	kernel := l.variable(name+"/kernel", kernelStart(inputs, spec.kernel), spec.channels, inputs, spec.kernel, spec.kernel)
	y := convolve(x, kernel, spec.stride, spec.padding)
	if !spec.bias {
		return y
	}
	return graph.Add(y, l.perChannel(name+"/bias", initial{}, spec.channels))
}

func (l graphLayers) upConv(name string, x node, channels int) node {
	_, inputs, _, _ := dims(x)
	return convolveTransposed(x, l.variable(name+"/kernel", kernelStart(inputs, 3), inputs, channels, 3, 3))
}

func (l graphLayers) perChannel(name string, start initial, channels int) node {
	return graph.Reshape(l.variable(name, start, channels), 1, channels, 1, 1)
}

func (l graphLayers) norm(name string, x node) node {
	y, _, _ := l.normalise(name, x, meanOverPicture)
	return y
}

func meanOverPicture(x node) node { return graph.ReduceAndKeep(x, graph.ReduceMean, 2, 3) }
func meanOverBatch(x node) node   { return graph.ReduceAndKeep(meanOverPicture(x), graph.ReduceMean, 0) }

func (l graphLayers) batchNormConv(name string, x node, spec convSpec) node {
	x = l.conv(name, x, spec)
	kept := func(statistic string, start initial) node { return l.perChannel(name+statistic, start, spec.channels) }
	keptMean, keptVariance := kept("/mean", initial{}), kept("/variance", initial{mean: 1})
	if l.step == nil {
		gain := graph.Div(kept("/scale", initial{mean: 1}), graph.Sqrt(graph.AddScalar(keptVariance, normEpsilon)))
		return graph.Add(graph.Mul(graph.Sub(x, keptMean), gain), kept("/shift", initial{}))
	}
	y, mean, variance := l.normalise(name, x, meanOverBatch)
	const rememberedSteps = 50
	share := graph.MaxScalar(graph.Reciprocal(l.step), 1.0/rememberedSteps)
	l.assign(name+"/mean", graph.Reshape(towards(keptMean, mean, share), -1))
	l.assign(name+"/variance", graph.Reshape(towards(keptVariance, variance, share), -1))
	return y
}

func towards(from, to, share node) node {
	return graph.Add(from, graph.Mul(graph.Sub(to, from), share))
}

// normalise brings each set of values that average covers to a learned scale and shift.
func (l graphLayers) normalise(name string, x node, average func(node) node) (y, mean, variance node) {
	_, channels, _, _ := dims(x)
	total := func(means node) node {
		return graph.MulScalar(graph.ReduceAndKeep(means, graph.ReduceSum, 0), x.Shape().Size()/means.Shape().Size())
	}
	var centred, deviation, gain node
	inputs := []node{x, l.perChannel(name+"/scale", initial{mean: 1}, channels), l.perChannel(name+"/shift", initial{}, channels)}
	y = withGradient(inputs, func(in []node) node {
		mean = average(in[0])
		centred = graph.Sub(in[0], mean)
		variance = average(graph.Mul(centred, centred))
		// Not Rsqrt: ONNX Runtime 1.31 breaks the graph when it fuses that with a product.
		deviation = graph.Sqrt(graph.AddScalar(variance, normEpsilon))
		gain = graph.Div(in[1], deviation)
		return graph.Add(graph.Mul(centred, gain), in[2])
	}, func(incoming node) []node {
		level := average(incoming)
		correlation := graph.Div(average(graph.Mul(incoming, centred)), deviation)
		explained := graph.Add(graph.Mul(centred, graph.Div(correlation, deviation)), level)
		return []node{graph.Mul(graph.Sub(incoming, explained), gain), total(correlation), total(level)}
	})
	return y, mean, variance
}

// relu finds its slopes by a product and a clamp, which ONNX Runtime vectorises; a selection or a sign it does not.
func (graphLayers) relu(x node, slope float64) node {
	const steep = 1e30
	bound := func(value float64) node { return graph.Scalar(x.Graph(), x.DType(), value) }
	return graph.Mul(x, graph.StopGradient(graph.Clamp(bound(slope), graph.MulScalar(x, steep), bound(1))))
}

func (graphLayers) tanh(x node) node    { return graph.Tanh(x) }
func (graphLayers) sigmoid(x node) node { return graph.Sigmoid(x) }
func (graphLayers) add(a, b node) node  { return graph.Add(a, b) }
func (graphLayers) mul(a, b node) node  { return graph.Mul(a, b) }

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

func (graphLayers) reflect(x node, pixels int) node {
	for axis := 2; axis < 4; axis++ {
		size := x.Shape().Dimensions[axis]
		mirrored := func(from int) node {
			return graph.Reverse(graph.SliceAxis(x, axis, graph.AxisRange(from, from+pixels)), axis)
		}
		x = graph.Concatenate([]node{mirrored(1), x, mirrored(size - 1 - pixels)}, axis)
	}
	return x
}

func (graphLayers) tap(x node) node { return x }
