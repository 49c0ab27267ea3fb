// Package frame holds the decoded picture that the engines share.
package frame

import (
	"image"
	"image/color"
	"math"
)

// Frame is one decoded picture. It is never changed once made, so goroutines may share it.
type Frame struct {
	// Image is an *image.Gray, an *image.Gray16 or an opaque *image.RGBA,
	// with its origin at 0,0 and no padding between rows.
	Image image.Image
	// Black and White are the pixel values that count as 0 and 1.
	// White is below Black where the file stores its greys inverted.
	Black, White int
	// Offset has been added to the file's values, so that signed ones fit Image.
	Offset int
}

// New wraps img at the full range of its type. Transparent pixels are laid over black.
// The frame may share img's pixels.
func New(img image.Image) *Frame {
	size := img.Bounds().Size()
	packed := func(stride, bytesPerPixel int) bool {
		return img.Bounds().Min == image.Point{} && stride == size.X*bytesPerPixel
	}
	switch img := img.(type) {
	case *image.Gray:
		if !packed(img.Stride, 1) {
			img = redraw(image.NewGray(image.Rectangle{Max: size}), img)
		}
		return &Frame{Image: img, White: math.MaxUint8}
	case *image.Gray16:
		if !packed(img.Stride, 2) {
			img = redraw(image.NewGray16(image.Rectangle{Max: size}), img)
		}
		return &Frame{Image: img, White: math.MaxUint16}
	case *image.RGBA:
		if packed(img.Stride, 4) && img.Opaque() {
			return &Frame{Image: img, White: math.MaxUint8}
		}
	}
	// Premultiplied colours are already those over black.
	rgba := redraw(image.NewRGBA(image.Rectangle{Max: size}), img)
	for i := 3; i < len(rgba.Pix); i += 4 {
		rgba.Pix[i] = math.MaxUint8
	}
	return &Frame{Image: rgba, White: math.MaxUint8}
}

// Bounds is the frame's rectangle, which starts at 0,0.
func (f *Frame) Bounds() image.Rectangle { return f.Image.Bounds() }

// Size is the frame's width and height.
func (f *Frame) Size() image.Point { return f.Image.Bounds().Max }

// IsColor reports whether the frame has three channels.
func (f *Frame) IsColor() bool {
	_, ok := f.Image.(*image.RGBA)
	return ok
}

// Values returns the file's own values at a pixel: one for grey, three for colour.
func (f *Frame) Values(p image.Point) []int {
	switch c := f.Image.At(p.X, p.Y).(type) {
	case color.Gray:
		return []int{int(c.Y) - f.Offset}
	case color.Gray16:
		return []int{int(c.Y) - f.Offset}
	case color.RGBA:
		return []int{int(c.R), int(c.G), int(c.B)}
	}
	return nil
}

// Crop returns the part of the frame inside area, or f itself if that is all of it.
func (f *Frame) Crop(area image.Rectangle) *Frame {
	if area = area.Intersect(f.Bounds()); area == f.Bounds() {
		return f
	}
	cropped := *f
	to := image.Rectangle{Max: area.Size()}
	switch img := f.Image.(type) {
	case *image.Gray:
		cropped.Image = redraw(image.NewGray(to), img.SubImage(area))
	case *image.Gray16:
		cropped.Image = redraw(image.NewGray16(to), img.SubImage(area))
	case *image.RGBA:
		cropped.Image = redraw(image.NewRGBA(to), img.SubImage(area))
	}
	return &cropped
}
