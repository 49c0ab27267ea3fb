// Package area finds the scan inside a scanner's frame, and removes the text and marks around and on it.
package area

import (
	"bytes"
	"cmp"
	"image"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Regions that cover more of the frame than this only calibrate it, and say nothing of where the scan is.
const maxRegionShare = 0.95

// Find gives the rectangle of the scan in some frames of one file: the one around the regions if there are any, else
// the one around the echoes. A picture with no scanner frame around it, or with no echoes, comes back whole.
func Find(regions []image.Rectangle, frames ...*frame.Frame) image.Rectangle {
	var around image.Rectangle
	whole := frames[0].Bounds()
	for _, region := range regions {
		around = around.Union(region.Intersect(whole))
	}
	if !around.Empty() && pixels(around) <= maxRegionShare*pixels(whole) {
		return around
	}
	around = image.Rectangle{}
	for _, f := range frames {
		p := newPicture(f)
		all, body := p.echoCells(whole)
		found := p.echoBounds(all).Union(p.echoBounds(body)) // fluid would blur where the sides are
		if !found.Empty() && !p.isFramed(found) {
			return whole
		}
		around = around.Union(found)
	}
	return cmp.Or(around, whole)
}

// Footprint gives the shape of the scan inside rect as a mask of the frames' size: the convex outline of their
// echoes, which leaves out a sector's corners and the text in them. It is nil when the scan fills rect.
func Footprint(rect image.Rectangle, frames ...*frame.Frame) *mask.Mask {
	p := newPicture(frames[0])
	rect = rect.Intersect(p.Rect)
	cells, _ := p.echoCells(rect)
	for _, f := range frames[1:] {
		more, _ := newPicture(f).echoCells(rect)
		cells.Union(more)
	}
	if cells.Empty() {
		return nil
	}
	shape := convexHull(cells, p.cell, rect, p.Rect.Max)
	if !p.hasSurround(shape, rect) {
		return nil
	}
	return shape
}

// Widen gives a rectangle and a footprint, which may be nil, that also hold the pixels of a mask. The footprint stays convex.
func Widen(rect image.Rectangle, footprint, held *mask.Mask) (image.Rectangle, *mask.Mask) {
	rect = rect.Union(held.Bounds())
	if footprint == nil || held.Clone().Subtract(footprint).Empty() {
		return rect, footprint
	}
	return rect, convexHull(footprint.Clone().Union(held), 1, rect, held.Size())
}

// Blank gives the frame with everything outside the footprint black, or f itself if the footprint is nil.
func Blank(f *frame.Frame, footprint *mask.Mask) *frame.Frame {
	if footprint == nil {
		return f
	}
	blanked, out := clone(f)
	size := f.Size()
	black := raster{bytes.Repeat([]byte{0xff}, size.X*out.pixelBytes), out.pixelBytes, out.channels} // alpha stays opaque
	for x := range size.X {
		for channel := range black.channels {
			black.set(x, channel, f.Black)
		}
	}
	for run := range footprint.Inverse().Runs() {
		copy(out.pix[(run.Y*size.X+run.X0)*out.pixelBytes:], black.pix[:(run.X1-run.X0)*out.pixelBytes])
	}
	return blanked
}

func pixels(r image.Rectangle) float64 { return float64(r.Dx() * r.Dy()) }

// raster gives one way to the samples of any frame.
type raster struct {
	pix                  []byte
	pixelBytes, channels int
}

func (r raster) at(pixel, channel int) int {
	if r.pixelBytes == 2 {
		return int(r.pix[2*pixel])<<8 | int(r.pix[2*pixel+1])
	}
	return int(r.pix[pixel*r.pixelBytes+channel])
}

func (r raster) set(pixel, channel, value int) {
	if r.pixelBytes == 2 {
		r.pix[2*pixel], r.pix[2*pixel+1] = byte(value>>8), byte(value)
		return
	}
	r.pix[pixel*r.pixelBytes+channel] = byte(value)
}

// clone copies a frame and gives the copy's samples.
func clone(f *frame.Frame) (*frame.Frame, raster) {
	copied := *f
	var samples raster
	switch img := f.Image.(type) {
	case *image.Gray:
		samples = raster{slices.Clone(img.Pix), 1, 1}
		copied.Image = &image.Gray{Pix: samples.pix, Stride: img.Stride, Rect: img.Rect}
	case *image.Gray16:
		samples = raster{slices.Clone(img.Pix), 2, 1}
		copied.Image = &image.Gray16{Pix: samples.pix, Stride: img.Stride, Rect: img.Rect}
	case *image.RGBA:
		samples = raster{slices.Clone(img.Pix), 4, 3}
		copied.Image = &image.RGBA{Pix: samples.pix, Stride: img.Stride, Rect: img.Rect}
	}
	return &copied, samples
}
