package plots

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// mostLabels is how many values an axis of a heat map has room to name.
const mostLabels = 16

// HeatMap colours a grid from dark for its worst value to bright for its best, and writes the values in.
type HeatMap struct {
	Title, XLabel, YLabel string
	Columns, Rows         []string
	// Cells are by row from the bottom, with their values in Y. One with a NaN is left blank.
	Cells         []Point
	LowerIsBetter bool
	// Best and Chosen are the IDs of two cells to frame, or −1.
	Best, Chosen int
}

// heat rises evenly in lightness, so it reads the same under any colour blindness and in grey.
func heat(goodness float64) color.Color {
	// The colours do rise in lightness, and goodness is held within the scale.
	scale, _ := moreland.NewLuminance([]color.Color{rgb(0x3b1c5a), rgb(0x33608d), rgb(0x22928c), rgb(0x62c462), rgb(0xf6e640)})
	scale.SetMax(1)
	c, _ := scale.At(min(max(goodness, 0.001), 0.999))
	return c
}

func (h HeatMap) extremes() (worst, best float64) {
	worst, best = math.Inf(1), math.Inf(-1)
	for _, cell := range h.Cells {
		if !math.IsNaN(cell.Y) {
			worst, best = min(worst, cell.Y), max(best, cell.Y)
		}
	}
	if h.LowerIsBetter {
		return best, worst
	}
	return worst, best
}

func goodness(value, worst, best float64) float64 {
	if best == worst {
		return 1
	}
	return (value - worst) / (best - worst)
}

func bestFrame() draw.LineStyle { return draw.LineStyle{Color: Vermilion, Width: 2.4} }

func chosenFrame(theme Theme) draw.LineStyle {
	return draw.LineStyle{Color: theme.Ink, Width: 2, Dashes: []vg.Length{3, 2}}
}

func (h HeatMap) lines(theme Theme) []keyLine {
	var lines []keyLine
	if h.Best >= 0 {
		lines = append(lines, keyLine{name: "best", style: bestFrame()})
	}
	if h.Chosen >= 0 {
		lines = append(lines, keyLine{name: "on the sliders", style: chosenFrame(theme)})
	}
	return lines
}

func (h HeatMap) plot(d *drawing) *plot.Plot {
	p := d.newPlot(h.Title, h.XLabel, h.YLabel)
	worst, best := h.extremes()
	p.Add(plotterFunc(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		area := func(i int, inset float64) vg.Rectangle {
			x, y, half := float64(i%len(h.Columns)), float64(i/len(h.Columns)), 0.5-inset
			return vg.Rectangle{Min: at(x-half, y-half), Max: at(x+half, y+half)}
		}
		for i, cell := range h.Cells {
			drawCell(c, d, area(i, 0.015), cell, goodness(cell.Y, worst, best))
		}
		frame := func(id int, line draw.LineStyle, inset float64) {
			for i, cell := range h.Cells {
				if cell.ID == id {
					c.SetLineStyle(line)
					c.Stroke(area(i, inset).Path())
				}
			}
		}
		frame(h.Best, bestFrame(), 0.04)
		frame(h.Chosen, draw.LineStyle{Color: d.Background, Width: 2}, 0)
		frame(h.Chosen, chosenFrame(d.Theme), 0)
	}))
	nameSlots(&p.X, h.Columns, 1+(len(h.Columns)-1)/mostLabels)
	nameSlots(&p.Y, h.Rows, 1+(len(h.Rows)-1)/mostLabels)
	return p
}

func drawCell(c draw.Canvas, d *drawing, area vg.Rectangle, cell Point, goodness float64) {
	if math.IsNaN(cell.Y) {
		c.SetColor(d.Grid)
		c.Fill(area.Path())
		d.mark(cell, "no score", area.Min, area.Max)
		return
	}
	c.SetColor(heat(goodness))
	c.Fill(area.Path())
	d.mark(cell, strconv.FormatFloat(cell.Y, 'f', 3, 64), area.Min, area.Max)

	style, label := textStyle(labelSize, color.White), brief(cell.Y)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	if goodness > 0.45 {
		style.Color = color.Black
	}
	if style.Width(label) < area.Size().X && style.Height(label) < area.Size().Y {
		c.FillText(style, area.Min.Add(area.Size().Scale(0.5)), label)
	}
}
