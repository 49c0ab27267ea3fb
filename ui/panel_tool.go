package ui

import (
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/ui/control"
	"sonolens/viewer"
)

// addToolOptions adds every tool's controls, each shown only while it would do something.
func (p *panel) addToolOptions() {
	s := p.session
	holding := func(tools ...*session.Tool) func() bool {
		return func() bool { return slices.Contains(tools, s.Tool()) }
	}
	add := func(condition func() bool, object fyne.CanvasObject) { p.addWhen(condition, p.options, object) }
	name := p.text(&widget.Label{TextStyle: fyne.TextStyle{Bold: true}}, func() string { return s.Tool().Name })
	add(func() bool { return s.Tool() != session.ContourTool }, tight(name, p.text(remark(""), func() string { return s.Tool().Hint })))
	p.contour = newContourOptions(p.part)
	add(holding(session.ContourTool), p.contour.content)

	size := control.NewNumber("Radius", control.Scale{Low: 0.5, High: session.MaxBrushRadius, Step: 0.5, Logarithmic: true}, s.SetBrushRadius)
	p.onChange(func() { size.Display(s.BrushRadius()) })
	add(func() bool { return s.Tool().Round || s.Tool() == session.PullTool }, size.Content)
	correcting := func() bool { return s.Tool().Edits && s.Tool() != session.ContourTool && s.LesionCount() > 0 }
	operations := container.NewGridWithColumns(3)
	for _, operation := range edit.Operations() {
		operations.Add(widget.NewButton(control.Title(operation), func() { s.Apply(operation) }))
	}
	add(correcting, operations)
	add(func() bool { return correcting() && s.Source().Frames > 1 }, p.newCarry())

	add(func() bool { return s.Calibrating() > 0 }, p.newCalibration())
	add(func() bool { _, typing := s.Caption(); return typing }, p.newCaption())
	measuring := holding(session.CaliperTool, session.EllipseTool, session.AngleTool, session.ArrowTool, session.TextTool)
	readings := p.text(control.NewParagraph(""), func() string { return strings.Join(s.Measurements(), "\n") })
	add(func() bool { return measuring() && readings.Text != "" }, readings)
	add(func() bool { return measuring() && s.HasCalipers() }, widget.NewButton("Clear this frame's marks", s.ClearCalipers))
	add(func() bool { return s.Tool() == session.CalibrateTool && s.Setup().MMPerPixel > 0 }, widget.NewButton("Use the file's own scale", func() { s.SetScale(0) }))

	invert := p.check("Invert", func() bool { return s.Look().Levels.Invert }, func(on bool) { changeLook(s, func(look *pipeline.Look) { look.Levels.Invert = on }) })
	add(holding(session.LevelsTool), buttonRow(invert, widget.NewButton("Reset", func() {
		changeLook(s, func(look *pipeline.Look) { look.Levels = viewer.FullLevels })
	})))
	add(holding(session.AreaTool), buttonRow(widget.NewButton("Find it again", func() { s.SetArea(image.Rectangle{}) }), widget.NewButton("Whole frame", func() {
		if in := s.Input(); in != nil {
			s.SetArea(in.Frame.Bounds())
		}
	})))
	add(func() bool { return s.Tool() == session.FillTool && len(s.Setup().Fill) > 0 }, widget.NewButton("Clear marked text", s.ClearFill))
}

func (p *panel) newCarry() fyne.CanvasObject {
	s, last := p.session, control.NewEntry("frame")
	carry := func() {
		if number, ok := control.ParseNumber(last.Text); ok {
			s.CarryTo(int(number) - 1)
		} else {
			s.Say("Type the number of the last frame to carry the mask to")
		}
	}
	last.OnSubmitted = func(string) { carry() }
	return container.NewVBox(
		buttonRow(widget.NewButton("Carry to next", func() { s.CarryTo(s.FrameIndex() + 1) }), widget.NewButton("Carry up to", carry), last),
		buttonRow(widget.NewButton("Fill in between", s.FillBetweenKeyFrames), widget.NewButton("Area over time", s.ToggleAreas)))
}

// focusWhile gives a field the keyboard when a condition starts to hold, with a text in it, and takes it back when that ends.
func (p *panel) focusWhile(field *control.Entry, condition func() (string, bool)) {
	held := false
	p.updates = append(p.updates, func() {
		text, holds := condition()
		if holds == held {
			return
		}
		if held = holds; holds {
			field.Display(text)
			p.dispatcher.post(func() { p.Canvas().Focus(field) }) // once it is on show
		} else if field.Editing() {
			p.Canvas().Unfocus()
		}
	})
}

func (p *panel) newCalibration() fyne.CanvasObject {
	s, length := p.session, control.NewEntry("")
	calibrate := func() {
		if mm, ok := control.ParseNumber(length.Text); ok && mm > 0 && s.Calibrating() > 0 {
			s.SetScale(mm / s.Calibrating())
			s.SetTool(session.CaliperTool)
		} else {
			s.Say("Type the line's length in millimetres")
		}
	}
	length.OnSubmitted = func(string) { calibrate() }
	p.focusWhile(length, func() (string, bool) { return "", s.Calibrating() > 0 })
	return container.NewBorder(nil, nil, widget.NewLabel("Length in mm"), widget.NewButton("Set scale", calibrate), length)
}

func (p *panel) newCaption() fyne.CanvasObject {
	s, text := p.session, control.NewEntry("Type, then Enter")
	text.OnChanged, text.OnSubmitted, text.OnEscape = s.TypeCaption, func(string) { s.Accept() }, s.Cancel
	p.focusWhile(text, s.Caption)
	return text
}
