package train

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/nn"
)

func tokenDims(x node) (batch, count, channels int) {
	d := x.Shape().Dimensions
	return d[0], d[1], d[2]
}

func (l graphLayers) constant(name string, dims ...int) node {
	return l.variable(name, initial{}, dims...)
}

func (graphLayers) tokens(picture node) node {
	batch, channels, height, width := dims(picture)
	patches := graph.Reshape(swap(picture, channels, height*width, 1), batch, height*width, channels)
	class := graph.ConstTensor(picture.Graph(), newArray(batch, 1, channels).tensor())
	return graph.Concatenate([]node{class, patches}, 1)
}

func (graphLayers) grid(tokens node, side int) node {
	batch, count, channels := tokenDims(tokens)
	patches := graph.SliceAxis(tokens, 1, graph.AxisRange(1, count))
	return graph.Reshape(swap(patches, side*side, channels, 1), batch, channels, side, side)
}

func (l graphLayers) dense(name string, x node, channels int) node {
	batch, count, inputs := tokenDims(x)
	rows := graph.Reshape(x, batch*count, inputs)
	weight, bias := l.constant(name+".weight", channels, inputs), l.constant(name+".bias", channels)
	return graph.Reshape(graph.Add(linear(rows, weight), graph.Reshape(bias, 1, channels)), batch, count, channels)
}

func (graphLayers) layerNorm(x node) node {
	mean := func(x node) node { return graph.ReduceAndKeep(x, graph.ReduceMean, 2) }
	var y node
	return withGradient([]node{x}, func(in []node) node {
		y = nn.LayerNorm(in[0], []int{2}, tokenEpsilon, nil, nil, nil)
		return y
	}, func(incoming node) []node {
		centred := graph.Sub(x, mean(x))
		deviation := graph.Sqrt(graph.AddScalar(mean(graph.Mul(centred, centred)), tokenEpsilon))
		explained := graph.Add(graph.Mul(y, mean(graph.Mul(incoming, y))), mean(incoming))
		return []node{graph.Div(graph.Sub(incoming, explained), deviation)}
	})
}

func (graphLayers) gelu(x node) node {
	return withGradient([]node{x}, func(in []node) node {
		return activation.Gelu(in[0])
	}, func(incoming node) []node {
		scaled := graph.MulScalar(x, 1/math.Sqrt2)
		bell := graph.Exp(graph.Neg(graph.Mul(scaled, scaled)))
		twiceSlope := graph.Add(graph.AddScalar(graph.Erf(scaled), 1), graph.MulScalar(graph.Mul(scaled, bell), 2/math.SqrtPi))
		return []node{graph.Mul(incoming, graph.MulScalar(twiceSlope, 0.5))}
	})
}

func (graphLayers) attention(x node) node {
	batch, count, channels := tokenDims(x)
	heads := channels / 3 / headWidth
	byHead := func(x node) node {
		all := x.Shape().Dimensions[2] / headWidth
		return graph.Reshape(swap(x, count, all, headWidth), batch, all, count, headWidth)
	}
	byToken := func(x node) node {
		return graph.Reshape(swap(x, x.Shape().Dimensions[1], count, headWidth), batch, count, -1)
	}
	// product multiplies each head's matrices, summing over one axis of each.
	product := func(a node, ofA int, b node, ofB int) node {
		return graph.DotGeneral(a, []int{ofA}, []int{0, 1}, b, []int{ofB}, []int{0, 1})
	}
	scale := 1 / math.Sqrt(headWidth)
	var queries, keys, values, weights node
	return withGradient([]node{x}, func(in []node) node {
		all := byHead(in[0])
		third := func(i int) node { return graph.SliceAxis(all, 1, graph.AxisRange(i*heads, (i+1)*heads)) }
		queries, keys, values = graph.MulScalar(third(0), scale), third(1), third(2)
		weights = graph.Softmax(product(queries, 3, keys, 3))
		return byToken(product(weights, 3, values, 2))
	}, func(incoming node) []node {
		incoming = byHead(incoming)
		weighted := graph.Mul(product(incoming, 3, values, 3), weights)
		scores := graph.Sub(weighted, graph.Mul(weights, graph.ReduceAndKeep(weighted, graph.ReduceSum, 3)))
		return []node{byToken(graph.Concatenate([]node{
			graph.MulScalar(product(scores, 3, keys, 2), scale), product(scores, 2, queries, 2), product(weights, 2, incoming, 2),
		}, 1))}
	})
}
