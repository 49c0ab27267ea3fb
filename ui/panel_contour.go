package ui

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/pipeline"
	"sonolens/app/preset"
	"sonolens/app/session"
	"sonolens/segmenter"
	"sonolens/ui/control"
	"sonolens/viewer/frame"
)

// contourOptions has alpha and sigma first, and MorphGAC's other settings on request.
type contourOptions struct {
	content *fyne.Container
	sliders *control.Params
	presets *control.Presets
}

func newContourOptions(p *part) *contourOptions {
	s, o := p.session, &contourOptions{}
	current := func() segmenter.Params { return s.Contour().Params }
	set := func(params segmenter.Params) { changeContour(s, func(c *session.Contour) { c.Params = params }) }
	o.sliders = control.NewParams(current, set)
	o.presets = control.NewPresets(p.Window, func() preset.Preset { return preset.Preset{Params: current()} }, func(chosen preset.Preset) {
		set(chosen.Params)
		s.Say("%s", chosen.Caveat())
	})
	status := remark("")
	p.onChange(func() {
		o.sliders.Display(current())
		o.presets.Display()
		text, worrying := s.ContourStatus()
		control.SetText(status, text)
		setImportance(status, map[bool]widget.Importance{true: widget.WarningImportance}[worrying])
	})
	explained := func(setting segmenter.Setting) fyne.CanvasObject {
		return control.Overlap(5, o.sliders.Rows[setting], heading(control.Capital(setting.Spec().Usage)))
	}
	check := func(label string, field func(*session.Contour) *bool) *control.Check {
		return p.check(label, func() bool { return *field(new(s.Contour())) }, func(on bool) { changeContour(s, func(c *session.Contour) { *field(c) = on }) })
	}
	picture := control.NewChoice(pipeline.Pictures(), func(on pipeline.Picture) string { return "On the " + on.String() }, func(on pipeline.Picture) {
		changeContour(s, func(c *session.Contour) { c.On = on })
	})
	channelName := func(channel frame.Channel) string { return "Channel: " + cmp.Or(string(channel), "auto") }
	channel := control.NewChoice(append([]frame.Channel{""}, frame.Channels()...), channelName, func(channel frame.Channel) {
		changeContour(s, func(c *session.Contour) { c.Channel = channel })
	})
	p.onChange(func() {
		picture.Display(s.Contour().On)
		channel.Display(s.Contour().Channel)
	})

	more := container.NewVBox()
	for _, setting := range segmenter.Settings() {
		if setting != segmenter.Alpha && setting != segmenter.Sigma {
			more.Add(o.sliders.Rows[setting])
		}
	}
	more.Add(buttonRow(check("Balloon gate", func(c *session.Contour) *bool { return &c.ShowGate }), channel))
	more.Add(buttonRow(widget.NewButton("Start from outline", s.StartFromOutline), widget.NewButton("Replay", s.Replay)))
	more.Hide()
	unfold := &widget.Button{Text: "More", Icon: theme.MenuDropDownIcon(), Importance: widget.LowImportance}
	unfold.OnTapped = func() {
		control.SetVisible(o.content, more, more.Hidden)
		unfold.SetIcon(map[bool]fyne.Resource{true: theme.MenuDropDownIcon(), false: theme.MenuDropUpIcon()}[more.Hidden])
		p.invalidate(session.ControlsChanged)
	}
	aids := container.NewHBox(check("Edge map", func(c *session.Contour) *bool { return &c.ShowEdges }), check("Grid", func(c *session.Contour) *bool { return &c.ShowGrid }))
	o.content = container.NewVBox(
		container.NewBorder(nil, nil, &widget.Label{Text: "Contour", TextStyle: fyne.TextStyle{Bold: true}}, control.Width(170, picture)),
		explained(segmenter.Alpha), explained(segmenter.Sigma),
		container.NewBorder(nil, nil, aids, unfold), control.Height(40, status), o.presets.Content, more)
	return o
}
