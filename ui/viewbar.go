package ui

import (
	"math"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"sonolens/app/pipeline"
	"sonolens/ui/control"
	"sonolens/ui/viewport"
	"sonolens/viewer"
)

// numberField shows a whole number, and sets the one that is typed on Enter. It returns the function that shows it afresh.
func numberField(label string, value func() float64, set func(float64)) (fyne.CanvasObject, func()) {
	field := control.NewEntry("")
	display := func() {
		if !field.Editing() {
			field.Display(strconv.Itoa(int(math.Round(value()))))
		}
	}
	field.OnLeft = display
	field.OnSubmitted = func(text string) {
		if typed, ok := control.ParseNumber(text); ok {
			set(typed)
		}
	}
	return container.NewBorder(nil, nil, heading(label), nil, control.Width(54, field)), display
}

// newViewBar is the line over the pictures: whose they are, and how they are shown.
func newViewBar(p *part, view *viewport.Viewport) fyne.CanvasObject {
	s := p.session
	title := p.text(control.NewLine(), s.CaseTitle)
	title.TextStyle.Bold = true
	comparison := control.NewChoice(viewer.Comparisons(), control.Title, func(c viewer.Comparison) {
		changeLook(s, func(look *pipeline.Look) { look.Comparison = c })
	})
	amount := control.NewSlider(0, 1, 0.01, func(amount float64) { changeLook(s, func(look *pipeline.Look) { look.Amount = amount }) })
	p.onChange(func() {
		comparison.Display(s.Look().Comparison)
		amount.Display(s.Look().Amount)
	})
	zoom, showZoom := numberField("%", func() float64 { return 100 * view.Magnification() }, func(percent float64) {
		if percent > 0 {
			view.Zoom(percent / 100 / view.Magnification())
		}
	})
	view.OnMoved = showZoom
	controls := container.NewHBox()
	bar := container.NewBorder(nil, nil, nil, controls, title)
	p.addWhen(func() bool { return s.Look().Comparison == viewer.Blend }, controls, control.Width(80, amount))
	p.addWhen(s.HasFileOverlay, controls, p.toggle(layersIcon, "The scanner's overlay", s.ShowsFileOverlay, func() { s.ShowFileOverlay(!s.ShowsFileOverlay()) }))
	p.onChange(func() { bar.Layout.Layout(bar.Objects, bar.Size()) })
	controls.Objects = append(controls.Objects, control.Width(116, comparison),
		p.toggle(pinIcon, "Pin this scan beside the next one that you open (Y)", func() bool { return s.Pinned() != nil }, s.TogglePin),
		levelsFields(p), zoom, p.tips.Button(fitIcon.off, "Fit the scan to the pane (Ctrl+F)", view.Fit))
	return container.NewPadded(control.Height(bar.MinSize().Height, bar)) // which never widens the window
}

// levelsFields gives window and level in the file's own values.
func levelsFields(p *part) fyne.CanvasObject {
	s := p.session
	scale := func() (black, span float64) {
		if in := s.Input(); in != nil && in.Frame.White != in.Frame.Black {
			return float64(in.Frame.Black - in.Frame.Offset), float64(in.Frame.White - in.Frame.Black)
		}
		return 0, 255
	}
	width, showWidth := numberField("W", func() float64 {
		_, span := scale()
		return s.Look().Levels.Width * math.Abs(span)
	}, func(typed float64) {
		_, span := scale()
		changeLook(s, func(look *pipeline.Look) { look.Levels.Width = max(typed, 1) / math.Abs(span) })
	})
	level, showLevel := numberField("L", func() float64 {
		black, span := scale()
		return black + s.Look().Levels.Centre*span
	}, func(typed float64) {
		black, span := scale()
		changeLook(s, func(look *pipeline.Look) { look.Levels.Centre = (typed - black) / span })
	})
	p.onChange(showWidth)
	p.onChange(showLevel)
	return container.NewHBox(width, level)
}
