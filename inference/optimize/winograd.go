package optimize

// Winograd's F(4×4, 3×3) makes 16 pixels with 36 multiplications in place of 144. See Lavin and Gray,
// "Fast Algorithms for Convolutional Neural Networks" (2016). It interpolates at 0, ±1, ±2 and infinity.
const (
	tileSide  = 4
	patchSide = tileSide + 2
	patchArea = patchSide * patchSide
)

var (
	patchTransform = [][]float64{
		{4, 0, -5, 0, 1, 0},
		{0, -4, -4, 1, 1, 0},
		{0, 4, -4, -1, 1, 0},
		{0, -2, -1, 2, 1, 0},
		{0, 2, -1, -2, 1, 0},
		{0, 4, 0, -5, 0, 1},
	}
	kernelTransform = [][]float64{
		{1. / 4, 0, 0},
		{-1. / 6, -1. / 6, -1. / 6},
		{-1. / 6, 1. / 6, -1. / 6},
		{1. / 24, 1. / 12, 1. / 6},
		{1. / 24, -1. / 12, 1. / 6},
		{0, 0, 1},
	}
	tileTransform = [][]float64{
		{1, 1, 1, 1, 1, 0},
		{0, 1, -1, 2, -2, 0},
		{0, 1, 1, 4, 4, 0},
		{0, 1, -1, 8, -8, 1},
	}
)

// suitsWinograd reports whether there are channels enough to pay for the transforms, and pixels enough
// to pay for reading four times the weights.
func (c *convolution) suitsWinograd() bool {
	const leastChannels, leastPixels = 64, 16 * 16
	return c.kernel == [2]int64{3, 3} && c.strides == [2]int64{1, 1} && min(c.in, c.out) >= leastChannels && c.pixels() >= leastPixels
}

// bothWays is the matrix that applies a transform down and across a square that is laid out row by row.
func (g *graph) bothWays(transform [][]float64) string {
	var values []float32
	for _, down := range transform {
		for _, across := range transform {
			for _, a := range down {
				for _, b := range across {
					values = append(values, float32(a*b))
				}
			}
		}
	}
	rows := int64(len(transform) * len(transform))
	return g.floats(values, rows, int64(len(values))/rows)
}

func (l channelsLast) winograd(c *convolution) string {
	// ONNX Runtime transforms the kernels as it loads, so the file grows no larger.
	kernels := l.floats(c.byTap(), c.taps(), c.in*c.out)
	kernels = l.reshape(l.op("MatMul", l.bothWays(kernelTransform), kernels), patchArea, c.in, c.out)

	p := l.planeOf(c, l.padded(c))
	patches := l.op("MatMul", l.bothWays(patchTransform), l.reshape(p.patches(tileSide, true), patchArea, -1))
	products := l.op("MatMul", l.reshape(patches, patchArea, -1, c.in), kernels)
	tiles := l.op("MatMul", l.bothWays(tileTransform), l.reshape(products, patchArea, -1))
	return l.op("Gather", l.reshape(tiles, -1, c.out), p.placesInTiles())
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
