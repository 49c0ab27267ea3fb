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

// Apply returns the frame as it is shown, in 8 bits. It may share the frame's pixels.
func (l Levels) Apply(f *frame.Frame) *frame.Frame {
	if l == FullLevels {
		return frame.New(f.EightBit())
	}
	table := frame.Levels(f, func(level float64) uint8 {
		shown := min(max((level-l.Centre)/l.Width+0.5, 0), 1)
		if l.Invert {
			shown = 1 - shown
		}
		return uint8(255*shown + 0.5)
	})
	if img, ok := f.Image.(*image.RGBA); ok {
		shown := image.NewRGBA(f.Bounds())
		for i := 0; i < len(shown.Pix); i += 4 {
			from, to := (*[4]uint8)(img.Pix[i:]), (*[4]uint8)(shown.Pix[i:])
			to[0], to[1], to[2], to[3] = table[from[0]], table[from[1]], table[from[2]], 255
		}
		return frame.New(shown)
	}
	shown := image.NewGray(f.Bounds())
	for i := range shown.Pix {
		switch img := f.Image.(type) {
		case *image.Gray:
			shown.Pix[i] = table[img.Pix[i]]
		case *image.Gray16:
			shown.Pix[i] = table[int(img.Pix[2*i])<<8|int(img.Pix[2*i+1])]
		}
	}
	return frame.New(shown)
}

// Shade draws a plane in greys.
func Shade(plane *frame.Plane) *frame.Frame {
	gray := image.NewGray(image.Rect(0, 0, plane.W, plane.H))
	for i, value := range plane.Pix {
		gray.Pix[i] = uint8(255*value + 0.5)
	}
	return frame.New(gray)
}
