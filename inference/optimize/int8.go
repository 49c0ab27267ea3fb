package optimize

import (
	"math"
	"slices"

	onnx "github.com/gomlx/compute-onnx/support/protos"

	"sonolens/inference"
)

// suitsInt8 leaves out the thin layers at a generator's ends, which gain little and matter most.
func (c *convolution) suitsInt8() bool {
	const leastChannels = 16
	return min(c.in, c.out) >= leastChannels && c.taps() > 1
}

// gainFromInt8 is in proportion to the time that int8 saves. Winograd's method in float32 already saves most of it.
func (c *convolution) gainFromInt8() float64 {
	const leftByWinograd = 0.15
	if c.suitsWinograd() {
		return leftByWinograd * c.work()
	}
	return c.work()
}

// quantized multiplies bytes, and returns the exact sums as float32: only the input and the weights are rounded.
// The input's range is found anew for each picture, so nothing is ever clipped.
func (l channelsLast) quantized(c *convolution) string {
	bytes, step, zero := l.op("DynamicQuantizeLinear", l.of(c.node.Input[0])), l.newName("step"), l.newName("zero")
	l.nodes[len(l.nodes)-1].Output = []string{bytes, step, zero}
	convolve := func(c *convolution) string {
		patches := l.op("Reshape", l.planeOf(c, l.padded(c, bytes, zero)).patches(1, false), l.ints(0, 0, -1))
		weights, scales := roundWeights(c.byTap(), int(c.out))
		// Unsigned, since in some runtimes processors without VNNI clip their sums of products with signed ones.
		sums := l.op("MatMulInteger", patches, l.constant(onnx.TensorProto_UINT8, weights, c.taps()*c.in, c.out),
			zero, l.constant(onnx.TensorProto_UINT8, []uint8{inference.UnsignedZero}))
		return l.op("Mul", l.cast(sums, onnx.TensorProto_FLOAT), l.op("Mul", step, l.floats(scales, c.out)))
	}
	var y string
	if c.transposed {
		y = l.byPhases(c, convolve)
	} else {
		y = convolve(c)
	}
	return l.op("Reshape", y, l.join(l.ints(1), l.op("Shape", y)))
}

// roundWeights gives each column of a matrix its own scale.
func roundWeights(weights []float32, columns int) (rounded []uint8, scales []float32) {
	rounded, scales = make([]uint8, len(weights)), slices.Repeat([]float32{1e-30}, columns)
	for i, weight := range weights {
		scales[i%columns] = max(scales[i%columns], weight/math.MaxInt8, -weight/math.MaxInt8)
	}
	for i, weight := range weights {
		rounded[i] = uint8(math.Round(float64(weight/scales[i%columns])) + inference.UnsignedZero)
	}
	return rounded, scales
}
