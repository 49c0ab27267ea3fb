package ui

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/ui/control"
	"sonolens/viewer"
)

func newMeasurePage(s *session.Session, parent fyne.Window) *page {
	p := newPage(s, "Measure")
	p.addTools(session.CaliperTool, session.CalibrateTool, session.LevelsTool, session.AreaTool, session.FillTool)
	p.addWhen(func() bool { return s.Tool().Round }, p.brushSize())

	length := control.NewEntry("")
	calibrate := func() {
		if mm, ok := control.ParseNumber(length.Text); ok && mm > 0 && s.Calibrating() > 0 {
			s.SetScale(mm / s.Calibrating())
			s.SetTool(session.CaliperTool)
		} else {
			s.Say("Type the line's length in millimetres")
		}
	}
	length.OnSubmitted = func(string) { calibrate() }
	p.addWhen(func() bool { return s.Calibrating() > 0 },
		container.NewBorder(nil, nil, widget.NewLabel("Length in mm"), widget.NewButton("Set scale", calibrate), length))
	var line float64
	p.onChange(func() {
		if s.Calibrating() == line {
			return
		}
		// The length can be typed as soon as the line is drawn.
		if line = s.Calibrating(); line > 0 {
			length.Display("")
			parent.Canvas().Focus(length)
		} else if length.Editing() {
			parent.Canvas().Unfocus()
		}
	})

	p.add(heading("Calipers and scale"), buttonRow(
		widget.NewButton("Clear calipers", s.ClearCalipers),
		widget.NewButton("File's own scale", func() { s.SetScale(0) })))

	invert := control.NewCheck("Invert", func(on bool) { changeLook(s, func(look *pipeline.Look) { look.Levels.Invert = on }) })
	p.onChange(func() { invert.Display(s.Look().Levels.Invert) })
	p.add(heading("Window and level"), buttonRow(invert, widget.NewButton("Reset", func() {
		changeLook(s, func(look *pipeline.Look) { look.Levels = viewer.FullLevels })
	})))

	p.add(heading("What the network and exports see"), buttonRow(
		widget.NewButton("Find scan area", func() { s.SetArea(image.Rectangle{}) }),
		widget.NewButton("Whole frame", func() {
			if in := s.Input(); in != nil {
				s.SetArea(in.Frame.Bounds())
			}
		})), widget.NewButton("Clear marked text", s.ClearFill))
	return p
}
