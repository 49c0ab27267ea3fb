package control

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"sonolens/segmenter"
)

var paramScales = map[segmenter.Setting]Scale{
	segmenter.Alpha:      {Low: 1, High: 10000, Step: 1, Logarithmic: true},
	segmenter.Sigma:      {Low: 0.3, High: 10, Step: 0.1},
	segmenter.Threshold:  {Low: 0, High: 1, Step: 0.01},
	segmenter.Balloon:    {Low: -2, High: 2, Step: 0.1},
	segmenter.Smoothing:  {Low: 0, High: 5, Step: 1},
	segmenter.Iterations: {Low: 0, High: 500, Step: 1},
	segmenter.Radius:     {Low: 1, High: 150, Step: 1},
}

// SettingTitle is a setting's name in the window.
func SettingTitle(setting segmenter.Setting) string {
	if setting == segmenter.Radius {
		return "Seed size"
	}
	return Title(setting)
}

// Params is a slider for each of MorphGAC's settings.
type Params struct {
	Content fyne.CanvasObject
	Numbers map[segmenter.Setting]*Number
}

// NewParams calls changed with the settings that current returns, but for the one that the user moved.
func NewParams(current func() segmenter.Params, changed func(segmenter.Params)) *Params {
	rows := container.NewVBox()
	p := &Params{Content: rows, Numbers: map[segmenter.Setting]*Number{}}
	for _, setting := range segmenter.Settings() {
		p.Numbers[setting] = NewNumber(SettingTitle(setting), paramScales[setting], func(value float64) {
			changed(current().With(setting, value))
		})
		rows.Add(p.Numbers[setting].Content)
	}
	return p
}

// Display shows the settings without calling back.
func (p *Params) Display(params segmenter.Params) {
	for setting, number := range p.Numbers {
		number.Display(params.Get(setting))
	}
}
