package mask

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

// The drawing functions take positions in which pixel x,y covers x to x+1 and
// y to y+1, and change the pixels whose centres lie inside the shape.

// Centre is the position of a pixel's centre.
func Centre(p image.Point) r2.Vec { return r2.Vec{X: float64(p.X) + 0.5, Y: float64(p.Y) + 0.5} }

// Pixel is the pixel that holds a position.
func Pixel(v r2.Vec) image.Point { return image.Pt(int(math.Floor(v.X)), int(math.Floor(v.Y))) }

// Stroke changes every pixel that a round brush covers on its way from a to b.
// However thin the brush, the stroke has no gaps.
func (m *Mask) Stroke(a, b r2.Vec, radius float64, on bool) {
	a, b, radius = Centre(Pixel(a)), Centre(Pixel(b)), max(radius, 0.5)
	m.Disk(a, radius, on)
	if a == b {
		return
	}
	m.Disk(b, radius, on)
	along := r2.Scale(radius, r2.Unit(r2.Sub(b, a)))
	across := r2.Vec{X: -along.Y, Y: along.X}
	m.Polygon([]r2.Vec{r2.Add(a, across), r2.Add(b, across), r2.Sub(b, across), r2.Sub(a, across)}, on)
}

// Disk changes the pixels within radius of centre.
func (m *Mask) Disk(centre r2.Vec, radius float64, on bool) {
	for y := m.rowAt(centre.Y - radius); y < min(m.rowAt(centre.Y+radius)+1, m.H); y++ {
		dy := float64(y) + 0.5 - centre.Y
		if squared := radius*radius - dy*dy; squared >= 0 {
			half := math.Sqrt(squared)
			m.SetRun(Run{y, firstCentreFrom(centre.X - half), int(math.Floor(centre.X+half-0.5)) + 1}, on)
		}
	}
}

// Polygon changes the pixels that the closed line through corners winds around,
// so a lasso that crosses its own start leaves no hole.
func (m *Mask) Polygon(corners []r2.Vec, on bool) {
	type crossing struct {
		x       int
		winding int
	}
	rows := map[int][]crossing{}
	for i, a := range corners {
		b, winding := corners[(i+1)%len(corners)], 1
		if a.Y > b.Y {
			a, b, winding = b, a, -1
		}
		for y := m.rowAt(a.Y); y < m.rowAt(b.Y); y++ {
			x := a.X + (float64(y)+0.5-a.Y)*(b.X-a.X)/(b.Y-a.Y)
			rows[y] = append(rows[y], crossing{firstCentreFrom(x), winding})
		}
	}
	for y, crossings := range rows {
		slices.SortFunc(crossings, func(a, b crossing) int { return a.x - b.x })
		winding := 0
		for i, c := range crossings[:len(crossings)-1] {
			if winding += c.winding; winding != 0 {
				m.SetRun(Run{y, c.x, crossings[i+1].x}, on)
			}
		}
	}
}

// Rectangle changes the pixels of area.
func (m *Mask) Rectangle(area image.Rectangle, on bool) {
	for y := max(area.Min.Y, 0); y < min(area.Max.Y, m.H); y++ {
		m.SetRun(Run{y, area.Min.X, area.Max.X}, on)
	}
}

// Pull returns the mask with the place at from dragged to to. Its surroundings
// follow less and less, out to reach or twice the distance, so nothing tears.
func (m *Mask) Pull(from, to r2.Vec, reach float64) *Mask {
	move := r2.Sub(to, from)
	reach = max(reach, 2*r2.Norm(move))
	pulled := m.Clone()
	around := image.Rectangle{Min: Pixel(to), Max: Pixel(to)}.Inset(-int(reach) - 1).Intersect(image.Rectangle{Max: m.Size()})
	for y := around.Min.Y; y < around.Max.Y; y++ {
		for x := around.Min.X; x < around.Max.X; x++ {
			here := Centre(image.Pt(x, y))
			if nearness := 1 - r2.Norm2(r2.Sub(here, to))/(reach*reach); nearness > 0 {
				source := Pixel(r2.Sub(here, r2.Scale(nearness*nearness, move)))
				pulled.Set(x, y, m.At(source.X, source.Y))
			}
		}
	}
	return pulled
}

func firstCentreFrom(position float64) int { return int(math.Ceil(position - 0.5)) }

func (m *Mask) rowAt(position float64) int { return min(max(firstCentreFrom(position), 0), m.H) }
