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

// convolveByTiles is convolve for a picture by pixel, a 3×3 kernel and no stride, by Winograd's method.
func convolveByTiles(x, kernel node, padding int) node {
	height, width, batch, inputs := dims(x)
	channels := max(inputs, kernel.Shape().Dimensions[0])
	return withGradient([]node{x, kernel}, func(in []node) node {
		return newTiling(height+2*padding-reach, width+2*padding-reach, batch, channels).forward(in[0], in[1], padding)
	}, func(incoming node) []node {
		return newTiling(height, width, batch, channels).backward(incoming, x, kernel, reach-padding)
	})
}

// tiling is Winograd's method for an output of one size.
type tiling struct {
	winograd.Transforms
	height, width, batch int
	area                 int       // of a patch
	bands                []squares // the tiles, in parts that are small enough to be worked on within the processor's cache
}

func newTiling(height, width, batch, channels int) tiling {
	const smallest, kernelCost = 2, 80 // transforming a kernel takes as long as so many tiles
	area := func(side int) int { return winograd.PatchSide(side) * winograd.PatchSide(side) }
	cost := func(side int) int {
		tiles := tilesOf(height, width, side)
		return area(side) * (tiles.down*tiles.across*batch + kernelCost)
	}
	side := smallest
	for larger := smallest + 1; larger <= winograd.LargestTile; larger++ {
		if cost(larger) < cost(side) {
			side = larger
		}
	}
	// Every band reads the whole kernel, so one with many channels needs many tiles to pay for that.
	const cachedValues = 100_000
	all, fewestTiles := tilesOf(height, width, side), max(cachedValues/(area(side)*channels), 2*channels)
	return tiling{winograd.For(side), height, width, batch, area(side), all.bands(all.down * all.across * batch / fewestTiles)}
}

func (t tiling) forward(x, kernel node, padding int) node {
	kernels := t.kernels(kernel, t.kernelTransform(x.Graph()))
	var parts []node
	for _, band := range t.bands {
		parts = append(parts, t.pixels(band, eachProduct(t.patches(band, x, padding), 2, kernels, 2)))
	}
	return graph.Concatenate(parts, 0)
}

// backward returns the gradients by the input and by the kernel. The first is a convolution of the incoming gradient
// with the kernel turned by half a circle, and the second is that convolution's gradient by its kernel, given the input.
func (t tiling) backward(incoming, x, kernel node, padding int) []node {
	outputs, inputs, _, _ := dims(kernel)
	turning := graph.Reverse(t.kernelTransform(x.Graph()), 1)
	// The barrier keeps the transformed kernels, which are large, from being shared and so held for the whole step.
	kernels := t.kernels(kernel, graph.SchedulingBarrier(turning, incoming))
	var parts []node
	var sum node
	for i, band := range t.bands {
		patches := t.patches(band, incoming, padding)
		tiles := swap(band.cut(x), patches.Shape().Dimensions[1], inputs, 1) // transposed here, where there are fewest values
		share := eachProduct(graph.Reshape(downAndAcross(t.Tile.T(), tiles), t.area, inputs, -1), 2, patches, 1)
		if i > 0 {
			share = graph.Add(sum, share)
		}
		sum = share
		// Left to itself, ONNX Runtime would come to the kernel's gradient last, when the patches have left the cache.
		parts = append(parts, t.pixels(band, eachProduct(patches, 2, kernels, 1), sum))
	}
	taps := graph.MatMul(graph.Transpose(turning, 0, 1), graph.Reshape(sum, t.area, -1))
	taps = swap(swap(taps, taps.Shape().Size()/outputs, outputs, 1), taps.Shape().Dimensions[0], inputs, 1)
	return []node{graph.Concatenate(parts, 0), graph.ReshapeWithShape(taps, kernel.Shape())}
}

// patches transforms the inputs of a band's tiles. Its axes are the place in a patch, the patch, and the channel.
func (t tiling) patches(band squares, x node, padding int) node {
	_, _, _, channels := dims(x)
	band.top, band.left, band.side = band.top-padding, band.left-padding, band.side+reach
	return graph.Reshape(downAndAcross(t.Patch, band.cut(x)), t.area, -1, channels)
}

func (t tiling) kernelTransform(g *graph.Graph) node {
	return constantMatrix(g, winograd.BothWays(t.Kernel))
}

// kernels transforms a kernel. Its axes are the place in a patch, the output, and the input.
func (t tiling) kernels(kernel, transform node) node {
	outputs, inputs, _, _ := dims(kernel)
	return graph.Reshape(timesTransposed(transform, graph.Reshape(kernel, outputs*inputs, -1)), t.area, outputs, inputs)
}

// pixels turns the products of patches and kernels into a band's rows of the output.
func (t tiling) pixels(band squares, products node, after ...node) node {
	return band.join(downAndAcross(t.Tile, products, after...), t.height, t.width, t.batch)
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
