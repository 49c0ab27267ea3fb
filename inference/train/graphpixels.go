package train

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// On the CPU, pictures pass from layer to layer by pixel: as row, column, batch, channel. A convolution is then a
// product of matrices, and moving pixels about is copying long runs. Layers still take and return the usual order,
// but note which value by pixel each result came from. The next layer goes on from that, and the transposition
// that nothing reads is never computed.

// byPixel returns a picture as row, column, batch, channel.
func (p *program) byPixel(x node) node {
	if held := p.heldByPixel[x]; held != nil {
		return held
	}
	batch, channels, height, width := dims(x)
	return graph.Reshape(swap(x, batch*channels, height*width, 1), height, width, batch, channels)
}

// fromPixels undoes byPixel.
func (p *program) fromPixels(y node) node {
	height, width, batch, channels := dims(y)
	x := graph.Reshape(swap(y, height*width, batch*channels, 1), batch, channels, height, width)
	p.heldByPixel[x] = y
	return x
}

// isByPixel allows for no program, since layers without weights need none.
func (p *program) isByPixel(x node) bool { return p != nil && p.heldByPixel[x] != nil }

// pixelRows has a row for each pixel of a picture by pixel.
func pixelRows(x node) node {
	height, width, _, _ := dims(x)
	return graph.Reshape(x, height*width, -1)
}

// pick returns the rows of a matrix at some places. The place after the last row gives zeros.
func pick(rows node, places []int64) node {
	g, count := rows.Graph(), rows.Shape().Dimensions[0]
	if slices.Contains(places, int64(count)) {
		rows = graph.Concatenate([]node{rows, graph.ConstTensor(g, newArray(1, rows.Shape().Dimensions[1]).tensor())}, 0)
	}
	return graph.Gather(rows, graph.Reshape(graph.Const(g, places), -1, 1))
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
func (s squares) cut(x node) node {
	height, width, _, _ := dims(x)
	var places []int64
	for within := range s.side * s.side {
		for square := range s.down * s.across {
			row := s.top + square/s.across*s.stride + within/s.side
			column := s.left + square%s.across*s.stride + within%s.side
			if row < 0 || row >= height || column < 0 || column >= width {
				row, column = height, 0
			}
			places = append(places, int64(row*width+column))
		}
	}
	return graph.Reshape(pick(pixelRows(x), places), s.side*s.side, -1)
}

// join undoes cut, for tiles. It returns the rows that they cover in a picture of this size.
func (s squares) join(tiles node, height, width, batch int) node {
	height = min(height-s.top, s.down*s.side)
	count := s.down * s.across
	places := make([]int64, height*width)
	for i := range places {
		row, column := i/width, i%width
		places[i] = int64((row%s.side*s.side+column%s.side)*count + row/s.side*s.across + column/s.side)
	}
	return graph.Reshape(pick(graph.Reshape(tiles, s.side*s.side*count, -1), places), height, width, batch, -1)
}

// sumPixelBlocks and repeatPixelBlocks are sumBlocks and repeatBlocks for pictures by pixel.
func sumPixelBlocks(x node, weight float64) node {
	height, width, batch, channels := dims(x)
	weights := graph.Const(x.Graph(), [][]float32{slices.Repeat([]float32{float32(weight)}, 4)})
	return graph.Reshape(graph.MatMul(weights, tilesOf(height, width, 2).cut(x)), height/2, width/2, batch, channels)
}

func repeatPixelBlocks(x node, weight float64) node {
	height, width, batch, channels := dims(x)
	places := make([]int64, 4*height*width)
	for i := range places {
		places[i] = int64(i/(4*width)*width + i%(2*width)/2)
	}
	if weight != 1 {
		x = graph.MulScalar(x, weight)
	}
	return graph.Reshape(pick(pixelRows(x), places), 2*height, 2*width, batch, channels)
}

// longRows lays a picture by pixel out as a matrix with a few whole pixels in each row.
// ONNX Runtime spreads a value for each channel quickly only over long rows.
func longRows(x node) node {
	const longEnough = 256
	height, width, batch, channels := dims(x)
	rows := height * width
	for length := batch * channels; length < longEnough && rows%2 == 0; length *= 2 {
		rows /= 2
	}
	return graph.Reshape(x, rows, -1)
}

// alongRow repeats values until they fill one of a matrix's rows.
func alongRow(values, rows node) node {
	count, length := values.Shape().Size(), rows.Shape().Dimensions[1]
	return graph.Reshape(graph.BroadcastToDims(graph.Reshape(values, 1, count), length/count, count), 1, length)
}

// meanOfEvery averages the values of a matrix that lie a period apart, and fills a row with the means.
func meanOfEvery(period int, rows node) node {
	// A product, since ONNX Runtime vectorises a sum down the columns of large matrices only.
	share := float32(period) / float32(rows.Shape().Size())
	means := graph.MatMul(graph.Const(rows.Graph(), [][]float32{slices.Repeat([]float32{share}, rows.Shape().Dimensions[0])}), rows)
	if means.Shape().Size() == period {
		return means
	}
	return alongRow(graph.ReduceSum(graph.Reshape(means, -1, period), 0), rows)
}
