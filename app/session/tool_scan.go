package session

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
	"sonolens/viewer/measure"
)

// leastArea is the side under which a dragged box is taken for a slip of the hand.
const leastArea = 16

func (s *Session) scale() measure.Calibration { return s.shown.source.Scale(s.Setup()) }

// pressDivider takes hold of a wipe's divider, if the pointer is on it.
func (s *Session) pressDivider(p Pointer) *gesture {
	width := s.shown.doc.Size.X
	if s.look.Comparison != viewer.Wipe || math.Abs(p.At.X-float64(viewer.WipeColumn(width, s.look.Amount))) > p.Reach {
		return nil
	}
	return &gesture{move: func(p Pointer) {
		look := s.look
		look.Amount = min(max(1-p.At.X/float64(width), 0), 1)
		s.SetLook(look)
	}}
}

func (s *Session) pressLevels(start Pointer) *gesture {
	look := s.look
	if start.Secondary {
		look.Levels = viewer.FullLevels
		s.SetLook(look)
		return nil
	}
	levels := look.Levels
	return &gesture{move: func(p Pointer) {
		look.Levels = levels.Dragged(p.InView.X-start.InView.X, p.InView.Y-start.InView.Y)
		s.SetLook(look)
	}}
}

// inPixels measures in a pixel's width, which is what a calibration sets.
func (s *Session) inPixels(points ...image.Point) (float64, float64, bool) {
	width, height, _ := s.scale()(points...)
	return 1, height / width, false
}

func (s *Session) pressCalibrate(p Pointer) *gesture {
	bounds := s.shown.input.Frame.Bounds()
	from := clamp(p.At, bounds)
	to := from
	s.calibrating = nil
	return &gesture{move: func(p Pointer) {
		to = clamp(p.At, bounds)
		s.draft.line = new(s.calibrationLine(from, to))
	}, finish: func() {
		if to != from {
			s.calibrating = &[2]image.Point{from, to}
		}
	}}
}

func (s *Session) calibrationLine(from, to image.Point) viewer.Line {
	return pipeline.CaliperLines(annotation.Caliper{From: annotation.PointOf(from), To: annotation.PointOf(to)}, s.inPixels)[0]
}

// Calibrating returns the length in pixels of the line drawn with the calibration tool, or 0.
func (s *Session) Calibrating() float64 {
	if s.calibrating == nil {
		return 0
	}
	return measure.Distance(s.calibrating[0], s.calibrating[1], s.inPixels).Value
}

func (s *Session) pressArea(p Pointer) *gesture {
	edges := s.shown.input.Frame.Bounds()
	edges.Max = edges.Max.Add(image.Pt(1, 1)) // corners lie between pixels, and so also past the last
	anchor, corners := clamp(p.At, edges), boxLine(s.shown.input.Area).Points
	if held := slices.IndexFunc(corners, p.near); held >= 0 {
		anchor = mask.Pixel(corners[(held+2)%4])
	}
	var area image.Rectangle
	return &gesture{move: func(p Pointer) {
		area = image.Rectangle{Min: anchor, Max: clamp(p.At, edges)}.Canon()
		line := boxLine(area)
		s.draft.line = &line
	}, finish: func() {
		if min(area.Dx(), area.Dy()) >= leastArea {
			s.SetArea(area)
		}
	}}
}

func boxLine(box image.Rectangle) viewer.Line {
	low, high := viewer.Position(box.Min), viewer.Position(box.Max)
	return viewer.Line{Points: []r2.Vec{low, {X: high.X, Y: low.Y}, high, {X: low.X, Y: high.Y}, low}, Color: pipeline.CaliperColor, Dots: true}
}

func (s *Session) pressFill(p Pointer) *gesture {
	marked := s.Setup().FillMask(s.shown.doc.Size)
	s.draft.brush = marked
	return &gesture{move: s.stroke(marked, p.At, !p.Secondary), finish: func() {
		s.changeSetup(func(setup *annotation.Setup) { *setup = setup.WithFill(marked) })
	}}
}
