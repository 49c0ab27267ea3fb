package optimize

import (
	"math"

	onnx "github.com/gomlx/compute-onnx/support/protos"
)

// largestWeight keeps the sum of two products with a byte within 16 bits. Processors
// without VNNI add them there and would clip, so with larger weights results would differ by machine.
const largestWeight = 64

// suitsInt8 leaves out the thin layers at a generator's ends, which gain little and matter most.
func (c *convolution) suitsInt8() bool {
	const leastChannels = 16
	return min(c.in, c.out) >= leastChannels && c.taps() > 1 && c.input.high > c.input.low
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
func (l channelsLast) quantized(c *convolution) string {
	step := (c.input.high - c.input.low) / math.MaxUint8
	zero := l.constant(onnx.TensorProto_UINT8, []uint8{uint8(math.Round(float64(-c.input.low / step)))})
	bytes := l.op("QuantizeLinear", l.of(c.node.Input[0]), l.float(step), zero)
	convolve := func(c *convolution) string {
		patches := l.op("Reshape", l.planeOf(c, l.padded(c, bytes, zero)).patches(1, false), l.ints(0, 0, -1))
		weights, scales := roundWeights(c.byTap(), int(c.out))
		for i := range scales {
			scales[i] *= step
		}
		sums := l.op("MatMulInteger", patches, l.constant(onnx.TensorProto_INT8, weights, c.taps()*c.in, c.out), zero)
		return l.op("Mul", l.cast(sums, onnx.TensorProto_FLOAT), l.floats(scales, c.out))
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
func roundWeights(weights []float32, columns int) (rounded []int8, scales []float32) {
	rounded, scales = make([]int8, len(weights)), make([]float32, columns)
	for i, weight := range weights {
		scales[i%columns] = max(scales[i%columns], weight/largestWeight, -weight/largestWeight)
	}
	for i, weight := range weights {
		if scale := scales[i%columns]; scale > 0 {
			rounded[i] = int8(math.Round(float64(weight / scale)))
		}
	}
	return rounded, scales
}
