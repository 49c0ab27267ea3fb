package evaluate

import (
	"fmt"
	"image/color"
	"slices"

	"sonolens/app/plots"
)

// maxPlottedClasses is how many classes a panel has room for. Past it, only all cases together are drawn.
const maxPlottedClasses = 5

func (m Method) series() plots.Series {
	colors := [methodCount]color.NRGBA{Translation: plots.Orange, Scan: plots.SkyBlue, Blank: plots.Grey}
	return plots.Series{Name: m.Title(), Color: colors[m]}
}

// Figure returns the paper's Figure 5, with a row of panels for each of the references.
func (r *Result) Figure(references ...Reference) plots.Figure {
	figure := plots.Figure{Caption: r.Statement()}
	classes := r.classes()
	if named := len(classes) - 1; named > maxPlottedClasses {
		figure.Caption += fmt.Sprintf(" The %d classes are drawn together; Table 1 has each.", named)
		classes = classes[named:]
	}
	for _, class := range classes {
		figure.Groups = append(figure.Groups, fmt.Sprintf("%.16s\nn=%d", class.name, len(class.cases)))
	}
	for _, method := range r.Methods() {
		if slices.ContainsFunc(references, func(reference Reference) bool { return reference.applies(method) }) {
			figure.Series = append(figure.Series, method.series())
		}
	}
	for _, reference := range references {
		var row []plots.Panel
		for _, metric := range Metrics() {
			row = append(row, r.panel(classes, reference, metric))
		}
		figure.Panels = append(figure.Panels, row)
	}
	return figure
}

func (r *Result) panel(classes []class, reference Reference, metric Metric) plots.Panel {
	panel := plots.Panel{Title: metric.Title() + " against " + reference.Title()}
	if metric == Dice {
		panel.Max = 1
	}
	for _, class := range classes {
		var samples []plots.Sample
		for _, method := range r.MethodsAgainst(reference) {
			samples = append(samples, plots.Sample{Series: method.series(), Values: class.scores(reference, method, metric)})
		}
		panel.Samples = append(panel.Samples, samples)
	}
	return panel
}
