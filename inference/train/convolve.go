package train

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
)

// channelsFirst is ONNX's layout: pictures are batch, channel, row, column, and kernels output, input, row, column.
func channelsFirst() compute.ConvolveAxesConfig {
	spatial := []int{2, 3}
	return compute.ConvolveAxesConfig{
		InputChannels: 1, InputSpatial: spatial,
		KernelInputChannels: 1, KernelSpatial: spatial,
		OutputChannels: 1, OutputSpatial: spatial,
	}
}

// convolve is a native convolution with gradients of our own. GoMLX's, for the kernel, is a convolution
// with a picture-sized kernel and far too slow; for the input, it is wrong when the kernel's size is even.
func convolve(x, kernel node, stride, padding int) node {
	_, _, height, width := dims(x)
	return withGradient([]node{x, kernel}, func(in []node) node {
		return correlate(in[0], in[1], stride, padding)
	}, func(incoming node) []node {
		return []node{
			scatter(incoming, kernel, stride, padding, height, width),
			kernelGradient(x, incoming, kernel.Shape().Dimensions[2], stride, padding),
		}
	})
}

// convolveTransposed is the adjoint of a 3×3 convolution with stride 2 and padding 1,
// so its kernel is input, output, row, column, and in its gradients the two pictures swap roles.
func convolveTransposed(x, kernel node) node {
	const size, stride, padding = 3, 2, 1
	_, _, height, width := dims(x)
	return withGradient([]node{x, kernel}, func(in []node) node {
		return scatter(in[0], in[1], stride, padding, stride*height, stride*width)
	}, func(incoming node) []node {
		return []node{correlate(incoming, kernel, stride, padding), kernelGradient(incoming, x, size, stride, padding)}
	})
}

func correlate(x, kernel node, stride, padding int) node {
	pads := [][2]int{{padding, padding}, {padding, padding}}
	return graph.ConvGeneral(x, kernel, channelsFirst(), []int{stride, stride}, pads, nil, nil, 1, 1)
}

// scatter is the adjoint of correlate on pictures of the given height and width.
func scatter(y, kernel node, stride, padding, height, width int) node {
	_, _, outHeight, outWidth := dims(y)
	pads := func(size, outSize int) [2]int {
		return [2]int{kernel.Shape().Dimensions[2] - 1 - padding, size + padding - (outSize-1)*stride - 1}
	}
	flipped := graph.Transpose(graph.Reverse(kernel, 2, 3), 0, 1)
	return graph.ConvGeneral(y, flipped, channelsFirst(), []int{1, 1},
		[][2]int{pads(height, outHeight), pads(width, outWidth)}, []int{stride, stride}, nil, 1, 1)
}

// kernelGradient is one matrix product. The incoming gradient is shifted once per kernel row and the
// input once per kernel column, so that their pairs give every tap from 2k copies, where im2col makes k².
func kernelGradient(x, incoming node, kernel, stride, padding int) node {
	_, inputs, height, _ := dims(x)
	_, outputs, outHeight, outWidth := dims(incoming)
	zero := graph.ScalarZero(x.Graph(), x.DType())
	var none compute.PadAxis

	// Row kernel-1+r of spread is the gradient of the outputs whose window starts on row r of the padded input.
	spread := graph.Pad(graph.Transpose(incoming, 0, 1), zero, none, none, compute.PadAxis{
		Start: kernel - 1, Interior: stride - 1, End: max(height+padding-(outHeight-1)*stride-1, 0),
	}, none)
	padded := graph.Pad(graph.Transpose(x, 0, 1), zero, none, none, none, compute.PadAxis{Start: padding, End: padding})

	byRow, byColumn := make([]node, kernel), make([]node, kernel)
	for tap := range kernel {
		top := kernel - 1 + padding - tap
		byRow[tap] = graph.SliceAxis(spread, 2, graph.AxisRange(top, top+height))
		byColumn[tap] = graph.SliceAxis(padded, 3, graph.AxisRange(tap, tap+(outWidth-1)*stride+1).Stride(stride))
	}
	taps := timesTransposed(
		graph.Reshape(graph.Concatenate(byRow, 0), kernel*outputs, -1),
		graph.Reshape(graph.Concatenate(byColumn, 0), kernel*inputs, -1))
	return graph.TransposeAllAxes(graph.Reshape(taps, kernel, outputs, kernel, inputs), 1, 3, 0, 2)
}

func timesTransposed(a, b node) node { return graph.DotGeneral(a, []int{1}, nil, b, []int{1}, nil) }
