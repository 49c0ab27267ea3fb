package ui

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/preset"
	"sonolens/app/session"
	"sonolens/segmenter"
	"sonolens/ui/control"
	"sonolens/viewer/frame"
)

type contourPage struct {
	*page
	alpha         *control.Number
	reloadPresets func()
}

// changeContour applies a change to the live contour's settings.
func changeContour(s *session.Session, change func(*session.Contour)) {
	contour := s.Contour()
	change(&contour)
	s.SetContour(contour)
}

func newContourPage(s *session.Session, parent fyne.Window) *contourPage {
	p := &contourPage{page: newPage(s, "Contour")}
	p.tools = []*session.Tool{session.SeedTool}
	p.addPicture()

	autoChecks := p.addParams(parent)
	unreliable := control.NewCheck("Unreliable areas", s.ShowUnreliable)
	p.onChange(func() { unreliable.Display(s.ShowsUnreliable()) })
	checks := []fyne.CanvasObject{
		p.check("Edge map", func(c *session.Contour) *bool { return &c.ShowEdges }),
		p.check("Balloon gate", func(c *session.Contour) *bool { return &c.ShowGate }),
	}
	p.add(container.NewGridWithColumns(2, append(append(checks, autoChecks...), unreliable)...))
	accept := &widget.Button{Text: "Accept", Importance: widget.HighImportance, OnTapped: func() { s.Accept(false) }}
	p.add(buttonRow(accept, widget.NewButton("Clear", s.Cancel), widget.NewButton("Replay", s.Replay)))
	p.add(buttonRow(widget.NewButton("Start from mask", s.RefineMask), widget.NewButton("Default settings", s.ResetContour)))
	return p
}

func (p *contourPage) addPicture() {
	s := p.session
	picture := control.NewChoice(pipeline.Pictures(), func(on pipeline.Picture) string { return "On " + on.String() }, func(on pipeline.Picture) {
		changeContour(s, func(c *session.Contour) { c.On = on })
	})
	name := func(channel frame.Channel) string { return "Channel: " + cmp.Or(string(channel), "auto") }
	channel := control.NewChoice(append([]frame.Channel{""}, frame.Channels()...), name, func(channel frame.Channel) {
		changeContour(s, func(c *session.Contour) { c.Channel = channel })
	})
	method := control.NewChoice(outline.Methods(outline.InInspect), func(m outline.MethodName) string { return m.Spec().Label }, func(m outline.MethodName) {
		s.SetContour(s.Contour().WithMethod(m))
	})
	p.add(method, buttonRow(picture, channel))
	p.onChange(func() {
		method.Display(s.Contour().Method)
		picture.Display(s.Contour().On)
		channel.Display(s.Contour().Channel)
	})
}

func (p *contourPage) addParams(parent fyne.Window) (autoChecks []fyne.CanvasObject) {
	s := p.session
	current := func() segmenter.Params { return s.Contour().Params }
	set := func(params segmenter.Params) { changeContour(s, func(c *session.Contour) { c.Params = params }) }
	sliders := control.NewParams(current, set)
	presets := control.NewPresets(parent, func() preset.Preset { return preset.Preset{Params: current()} }, func(chosen preset.Preset) {
		changeContour(s, func(c *session.Contour) {
			if c.Params = chosen.Params; c.Method == outline.Assistant {
				c.Method = outline.MorphGAC // as with --preset
			}
		})
		s.Say("%s", chosen.Caveat())
	})
	p.alpha = sliders.Numbers[segmenter.Alpha]
	p.reloadPresets = func() { s.Warn(presets.Reload()) }
	p.add(presets.Content, sliders.Sliders)
	p.onChange(func() {
		sliders.Display(current())
		presets.Display()
	})
	return sliders.Checks
}

func (p *contourPage) check(label string, field func(*session.Contour) *bool) *control.Check {
	check := control.NewCheck(label, func(on bool) {
		changeContour(p.session, func(c *session.Contour) { *field(c) = on })
	})
	p.onChange(func() { check.Display(*field(new(p.session.Contour()))) })
	return check
}
