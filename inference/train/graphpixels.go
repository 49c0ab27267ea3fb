package train

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// On the CPU, pictures pass from layer to layer by pixel: as row, column, batch, channel. A convolution is then a
// product of matrices, and moving pixels about is copying long runs. They are also cut into bands of rows, each of which
// goes through a run of operators while it is in the processor's cache.
//
// Layers still take and return the usual order, but note which bands each result came from. The next layer goes on
// from those, and the transposition that nothing reads is never computed.

// extent is a picture's size. It decides the bands, so pictures of one extent have the same ones.
type extent struct{ height, width, batch, channels int }

// banded is a picture by pixel. Each band is a matrix with a row for each pixel.
type banded struct {
	extent
	bands []node
}

func (p *program) byPixel(x node) banded {
	if held, ok := p.heldByPixel[x]; ok {
		return held
	}
	batch, channels, height, width := dims(x)
	return extent{height, width, batch, channels}.split(swap(x, batch*channels, height*width, 1))
}

// fromPixels undoes byPixel.
func (p *program) fromPixels(y banded) node {
	x := graph.Reshape(swap(y.whole(), y.height*y.width, y.batch*y.channels, 1), y.batch, y.channels, y.height, y.width)
	p.heldByPixel[x] = y
	return x
}

// isByPixel allows for no program, since layers without weights need none.
func (p *program) isByPixel(x node) bool { return p != nil && p.heldByPixel[x].bands != nil }

// whole joins the bands, and split undoes that.
func (b banded) whole() node { return graph.Concatenate(b.bands, 0) }

func (e extent) split(values node) banded {
	rows := graph.Reshape(values, e.height*e.width, e.batch*e.channels)
	return banded{e, withGradients([]node{rows}, func(in []node) []node {
		return each(e.tileBands(), func(band squares) node {
			return graph.SliceAxis(in[0], 0, graph.AxisRange(band.top*e.width, e.bottom(band)*e.width))
		})
	}, func(incoming []node) []node { return []node{graph.Concatenate(incoming, 0)} })}
}

// bottom is the row after a band's last.
func (e extent) bottom(band squares) int { return min(band.top+band.down*band.stride, e.height) }

func each[T any](all []T, f func(T) node) []node {
	results := make([]node, len(all))
	for i, one := range all {
		results[i] = f(one)
	}
	return results
}

// eachPair applies an operator to the bands of two pictures of one extent.
func eachPair(a, b []node, f func(a, b node) node) []node {
	results := make([]node, len(a))
	for i := range a {
		results[i] = f(a[i], b[i])
	}
	return results
}

// outside is the place of a pixel beyond a picture's edge.
const outside = -1

// pick has a row for each of some pixels, which are counted row by row. One that is outside gives zeros.
func (b banded) pick(places []int) node {
	from, to := b.height*b.width, 0
	for _, place := range places {
		if place != outside {
			from, to = min(from, place), max(to, place+1)
		}
	}
	var parts []node
	start := 0
	for _, band := range b.bands {
		count := band.Shape().Dimensions[0]
		if first, end := max(from-start, 0), min(to-start, count); end-first == count {
			parts = append(parts, band)
		} else if first < end {
			parts = append(parts, graph.SliceAxis(band, 0, graph.AxisRange(first, end)))
		}
		start += count
	}
	if slices.Contains(places, outside) {
		parts = append(parts, graph.ConstTensor(b.bands[0].Graph(), newArray(1, b.batch*b.channels).tensor()))
	}
	rows := make([]int64, len(places))
	for i, place := range places {
		if rows[i] = int64(place - from); place == outside {
			rows[i] = int64(to - from)
		}
	}
	return gatherRows(graph.Concatenate(parts, 0), rows)
}

func gatherRows(matrix node, rows []int64) node {
	return graph.Gather(matrix, graph.Reshape(graph.Const(matrix.Graph(), rows), -1, 1))
}

// squares are down×across squares of a side, a stride apart. The first begins at a row and a column, which may be negative.
type squares struct{ top, left, down, across, side, stride int }

// tilesOf covers a picture with squares that do not overlap.
func tilesOf(height, width, side int) squares {
	return squares{down: (height + side - 1) / side, across: (width + side - 1) / side, side: side, stride: side}
}

// bands deals the rows of squares into at most so many parts.
func (s squares) bands(count int) (bands []squares) {
	rows := (s.down + max(count, 1) - 1) / max(count, 1)
	for first := 0; first < s.down; first += rows {
		band := s
		band.top, band.down = s.top+first*s.stride, min(rows, s.down-first)
		bands = append(bands, band)
	}
	return bands
}

// cut has a row for each place in a square, which lists that pixel of every square. Outside the picture are zeros.
func (b banded) cut(s squares) node {
	var places []int
	for within := range s.side * s.side {
		for square := range s.down * s.across {
			row := s.top + square/s.across*s.stride + within/s.side
			column := s.left + square%s.across*s.stride + within%s.side
			if row < 0 || row >= b.height || column < 0 || column >= b.width {
				places = append(places, outside)
			} else {
				places = append(places, row*b.width+column)
			}
		}
	}
	return graph.Reshape(b.pick(places), s.side*s.side, -1)
}

// join makes a band of its tiles, as cut gives them.
func (e extent) join(band squares, tiles node) node {
	side, count := band.side, band.down*band.across
	rows := make([]int64, (e.bottom(band)-band.top)*e.width)
	for i := range rows {
		row, column := i/e.width, i%e.width
		rows[i] = int64((row%side*side+column%side)*count + row/side*band.across + column/side)
	}
	return gatherRows(graph.Reshape(tiles, side*side*count, -1), rows)
}

// sumBlocks and repeatBlocks do what the functions of those names do in the usual order.
func (b banded) sumBlocks(weight float64) banded {
	half := extent{b.height / 2, b.width / 2, b.batch, b.channels}
	weights := graph.Const(b.bands[0].Graph(), [][]float32{slices.Repeat([]float32{float32(weight)}, 4)})
	return banded{half, each(half.tileBands(), func(band squares) node {
		blocks := squares{top: 2 * band.top, down: half.bottom(band) - band.top, across: half.width, side: 2, stride: 2}
		return graph.Reshape(graph.MatMul(weights, b.cut(blocks)), -1, b.batch*b.channels)
	})}
}

func (b banded) repeatBlocks(weight float64) banded {
	twice := extent{2 * b.height, 2 * b.width, b.batch, b.channels}
	if weight != 1 {
		b.bands = each(b.bands, func(band node) node { return graph.MulScalar(band, weight) })
	}
	return banded{twice, each(twice.tileBands(), func(band squares) node {
		var places []int
		for i := band.top * twice.width; i < twice.bottom(band)*twice.width; i++ {
			places = append(places, i/twice.width/2*b.width+i%twice.width/2)
		}
		return b.pick(places)
	})}
}

func (b banded) withAdjoint(weight float64, forward, adjoint func(banded, float64) banded) banded {
	var y banded
	bands := withGradients(b.bands, func(in []node) []node {
		y = forward(banded{b.extent, in}, weight)
		return y.bands
	}, func(incoming []node) []node { return adjoint(banded{y.extent, incoming}, weight).bands })
	return banded{y.extent, bands}
}

// spread repeats values for each channel, or for each picture's channel, until they fill a pixel's row.
func (e extent) spread(values node) node {
	count, length := values.Shape().Size(), e.batch*e.channels
	return graph.Reshape(graph.BroadcastToDims(graph.Reshape(values, 1, count), length/count, count), 1, length)
}

// mean is a row with each channel's mean over a picture's bands, in each picture or over the batch.
func (e extent) mean(bands []node, overBatch bool) node {
	var means node
	for i, band := range bands {
		// A product, since ONNX Runtime vectorises a sum down the columns of large matrices only.
		shares := slices.Repeat([]float32{1 / float32(e.height*e.width)}, band.Shape().Dimensions[0])
		part := graph.MatMul(graph.Const(band.Graph(), [][]float32{shares}), band)
		if i > 0 {
			part = graph.Add(means, part)
		}
		means = part
	}
	if overBatch {
		return e.spread(graph.ReduceMean(graph.Reshape(means, e.batch, e.channels), 0))
	}
	return means
}
