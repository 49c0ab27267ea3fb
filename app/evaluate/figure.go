package evaluate

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"sonolens/app/outline"
	"sonolens/app/report/plots"
	"sonolens/segmenter/metrics"
)

// maxPlottedClasses is how many classes a panel has room for. Past it, only all cases together are drawn.
const maxPlottedClasses = 5

// maxPlottedLabels is the same for labels, past which only their mean is drawn.
const maxPlottedLabels = 8

// plottedClasses ends with all cases together.
func (r *Result) plottedClasses() []class {
	classes := r.shownClasses()
	if named := len(classes) - 1; named > maxPlottedClasses {
		return classes[named:]
	}
	return classes
}

// sample has a point for each case, whose ID is the case's place in the study.
func (g class) sample(reference Reference, method outline.MethodName, metric Metric) plots.Sample {
	sample := plots.Sample{Series: seriesOf(method), Points: make([]plots.Point, len(g.cases))}
	for i, c := range g.cases {
		sample.Points[i] = plots.Point{ID: c.Index, Name: c.Name, Y: c.Score(reference, method, metric)}
	}
	return sample
}

func (r *Result) samples(g class, reference Reference, metric Metric) (samples []plots.Sample) {
	for _, method := range r.MethodsAgainst(reference) {
		sample := g.sample(reference, method, metric)
		sample.Control = r.Protocol.isControl(method)
		samples = append(samples, sample)
	}
	return samples
}

func legend(methods []outline.MethodName) (series []plots.Series) {
	for _, method := range methods {
		series = append(series, seriesOf(method))
	}
	return series
}

// Violins shows one metric by class and method.
func (r *Result) Violins(reference Reference, metric Metric) plots.Figure {
	return plots.Figure{Series: legend(r.MethodsAgainst(reference)), Panels: [][]plots.Panel{{r.violins(reference, metric)}}}
}

func (r *Result) violins(reference Reference, metric Metric) plots.Violins {
	if r.label == "" && len(r.Labels()) > 0 && len(r.Labels()) <= maxPlottedLabels {
		return r.labelViolins(reference, metric)
	}
	panel := plots.Violins{Title: r.titleOf(metric) + " against the " + reference.Title(), Max: metric.top()}
	for _, class := range r.plottedClasses() {
		panel.Groups = append(panel.Groups, fmt.Sprintf("%.16s\nn=%d", class.name, len(class.cases)))
		panel.Samples = append(panel.Samples, r.samples(class, reference, metric))
	}
	return panel
}

// figure5 is the paper's: its three metrics against each reference.
func (r *Result) figure5() plots.Figure {
	figure := plots.Figure{Series: legend(r.Protocol.Methods)}
	for _, reference := range r.Protocol.references() {
		var row []plots.Panel
		for _, metric := range paperMetrics() {
			row = append(row, r.violins(reference, metric))
		}
		figure.Panels = append(figure.Panels, row)
	}
	return figure
}

// Histograms shows one metric over all classes, in a panel for each method.
func (r *Result) Histograms(reference Reference, metric Metric) plots.Figure {
	samples := r.samples(class{cases: r.With(Scored)}, reference, metric)
	return plots.Figure{Panels: [][]plots.Panel{plots.Histograms(r.titleOf(metric), metric.top(), samples)}}
}

// scatter draws a panel with one series of dots for each class.
func (r *Result) scatter(panel plots.Scatter, points func([]*Case) []plots.Point) plots.Figure {
	colors := [maxPlottedClasses]color.NRGBA{plots.Green, plots.Vermilion, plots.SkyBlue, plots.Purple, plots.Orange}
	classes := r.plottedClasses()
	var figure plots.Figure
	for i, class := range classes[:max(len(classes)-1, 1)] {
		series := plots.Series{Name: fmt.Sprintf("%.24s", class.name), Color: colors[i], Shape: i}
		figure.Series, panel.Samples = append(figure.Series, series), append(panel.Samples, plots.Sample{Series: series, Points: points(class.cases)})
	}
	figure.Panels = [][]plots.Panel{{panel}}
	return figure
}

// Figure plots the first side against the second.
func (p *Pairing) Figure() plots.Figure {
	seconds := p.secondScores()
	panel := plots.Scatter{
		Title:  p.First.Result.titleOf(p.Metric) + " against the " + p.Reference.Title(),
		XLabel: p.Second.Label, YLabel: p.First.Label, Diagonal: true, Max: p.Metric.top(),
	}
	return p.First.Result.scatter(panel, func(cases []*Case) []plots.Point { return p.points(cases, seconds) })
}

// BlandAltman plots the error of a method's area over the mean of the two areas, with the limits of agreement.
func (r *Result) BlandAltman(reference Reference, method outline.MethodName) plots.Figure {
	scored := r.With(Scored)
	all := func(holds func(*Case) bool) bool { return len(scored) > 0 && countFunc(scored, holds) == len(scored) }
	quantity, unit, whole := "area", "% of the image", func(*Case) float64 { return 100 }
	if all(func(c *Case) bool { return c.ImageMM3 > 0 }) {
		quantity, unit, whole = "volume", "mL", func(c *Case) float64 { return c.ImageMM3 / 1000 }
	} else if all(func(c *Case) bool { return c.ImageMM2 > 0 && c.Slices == 0 }) {
		unit, whole = "mm²", func(c *Case) float64 { return c.ImageMM2 }
	}
	points := func(cases []*Case) (points []plots.Point) {
		for _, c := range cases {
			point := plots.Point{ID: c.Index, Name: c.Name, Y: math.NaN()}
			if found := c.Comparison(reference, method); found != nil {
				point.X, point.Y = (found.AreaPct+found.ReferenceAreaPct)/2, found.AreaPct-found.ReferenceAreaPct
			}
			point.X, point.Y = point.X*whole(c)/100, point.Y*whole(c)/100
			points = append(points, point)
		}
		return points
	}
	s := metrics.Summarize(plots.Sample{Points: points(scored)}.Values())
	return r.scatter(plots.Scatter{
		Title:  fmt.Sprintf("%s: %s against the %s", method.Title(), strings.TrimSuffix(quantity+" of "+r.label, " of "), reference.Title()),
		XLabel: "Mean of the two " + quantity + "s [" + unit + "]", YLabel: "Difference [" + unit + "]",
		Levels: []plots.Level{{Name: "bias", Y: s.Mean}, {Name: "upper 95% limit", Y: s.Mean + 1.96*s.SD}, {Name: "lower 95% limit", Y: s.Mean - 1.96*s.SD}},
	}, points)
}
