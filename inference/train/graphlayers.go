package train

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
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
	_, channels, height, width := dims(x)
	mean := func(x node) node { return graph.ReduceAndKeep(x, graph.ReduceMean, 2, 3) }
	total := func(means node) node {
		return graph.MulScalar(graph.ReduceAndKeep(means, graph.ReduceSum, 0), height*width)
	}
	var centred, deviation, gain node
	inputs := []node{x, l.perChannel(name+"/scale", initial{mean: 1}, channels), l.perChannel(name+"/shift", initial{}, channels)}
	return withGradient(inputs, func(in []node) node {
		centred = graph.Sub(in[0], mean(in[0]))
		// Not Rsqrt: ONNX Runtime 1.31 breaks the graph when it fuses that with a product.
		deviation = graph.Sqrt(graph.AddScalar(mean(graph.Mul(centred, centred)), normEpsilon))
		gain = graph.Div(in[1], deviation)
		return graph.Add(graph.Mul(centred, gain), in[2])
	}, func(incoming node) []node {
		level := mean(incoming)
		correlation := graph.Div(mean(graph.Mul(incoming, centred)), deviation)
		explained := graph.Add(graph.Mul(centred, graph.Div(correlation, deviation)), level)
		return []node{graph.Mul(graph.Sub(incoming, explained), gain), total(correlation), total(level)}
	})
}

func (graphLayers) relu(x node, slope float64) node {
	if slope != 0 {
		return graph.Add(graph.MulScalar(x, slope), graph.MulScalar(rectify(x), 1-slope))
	}
	return rectify(x)
}

// rectify gates the gradient by a product, which ONNX Runtime vectorises and a selection it does not.
func rectify(x node) node {
	var y node
	return withGradient([]node{x}, func(in []node) node {
		y = activation.Relu(in[0])
		return y
	}, func(incoming node) []node {
		return []node{graph.Mul(incoming, graph.Sign(y))}
	})
}

func (graphLayers) tanh(x node) node    { return graph.Tanh(x) }
func (graphLayers) sigmoid(x node) node { return graph.Sigmoid(x) }
func (graphLayers) add(a, b node) node  { return graph.Add(a, b) }
func (graphLayers) mul(a, b node) node  { return graph.Mul(a, b) }

func (graphLayers) affine(x node, scale, shift float64) node {
	return graph.AddScalar(graph.MulScalar(x, scale), shift)
}

func (graphLayers) channels(x node, from, to int) node {
	return graph.SliceAxis(x, 1, graph.AxisRange(from, to))
}

func (graphLayers) stack(a, b node) node { return graph.Concatenate([]node{a, b}, 1) }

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

// mix replaces each run of `from` values by `to` weighted sums of them. Resampling written as
// this matrix product is fast both ways, which pooling and broadcasting gradients are not.
func mix(x node, from, to int, weight func(from, to int) float64) node {
	matrix := newArray(from, to)
	for i := range matrix.Data {
		matrix.Data[i] = float32(weight(i/to, i%to))
	}
	return graph.MatMul(graph.Reshape(x, -1, from), graph.ConstTensor(x.Graph(), matrix.tensor()))
}

func (graphLayers) halve(x node) node {
	batch, channels, height, width := dims(x)
	return graph.Reshape(mix(x, 2*width, width/2, func(from, to int) float64 {
		if from%width/2 == to {
			return 0.25
		}
		return 0
	}), batch, channels, height/2, width/2)
}

func (graphLayers) double(x node) node {
	batch, channels, height, width := dims(x)
	return graph.Reshape(mix(x, width, 4*width, func(from, to int) float64 {
		if from == to/2%width {
			return 1
		}
		return 0
	}), batch, channels, 2*height, 2*width)
}

// resample applies one mix to the rows and to the columns. Weight is also told the length of the line it mixes.
func resample(x node, newLength func(length int) int, weight func(from, to, length int) float64) node {
	for range 2 {
		batch, channels, height, width := dims(x)
		rows := mix(x, width, newLength(width), func(from, to int) float64 { return weight(from, to, width) })
		x = graph.Transpose(graph.Reshape(rows, batch, channels, height, newLength(width)), 2, 3)
	}
	return x
}

func (graphLayers) enlarge(x node, factor int) node {
	return resample(x, func(length int) int { return factor * length }, func(from, to, length int) float64 {
		source := min(max((float64(to)+0.5)/float64(factor)-0.5, 0), float64(length-1))
		return max(1-math.Abs(source-float64(from)), 0)
	})
}

func (graphLayers) thin(x node) node {
	return resample(x, func(length int) int { return (length + 1) / 2 }, func(from, to, length int) float64 {
		weight := max(2-math.Abs(float64(from-2*to)), 0) / 4
		if atEdge := to == 0 || 2*to == length-1; atEdge && from != 2*to {
			return 2 * weight // it also stands for its mirror image beyond the edge
		}
		return weight
	})
}

func (graphLayers) tap(x node) node { return x }

// fold orders channels as ONNX's SpaceToDepth does.
func (graphLayers) fold(x node, factor int) node {
	batch, channels, height, width := dims(x)
	blocks := graph.Reshape(x, batch, channels, height/factor, factor, width/factor, factor)
	return graph.Reshape(graph.TransposeAllAxes(blocks, 0, 3, 5, 1, 2, 4), batch, -1, height/factor, width/factor)
}

func (graphLayers) unfold(x node, factor int) node {
	batch, _, height, width := dims(x)
	blocks := graph.Reshape(x, batch, factor, factor, -1, height, width)
	return graph.Reshape(graph.TransposeAllAxes(blocks, 0, 3, 4, 1, 5, 2), batch, -1, height*factor, width*factor)
}
