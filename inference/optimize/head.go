package optimize

// vectorChannels is how many output channels ONNX Runtime computes at once, whether they are wanted or not.
const vectorChannels = 8

// isHead reports whether a wide kernel turns many channels into a picture's few.
func (c *convolution) isHead() bool {
	const leastChannels, leastWidth = 16, 5
	return c.out < vectorChannels/2 && c.in >= leastChannels && c.kernel[1] >= leastWidth && c.strides == [2]int64{1, 1}
}

// splitHead gives each column of the kernel its own output channels, which fills the vectors. A second,
// small convolution adds those up, each shifted by its column.
func (g *graph) splitHead(c *convolution) {
	height, width := c.kernel[0], c.kernel[1]
	between := (c.out*width + vectorChannels - 1) / vectorChannels * vectorChannels
	columns, shifts := make([]float32, between*c.in*height), make([]float32, c.out*between*width)
	for i, weight := range floatsOf(c.weights) {
		out, row, column := int64(i)/(c.in*c.taps()), int64(i)/width%(c.in*height), int64(i)%width
		channel := out*width + column
		columns[channel*c.in*height+row] = weight
		shifts[(out*between+channel)*width+column] = 1
	}
	parts := g.opWith("Conv", attributes{"pads": []int64{c.pads[0], 0, c.pads[2], 0}}, c.node.Input[0], g.floats(columns, between, c.in, height, 1))
	inputs := append([]string{parts, g.floats(shifts, c.out, between, 1, width)}, c.bias()...)
	g.opWith("Conv", attributes{"pads": []int64{0, c.pads[1], 0, c.pads[3]}}, inputs...)
}
