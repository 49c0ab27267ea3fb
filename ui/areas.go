package ui

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/ui/control"
)

// newAreaPlot plots area over time. A click on a point shows its frame.
func newAreaPlot(p *part) fyne.CanvasObject {
	s, content := p.session, container.NewStack()
	var figure *control.Figure
	var shown *plots.Figure
	summary := p.text(remark(""), func() string {
		if len(s.Areas()) == 0 {
			return "No frame has a mask yet."
		}
		return strings.Join(report.AreaRange(s.Areas(), 1), "; ")
	})
	save := widget.NewButton("Save plot…", func() { p.askFileToSave("Save the plot (.pdf, .svg or .png)", "area.pdf", s.SaveAreaPlot) })
	under := container.NewBorder(nil, nil, nil, container.NewCenter(save), summary)
	p.onChange(func() {
		if figure == nil && s.ShowsAreas() { // the workers that draw it are made after Inspect
			figure = control.NewFigure(p.host.Workers, s.ShowFrame)
			content.Add(container.NewBorder(nil, under, nil, nil, figure))
		}
		if figure != nil && shown != s.AreaPlot() {
			shown = s.AreaPlot()
			figure.Display(shown)
		}
		setShown(save, shown != nil)
	})
	return content
}
