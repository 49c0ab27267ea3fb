package control

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"sonolens/segmenter"
)

// Params is a slider for each of MorphGAC's settings. One that can be automatic has a check, and no slider while that is ticked.
type Params struct {
	Rows    map[segmenter.Setting]*fyne.Container
	Numbers map[segmenter.Setting]*Number
	autos   map[segmenter.Setting]*Check
}

// NewParams calls changed with the settings that current returns, but for the one that the user changed.
func NewParams(current func() segmenter.Params, changed func(segmenter.Params)) *Params {
	p := &Params{Rows: map[segmenter.Setting]*fyne.Container{}, Numbers: map[segmenter.Setting]*Number{}, autos: map[segmenter.Setting]*Check{}}
	for _, setting := range segmenter.Settings() {
		spec := setting.Spec()
		p.Numbers[setting] = NewNumber(spec.Title, Scale(spec.Slider), func(value float64) { changed(current().With(setting, value)) })
		p.Rows[setting] = container.NewVBox()
		if spec.HasAuto() {
			p.autos[setting] = NewCheck("Auto "+setting.String(), func(on bool) { changed(current().WithAuto(setting, on)) })
			p.Rows[setting].Add(p.autos[setting])
		}
		p.Rows[setting].Add(p.Numbers[setting].Content)
	}
	return p
}

// All stacks the rows.
func (p *Params) All() fyne.CanvasObject {
	rows := container.NewVBox()
	for _, setting := range segmenter.Settings() {
		rows.Add(p.Rows[setting])
	}
	return rows
}

// Display shows the settings without calling back.
func (p *Params) Display(params segmenter.Params) {
	for setting, number := range p.Numbers {
		number.Display(params.Get(setting))
	}
	for setting, check := range p.autos {
		check.Display(params.IsAuto(setting))
		SetVisible(p.Rows[setting], p.Numbers[setting].Content, !params.IsAuto(setting))
	}
}
