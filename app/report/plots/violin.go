package plots

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"sonolens/segmenter/metrics"
)

const (
	// fewestForDensity is how many values it takes to draw a shape around the points.
	fewestForDensity = 5
	// mostPoints is how many of a sample's points are marked; more would only hide each other.
	mostPoints   = 300
	outlineSteps = 120
	// groupWidth is the part of the space between two groups that their violins fill.
	groupWidth = 0.86
)

func medianLine(ink color.Color) draw.LineStyle { return draw.LineStyle{Color: ink, Width: 1.6} }

func dashedLine(ink color.Color) draw.LineStyle {
	return draw.LineStyle{Color: ink, Width: 0.8, Dashes: []vg.Length{2, 1.5}}
}

// Violins shows the distributions of one quantity that is never negative.
type Violins struct {
	Title string
	// Max is how far the axis reaches at least; it grows to hold the values.
	Max    float64
	Groups []string
	// Samples holds, for each group, those that stand side by side in it.
	Samples [][]Sample
}

func (v Violins) lines(theme Theme) []keyLine {
	lines := []keyLine{{name: "median", style: medianLine(theme.Ink)}, {name: "quartiles", style: dashedLine(theme.Ink)}}
	ticks := v.span().ticks()
	isAbove := func(point Point) bool { return point.Y > ticks[len(ticks)-1].Value }
	if slices.ContainsFunc(slices.Concat(v.Samples...), func(s Sample) bool { return slices.ContainsFunc(s.Points, isAbove) }) {
		lines = append(lines, keyLine{name: "above the axis, with the median if that is too", glyph: new(aboveGlyph(theme.Ink))})
	}
	return lines
}

func aboveGlyph(ink color.Color) draw.GlyphStyle {
	return draw.GlyphStyle{Color: ink, Radius: 3.5, Shape: draw.PyramidGlyph{}}
}

// span holds every value but the controls', of which it holds the medians that are not far above the rest.
func (v Violins) span() span {
	samples := slices.Concat(v.Samples...)
	values := spanWithoutControls(v.Max, samples)
	reach := 1.5 * values.high
	for _, sample := range samples {
		if median := metrics.Summarize(sample.Values()).Median; median <= reach || reach == 0 {
			values.hold(median)
		}
	}
	return values
}

func spanWithoutControls(top float64, samples []Sample) span {
	values := span{high: top}
	for _, sample := range samples {
		if !sample.Control {
			values.hold(sample.Values()...)
		}
	}
	return values
}

func (v Violins) plot(d *drawing) *plot.Plot {
	p := d.newPlot(v.Title, "", "")
	p.Add(d.grid(false))
	for group, samples := range v.Samples {
		slot := groupWidth / float64(len(samples))
		for i, sample := range samples {
			middle := float64(group) - groupWidth/2 + slot*(float64(i)+0.5)
			p.Add(plotterFunc(func(c draw.Canvas, at func(x, y float64) vg.Point) {
				drawViolin(c, d, sample, p.Y.Max, func(side, y float64) vg.Point { return at(middle+0.46*slot*side, y) })
			}))
		}
	}
	nameSlots(&p.X, v.Groups, 1)
	v.span().scale(&p.Y)
	return p
}

// drawViolin mirrors a kernel density estimate, cut at the least and greatest value.
// The first argument of at runs from −1 to 1 across the violin's slot.
func drawViolin(c draw.Canvas, d *drawing, sample Sample, axisLength float64, at func(side, y float64) vg.Point) {
	sorted := metrics.Sorted(sample.Values())
	if len(sorted) == 0 {
		return
	}
	summary := metrics.Summarize(sorted)
	width, dot := func(float64) float64 { return 0.8 }, sample.glyph(sample.Color, 2.5)
	mark := func(line draw.LineStyle, y float64) {
		if y > axisLength {
			return
		}
		side := max(width(y), 0.4) // long enough to see in a thin tail
		c.StrokeLines(line, []vg.Point{at(-side, y), at(side, y)})
	}
	if len(sorted) >= fewestForDensity && sorted[0] < min(sorted[len(sorted)-1], axisLength) {
		// A kernel narrower than the outline's steps would fall between them.
		width, dot = profile(sorted, axisLength, max(bandwidth(summary), axisLength/outlineSteps)), sample.glyph(d.dot(sample.Color), 1.3)
		outline := make([]vg.Point, 2*(outlineSteps+1))
		for step := range outlineSteps + 1 {
			y := outlineHeight(sorted, axisLength, step)
			side := width(y)
			outline[step], outline[len(outline)-1-step] = at(side, y), at(-side, y)
		}
		c.FillPolygon(d.tint(sample.Color), outline)
		c.StrokeLines(draw.LineStyle{Color: sample.Color, Width: 0.7}, append(outline, outline[0]))
		mark(dashedLine(d.Ink), summary.Q1)
		mark(dashedLine(d.Ink), summary.Q3)
	}
	for rank, point := range shownPoints(sample.Points) {
		if point.Y > axisLength {
			drawAbove(c, d, sample.Color, summary.Median, axisLength, at(0, axisLength))
			break
		}
		// Steps of the golden ratio keep neighbours in rank apart.
		_, across := math.Modf(0.5 + float64(rank)*math.Phi)
		place := at(1.5*(across-0.5)*width(point.Y), point.Y)
		c.DrawGlyphNoClip(dot, place)
		d.mark(point, brief(point.Y), place, place)
	}
	mark(medianLine(d.Ink), summary.Median)
}

// drawAbove marks a sample that goes on above the axis.
func drawAbove(c draw.Canvas, d *drawing, ink color.Color, median, axisLength float64, top vg.Point) {
	c.DrawGlyphNoClip(aboveGlyph(ink), top)
	if median > axisLength {
		style := textStyle(smallSize, d.Ink)
		style.XAlign = draw.XCenter
		c.FillText(style, vg.Point{X: top.X, Y: top.Y - 3}, strconv.FormatFloat(median, 'f', max(1-int(math.Floor(math.Log10(median))), 0), 64))
	}
}

// shownPoints returns the defined points by rising value. Of too many it takes evenly spaced ranks, with both ends.
func shownPoints(points []Point) []Point {
	points = slices.DeleteFunc(slices.Clone(points), func(point Point) bool { return math.IsNaN(point.Y) })
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.Y, b.Y) })
	if len(points) <= mostPoints {
		return points
	}
	for i := range mostPoints {
		points[i] = points[i*(len(points)-1)/(mostPoints-1)]
	}
	return points[:mostPoints]
}

func outlineHeight(sorted []float64, top float64, step int) float64 {
	return sorted[0] + (min(sorted[len(sorted)-1], top)-sorted[0])*float64(step)/outlineSteps
}

// bandwidth is Silverman's rule of thumb, which a few outliers do not widen.
func bandwidth(s metrics.Summary) float64 {
	return 0.9 * min(s.SD, (s.Q3-s.Q1)/1.34) * math.Pow(float64(s.N), -0.2)
}

// profile returns a Gaussian kernel density estimate, scaled to peak at 1 on the outline.
func profile(sorted []float64, top, bandwidth float64) func(y float64) float64 {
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
		peak = max(peak, density(outlineHeight(sorted, top, step)))
	}
	peak = max(peak, density(sorted[len(sorted)/2])) // which may lie above the axis
	return func(y float64) float64 { return density(y) / peak }
}
