package train

import "github.com/gomlx/gomlx/core/graph"

func (l graphLayers) norm(name string, x node) node {
	y, _, _ := l.normalise(name, x, false)
	return y
}

func (l graphLayers) batchNormConv(name string, x node, spec convSpec) node {
	x = l.conv(name, x, spec)
	kept := func(statistic string, start initial) node { return l.variable(name+statistic, start, spec.channels) }
	keptMean, keptVariance := kept("/mean", initial{}), kept("/variance", initial{mean: 1})
	if l.step == nil {
		gain := graph.Div(kept("/scale", initial{mean: 1}), graph.Sqrt(graph.AddScalar(keptVariance, normEpsilon)))
		c := l.channelwise(x)
		scaled := with(graph.Mul, with(graph.Sub, c.values, c.spread(keptMean)), c.spread(gain))
		return c.picture(with(graph.Add, scaled, c.spread(kept("/shift", initial{}))))
	}
	y, mean, variance := l.normalise(name, x, true)
	const rememberedSteps = 50
	share := graph.MaxScalar(graph.Reciprocal(l.step), 1.0/rememberedSteps)
	l.assign(name+"/mean", towards(keptMean, mean, share))
	l.assign(name+"/variance", towards(keptVariance, variance, share))
	return y
}

func meanOverPicture(x node) node { return graph.ReduceAndKeep(x, graph.ReduceMean, 2, 3) }

func towards(from, to, share node) node {
	return graph.Add(from, graph.Mul(graph.Sub(to, from), share))
}

// channelwise is a picture's values, in one part or in bands, laid out for arithmetic with a value for each channel.
type channelwise struct {
	values  []node
	picture func(values []node) node
	// spread makes an operand of a value for each channel.
	spread func(perChannel node) node
	// mean is an operand with each channel's mean, in each picture or over the batch.
	mean func(values []node, overBatch bool) node
}

// with applies an operator to each part of a picture and one operand.
func with(operator func(a, b node) node, values []node, operand node) []node {
	return each(values, func(part node) node { return operator(part, operand) })
}

func (l graphLayers) channelwise(x node) channelwise {
	if l.isByPixel(x) {
		b := l.byPixel(x)
		return channelwise{b.bands, func(bands []node) node { return l.fromPixels(banded{b.extent, bands}) }, b.spread, b.mean}
	}
	return channelwise{
		values:  []node{x},
		picture: func(values []node) node { return values[0] },
		spread:  func(perChannel node) node { return graph.Reshape(perChannel, 1, -1, 1, 1) },
		mean: func(values []node, overBatch bool) node {
			means := meanOverPicture(values[0])
			if overBatch {
				return graph.ReduceAndKeep(means, graph.ReduceMean, 0)
			}
			return means
		},
	}
}

// normalise brings each channel, of each picture or of the batch, to a learned scale and shift.
// Over a batch, it also returns each channel's mean and variance.
func (l graphLayers) normalise(name string, x node, overBatch bool) (y, mean, variance node) {
	_, channels, _, _ := dims(x)
	c := l.channelwise(x)
	average := func(values []node) node { return c.mean(values, overBatch) }
	total := func(means node) node {
		return graph.MulScalar(graph.ReduceSum(graph.Reshape(means, -1, channels), 0), x.Shape().Size()/means.Shape().Size())
	}
	var centred []node
	var deviation, gain node
	weights := []node{l.variable(name+"/scale", initial{mean: 1}, channels), l.variable(name+"/shift", initial{}, channels)}
	normalised := withGradients(append(weights, c.values...), func(in []node) []node {
		scale, shift, values := in[0], in[1], in[2:]
		mean = average(values)
		centred = with(graph.Sub, values, mean)
		variance = average(eachPair(centred, centred, graph.Mul))
		// Not Rsqrt: ONNX Runtime 1.31 breaks the graph when it fuses that with a product.
		deviation = graph.Sqrt(graph.AddScalar(variance, normEpsilon))
		gain = graph.Div(c.spread(scale), deviation)
		return with(graph.Add, with(graph.Mul, centred, gain), c.spread(shift))
	}, func(incoming []node) []node {
		level := average(incoming)
		correlation := graph.Div(average(eachPair(incoming, centred, graph.Mul)), deviation)
		explained := with(graph.Add, with(graph.Mul, centred, graph.Div(correlation, deviation)), level)
		return append([]node{total(correlation), total(level)}, with(graph.Mul, eachPair(incoming, explained, graph.Sub), gain)...)
	})
	first := func(means node) node { return graph.Slice(graph.Reshape(means, -1), graph.AxisRange(0, channels)) }
	return c.picture(normalised), first(mean), first(variance)
}
