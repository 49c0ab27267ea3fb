package ui

import (
	"cmp"
	"math"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app"
	"sonolens/app/session"
	"sonolens/segmenter"
	"sonolens/ui/control"
	"sonolens/viewer/frame"
)

type contourPage struct {
	*page
	alpha *control.Number
}

// changeContour applies a change to the live contour's settings.
func changeContour(s *session.Session, change func(*session.Contour)) {
	contour := s.Contour()
	change(&contour)
	s.SetContour(contour)
}

func newContourPage(s *session.Session) *contourPage {
	p := &contourPage{page: newPage(s, "Contour")}
	p.tools = []*session.Tool{session.SeedTool}
	p.addPicture()

	type params = segmenter.Params
	p.alpha = addParam(p, "Alpha", control.Scale{Low: 1, High: 10000, Step: 1, Logarithmic: true}, func(p *params) *float64 { return &p.Alpha })
	addParam(p, "Sigma", control.Scale{Low: 0.3, High: 10, Step: 0.1}, func(p *params) *float64 { return &p.Sigma })
	addParam(p, "Threshold", control.Scale{Low: 0, High: 1, Step: 0.01}, func(p *params) *float64 { return &p.Threshold })
	addParam(p, "Balloon", control.Scale{Low: -2, High: 2, Step: 0.1}, func(p *params) *float64 { return &p.Balloon })
	addParam(p, "Smoothing", control.Scale{Low: 0, High: 5, Step: 1}, func(p *params) *int { return &p.Smoothing })
	addParam(p, "Iterations", control.Scale{Low: 0, High: 500, Step: 1}, func(p *params) *int { return &p.Iterations })
	addParam(p, "Seed size", control.Scale{Low: 1, High: 150, Step: 1}, func(p *params) *float64 { return &p.Radius })

	p.add(container.NewGridWithColumns(2,
		p.check("Edge map", func(c *session.Contour) *bool { return &c.ShowEdges }),
		p.check("Balloon gate", func(c *session.Contour) *bool { return &c.ShowGate }),
		p.check("Auto threshold", func(c *session.Contour) *bool { return &c.Params.AutoThreshold }),
	))
	accept := &widget.Button{Text: "Accept", Importance: widget.HighImportance, OnTapped: func() { s.Accept(false) }}
	p.add(buttonRow(accept, widget.NewButton("Clear", s.Cancel), widget.NewButton("Replay", s.Replay)))
	p.add(buttonRow(widget.NewButton("Start from mask", s.RefineMask), widget.NewButton("Default settings", func() {
		changeContour(s, func(c *session.Contour) { c.Params = segmenter.DefaultParams() })
	})))
	status := control.NewLine()
	status.Importance, status.SizeName = widget.LowImportance, theme.SizeNameCaptionText
	p.add(status)
	p.onChange(func() { control.SetText(status, s.ContourStatus()) })
	return p
}

func (p *contourPage) addPicture() {
	s := p.session
	picture := control.NewChoice(app.Pictures(), func(on app.Picture) string { return "On " + on.String() }, func(on app.Picture) {
		changeContour(s, func(c *session.Contour) { c.On = on })
	})
	name := func(channel frame.Channel) string { return "Channel: " + cmp.Or(string(channel), "auto") }
	channel := control.NewChoice(append([]frame.Channel{""}, frame.Channels()...), name, func(channel frame.Channel) {
		changeContour(s, func(c *session.Contour) { c.Channel = channel })
	})
	p.add(buttonRow(picture, channel))
	p.onChange(func() {
		picture.Display(s.Contour().On)
		channel.Display(s.Contour().Channel)
	})
}

func addParam[T int | float64](p *contourPage, label string, scale control.Scale, field func(*segmenter.Params) *T) *control.Number {
	number := control.NewNumber(label, scale, func(value float64) {
		changeContour(p.session, func(c *session.Contour) {
			threshold := c.Params.Threshold
			*field(&c.Params) = T(min(max(value, math.MinInt32), math.MaxInt32))
			// Choosing a threshold is meant to have an effect.
			c.Params.AutoThreshold = c.Params.AutoThreshold && c.Params.Threshold == threshold
		})
	})
	p.add(number.Content)
	p.onChange(func() { number.Display(float64(*field(new(p.session.Contour().Params)))) })
	return number
}

func (p *contourPage) check(label string, field func(*session.Contour) *bool) *control.Check {
	check := control.NewCheck(label, func(on bool) {
		changeContour(p.session, func(c *session.Contour) { *field(c) = on })
	})
	p.onChange(func() { check.Display(*field(new(p.session.Contour()))) })
	return check
}
