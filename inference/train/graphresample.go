package train

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

// mix replaces each run of `from` values by `to` weighted sums of them. Resampling written as
// this matrix product is fast both ways, which pooling and broadcasting gradients are not.
func mix(x node, from, to int, weight func(from, to int) float64) node {
	matrix := newArray(from, to)
	for i := range matrix.Data {
		matrix.Data[i] = float32(weight(i/to, i%to))
	}
	return graph.MatMul(graph.Reshape(x, -1, from), graph.ConstTensor(x.Graph(), matrix.tensor()))
}

// shortRun is a divisor of width that is long enough to fill vectors, and short enough to keep a mix cheap.
func shortRun(width int) int { return min(width&-width, 16) }

// sumBlocks adds up each 2×2 block, times a weight. It and repeatBlocks are each other's gradient.
func sumBlocks(x node, weight float64) node {
	batch, channels, height, width := dims(x)
	pairs, run := graph.Reshape(x, -1, 2*width), shortRun(width/2)
	rows := graph.Add(graph.SliceAxis(pairs, 1, graph.AxisRange(0, width)), graph.SliceAxis(pairs, 1, graph.AxisRange(width, 2*width)))
	sums := mix(rows, 2*run, run, func(from, to int) float64 { return weightIf(from/2 == to, weight) })
	return graph.Reshape(sums, batch, channels, height/2, width/2)
}

func repeatBlocks(x node, weight float64) node {
	batch, channels, height, width := dims(x)
	run := shortRun(width)
	rows := graph.Reshape(mix(x, run, 2*run, func(from, to int) float64 { return weightIf(from == to/2, weight) }), -1, 2*width)
	return graph.Reshape(graph.Concatenate([]node{rows, rows}, 1), batch, channels, 2*height, 2*width)
}

func weightIf(condition bool, weight float64) float64 {
	if condition {
		return weight
	}
	return 0
}

func withAdjoint(x node, weight float64, forward, adjoint func(node, float64) node) node {
	return withGradient([]node{x},
		func(in []node) node { return forward(in[0], weight) },
		func(incoming node) []node { return []node{adjoint(incoming, weight)} })
}

func (l graphLayers) halve(x node) node {
	if l.isByPixel(x) {
		return l.fromPixels(l.byPixel(x).withAdjoint(0.25, banded.sumBlocks, banded.repeatBlocks))
	}
	return withAdjoint(x, 0.25, sumBlocks, repeatBlocks)
}

func (l graphLayers) double(x node) node {
	if l.isByPixel(x) {
		return l.fromPixels(l.byPixel(x).withAdjoint(1, banded.repeatBlocks, banded.sumBlocks))
	}
	return withAdjoint(x, 1, repeatBlocks, sumBlocks)
}

// resampleRows gives the rows a new length, and transposes the picture, so that a second call does the columns.
// Weight is also told the rows' old length.
func resampleRows(x node, length int, weight func(from, to, old int) float64) node {
	batch, channels, height, width := dims(x)
	rows := mix(x, width, length, func(from, to int) float64 { return weight(from, to, width) })
	return graph.Transpose(graph.Reshape(rows, batch, channels, height, length), 2, 3)
}

func interpolate(x node, height, width int) node {
	for _, length := range []int{width, height} {
		x = resampleRows(x, length, func(from, to, old int) float64 {
			source := min(max((float64(to)+0.5)*float64(old)/float64(length)-0.5, 0), float64(old-1))
			return max(1-math.Abs(source-float64(from)), 0)
		})
	}
	return x
}

func (graphLayers) enlarge(x node, factor int) node {
	_, _, height, width := dims(x)
	return interpolate(x, factor*height, factor*width)
}

func (graphLayers) resize(x node, side int) node { return interpolate(x, side, side) }

func (graphLayers) resizeLike(x, other node) node {
	_, _, height, width := dims(other)
	return interpolate(x, height, width)
}

func (graphLayers) thin(x node) node {
	_, _, height, width := dims(x)
	tent := func(from, to, length int) float64 {
		weight := max(2-math.Abs(float64(from-2*to)), 0) / 4
		if atEdge := to == 0 || 2*to == length-1; atEdge && from != 2*to {
			return 2 * weight // it also stands for its mirror image beyond the edge
		}
		return weight
	}
	return resampleRows(resampleRows(x, (width+1)/2, tent), (height+1)/2, tent)
}

// swap exchanges two neighbouring axes of the given lengths, above blocks of `inner` values.
// ONNX Runtime has fast paths for this, and not for a general transposition.
func swap(x node, first, second, inner int) node {
	if first == 1 || second == 1 {
		return x
	}
	return graph.Transpose(graph.Reshape(x, -1, first, second, inner), 1, 2)
}

// fold orders channels as ONNX's SpaceToDepth does.
func (graphLayers) fold(x node, factor int) node {
	batch, channels, height, width := dims(x)
	rows, columns := channels*height/factor, width/factor
	byColumn := swap(x, rows*factor*columns, factor, 1)
	return graph.Reshape(swap(byColumn, factor*rows, factor, columns), batch, -1, height/factor, columns)
}

func (graphLayers) unfold(x node, factor int) node {
	batch, channels, height, width := dims(x)
	rows := channels / (factor * factor) * height
	byColumn := swap(x, factor, factor*rows, width)
	return graph.Reshape(swap(byColumn, factor, rows*factor*width, 1), batch, -1, height*factor, width*factor)
}
