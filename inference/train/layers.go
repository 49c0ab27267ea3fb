package train

import "math"

// layers is what the networks are written in. A network is described once and
// built twice: as a GoMLX graph to train, and as an ONNX model to ship.
// Layers with weights take a name; using a name again shares them.
type layers[T any] interface {
	conv(name string, x T, spec convSpec) T
	// upConv is a 3×3 transposed convolution that doubles height and width.
	upConv(name string, x T, channels int) T
	// norm is instance normalisation with a learned scale and shift.
	norm(name string, x T) T
	// batchNormConv is a convolution followed by batch normalisation. Outside a step of learning it uses running statistics.
	batchNormConv(name string, x T, spec convSpec) T
	// relu multiplies negative values by slope.
	relu(x T, slope float64) T
	tanh(x T) T
	sigmoid(x T) T
	affine(x T, scale, shift float64) T
	// logSumExp is a soft maximum over each channel's pixels, as a picture of one pixel.
	logSumExp(x T) T
	// add and mul spread a single channel over the other operand's channels.
	add(a, b T) T
	mul(a, b T) T
	channels(x T, from, to int) T
	// stack puts b's channels after a's.
	stack(a, b T) T
	// mirror swaps left and right.
	mirror(x T) T
	// reflect pads by mirroring.
	reflect(x T, pixels int) T
	// halve averages 2×2 blocks, double repeats each pixel 2×2, and enlarge interpolates linearly.
	halve(x T) T
	double(x T) T
	enlarge(x T, factor int) T
	// thin blurs by 1-2-1 and keeps every second row and column, which does not alias.
	thin(x T) T
	// tap marks features of an encoder for PatchNCE, and returns them.
	tap(x T) T
	// fold moves each block of factor×factor pixels into channels, and unfold moves them back.
	fold(x T, factor int) T
	unfold(x T, factor int) T
	// resize interpolates linearly to a square, and resizeLike to another picture's height and width.
	resize(x T, side int) T
	resizeLike(x, other T) T
	// pair makes one batch of two single pictures, and unpair takes it apart.
	pair(a, b T) T
	unpair(x T) (a, b T)

	tokenLayers[T]
	detailLayering[T]
}

// tokenLayers are a transformer's. Tokens are batch, token, channel. Their weights are all imported.
type tokenLayers[T any] interface {
	// tokens lists a picture's pixels after a class token of zeros, and grid makes a square picture of them again.
	tokens(picture T) T
	grid(tokens T, side int) T
	constant(name string, dims ...int) T
	dense(name string, x T, channels int) T
	// layerNorm has no scale or shift.
	layerNorm(x T) T
	gelu(x T) T
	// attention takes queries, keys and values side by side, each in heads of headWidth.
	attention(x T) T
}

// convSpec is a square convolution with zero padding.
type convSpec struct {
	channels, kernel, stride, padding int
	bias                              bool
}

const normEpsilon = 1e-5

// kernelStart is CycleGAN's deviation of 0.02, raised for layers with so few inputs that it would starve them.
func kernelStart(inputs, kernel int) initial {
	return initial{deviation: max(0.02, 0.5/math.Sqrt(float64(inputs*kernel*kernel)))}
}
