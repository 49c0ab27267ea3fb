// Package cue draws clicks and boxes as the maps that an assistant's network reads, for training and for use alike.
package cue

import (
	"image"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
)

const (
	// Channels counts the maps: positive clicks, negative clicks and the box.
	Channels = 3
	// Cell is the side of the square of a picture's pixels that one value of a map covers.
	Cell = 4
)

// Cues are placed in a picture whose coordinates run from 0 to 1.
type Cues struct {
	Positive, Negative []r2.Vec
	Box                r2.Box // empty for none
}

// Draw fills Channels square maps of the given side with values from 0 to 1.
func (c Cues) Draw(maps []float32, side int) {
	area, cells := side*side, float64(side)
	for i := range area {
		at := r2.Vec{X: (float64(i%side) + 0.5) / cells, Y: (float64(i/side) + 0.5) / cells}
		maps[i] = nearness(at, c.Positive)
		maps[area+i] = nearness(at, c.Negative)
		maps[2*area+i] = 0
		if !c.Box.Empty() {
			depth := min(at.X-c.Box.Min.X, c.Box.Max.X-at.X, at.Y-c.Box.Min.Y, c.Box.Max.Y-at.Y)
			maps[2*area+i] = float32(min(max(depth*cells+0.5, 0), 1))
		}
	}
}

// nearness has a sharp peak that places the nearest click, on a wide cone that points to it from afar.
func nearness(at r2.Vec, clicks []r2.Vec) float32 {
	const peakRadius, coneRadius = 0.05, 0.5
	squared := math.Inf(1)
	for _, click := range clicks {
		squared = min(squared, r2.Norm2(r2.Sub(click, at)))
	}
	distance := math.Sqrt(squared)
	return float32(max(1-distance/peakRadius, 0)+max(1-distance/coneRadius, 0)) / 2
}

// Around returns the part of a picture to look at for a close view of a lesion: the given number of
// times its size, though less stretched than it is, and moved to lie inside the picture.
func Around(lesion r2.Box, times float64) r2.Box {
	const smallest = 0.15
	size, centre := lesion.Size(), lesion.Center()
	mean := math.Sqrt(size.X * size.Y)
	span := func(centre, length float64) (from, to float64) {
		length = min(max(times*math.Sqrt(length*mean), 1.2*length, smallest), 1)
		from = min(max(centre-length/2, 0), 1-length)
		return from, from + length
	}
	var window r2.Box
	window.Min.X, window.Max.X = span(centre.X, size.X)
	window.Min.Y, window.Max.Y = span(centre.Y, size.Y)
	return window
}

// Within returns a rectangle of pixels in the coordinates of a picture of the given size.
func Within(pixels image.Rectangle, size image.Point) r2.Box {
	w, h := float64(size.X), float64(size.Y)
	return r2.NewBox(float64(pixels.Min.X)/w, float64(pixels.Min.Y)/h, float64(pixels.Max.X)/w, float64(pixels.Max.Y)/h)
}

// Pixels is the inverse of Within. It rounds outwards, to at least one pixel.
func Pixels(box r2.Box, size image.Point) image.Rectangle {
	w, h := float64(size.X), float64(size.Y)
	pixels := image.Rect(int(box.Min.X*w), int(box.Min.Y*h), int(math.Ceil(box.Max.X*w)), int(math.Ceil(box.Max.Y*h)))
	return pixels.Intersect(image.Rectangle{Max: size})
}

// Core returns the innermost pixels of a mask: what is left when no more of its rim can be peeled off.
func Core(m *mask.Mask) *mask.Mask {
	for {
		inner := m.Shrink(1)
		if inner.Empty() || inner.Equal(m) {
			return m
		}
		m = inner
	}
}
