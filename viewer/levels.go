package viewer

import (
	"image"

	"sonolens/viewer/frame"
)

// Levels is the window and level of the display, on a scale from the frame's black (0) to its white (1).
// It changes only what is shown, never what is translated or outlined.
type Levels struct {
	Centre, Width float64
	Invert        bool
}

// FullLevels shows a frame as it is.
var FullLevels = Levels{Centre: 0.5, Width: 1}

// Dragged returns the levels after a drag, given as fractions of the view: right widens, down darkens.
func (l Levels) Dragged(right, down float64) Levels {
	l.Width = min(max(l.Width+2*right, 0.01), 4)
	l.Centre = min(max(l.Centre+down, -0.5), 1.5)
	return l
}

// Apply returns the frame as it is shown. The result may share the frame's pixels.
func (l Levels) Apply(f *frame.Frame) *image.RGBA {
	if l == FullLevels {
		return f.RGBA()
	}
	table := frame.Levels(f, func(level float64) uint8 {
		shown := min(max((level-l.Centre)/l.Width+0.5, 0), 1)
		if l.Invert {
			shown = 1 - shown
		}
		return uint8(255*shown + 0.5)
	})
	shown := image.NewRGBA(f.Bounds())
	for i := range len(shown.Pix) / 4 {
		var r, g, b uint8
		switch img := f.Image.(type) {
		case *image.Gray:
			r = table[img.Pix[i]]
			g, b = r, r
		case *image.Gray16:
			r = table[int(img.Pix[2*i])<<8|int(img.Pix[2*i+1])]
			g, b = r, r
		case *image.RGBA:
			r, g, b = table[img.Pix[4*i]], table[img.Pix[4*i+1]], table[img.Pix[4*i+2]]
		}
		pixel := shown.Pix[4*i : 4*i+4]
		pixel[0], pixel[1], pixel[2], pixel[3] = r, g, b, 255
	}
	return shown
}

// Shade draws a plane in greys.
func Shade(plane *frame.Plane) *frame.Frame {
	gray := image.NewGray(image.Rect(0, 0, plane.W, plane.H))
	for i, value := range plane.Pix {
		gray.Pix[i] = uint8(255*value + 0.5)
	}
	return frame.New(gray)
}
