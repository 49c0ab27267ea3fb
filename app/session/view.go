package session

import (
	"errors"
	"fmt"
	"image"
	"time"

	"sonolens/app/pipeline"
	"sonolens/viewer"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

const flickerPeriod = 450 * time.Millisecond

type viewState struct {
	look        pipeline.Look
	stopFlicker func()
	flickered   bool // the translation's turn

	hideFileOverlay bool

	pinned    *Pinned
	beforePin viewer.Comparison
	scored    *Scored

	scanPicture, secondPicture levelled
	mixed                      mixed
}

// levelled remembers a frame as it is shown, so that an unchanged pane is not drawn or uploaded again.
type levelled struct {
	from    *frame.Frame
	levels  viewer.Levels
	cropped *pipeline.Input
	picture *image.RGBA
}

func (l *levelled) of(f *frame.Frame, levels viewer.Levels) *image.RGBA {
	if l.from != f || l.levels != levels || l.cropped != nil {
		*l = levelled{f, levels, nil, levels.Apply(f).RGBA()}
	}
	return l.picture
}

// ofScan with private blacks out the scanner's surround, where the patient's name is.
func (l *levelled) ofScan(in *pipeline.Input, levels viewer.Levels, private bool) *image.RGBA {
	if !private {
		return l.of(in.Frame, levels)
	}
	if l.cropped != in || l.levels != levels {
		*l = levelled{nil, levels, in, in.InFrame(levels.Apply(in.Prepared)).RGBA()}
	}
	return l.picture
}

// mixed does the same for a comparison's panes.
type mixed struct {
	of       mixture
	pictures []*image.RGBA
}

type mixture struct {
	comparison        viewer.Comparison
	scan, translation *image.RGBA
	amount            float64
}

// Look is how frames are shown.
func (s *Session) Look() pipeline.Look { return s.look }

// SetLook changes how frames are shown.
func (s *Session) SetLook(look pipeline.Look) {
	s.update(func() {
		s.look = look
		if flickering := s.stopFlicker != nil; flickering && look.Comparison != viewer.Flicker {
			s.stopFlicker()
			s.stopFlicker = nil
		} else if !flickering && look.Comparison == viewer.Flicker {
			s.stopFlicker = s.workers.Every(flickerPeriod, func() {
				s.flickered = !s.flickered
				s.notify(PictureChanged)
			})
		}
	})
}

// HasFileOverlay reports whether there are DICOM overlay planes to show. They may hold a name, and so count as patients' details.
func (s *Session) HasFileOverlay() bool {
	return s.shown != nil && s.shown.overlaid != nil && !s.private
}

// ShowsFileOverlay reports whether they are drawn where there are any.
func (s *Session) ShowsFileOverlay() bool { return !s.hideFileOverlay }

// ShowFileOverlay draws them, or stops doing so.
func (s *Session) ShowFileOverlay(show bool) { s.update(func() { s.hideFileOverlay = !show }) }

// showMasks is for whatever changes a mask: nobody should edit blind.
func (s *Session) showMasks() {
	if s.look.Style == pipeline.Hidden {
		s.look.Style = pipeline.Filled
	}
}

// Pane is one picture on screen.
type Pane struct {
	Picture   *image.RGBA // never changed; nil if there is only Absence to show
	Absence   string
	Caption   string
	Warning   string
	Synthetic bool
}

// Panes returns what to show, from left to right.
func (s *Session) Panes() []Pane {
	if s.shown == nil {
		return s.emptyPanes()
	}
	first, second := s.scanPane(), s.translationPane()
	if s.ShowsGrid() { // which takes the place of the picture that is not outlined
		if translation, ready := s.outlinedTranslation(); translation == nil && ready {
			return []Pane{first}
		}
		return []Pane{second}
	}
	wanted := mixture{s.look.Comparison, first.Picture, second.Picture, s.look.Amount}
	if wanted.comparison == viewer.Flicker {
		first.Warning = second.Warning // which holds still
		if wanted.amount = 0; s.flickered {
			wanted.amount = 1
		}
	}
	if wanted != s.mixed.of {
		s.mixed = mixed{wanted, wanted.comparison.Panes(wanted.scan, wanted.translation, wanted.amount)}
	}
	switch pictures := s.mixed.pictures; {
	case len(pictures) == 2:
		return []Pane{first, second}
	case pictures[0] == second.Picture:
		return []Pane{second}
	case pictures[0] == first.Picture && (s.look.Comparison != viewer.Magnify || second.Picture == nil):
		return []Pane{first}
	default:
		return []Pane{{Picture: pictures[0], Caption: first.Caption + "  |  " + second.Caption, Warning: second.Warning, Synthetic: true}}
	}
}

// Area is the part of the pictures that fitting shows: the scan, or with the Scan area tool the whole frame.
func (s *Session) Area() image.Rectangle {
	switch {
	case s.shown == nil:
		return image.Rectangle{}
	case s.tool == AreaTool:
		return s.shown.input.Frame.Bounds()
	}
	return s.shown.input.Area
}

// Aspect is the height over the width of the panes' pixels.
func (s *Session) Aspect() float64 {
	if s.shown == nil {
		return 1
	}
	return s.scale().Aspect(s.shown.input.Area)
}

func (s *Session) emptyPanes() []Pane {
	switch {
	case errors.Is(s.loadErr, scan.ErrNoImage):
		return []Pane{{Absence: "This DICOM file holds no picture. F goes to the next case."}}
	case s.loadErr != nil && s.private:
		return []Pane{{Absence: "This file cannot be read. F goes to the next case."}}
	case s.loadErr != nil:
		return []Pane{{Absence: s.loadErr.Error() + "\n\nF goes to the next case."}}
	case s.loader == nil && s.Opening():
		return []Pane{{Absence: "Opening…"}}
	case s.loader == nil:
		return []Pane{{Absence: "Drop scans or a folder here, or use the File menu."}}
	}
	return nil // the case is loading
}

func (s *Session) scanPane() Pane {
	pane := Pane{Caption: "Scan"}
	if caption := pipeline.SyntheticCaption(s.shown.source.Synthetic); caption != "" {
		pane.Caption, pane.Synthetic = caption, true
	}
	switch {
	case s.edges != nil && s.edgesOnTheScan:
		pane.Picture, pane.Caption = s.scanPicture.of(s.edges, viewer.FullLevels), pane.Caption+": edge map"
	case s.HasFileOverlay() && s.ShowsFileOverlay():
		pane.Picture = s.scanPicture.of(s.shown.overlaid, s.look.Levels)
	default:
		pane.Picture = s.scanPicture.ofScan(s.shown.input, s.look.Levels, s.private)
	}
	return pane
}

func (s *Session) translationPane() Pane {
	model, _ := s.ModelNames()
	pane := Pane{Caption: pipeline.TranslationCaption + " · " + model, Synthetic: true, Warning: s.Warning()}
	switch {
	case s.translationErr != nil:
		pane.Absence = "No translation: " + s.translationErr.Error() + "\n\nContours are drawn on the scan instead."
	case s.translation == nil:
		pane.Absence = "Translating…"
	case s.edges != nil && !s.edgesOnTheScan:
		pane.Picture, pane.Caption = s.secondPicture.of(s.edges, viewer.FullLevels), pane.Caption+": edge map"
	default:
		pane.Picture = s.secondPicture.of(s.translation.Picture, viewer.FullLevels)
		if s.Playing() || s.translationOf.index != s.FrameIndex() {
			pane.Caption += fmt.Sprintf(" · frame %d", s.translationOf.index+1)
		}
	}
	return pane
}
