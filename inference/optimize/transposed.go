package optimize

import onnx "github.com/gomlx/compute-onnx/support/protos"

// doubling is the stride of the transposed convolutions that are rewritten.
const doubling = 2

// doubles reports whether a transposed convolution makes a picture of exactly twice the height and width.
func (c *convolution) doubles() bool {
	added := intsOr(c.node, "output_padding", 0, 0)
	for axis, kernel := range c.kernel {
		before, after := c.pads[axis], c.pads[axis+2]
		if c.strides[axis] != doubling || kernel < doubling || kernel+added[axis]-before-after != doubling || before > kernel-doubling {
			return false
		}
	}
	return attribute(c.node, "output_shape") == nil
}

// phase is the plain convolution that makes one of the four pixels in each 2×2 block of a transposed one's output.
func (c *convolution) phase(row, column int64) *convolution {
	plain := &convolution{in: c.in, out: c.out, strides: [2]int64{1, 1}, pads: make([]int64, 4)}
	var taps [2][]int64 // those of the kernel that reach this pixel, in the order of the inputs that they take
	for axis, at := range []int64{row, column} {
		for tap := c.kernel[axis] - 1; tap >= 0; tap-- {
			if (at+c.pads[axis]-tap)%doubling == 0 {
				taps[axis] = append(taps[axis], tap)
			}
		}
		plain.kernel[axis] = int64(len(taps[axis]))
		plain.pads[axis] = (taps[axis][0] - at - c.pads[axis]) / doubling
		plain.pads[axis+2] = plain.kernel[axis] - 1 - plain.pads[axis]
	}
	given := floatsOf(c.weights)
	plain.weights = &onnx.TensorProto{DataType: int32(onnx.TensorProto_FLOAT)}
	for out := range c.out {
		for in := range c.in {
			for _, down := range taps[0] {
				for _, across := range taps[1] {
					plain.weights.FloatData = append(plain.weights.FloatData, given[(in*c.out+out)*c.taps()+down*c.kernel[1]+across])
				}
			}
		}
	}
	return plain
}

// byPhases computes a transposed convolution as four plain ones, each of which gives rows, columns and channels.
func (g *graph) byPhases(c *convolution, convolve func(*convolution) string) string {
	var rows [doubling]string
	for row := range int64(doubling) {
		rows[row] = g.opWith("Concat", attributes{"axis": int64(2)}, convolve(c.phase(row, 0)), convolve(c.phase(row, 1)))
	}
	pairs := g.opWith("Concat", attributes{"axis": int64(1)}, rows[:]...)
	size := g.op("Mul", g.op("Gather", g.op("Shape", rows[0]), g.ints(0, 1)), g.int(doubling))
	return g.op("Reshape", pairs, g.join(size, g.ints(c.out)))
}
