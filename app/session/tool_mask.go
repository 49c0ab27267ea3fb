package session

import (
	"context"
	"image"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
)

func (s *Session) newMask() *mask.Mask { return mask.New(s.shown.doc.Size.X, s.shown.doc.Size.Y) }

// stroke returns a move function that paints into m from where the pointer last was.
func (s *Session) stroke(m *mask.Mask, from r2.Vec, on bool) func(Pointer) {
	return func(p Pointer) {
		m.Stroke(from, p.At, s.brushRadius, on)
		from = p.At
	}
}

// drafting is a gesture that shows the lesions which draw returns, and saves the last of them.
func (s *Session) drafting(draw func(Pointer) edit.Lesions) *gesture {
	s.dropRequest()
	return &gesture{move: func(p Pointer) { s.draft.lesions = new(draw(p)) }, finish: s.commitDraft}
}

func (s *Session) commitDraft() {
	if s.draft.lesions != nil {
		s.commitByHand(*s.draft.lesions, strings.ToLower(s.tool.Name))
	}
}

// painter selects the target at a pixel, and returns what a shape makes of the lesions.
// Where there is no target it paints a new lesion, or erases from them all.
func (s *Session) painter(at image.Point, adding bool) func(shape *mask.Mask) edit.Lesions {
	before := s.lesions
	lesion, exists := s.target(at, adding)
	erased := s.unguarded()
	if adding || exists {
		erased = []annotation.Lesion{lesion}
		s.choose(lesion)
	}
	if adding {
		return func(shape *mask.Mask) edit.Lesions { return before.Paint(lesion, shape) }
	}
	return func(shape *mask.Mask) edit.Lesions {
		lesions, bounds := before, shape.Bounds()
		for _, lesion := range erased {
			if lesion.Pixels.Bounds().Overlaps(bounds) {
				lesions = lesions.Erase(lesion, shape)
			}
		}
		return lesions
	}
}

func (s *Session) pressSelect(p Pointer) *gesture {
	if held, ok := s.holdClick(p); ok {
		return held
	}
	if held, ok := s.holdCorner(p); ok {
		return held
	}
	lesion, _ := s.lesions.At(mask.Pixel(p.At))
	s.choose(lesion)
	return nil
}

func (s *Session) pressBrush(p Pointer) *gesture {
	at, adding := mask.Pixel(p.At), s.tool == BrushTool && !p.Secondary
	if under, inside := s.lesions.At(at); s.tool == PushTool && inside {
		if adding = true; !s.free(under) {
			return nil
		}
		s.choose(under)
	}
	shape, paint := s.newMask(), s.painter(at, adding)
	extend := s.stroke(shape, p.At, true)
	return s.drafting(func(p Pointer) edit.Lesions {
		extend(p)
		return paint(shape)
	})
}

func (s *Session) pressLasso(p Pointer) *gesture {
	line, paint := s.outlineOf(nil, p.Secondary), s.painter(mask.Pixel(p.At), !p.Secondary)
	s.draft.line = &line
	return s.drafting(func(p Pointer) edit.Lesions {
		line.Points = append(line.Points, p.At)
		shape := s.newMask()
		shape.Polygon(line.Points, true)
		return paint(shape)
	})
}

func (s *Session) outlineOf(points []r2.Vec, subtracting bool) viewer.Line {
	if subtracting {
		return viewer.Line{Points: points, Color: pipeline.ExtraColor}
	}
	return viewer.Line{Points: points, Color: pipeline.HandleColor}
}

// touched returns a lesion that may be changed and has some of a shape's pixels, the selected one if it can.
func (s *Session) touched(shape *mask.Mask, allowed func(annotation.Lesion) bool) (found annotation.Lesion, ok bool) {
	bounds := shape.Bounds()
	for _, lesion := range slices.Backward(s.unguarded()) {
		if allowed(lesion) && lesion.Pixels.Bounds().Overlaps(bounds) && !lesion.Pixels.Mask(shape.Size()).Intersect(shape).Empty() {
			if found, ok = lesion, true; lesion.Number == s.selected {
				break
			}
		}
	}
	return found, ok
}

func anyLesion(annotation.Lesion) bool { return true }

func (s *Session) pressPull(p Pointer) *gesture {
	reach, near := 4*s.brushRadius, s.newMask()
	near.Disk(p.At, reach, true)
	lesion, ok := s.touched(near, anyLesion)
	if !ok {
		s.Say("Take hold of a lesion's outline")
		return nil
	}
	s.choose(lesion)
	before, original := s.lesions, lesion.Pixels.Mask(near.Size())
	return s.drafting(func(to Pointer) edit.Lesions { return before.Correct(lesion, original.Pull(p.At, to.At, reach)) })
}

func (s *Session) pressSnap(p Pointer) *gesture {
	s.dropRequest()
	band := s.newMask()
	s.draft.brush = band
	return &gesture{move: s.stroke(band, p.At, true), finish: func() { s.snap(band) }}
}

// snap settles an outline within band.
func (s *Session) snap(band *mask.Mask) {
	lesion, ok := s.touched(band, anyLesion)
	if !ok {
		s.Say("Brush along a lesion's outline")
		return
	}
	start, reach := lesion.Pixels.Mask(band.Size()), s.brushRadius
	s.ask(&request{
		lesion: lesion, tool: "snap", gesture: &gestureID{}, usesPicture: true,
		find: func(ctx context.Context, r outline.Request, _ *assistantModel) (outline.Result, error) {
			settled, err := r.Outliner().Settle(ctx, start, reach, r.Params)
			return outline.Result{Mask: settled, Contour: r.Outliner().Provenance(nil, r.Params)}, err
		},
		merge: func(lesions edit.Lesions, settled *mask.Mask) edit.Lesions {
			return lesions.Correct(lesion, settled.Intersect(band).Union(start.Clone().Subtract(band)))
		},
	})
}
