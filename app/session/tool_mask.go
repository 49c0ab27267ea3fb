package session

import (
	"context"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
)

// stroke returns a move function that paints into m from where the pointer last was.
func (s *Session) stroke(m *mask.Mask, from r2.Vec, on bool) func(Pointer) {
	return func(p Pointer) {
		m.Stroke(from, p.At, s.brushRadius, on)
		from = p.At
	}
}

func (s *Session) ownMask() *mask.Mask { return s.layers().Of(s.label, s.shown.doc.Size).Clone() }

func (s *Session) commitDraft() { s.commitIfChanged(s.draft.mask, strings.ToLower(s.tool.Name)) }

func (s *Session) pressBrush(p Pointer) *gesture {
	s.draft.mask = s.ownMask()
	on := s.tool == BrushTool && !p.Secondary
	if at := mask.Pixel(p.At); s.tool == PushTool {
		on = s.draft.mask.At(at.X, at.Y)
	}
	return &gesture{s.stroke(s.draft.mask, p.At, on), s.commitDraft}
}

func (s *Session) pressPull(p Pointer) *gesture {
	original, from := s.ownMask(), p.At
	s.draft.mask = original
	return &gesture{func(p Pointer) { s.draft.mask = original.Pull(from, p.At, 4*s.brushRadius) }, s.commitDraft}
}

func (s *Session) pressLasso(p Pointer) *gesture {
	line, on := s.outlineOf(nil, p.Secondary), !p.Secondary
	s.draft.line = &line
	return &gesture{func(p Pointer) { line.Points = append(line.Points, p.At) }, func() {
		s.draft.mask = s.ownMask()
		s.draft.mask.Polygon(line.Points, on)
		s.commitDraft()
	}}
}

func (s *Session) outlineOf(points []r2.Vec, subtracting bool) viewer.Line {
	if subtracting {
		return viewer.Line{Points: points, Color: pipeline.ExtraColor}
	}
	return viewer.Line{Points: points, Color: viewer.WithAlpha(s.Label().RGBA(), 1)}
}

func (s *Session) pressPolygon(p Pointer) *gesture {
	if len(s.corners) == 0 {
		s.subtracting = p.Secondary
	}
	// A click on the first corner closes it, and so does a second one on the last.
	if n := len(s.corners); n >= 3 && (p.near(s.corners[0]) || r2.Norm(r2.Sub(p.At, s.corners[n-1])) < p.Reach/4) {
		s.closePolygon()
		return nil
	}
	s.corners = append(s.corners, p.At)
	return nil
}

func (s *Session) closePolygon() {
	corners := s.corners
	if s.corners = nil; len(corners) == 0 {
		return
	}
	m := s.ownMask()
	m.Polygon(corners, !s.subtracting)
	s.commitIfChanged(m, "polygon")
	s.notify(OverlayChanged)
}

func (s *Session) pressSnap(p Pointer) *gesture {
	size := s.shown.doc.Size
	band := mask.New(size.X, size.Y)
	s.draft.brush = band
	return &gesture{s.stroke(band, p.At, true), func() { s.snap(band) }}
}

// snap settles the outline within band. The result goes to the frame that it was asked
// of, even if the user has moved on, unless that mask has been edited meanwhile.
func (s *Session) snap(band *mask.Mask) {
	translation, _ := s.outlinedTranslation()
	target, label, start, settings, reach := s.shown, s.label, s.ownMask(), s.contour, s.brushRadius
	s.workers.spawn(s.workers.ctx, func(ctx context.Context) func() {
		outliner := pipeline.NewOutliner(target.input, translation, settings.Channel)
		settled, err := outliner.Settle(ctx, start, reach, settings.Params)
		return func() {
			if s.Warn(err) || !target.layers().Of(label, band.Size()).Equal(start) {
				return
			}
			snapped := settled.Intersect(band).Union(start.Clone().Subtract(band))
			if snapped.Equal(start) {
				return
			}
			event := annotation.Event{Tool: "snap", Frame: target.key.index, Label: label, Contour: outliner.Provenance(nil, settings.Params)}
			s.changedCase(target.doc, target.doc.SetLayers(target.layers().With(label, snapped), annotation.ByHand, event))
		}
	})
}
