package control

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"sonolens/segmenter"
)

// Params is a slider for each of MorphGAC's settings, and a check for each that can be automatic.
type Params struct {
	Sliders fyne.CanvasObject
	Checks  []fyne.CanvasObject
	Numbers map[segmenter.Setting]*Number
	autos   map[segmenter.Setting]*Check
}

// NewParams calls changed with the settings that current returns, but for the one that the user changed.
func NewParams(current func() segmenter.Params, changed func(segmenter.Params)) *Params {
	rows := container.NewVBox()
	p := &Params{Sliders: rows, Numbers: map[segmenter.Setting]*Number{}, autos: map[segmenter.Setting]*Check{}}
	for _, setting := range segmenter.Settings() {
		spec := setting.Spec()
		p.Numbers[setting] = NewNumber(spec.Title, Scale(spec.Slider), func(value float64) { changed(current().With(setting, value)) })
		rows.Add(p.Numbers[setting].Content)
		if spec.HasAuto() {
			p.autos[setting] = NewCheck("Auto "+setting.String(), func(on bool) { changed(current().WithAuto(setting, on)) })
			p.Checks = append(p.Checks, p.autos[setting])
		}
	}
	return p
}

// Display shows the settings without calling back.
func (p *Params) Display(params segmenter.Params) {
	for setting, number := range p.Numbers {
		number.Display(params.Get(setting))
	}
	for setting, check := range p.autos {
		check.Display(params.IsAuto(setting))
	}
}
