package session

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/edit"
)

// polygon is one whose corners are still being clicked.
type polygon struct {
	corners  []r2.Vec
	subtract bool
	number   int // of the lesion that it would change
}

// cornersOf takes a source that may be nil.
func cornersOf(source *annotation.Source) (corners []r2.Vec) {
	for i := 0; source != nil && i < len(source.Corners); i++ {
		corners = append(corners, r2.Vec{X: source.Corners[i][0], Y: source.Corners[i][1]})
	}
	return corners
}

// withCorners draws a lesion from its source's start and some corners.
func withCorners(lesions edit.Lesions, lesion annotation.Lesion, corners []r2.Vec) edit.Lesions {
	source := annotation.Source{Subtract: lesion.Source.Subtract, Start: lesion.Source.Start}
	for _, corner := range corners {
		source.Corners = append(source.Corners, [2]float64{corner.X, corner.Y})
	}
	shape := source.Start.Mask(lesions.Size)
	shape.Polygon(corners, !source.Subtract)
	lesion.Source = &source
	return lesions.Outline(lesion, shape, nowhere)
}

func (s *Session) pressPolygon(p Pointer) *gesture {
	corners := s.polygon.corners
	if len(corners) == 0 {
		if held, ok := s.holdCorner(p); ok {
			return held
		}
		s.dropRequest()
		s.polygon.subtract = p.Secondary
	}
	// A click on the first corner closes it, and so does a second one on the last.
	if n := len(corners); n >= 3 && (p.near(corners[0]) || r2.Norm(r2.Sub(p.At, corners[n-1])) < p.Reach/4) {
		s.closePolygon()
	} else {
		s.setCorners(append(corners, p.At))
	}
	return nil
}

// setCorners shows what closing the polygon would save. It changes the lesion that it overlaps, or is a new one.
func (s *Session) setCorners(corners []r2.Vec) {
	if s.polygon.corners, s.draft = corners, (draft{}); len(corners) < 3 {
		return
	}
	shape, subtract := s.newMask(), s.polygon.subtract
	shape.Polygon(corners, true)
	lesion, ok := s.touched(shape, func(l annotation.Lesion) bool { return subtract || l.Label == s.label })
	if !ok && (subtract || shape.Empty()) {
		return
	} else if !ok {
		lesion = s.lesions.New(s.label)
	}
	lesion.Source, lesion.Painted, lesion.Erased = &annotation.Source{Subtract: subtract, Start: lesion.Pixels}, nil, nil
	s.polygon.number, s.draft.lesions = lesion.Number, new(withCorners(s.lesions, lesion, corners))
}

func (s *Session) closePolygon() {
	closed, drawn := s.polygon, s.draft.lesions
	if s.polygon = (polygon{}); len(closed.corners) == 0 || drawn == nil {
		return
	}
	s.draft = draft{}
	lesion, _ := drawn.Find(closed.number)
	s.choose(lesion)
	s.commitByHand(*drawn, "polygon")
}

// holdCorner takes hold of a corner of the selected polygon, or with the right button removes it. A press on a side makes a corner there.
func (s *Session) holdCorner(p Pointer) (*gesture, bool) {
	lesion, _ := s.lesions.Find(s.selected)
	before, corners := s.lesions, cornersOf(lesion.Source)
	held := slices.IndexFunc(corners, p.near)
	for i := 0; held < 0 && !p.Secondary && i < len(corners); i++ {
		if p.near(nearestOnSegment(p.At, corners[i], corners[(i+1)%len(corners)])) {
			held, corners = i+1, slices.Insert(corners, i+1, p.At)
		}
	}
	switch {
	case held < 0:
		return nil, false
	case !s.free(lesion):
	case !p.Secondary:
		grip := r2.Sub(corners[held], p.At)
		return s.drafting(func(to Pointer) edit.Lesions {
			corners[held] = r2.Add(to.At, grip)
			return withCorners(before, lesion, corners)
		}), true
	case len(corners) > 3:
		s.commitByHand(withCorners(before, lesion, slices.Delete(corners, held, held+1)), "polygon")
	}
	return nil, true
}

func nearestOnSegment(p, a, b r2.Vec) r2.Vec {
	along := r2.Sub(b, a)
	return r2.Add(a, r2.Scale(min(max(r2.Dot(r2.Sub(p, a), along)/max(r2.Norm2(along), 1e-9), 0), 1), along))
}

// polygonLine is the selected lesion's polygon, closed, or nil.
func polygonLine(lesion annotation.Lesion) []r2.Vec {
	corners := cornersOf(lesion.Source)
	if len(corners) == 0 {
		return nil
	}
	return append(corners, corners[0])
}
