package session

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"maps"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/viewer"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

const flickerPeriod = 450 * time.Millisecond

var (
	gateColor       = color.NRGBA{R: 0x3d, G: 0x7b, B: 0xff, A: 0x58}
	unreliableColor = color.NRGBA{R: 0x9a, G: 0x3d, B: 0xff, A: 0x88}
	markColor       = color.NRGBA{R: 0xff, G: 0x4d, B: 0xd2, A: 0x70}
)

type viewState struct {
	look        pipeline.Look
	stopFlicker func()
	flickered   bool // the translation's turn

	comparing job
	opinions  edit.Opinions // nil unless someone else has annotated the case

	scanPicture, secondPicture levelled
}

// levelled remembers a frame as it is shown, so that an unchanged pane is not drawn or uploaded again.
type levelled struct {
	from    *frame.Frame
	levels  viewer.Levels
	picture *image.RGBA
}

func (l *levelled) of(f *frame.Frame, levels viewer.Levels) *image.RGBA {
	if f == nil {
		return nil
	}
	if l.from != f || l.levels != levels {
		*l = levelled{f, levels, levels.Apply(f)}
	}
	return l.picture
}

// Look is how frames are shown.
func (s *Session) Look() pipeline.Look { return s.look }

// SetLook changes how frames are shown.
func (s *Session) SetLook(look pipeline.Look) {
	if look == s.look {
		return
	}
	s.look = look
	if flickering := s.stopFlicker != nil; flickering && look.Comparison != viewer.Flicker {
		s.stopFlicker()
		s.stopFlicker = nil
	} else if !flickering && look.Comparison == viewer.Flicker {
		s.stopFlicker = s.workers.every(flickerPeriod, func() {
			s.flickered = !s.flickered
			s.notify(PictureChanged)
		})
	}
	s.notify(PictureChanged | OverlayChanged | ControlsChanged)
}

// Pane is one picture on screen.
type Pane struct {
	Picture   *image.RGBA // never changed; nil if there is only Absence to show
	Absence   string
	Caption   string
	Synthetic bool
}

// Panes returns what to show, from left to right.
func (s *Session) Panes() []Pane {
	if s.shown == nil {
		return s.emptyPanes()
	}
	first, second := s.scanPane(), s.translationPane()
	amount := s.look.Amount
	if s.look.Comparison == viewer.Flicker {
		if amount = 0; s.flickered {
			amount = 1
		}
	}
	pictures := s.look.Comparison.Panes(first.Picture, second.Picture, amount)
	switch {
	case len(pictures) == 2:
		return []Pane{first, second}
	case pictures[0] == second.Picture:
		return []Pane{second}
	case pictures[0] == first.Picture && (s.look.Comparison != viewer.Magnify || second.Picture == nil):
		return []Pane{first}
	}
	return []Pane{{Picture: pictures[0], Caption: first.Caption + "  |  " + second.Caption, Synthetic: true}}
}

// Warning says why the translation on screen should not be trusted, or is "".
func (s *Session) Warning() string {
	assessment := s.Assessment()
	if assessment == nil || !assessment.Flagged() || s.look.Comparison == viewer.ScanOnly {
		return ""
	}
	return "Check the translation against the scan: " + strings.Join(assessment.Reasons, "; ") + "."
}

// Aspect is the height over the width of the panes' pixels.
func (s *Session) Aspect() float64 {
	if s.shown == nil {
		return 1
	}
	return s.scale().Aspect(s.shown.input.Area)
}

// drawsBrush reports whether the brush is an ellipse on screen, which the window's own cursor cannot show.
func (s *Session) drawsBrush() bool { return s.tool.Round && s.pointer != nil && s.Aspect() != 1 }

func (s *Session) emptyPanes() []Pane {
	switch {
	case errors.Is(s.loadErr, scan.ErrNoImage):
		return []Pane{{Absence: "This DICOM file holds no picture."}}
	case s.loadErr != nil:
		return []Pane{{Absence: s.loadErr.Error()}}
	case s.loader == nil && s.Opening():
		return []Pane{{Absence: "Opening…"}}
	case s.loader == nil:
		return []Pane{{Absence: "Drop scans or a folder here, or use the File menu."}}
	}
	return nil // the case is loading
}

func (s *Session) scanPane() Pane {
	pane := Pane{Caption: "Scan"}
	if made := s.shown.source.Synthetic; strings.HasPrefix(made, "simulated") {
		pane.Caption, pane.Synthetic = "Simulated scan", true
	} else if made != "" {
		pane.Caption, pane.Synthetic = "Synthetic image", true
	}
	if s.edges != nil && s.edgesOn == pipeline.OnScan {
		pane.Picture, pane.Caption = s.scanPicture.of(s.edges, viewer.FullLevels), pane.Caption+": edge map"
	} else {
		pane.Picture = s.scanPicture.of(s.shown.input.Frame, s.look.Levels)
	}
	return pane
}

func (s *Session) translationPane() Pane {
	pane := Pane{Caption: "Synthetic translation", Synthetic: true}
	switch {
	case s.translationErr != nil:
		pane.Absence = "No translation: " + s.translationErr.Error() + "\n\nContours are drawn on the scan instead."
	case s.translation == nil:
		pane.Absence = "Translating…"
	case s.edges != nil && s.edgesOn == pipeline.OnTranslation:
		pane.Picture, pane.Caption = s.secondPicture.of(s.edges, viewer.FullLevels), pane.Caption+": edge map"
	default:
		pane.Picture = s.secondPicture.of(s.translation.Picture, viewer.FullLevels)
		if s.Playing() || s.translationOf.index != s.FrameIndex() {
			pane.Caption += fmt.Sprintf(" of frame %d", s.translationOf.index)
		}
	}
	return pane
}

// marks is what is drawn on the frame on screen, with the gesture in progress.
func (s *Session) marks() pipeline.Marks {
	marks := pipeline.Marks{
		Frame: s.FrameIndex(), Area: s.shown.input.Area, Layers: s.layers(), Labels: s.Labels(),
		Reference: s.shown.reference, Preview: s.preview, Calipers: s.shown.doc.Record().Calipers, Scale: s.scale(),
	}
	switch {
	case s.draft.mask != nil:
		marks.Layers = annotation.Layers{}
		maps.Copy(marks.Layers, s.layers())
		marks.Layers[s.label] = s.draft.mask
	case s.Origin() == annotation.Supplied && !s.tool.edits && !pipeline.ShowsSupplied(marks.Layers, s.look.Style):
		marks.Layers = nil
	}
	if s.draft.calipers != nil {
		marks.Calipers = *s.draft.calipers
	}
	return marks
}

// Overlay is what to draw over every pane.
func (s *Session) Overlay() viewer.Overlay {
	if s.shown == nil {
		return viewer.Overlay{}
	}
	style := s.look.Style
	if style == pipeline.Hidden && s.draft.mask != nil {
		style = pipeline.Outlined // nobody should paint blind
	}
	overlay := s.marks().Overlay(style)
	if assessment := s.Assessment(); s.showUnreliable && assessment != nil {
		overlay.Shapes = slices.Insert(overlay.Shapes, 0, viewer.Shape{Mask: assessment.Unreliable, Fill: unreliableColor})
	}
	if s.gate != nil {
		overlay.Shapes = slices.Insert(overlay.Shapes, 0, viewer.Shape{Mask: s.gate, Fill: gateColor})
	}
	if s.draft.brush != nil {
		overlay.Shapes = append(overlay.Shapes, viewer.Shape{Mask: s.draft.brush, Fill: markColor})
	} else if s.tool == FillTool {
		overlay.Shapes = append(overlay.Shapes, viewer.Shape{Mask: s.Setup().FillMask(s.shown.doc.Size), Fill: markColor})
	}
	overlay.Lines = append(overlay.Lines, s.handles()...)
	if s.look.Comparison == viewer.Magnify && s.pointer != nil {
		if picture := s.translationPane().Picture; picture != nil {
			overlay.Lens = &viewer.Lens{Picture: picture, Centre: s.pointer.At}
		}
	}
	return overlay
}

func (s *Session) handles() []viewer.Line {
	var lines []viewer.Line
	input := s.shown.input
	if box := boxLine(input.Area); s.tool == AreaTool && s.draft.line == nil {
		lines = append(lines, box)
	} else if input.Area != input.Frame.Bounds() {
		lines = append(lines, viewer.Line{Points: box.Points, Color: viewer.WithAlpha(box.Color, 0.25)})
	}
	if s.look.Comparison == viewer.Wipe {
		x := float64(viewer.WipeColumn(input.Frame.Size().X, s.look.Amount))
		lines = append(lines, viewer.Line{Points: []r2.Vec{{X: x}, {X: x, Y: float64(input.Frame.Size().Y)}}, Color: pipeline.CaliperColor})
	}
	lines = append(lines, promptLines(s.prompt())...)
	if len(s.corners) > 0 {
		polygon := s.outlineOf(slices.Clone(s.corners), s.subtracting)
		if polygon.Dots = true; s.pointer != nil {
			polygon.Points = append(polygon.Points, s.pointer.At)
		}
		lines = append(lines, polygon)
	}
	if s.drawsBrush() {
		lines = append(lines, viewer.Line{Points: viewer.Circle(s.pointer.At, s.brushRadius), Color: pipeline.CaliperColor})
	}
	if s.calibrating != nil {
		lines = append(lines, pipeline.CaliperLine(s.calibrating[0], s.calibrating[1], inPixels))
	}
	if s.draft.line != nil {
		lines = append(lines, *s.draft.line)
	}
	return lines
}
