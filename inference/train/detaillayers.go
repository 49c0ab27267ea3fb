package train

import (
	"math"

	onnx "github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/gomlx/core/graph"
)

// detailLayering is what a network needs in order to take a scan at its own size.
type detailLayering[T any] interface {
	// meanOverPicture is each channel's mean, as a picture of one pixel.
	meanOverPicture(x T) T
	// toSquare resizes as frame.Resize does: linearly, and without aliasing.
	toSquare(x T, side int) T
	// withDepth adds a channel to a square picture that runs from -1 at the top to 1 at the bottom.
	withDepth(x T, side int) T
	// atMultiple runs a network that needs a height and width that are multiples of a number.
	atMultiple(x T, multiple int, network func(T) T) T
	// interleave is unfold by 2, for a single large picture.
	interleave(x T) T
}

// depths is a square picture of each pixel's depth, from -1 to 1.
func depths(side int) array {
	a := newArray(1, 1, side, side)
	for i := range a.Data {
		a.Data[i] = float32(2*centreOf(i/side, side) - 1)
	}
	return a
}

func (l graphLayers) withDepth(x node, side int) node {
	batch, _, _, _ := dims(x)
	return l.stack(x, graph.BroadcastToDims(graph.ConstTensor(x.Graph(), depths(side).tensor()), batch, 1, side, side))
}

func (l onnxLayers) withDepth(x value, side int) value {
	return l.stack(x, value{l.floats("", depths(side)), 1})
}

func (l graphLayers) interleave(x node) node { return l.unfold(x, 2) }

// interleave swaps axes twice, which ONNX Runtime does in a third of the time of DepthToSpace.
func (l onnxLayers) interleave(x value) value {
	size, channels := l.sizeOf(x), x.channels/4
	reshape := func(name string, parts ...string) string {
		return l.operator("Reshape", []string{name, l.operator("Concat", parts, intAttribute("axis", 0))})
	}
	doubled := l.operator("Mul", []string{size, l.ints(2)})
	columns := l.transpose(l.reshape(x.name, 2, 2, -1), 0, 2, 1)
	rows := l.transpose(reshape(columns, l.ints(2, -1), l.slice(doubled, 0, 1, 2)), 1, 0, 2)
	return value{reshape(rows, l.ints(1, channels), doubled), channels}
}

// atMultiple has nothing to do in training, whose pictures have such sizes.
func (graphLayers) atMultiple(x node, _ int, network func(node) node) node { return network(x) }

func (graphLayers) toSquare(x node, side int) node {
	if _, _, height, width := dims(x); height == side && width == side {
		return x
	}
	for range 2 {
		_, _, _, length := dims(x)
		reach := max(1/float64(length), 1/float64(side))
		tent := func(from, to int) float64 { return max(reach-math.Abs(centreOf(from, length)-centreOf(to, side)), 0) }
		totals := make([]float64, side)
		for i := range length * side {
			totals[i%side] += tent(i/side, i%side)
		}
		x = resampleRows(x, side, func(from, to, _ int) float64 { return tent(from, to) / totals[to] })
	}
	return x
}

// toSquare multiplies by a matrix on each side, made from the picture's size. Resize has no anti-aliasing before opset 18.
func (l onnxLayers) toSquare(x value, side int) value {
	apply := func(kind string, inputs ...string) string { return l.operator(kind, inputs) }
	number := func(v float64) string { return l.number(v).name }
	centres := newArray(side, 1)
	for i := range side {
		centres.Data[i] = float32(centreOf(i, side))
	}
	// weights has a row for each new pixel along an axis.
	weights := func(axis int) string {
		length := l.operator("Shape", []string{x.name}, intAttribute("start", axis), intAttribute("end", axis+1))
		length = l.operator("Cast", []string{apply("Squeeze", length)}, intAttribute("to", int(onnx.TensorProto_FLOAT)))
		old := apply("Div", apply("Range", number(0.5), length, number(1)), length)
		reach := apply("Max", apply("Reciprocal", length), number(1/float64(side)))
		tent := apply("Relu", apply("Sub", reach, apply("Abs", apply("Sub", old, l.floats("", centres)))))
		return apply("Div", tent, apply("ReduceSum", tent, l.ints(1)))
	}
	return value{apply("MatMul", apply("MatMul", weights(2), x.name), l.transpose(weights(3), 1, 0)), x.channels}
}

func (graphLayers) meanOverPicture(x node) node { return meanOverPicture(x) }
