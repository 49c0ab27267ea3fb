package area

import (
	"image"
	"slices"

	"sonolens/segmenter/mask"
)

const (
	minMargin    = 8   // pixels; room for a line of text
	minFlatShare = 0.5 // of a margin's pixels
)

// side is one edge of a rectangle, by the direction that points out of it.
type side image.Point

var top, bottom, left, right = side{0, -1}, side{0, 1}, side{-1, 0}, side{1, 0}

// moved gives r with this side moved outwards.
func (s side) moved(r image.Rectangle, by int) image.Rectangle {
	if s.X+s.Y < 0 {
		r.Min = r.Min.Add(image.Point(s).Mul(by))
	} else {
		r.Max = r.Max.Add(image.Point(s).Mul(by))
	}
	return r
}

// strip gives the pixels that lie from..to outside this side of r; negative is inside.
func (s side) strip(r image.Rectangle, from, to int) image.Rectangle {
	return side{-s.X, -s.Y}.moved(s.moved(r, to), -s.depth(r)-from)
}

// depth is r's length at right angles to this side.
func (s side) depth(r image.Rectangle) int { return r.Dx()*s.X*s.X + r.Dy()*s.Y*s.Y }

// echoBounds gives the rectangle around the cells, with each side moved to the pixel where the echoes end.
func (p *picture) echoBounds(cells *mask.Mask) image.Rectangle {
	found := p.cellsToPixels(cells.Bounds())
	if found.Empty() {
		return found
	}
	for _, s := range []side{top, bottom, left, right} {
		inner, _ := p.count(s.strip(found, -p.cell-1, -p.cell))
		by := -p.cell
		for ; by < 2*p.cell; by++ {
			line := s.strip(found, by, by+1)
			if !line.Overlaps(p.countable()) {
				continue // the last row and column follow their neighbours
			}
			speckles, edges := p.count(line)
			isText := by >= 0 && edges > 4
			if (3*speckles < inner || isText) && p.flatShare(line) > 0.1 {
				break
			}
		}
		found = s.moved(found, by).Intersect(p.Rect)
	}
	return found
}

// flatShare gives the share of r's pixels that are surround, or equal to their neighbours.
func (p *picture) flatShare(r image.Rectangle) float64 {
	r = r.Intersect(p.countable())
	speckles, _ := p.count(r)
	return 1 - float64(speckles)/max(pixels(r), 1)
}

// isFramed reports whether what lies around the echoes is a scanner's frame. Scans themselves fade to black
// below and in shadows at the sides, where they may also be labelled, but never at the skin.
func (p *picture) isFramed(found image.Rectangle) bool {
	isMargin := func(s side) bool {
		margin := s.strip(found, 0, p.Rect.Dx()+p.Rect.Dy()).Intersect(p.Rect)
		return s.depth(margin) >= minMargin && p.flatShare(margin) >= minFlatShare
	}
	endsAbruptly := func(s side) bool {
		return isMargin(s) && p.flatShare(s.strip(found, -p.cell-1, -1)) < 0.3 && p.flatShare(s.strip(found, 1, 1+p.cell)) > 0.7
	}
	return isMargin(top) || isMargin(left) && isMargin(right) || slices.ContainsFunc([]side{left, right, bottom}, endsAbruptly)
}

// hasSurround reports whether a shape leaves out more than the dark parts of a scan that fills rect. Inside a
// frame, any fair part counts. A bare picture must narrow at the top like a sector; a trapezoid is used whole.
func (p *picture) hasSurround(shape *mask.Mask, rect image.Rectangle) bool {
	if rect != p.Rect {
		return float64(shape.Area()) < 0.99*pixels(rect)
	}
	upper := image.Rect(0, 0, rect.Dx(), rect.Dy()/4)
	return float64(shape.Crop(upper).Area()) < 0.65*pixels(upper)
}
