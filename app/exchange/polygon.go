package exchange

import (
	"image"
	"math"
	"slices"

	"sonolens/segmenter/mask"
)

// inset is how far an outline runs from the centres of the outermost pixels. It is then exact both for
// readers that fill the pixels that a line touches and for those that fill the centres that it encloses.
const inset = 0.25

// outlines gives polygons that cover exactly a piece of m: one for each part that hangs together by
// more than a corner. A hole is joined to the outside by a slit between two rows, which loses no pixel.
func outlines(piece mask.Piece, m *mask.Mask) [][]numbers {
	starts, slits := cutLoops(piece)
	open := func(p, direction image.Point) bool {
		next := p.Add(direction)
		return m.At(next.X, next.Y) && (direction.Y == 0 || !slits[image.Pt(p.X, max(p.Y, next.Y))])
	}
	var polygons [][]numbers
	for _, start := range starts {
		var corners []numbers
		turnAt := func(p, towards image.Point) {
			centre := mask.Centre(p)
			corners = append(corners, numbers{centre.X + inset*float64(towards.X), centre.Y + inset*float64(towards.Y)})
		}
		// Walk with the outside on the left hand.
		east := image.Pt(1, 0)
		for p, heading := start, east; corners == nil || p != start || heading != east; {
			left := image.Pt(heading.Y, -heading.X)
			if !open(p, heading) {
				turnAt(p, heading.Add(left))
				heading = left.Mul(-1)
			} else if p = p.Add(heading); open(p, left) {
				turnAt(p, left.Sub(heading))
				p, heading = p.Add(left), left
			}
		}
		polygons = append(polygons, corners)
	}
	return polygons
}

// cutLoops returns the first pixel of each part, and the pixels to cut from those above them so that no part has a hole.
func cutLoops(runs mask.Piece) (starts []image.Point, slits map[image.Point]bool) {
	slits = map[image.Point]bool{}
	parts := make([]int, len(runs)) // an earlier run of the same part, or the run itself
	firstOf := func(i int) int {
		for ; parts[i] != i; i = parts[i] {
			parts[i] = parts[parts[i]]
		}
		return i
	}
	above := 0
	for i, run := range runs {
		parts[i] = i
		for runs[above].Y < run.Y-1 || runs[above].Y < run.Y && runs[above].X1 <= run.X0 {
			above++
		}
		for j := above; runs[j].Y < run.Y && runs[j].X0 < run.X1; j++ {
			if mine, theirs := firstOf(i), firstOf(j); mine != theirs {
				parts[max(mine, theirs)] = min(mine, theirs)
				continue
			}
			for x := max(run.X0, runs[j].X0); x < min(run.X1, runs[j].X1); x++ {
				slits[image.Pt(x, run.Y)] = true
			}
		}
	}
	for i, run := range runs {
		if parts[i] == i {
			starts = append(starts, image.Pt(run.X0, run.Y))
		}
	}
	return starts, slits
}

// fillThroughPixels sets the pixels inside and on a polygon whose corners are pixels, by the even-odd rule.
func fillThroughPixels(m *mask.Mask, corners []image.Point) {
	crossings := map[int][]float64{}
	for i, a := range corners {
		b := corners[(i+1)%len(corners)]
		if a.Y > b.Y {
			a, b = b, a
		}
		if m.Set(b.X, b.Y, true); a.Y == b.Y {
			m.Rectangle(boxAround(a, b), true)
		}
		// Single precision decides the ties as Pillow, which draws for labelme, does.
		slope := float32(b.X-a.X) / float32(b.Y-a.Y)
		from := corners[i]
		for y := max(a.Y, 0); y < min(b.Y, m.H); y++ {
			crossings[y] = append(crossings[y], float64(float32(float32(y-from.Y)*slope)+float32(from.X)))
		}
	}
	for y, xs := range crossings {
		slices.Sort(xs)
		for pair := range slices.Chunk(xs, 2) {
			m.SetRun(mask.Run{Y: y, X0: int(math.Floor(pair[0] + 0.5)), X1: int(math.Ceil(pair[1]-0.5)) + 1}, true)
		}
	}
}

// fillEllipse fills the ellipse in a box as Pillow does, by walking a quarter of it along the pixels nearest the curve.
func fillEllipse(m *mask.Mask, box image.Rectangle) {
	// Positions are in half pixels from the centre, which may lie between two.
	radius, centre := box.Size().Sub(image.Pt(1, 1)), box.Min.Add(box.Max).Sub(image.Pt(1, 1))
	miss := func(p image.Point) float64 {
		x, y, whole := float64(p.X*radius.Y), float64(p.Y*radius.X), float64(radius.X*radius.Y)
		return math.Abs(x*x + y*y - whole*whole)
	}
	for p := image.Pt(radius.X, radius.Y%2); p.Y <= radius.Y; {
		for _, y := range []int{centre.Y - p.Y, centre.Y + p.Y} {
			m.SetRun(mask.Run{Y: y / 2, X0: (centre.X - p.X) / 2, X1: (centre.X+p.X)/2 + 1}, true)
		}
		next := p.Add(image.Pt(0, 2))
		for _, other := range []image.Point{p.Add(image.Pt(-2, 2)), p.Add(image.Pt(-2, 0))} {
			if other.X >= 0 && miss(other) < miss(next) {
				next = other
			}
		}
		p = next
	}
}
