package session

import (
	"image"

	"sonolens/app/pipeline"
	"sonolens/viewer"
)

// Pinned is a frame that stays beside the current one, to be compared with it. It is only looked at.
type Pinned struct {
	session *Session
	index   int
	shown   *shown
	levels  viewer.Levels
	picture levelled
}

// Pinned is the frame that is pinned, or nil.
func (s *Session) Pinned() *Pinned { return s.pinned }

// TogglePin pins the frame on screen, or lets go of the one that is pinned. The translation gives up its place meanwhile.
func (s *Session) TogglePin() {
	s.act(func() {
		switch {
		case s.pinned != nil:
			if s.pinned = nil; s.look.Comparison == viewer.ScanOnly {
				s.look.Comparison = s.beforePin
			}
		case s.shown != nil:
			s.pinned, s.beforePin = &Pinned{session: s, index: s.index, shown: s.shown, levels: s.look.Levels}, s.look.Comparison
			look := s.look
			look.Comparison = viewer.ScanOnly
			s.SetLook(look)
			s.Say("This scan stays on the right. Open another to compare with it.")
		}
	})
}

// Panes returns the pinned scan.
func (p *Pinned) Panes() []Pane {
	caption := joinKnown("Pinned", p.session.Title(Row{CaseRow, p.index}), pipeline.SyntheticCaption(p.shown.source.Synthetic))
	return []Pane{{Picture: p.picture.ofScan(p.shown.input, p.levels, p.session.private), Caption: caption, Synthetic: p.shown.source.Synthetic != ""}}
}

// Area is the scan's part of the picture.
func (p *Pinned) Area() image.Rectangle { return p.shown.input.Area }

// Aspect is the height over the width of its pixels.
func (p *Pinned) Aspect() float64 { return p.shown.source.Scale(p.shown.doc.Setup()).Aspect(p.Area()) }

// Overlay is its mask and measurements as they are now.
func (p *Pinned) Overlay() viewer.Overlay {
	return p.session.marksOn(p.shown, p.shown.lesions(p.shown.doc.Record()).Layers(), false).Overlay(p.session.look)
}
