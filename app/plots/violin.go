package plots

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"sonolens/segmenter/metrics"
)

const (
	// fewestForDensity is how many values it takes to draw a shape; fewer are drawn as points.
	fewestForDensity = 5
	outlineSteps     = 160
)

func medianLine(ink color.Color) draw.LineStyle { return draw.LineStyle{Color: ink, Width: 1.6} }

func quartileLine(ink color.Color) draw.LineStyle {
	return draw.LineStyle{Color: ink, Width: 0.8, Dashes: []vg.Length{2, 1.5}}
}

// violin is a kernel density estimate, mirrored about x and cut at the least and greatest value.
type violin struct {
	values       []float64
	x, halfWidth float64
	color        color.NRGBA
	theme        Theme
}

// Plot implements plot.Plotter.
func (v violin) Plot(c draw.Canvas, p *plot.Plot) {
	sorted := metrics.Sorted(v.values)
	if len(sorted) == 0 {
		return
	}
	summary := metrics.Summarize(sorted)
	toX, toY := p.Transforms(&c)
	at := func(side, y float64) vg.Point { return vg.Point{X: toX(v.x + side*v.halfWidth), Y: toY(y)} }
	low, high := sorted[0], sorted[len(sorted)-1]
	if len(sorted) < fewestForDensity || low == high {
		c.StrokeLines(medianLine(v.theme.Ink), []vg.Point{at(-0.8, summary.Median), at(0.8, summary.Median)})
		for _, value := range slices.Compact(sorted) {
			c.DrawGlyphNoClip(draw.GlyphStyle{Color: v.color, Radius: 2.5, Shape: draw.CircleGlyph{}}, at(0, value))
		}
		return
	}

	// A kernel narrower than the outline's steps would fall between them.
	width := profile(sorted, max(bandwidth(summary), (p.Y.Max-p.Y.Min)/outlineSteps))
	outline := make([]vg.Point, 2*(outlineSteps+1))
	for step := range outlineSteps + 1 {
		y := outlineHeight(sorted, step)
		side := width(y)
		outline[step], outline[len(outline)-1-step] = at(side, y), at(-side, y)
	}
	c.FillPolygon(v.theme.tint(v.color), outline)
	c.StrokeLines(draw.LineStyle{Color: v.color, Width: 0.7}, append(outline, outline[0]))
	mark := func(line draw.LineStyle, y float64) {
		side := max(width(y), 0.4) // long enough to see in a thin tail
		c.StrokeLines(line, []vg.Point{at(-side, y), at(side, y)})
	}
	mark(quartileLine(v.theme.Ink), summary.Q1)
	mark(quartileLine(v.theme.Ink), summary.Q3)
	mark(medianLine(v.theme.Ink), summary.Median)
}

func outlineHeight(sorted []float64, step int) float64 {
	return sorted[0] + (sorted[len(sorted)-1]-sorted[0])*float64(step)/outlineSteps
}

// bandwidth is Silverman's rule of thumb, which a few outliers do not widen.
func bandwidth(s metrics.Summary) float64 {
	return 0.9 * min(s.SD, (s.Q3-s.Q1)/1.34) * math.Pow(float64(s.N), -0.2)
}

// profile returns a Gaussian kernel density estimate, scaled to peak at 1 on the outline.
func profile(sorted []float64, bandwidth float64) func(y float64) float64 {
	density := func(y float64) float64 {
		sum := 0.0
		for _, value := range sorted {
			if z := (y - value) / bandwidth; math.Abs(z) < 5 {
				sum += math.Exp(-z * z / 2)
			}
		}
		return sum
	}
	peak := 0.0
	for step := range outlineSteps + 1 {
		peak = max(peak, density(outlineHeight(sorted, step)))
	}
	return func(y float64) float64 { return density(y) / peak }
}
