package train

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"sonolens/inference/internal/winograd"
)

// suitsTiles reports whether convolveByTiles is the quicker on a CPU. It is not where a pixel has few values to move at once.
func suitsTiles(x node, spec convSpec) bool {
	const fewestValues = 64
	batch, inputs, _, _ := dims(x)
	return spec.kernel == winograd.KernelSide && spec.stride == 1 && batch*max(inputs, spec.channels) >= fewestValues
}

// reach is how much longer a patch of inputs is than its tile of outputs.
const reach = winograd.KernelSide - 1

// convolveByTiles is convolve for a 3×3 kernel and no stride, by Winograd's method.
func convolveByTiles(x banded, kernel node, padding int) banded {
	y := extent{x.height + 2*padding - reach, x.width + 2*padding - reach, x.batch, kernel.Shape().Dimensions[0]}
	return banded{y, withGradients(append([]node{kernel}, x.bands...), func(in []node) []node {
		return y.tiling().forward(banded{x.extent, in[1:]}, in[0], padding)
	}, func(incoming []node) []node {
		byKernel, byInput := x.tiling().backward(banded{y, incoming}, x, kernel, reach-padding)
		return append([]node{byKernel}, byInput...)
	})}
}

func patchArea(tile int) int { return winograd.PatchSide(tile) * winograd.PatchSide(tile) }

// tileSide is that which takes the fewest multiplications to make a picture.
func (e extent) tileSide() int {
	const smallest = 2
	kernelCost := e.channels / 4 // transforming a kernel and fetching it take as long as about so many tiles
	cost := func(side int) int {
		tiles := tilesOf(e.height, e.width, side)
		return patchArea(side) * (tiles.down*tiles.across*e.batch + kernelCost)
	}
	side := smallest
	for larger := smallest + 1; larger <= winograd.LargestTile; larger++ {
		if cost(larger) < cost(side) {
			side = larger
		}
	}
	return side
}

// tileBands are a picture's tiles, in parts that are small enough to be worked on within the processor's cache.
func (e extent) tileBands() []squares {
	const cachedValues = 100_000
	all := tilesOf(e.height, e.width, e.tileSide())
	// Every band reads the whole kernel, so one with many channels needs many tiles to pay for that.
	fewestTiles := max(cachedValues/(patchArea(all.side)*e.channels), 2*e.channels)
	return all.bands(all.down * all.across * e.batch / fewestTiles)
}

// tiling is Winograd's method for making a picture of one extent.
type tiling struct {
	winograd.Transforms
	extent
	area int // of a patch
}

func (e extent) tiling() tiling {
	return tiling{winograd.For(e.tileSide()), e, patchArea(e.tileSide())}
}

func (t tiling) forward(x banded, kernel node, padding int) []node {
	kernels := t.kernels(kernel, t.kernelTransform(kernel.Graph()))
	return each(t.tileBands(), func(band squares) node {
		return t.join(band, downAndAcross(t.Tile, eachProduct(t.patches(band, x, padding), 2, kernels, 2)))
	})
}

// backward returns the gradients by the kernel and by the input. The second is a convolution of the incoming gradient
// with the kernel turned by half a circle, and the first is that convolution's gradient by its kernel, given the input.
func (t tiling) backward(incoming, x banded, kernel node, padding int) (byKernel node, byInput []node) {
	outputs, inputs, _, _ := dims(kernel)
	turning := graph.Reverse(t.kernelTransform(kernel.Graph()), 1)
	// The barrier keeps the transformed kernels, which are large, from being shared and so held for the whole step.
	kernels := t.kernels(kernel, graph.SchedulingBarrier(turning, incoming.bands[0]))
	var sum node
	for i, band := range t.tileBands() {
		patches := t.patches(band, incoming, padding)
		tiles := swap(x.cut(band), patches.Shape().Dimensions[1], inputs, 1) // transposed here, where there are fewest values
		share := eachProduct(graph.Reshape(downAndAcross(t.Tile.T(), tiles), t.area, inputs, -1), 2, patches, 1)
		if i > 0 {
			share = graph.Add(sum, share)
		}
		sum = share
		// Left to itself, ONNX Runtime would come to the kernel's gradient last, when the patches have left the cache.
		byInput = append(byInput, t.join(band, downAndAcross(t.Tile, eachProduct(patches, 2, kernels, 1), sum)))
	}
	taps := graph.MatMul(graph.Transpose(turning, 0, 1), graph.Reshape(sum, t.area, -1))
	taps = swap(swap(taps, taps.Shape().Size()/outputs, outputs, 1), taps.Shape().Dimensions[0], inputs, 1)
	return graph.ReshapeWithShape(taps, kernel.Shape()), byInput
}

// patches transforms the inputs of a band's tiles. Its axes are the place in a patch, the patch, and the channel.
func (t tiling) patches(band squares, x banded, padding int) node {
	band.top, band.left, band.side = band.top-padding, band.left-padding, band.side+reach
	return graph.Reshape(downAndAcross(t.Patch, x.cut(band)), t.area, -1, x.channels)
}

func (t tiling) kernelTransform(g *graph.Graph) node {
	return constantMatrix(g, winograd.BothWays(t.Kernel))
}

// kernels transforms a kernel. Its axes are the place in a patch, the output, and the input.
func (t tiling) kernels(kernel, transform node) node {
	outputs, inputs, _, _ := dims(kernel)
	return graph.Reshape(timesTransposed(transform, graph.Reshape(kernel, outputs*inputs, -1)), t.area, outputs, inputs)
}

// downAndAcross transforms squares whose places are the first axis, once some other values have been computed.
// Two small products are quicker than one with winograd.BothWays.
func downAndAcross(transform mat.Matrix, x node, after ...node) node {
	rows, columns := transform.Dims()
	first := constantMatrix(x.Graph(), transform)
	if len(after) > 0 {
		first = graph.SchedulingBarrier(first, after...)
	}
	down := graph.MatMul(first, graph.Reshape(x, columns, -1))
	copies := array{Dims: []int{rows, rows, columns}, Data: slices.Repeat(winograd.Values(transform), rows)}
	return eachProduct(graph.ConstTensor(x.Graph(), copies.tensor()), 2, graph.Reshape(down, rows, columns, -1), 1)
}

func constantMatrix(g *graph.Graph, m mat.Matrix) node {
	rows, columns := m.Dims()
	return graph.ConstTensor(g, array{Dims: []int{rows, columns}, Data: winograd.Values(m)}.tensor())
}

// eachProduct multiplies two stacks of matrices, summing over one axis of each.
func eachProduct(a node, ofA int, b node, ofB int) node {
	return graph.DotGeneral(a, []int{ofA}, []int{0}, b, []int{ofB}, []int{0})
}
