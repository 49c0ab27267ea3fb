package optimize

import (
	"gonum.org/v1/gonum/mat"

	"sonolens/inference/internal/winograd"
)

// With tiles of 4×4, Winograd's method makes 16 pixels with 36 multiplications in place of 144.
const (
	tileSide  = 4
	patchSide = tileSide + winograd.KernelSide - 1
	patchArea = patchSide * patchSide
)

// suitsWinograd reports whether there are channels enough to pay for the transforms, and pixels enough
// to pay for reading four times the weights.
func (c *convolution) suitsWinograd() bool {
	const leastChannels, leastPixels = 64, 16 * 16
	return c.kernel == [2]int64{3, 3} && c.strides == [2]int64{1, 1} && min(c.in, c.out) >= leastChannels && c.pixels() >= leastPixels
}

func (g *graph) matrix(m mat.Matrix) string {
	rows, columns := m.Dims()
	return g.floats(winograd.Values(m), int64(rows), int64(columns))
}

// downAndAcross transforms squares whose rows and columns are the first axes. Two small products are quicker than one.
func (g *graph) downAndAcross(transform mat.Matrix, x string) string {
	rows, _ := transform.Dims()
	matrix := g.matrix(transform)
	down := g.op("MatMul", matrix, g.reshape(x, patchSide, -1))
	return g.op("MatMul", matrix, g.reshape(down, int64(rows), patchSide, -1))
}

func (l channelsLast) winograd(c *convolution) string {
	transforms := winograd.For(tileSide)
	// ONNX Runtime transforms the kernels as it loads, so the file grows no larger.
	kernels := l.floats(c.byTap(), c.taps(), c.in*c.out)
	kernels = l.reshape(l.op("MatMul", l.matrix(winograd.BothWays(transforms.Kernel)), kernels), patchArea, c.in, c.out)

	p := l.planeOf(c, l.padded(c, l.of(c.node.Input[0]), l.float(0)))
	patches := l.downAndAcross(transforms.Patch, p.patches(tileSide, true))
	products := l.op("MatMul", l.reshape(patches, patchArea, -1, c.in), kernels)
	return l.op("Gather", l.reshape(l.downAndAcross(transforms.Tile, products), -1, c.out), p.placesInTiles())
}

// byTap orders the weights by the kernel's row and column, then by input and by output channel.
func (c *convolution) byTap() []float32 {
	given := floatsOf(c.weights)
	ordered, taps := make([]float32, len(given)), c.taps()
	for out := range c.out {
		for in := range c.in {
			for tap, weight := range given[(out*c.in+in)*taps:][:taps] {
				ordered[(int64(tap)*c.in+in)*c.out+out] = weight
			}
		}
	}
	return ordered
}

// placesInTiles gives each output pixel its row among the tiles' results, which are ordered by the
// row and column within a tile, and then by the tile's row and column.
func (p plane) placesInTiles() string {
	side := p.int(tileSide)
	var tile, within, tiles [2]string
	for axis, shape := range [][]int64{{1, -1, 1}, {1, 1, -1}} {
		at := p.reshape(p.count(p.drawn[axis], 1), shape...)
		tile[axis], within[axis] = p.op("Div", at, side), p.op("Mod", at, side)
		tiles[axis] = p.op("Div", p.op("Add", p.drawn[axis], p.int(tileSide-1)), side)
	}
	nest := func(outer, length, inner string) string { return p.op("Add", p.op("Mul", outer, length), inner) }
	return nest(nest(nest(within[0], side, within[1]), tiles[0], tile[0]), tiles[1], tile[1])
}
