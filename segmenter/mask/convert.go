package mask

import "image"

// FromFunc makes a mask of the pixels for which inside is true.
func FromFunc(w, h int, inside func(x, y int) bool) *Mask {
	m := New(w, h)
	for y := range h {
		row := m.Row(y)
		for x := range w {
			if inside(x, y) {
				row[x>>6] |= 1 << (x & 63)
			}
		}
	}
	return m
}

// Gray draws the mask as 255 on 0.
func (m *Mask) Gray() *image.Gray {
	gray := image.NewGray(image.Rectangle{Max: m.Size()})
	for run := range m.Runs() {
		pixels := gray.Pix[run.Y*m.W:][run.X0:run.X1]
		for i := range pixels {
			pixels[i] = 255
		}
	}
	return gray
}

// Resize returns the mask at another size; each new pixel takes the old one under its centre.
func (m *Mask) Resize(size image.Point) *Mask {
	return FromFunc(size.X, size.Y, func(x, y int) bool {
		return m.At((2*x+1)*m.W/(2*size.X), (2*y+1)*m.H/(2*size.Y))
	})
}

// Crop returns the pixels inside area as a mask of that size.
func (m *Mask) Crop(area image.Rectangle) *Mask {
	return m.Place(area.Size(), image.Point{}.Sub(area.Min))
}

// Place returns a mask of the given size that holds m with its corner at origin.
func (m *Mask) Place(size, origin image.Point) *Mask {
	placed := New(size.X, size.Y)
	for run := range m.Runs() {
		placed.SetRun(Run{run.Y + origin.Y, run.X0 + origin.X, run.X1 + origin.X}, true)
	}
	return placed
}
