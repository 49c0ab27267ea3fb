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
	reach := kernel.Shape().Dimensions[2] - 1
	after := func(size, outSize int) int { return size + padding - (outSize-1)*stride - 1 }
	below, right := after(height, outHeight), after(width, outWidth)
	flipped := graph.Transpose(graph.Reverse(kernel, 2, 3), 0, 1)
	padded := func(pads ...[2]int) node {
		return graph.ConvGeneral(y, flipped, channelsFirst(), []int{1, 1}, pads, []int{stride, stride}, nil, 1, 1)
	}
	if before := reach - padding; below == before && right == before {
		return padded([2]int{before, below}, [2]int{before, right})
	}
	// CUDA would send a transposed convolution with uneven padding to the CPU, so this one is whole and then cropped.
	whole := padded([2]int{reach, max(reach, below)}, [2]int{reach, max(reach, right)})
	return graph.Slice(whole, graph.AxisRange(), graph.AxisRange(), graph.AxisRange(padding, padding+height), graph.AxisRange(padding, padding+width))
}

// kernelGradient is one matrix product. The incoming gradient is shifted by rows and the input by columns, so that
// their pairs give every tap from 2k copies, where im2col makes k². With a stride, the input's rows are dealt
// into that many sets, and each shift of the gradient serves one tap in each.
func kernelGradient(x, incoming node, kernel, stride, padding int) node {
	_, inputs, height, _ := dims(x)
	_, outputs, outHeight, outWidth := dims(incoming)
	zero := graph.ScalarZero(x.Graph(), x.DType())
	var none compute.PadAxis
	above := padding % stride // whole strides of padding need no rows of zeros
	shifts, rows := (kernel+stride-1)/stride, (above+height+stride-1)/stride

	spread := graph.Pad(channelsOutermost(incoming), zero, none, none,
		compute.PadAxis{Start: shifts - 1, End: max(rows+padding/stride-outHeight, 0)}, none)
	padded := graph.Pad(channelsOutermost(x), zero, none, none,
		compute.PadAxis{Start: above, End: rows*stride - above - height}, compute.PadAxis{Start: padding, End: padding})

	var byRow, byColumn []node
	for shift := range shifts {
		top := shifts - 1 + padding/stride - shift
		byRow = append(byRow, graph.SliceAxis(spread, 2, graph.AxisRange(top, top+rows)))
	}
	for set := range stride {
		for tap := range kernel {
			byColumn = append(byColumn, graph.Slice(padded, graph.AxisRange(), graph.AxisRange(),
				graph.AxisRange(set, rows*stride).Stride(stride), graph.AxisRange(tap, tap+(outWidth-1)*stride+1).Stride(stride)))
		}
	}
	taps := timesTransposed(
		graph.Reshape(graph.Concatenate(byRow, 0), shifts*outputs, -1),
		graph.Reshape(graph.Concatenate(byColumn, 0), stride*kernel*inputs, -1))
	taps = swap(swap(taps, shifts, outputs, stride*kernel*inputs), shifts*stride*kernel, inputs, 1)
	return graph.SliceAxis(graph.Reshape(taps, outputs, inputs, shifts*stride, kernel), 2, graph.AxisRange(0, kernel))
}

func channelsOutermost(x node) node {
	batch, channels, height, width := dims(x)
	return graph.Reshape(swap(x, batch, channels, height*width), channels, batch, height, width)
}

func timesTransposed(a, b node) node { return graph.DotGeneral(a, []int{1}, nil, b, []int{1}, nil) }
