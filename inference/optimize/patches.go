package optimize

import "slices"

// plane is a convolution's padded input with channels last. Its sizes are values in the graph, so they may be free.
// The indices that are made from them are small, and ONNX Runtime works them out once if the sizes are fixed.
type plane struct {
	*graph
	conv        *convolution
	pixels      string    // one row for each
	size, drawn [2]string // the height and width of the input, and of the output
}

// padded gives a convolution's input, with channels last, its margin of zeros.
func (g *graph) padded(c *convolution, x, zero string) string {
	if slices.Max(c.pads) == 0 {
		return x
	}
	return g.op("Pad", x, g.ints(0, c.pads[0], c.pads[1], 0, 0, c.pads[2], c.pads[3], 0), zero)
}

func (g *graph) planeOf(c *convolution, padded string) plane {
	p, shape := plane{graph: g, conv: c, pixels: g.reshape(padded, -1, c.in)}, g.op("Shape", padded)
	for axis := range 2 {
		p.size[axis] = g.op("Gather", shape, g.int(int64(axis)+1))
		p.drawn[axis] = g.op("Div", g.op("Sub", p.size[axis], g.int(c.kernel[axis]-c.strides[axis])), g.int(c.strides[axis]))
	}
	return p
}

// count is the list 0, step, 2×step and so on, below a limit.
func (g *graph) count(limit string, step int64) string {
	return g.op("Range", g.int(0), limit, g.int(step))
}

// along lays a list along one of four axes, so that sums of such lists fill a grid.
func (g *graph) along(axis int, list string) string {
	shape := []int64{1, 1, 1, 1}
	shape[axis] = -1
	return g.reshape(list, shape...)
}

// patches gathers the input pixels of each square of tile×tile output pixels. The first four axes of the result
// hold the squares' rows and columns, and the rows and columns within a patch, which come first if withinFirst.
// Where a square juts out, the pixels that it is given make only outputs that are dropped.
func (p plane) patches(tile int64, withinFirst bool) string {
	squares, within := 0, 2
	if withinFirst {
		squares, within = within, squares
	}
	var at [2]string
	for axis := range 2 {
		stride := p.conv.strides[axis]
		starts := p.op("Mul", p.count(p.drawn[axis], tile), p.int(stride))
		offsets := p.count(p.int((tile-1)*stride+p.conv.kernel[axis]), 1)
		at[axis] = p.op("Mod", p.op("Add", p.along(squares+axis, starts), p.along(within+axis, offsets)), p.size[axis])
	}
	return p.op("Gather", p.pixels, p.op("Add", p.op("Mul", at[0], p.size[1]), at[1]))
}
