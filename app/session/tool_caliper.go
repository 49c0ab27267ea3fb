package session

import (
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
)

// ClearCalipers removes the measurements and notes of the frame on screen.
func (s *Session) ClearCalipers() {
	s.edit(func() {
		s.setCalipers(slices.DeleteFunc(slices.Clone(s.shown.doc.Record().Calipers), func(c annotation.Caliper) bool { return c.Frame == s.FrameIndex() }))
	})
}

func (s *Session) setCalipers(calipers []annotation.Caliper) {
	s.changed(s.shown.doc.SetCalipers(calipers, s.FrameIndex()))
}

// HasCalipers reports whether the frame on screen has any.
func (s *Session) HasCalipers() bool {
	return s.shown != nil && slices.ContainsFunc(s.shown.doc.Record().Calipers, func(c annotation.Caliper) bool { return c.Frame == s.FrameIndex() })
}

// Measurements states those of the frame on screen.
func (s *Session) Measurements() (readings []string) {
	if s.shown == nil {
		return nil
	}
	for _, c := range s.shown.doc.Record().Calipers {
		if c.Frame == s.FrameIndex() && c.Kind.Measures() {
			readings = append(readings, pipeline.Measure(c, s.scale()).String())
		}
	}
	return readings
}

// Caption returns the text that is being typed for an arrow or a note, if there is one.
func (s *Session) Caption() (string, bool) {
	if s.draft.caption == nil {
		return "", false
	}
	return s.draft.caption.Text, true
}

// TypeCaption changes that text. Accept keeps it.
func (s *Session) TypeCaption(text string) {
	s.update(func() {
		if s.draft.caption != nil {
			s.draft.caption.Text = text
		}
	})
}

// heldPoint returns the place of the caliper that has a point at the pointer, and that point; or −1.
func (s *Session) heldPoint(calipers []annotation.Caliper, p Pointer) (int, *annotation.Point) {
	for i := range calipers {
		c := &calipers[i]
		for _, point := range []*annotation.Point{&c.To, &c.From, &c.Third} {
			if c.Frame == s.FrameIndex() && (point != &c.Third || c.Kind.HasThird()) && p.near(mask.Centre(point.Pixel())) {
				return i, point
			}
		}
	}
	return -1, nil
}

// pressCaliper draws the tool's kind of caliper, or moves a point of any kind.
func (s *Session) pressCaliper(p Pointer) *gesture {
	calipers, bounds := slices.Clone(s.shown.doc.Record().Calipers), s.shown.input.Frame.Bounds()
	place, point := s.heldPoint(calipers, p)
	if p.Secondary {
		if place >= 0 {
			s.setCalipers(slices.Delete(calipers, place, place+1))
		}
		return nil
	}
	fresh := place < 0
	if fresh {
		at := annotation.PointOf(clamp(p.At, bounds))
		place, calipers = len(calipers), append(calipers, annotation.Caliper{Frame: s.FrameIndex(), Kind: s.tool.kind, From: at, To: at})
		point = &calipers[place].To
	}
	c := &calipers[place]
	s.draft.calipers = &calipers
	move := func(p Pointer) {
		if *point = annotation.PointOf(clamp(p.At, bounds)); c.Kind == annotation.Text {
			c.From = c.To
		} else if fresh && c.Kind.HasThird() && point == &c.To {
			c.Third = c.To
		}
	}
	finish := func() {
		kept := calipers
		if c.Text = strings.TrimSpace(c.Text); c.Kind == annotation.Text && c.Text == "" || c.Kind != annotation.Text && c.From == c.To || c.Kind.HasThird() && c.Third == c.To {
			kept = slices.Delete(slices.Clone(calipers), place, place+1)
		}
		s.setCalipers(kept)
	}
	return &gesture{move: move, finish: finish, then: func() *gesture {
		switch {
		case c.Kind == annotation.Text, c.Kind == annotation.Arrow && c.From != c.To && (fresh || point == &c.To):
			s.draft.caption = c
			return &gesture{finish: finish}
		case fresh && c.Kind.HasThird() && c.From != c.To:
			point = &c.Third
			return &gesture{move: move, finish: finish}
		}
		return nil
	}}
}
