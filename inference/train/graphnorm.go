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
		return c.picture(graph.Add(graph.Mul(graph.Sub(c.values, c.spread(keptMean)), c.spread(gain)), c.spread(kept("/shift", initial{}))))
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

// channelwise is a picture's values, laid out for arithmetic with a value for each channel.
type channelwise struct {
	values  node
	picture func(values node) node
	// spread makes an operand of a value for each channel.
	spread func(perChannel node) node
	// mean is an operand with each channel's mean, in each picture or over the batch.
	mean func(values node, overBatch bool) node
}

func (l graphLayers) channelwise(x node) channelwise {
	batch, channels, _, _ := dims(x)
	if !l.isByPixel(x) {
		return channelwise{
			values:  x,
			picture: func(values node) node { return values },
			spread:  func(perChannel node) node { return graph.Reshape(perChannel, 1, channels, 1, 1) },
			mean: func(values node, overBatch bool) node {
				means := meanOverPicture(values)
				if overBatch {
					return graph.ReduceAndKeep(means, graph.ReduceMean, 0)
				}
				return means
			},
		}
	}
	x = l.byPixel(x)
	rows := longRows(x)
	return channelwise{
		values:  rows,
		picture: func(values node) node { return l.fromPixels(graph.ReshapeWithShape(values, x.Shape())) },
		spread:  func(perChannel node) node { return alongRow(perChannel, rows) },
		mean: func(values node, overBatch bool) node {
			if overBatch {
				return meanOfEvery(channels, values)
			}
			return meanOfEvery(batch*channels, values)
		},
	}
}

// normalise brings each channel, of each picture or of the batch, to a learned scale and shift.
// Over a batch, it also returns each channel's mean and variance.
func (l graphLayers) normalise(name string, x node, overBatch bool) (y, mean, variance node) {
	_, channels, _, _ := dims(x)
	c := l.channelwise(x)
	average := func(values node) node { return c.mean(values, overBatch) }
	total := func(means node) node {
		return graph.MulScalar(graph.ReduceSum(graph.Reshape(means, -1, channels), 0), x.Shape().Size()/means.Shape().Size())
	}
	var centred, deviation, gain node
	inputs := []node{c.values, l.variable(name+"/scale", initial{mean: 1}, channels), l.variable(name+"/shift", initial{}, channels)}
	y = withGradient(inputs, func(in []node) node {
		mean = average(in[0])
		centred = graph.Sub(in[0], mean)
		variance = average(graph.Mul(centred, centred))
		// Not Rsqrt: ONNX Runtime 1.31 breaks the graph when it fuses that with a product.
		deviation = graph.Sqrt(graph.AddScalar(variance, normEpsilon))
		gain = graph.Div(c.spread(in[1]), deviation)
		return graph.Add(graph.Mul(centred, gain), c.spread(in[2]))
	}, func(incoming node) []node {
		level := average(incoming)
		correlation := graph.Div(average(graph.Mul(incoming, centred)), deviation)
		explained := graph.Add(graph.Mul(centred, graph.Div(correlation, deviation)), level)
		return []node{graph.Mul(graph.Sub(incoming, explained), gain), total(correlation), total(level)}
	})
	first := func(means node) node { return graph.Slice(graph.Reshape(means, -1), graph.AxisRange(0, channels)) }
	return c.picture(y), first(mean), first(variance)
}
