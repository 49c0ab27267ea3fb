package inference

import (
	"errors"
	"image"

	ort "github.com/yalue/onnxruntime_go"

	"sonolens/viewer/frame"
)

func (l layout) shape(size image.Point) ort.Shape {
	if l.channelsLast {
		return ort.NewShape(1, int64(size.Y), int64(size.X), int64(l.channels))
	}
	return ort.NewShape(1, int64(l.channels), int64(size.Y), int64(size.X))
}

// strides are the steps from one channel to the next and from one pixel to the next.
func (l layout) strides(size image.Point) (channel, pixel int) {
	if l.channelsLast {
		return 1, l.channels
	}
	return size.X * size.Y, 1
}

// toTensor lays f out at the padded size, mirroring it into the margin on the right and below.
func toTensor(f *frame.Frame, l layout, padded image.Point, values Range) []float32 {
	channels := []frame.Channel{frame.Red, frame.Green, frame.Blue}
	if l.channels == 1 {
		channels = []frame.Channel{frame.Luma}
	}
	data := make([]float32, l.channels*padded.X*padded.Y)
	channelStep, pixelStep := l.strides(padded)
	scale := (values.High - values.Low) / 255
	size := f.Size()
	for c, channel := range channels {
		gray, at := f.Gray(channel), c*channelStep
		for y := range padded.Y {
			row := gray.Pix[mirror(y, size.Y)*size.X:]
			for x := range padded.X {
				data[at] = values.Low + scale*float32(row[mirror(x, size.X)])
				at += pixelStep
			}
		}
	}
	return data
}

func mirror(i, length int) int {
	if i < length {
		return i
	}
	i %= 2 * length
	return min(i, 2*length-1-i)
}

// fromTensor turns a network's output into a picture, clipping values outside the range.
func fromTensor(data []float32, l layout, size image.Point, values Range) (*frame.Frame, error) {
	scale := 255 / (values.High - values.Low)
	shift, numbers := 0.5-values.Low*scale, true
	level := func(value float32) uint8 {
		// Comparisons are several times as quick as min and max, which look after signed zeros.
		if value = value*scale + shift; value >= 255 {
			return 255
		} else if value >= 0 {
			return uint8(value)
		}
		numbers = numbers && value < 0
		return 0
	}
	var picture image.Image
	if bounds := (image.Rectangle{Max: size}); l.channels == 1 {
		grey := image.NewGray(bounds)
		for i := range grey.Pix {
			grey.Pix[i] = level(data[i])
		}
		picture = grey
	} else {
		rgba := image.NewRGBA(bounds)
		channelStep, pixelStep := l.strides(size)
		for i := range size.X * size.Y {
			at, pixel := i*pixelStep, rgba.Pix[4*i:4*i+4]
			pixel[0], pixel[1], pixel[2], pixel[3] = level(data[at]), level(data[at+channelStep]), level(data[at+2*channelStep]), 255
		}
		picture = rgba
	}
	if !numbers {
		return nil, errors.New("its output holds values that are not numbers")
	}
	return frame.New(picture), nil
}
