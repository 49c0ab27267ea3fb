package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const binsPerTick = 4

// Histogram counts one sample's values, which are never negative, and marks each under the bars.
type Histogram struct {
	Sample
	Quantity string
	// The axes reach at least to Max and MaxCount.
	Max      float64
	MaxCount int
}

// Histograms returns a panel for each sample, all with the same axes. They reach at least to top, and only a control's goes further.
func Histograms(quantity string, top float64, samples []Sample) []Panel {
	values, tallest := spanWithoutControls(top, samples), 0
	for _, sample := range samples {
		if counts, _ := bins(sample, values); !sample.Control {
			tallest = max(tallest, slices.Max(counts))
		}
	}
	var panels []Panel
	for _, sample := range samples {
		panels = append(panels, Histogram{sample, quantity, values.high, tallest})
	}
	return panels
}

// bins divides the span at and between its ticks. The last bin includes its upper end.
func bins(sample Sample, values span) (counts []int, width float64) {
	ticks := values.ticks()
	counts, width = make([]int, binsPerTick*(len(ticks)-1)), (ticks[1].Value-ticks[0].Value)/binsPerTick
	for _, value := range sample.Values() {
		if value >= 0 {
			counts[min(int(value/width+1e-9), len(counts)-1)]++
		}
	}
	return counts, width
}

func (Histogram) lines(Theme) []keyLine { return nil }

func (h Histogram) plot(d *drawing) *plot.Plot {
	values := span{high: h.Max}
	values.hold(h.Values()...)
	counts, width := bins(h.Sample, values)
	p := d.newPlot(h.Name, h.Quantity, "Cases")
	p.Add(d.grid(false), plotterFunc(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, count := range counts {
			if left, right, top := float64(i)*width, float64(i+1)*width, float64(count); count > 0 {
				bar := []vg.Point{at(left, 0), at(left, top), at(right, top), at(right, 0)}
				c.FillPolygon(d.tint(h.Color), bar)
				c.StrokeLines(draw.LineStyle{Color: h.Color, Width: 0.7}, bar)
			}
		}
		for _, point := range shownPoints(h.Points) {
			foot := at(point.Y, 0)
			head := vg.Point{X: foot.X, Y: foot.Y + 6}
			c.StrokeLines(draw.LineStyle{Color: d.Ink, Width: 0.6}, []vg.Point{foot, head})
			d.mark(point, brief(point.Y), foot, head)
		}
	}))
	values.scale(&p.X)
	// At least five, so that the ticks are whole numbers.
	span{high: math.Max(float64(max(h.MaxCount, slices.Max(counts))), 5)}.scale(&p.Y)
	return p
}
