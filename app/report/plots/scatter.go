package plots

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Scatter draws a dot for each point, on axes that include 0.
type Scatter struct {
	Title, XLabel, YLabel string
	Samples               []Sample
	// Diagonal gives both axes one range, which reaches at least to Max, and draws where they are equal.
	Diagonal bool
	Max      float64
	// Levels are horizontal lines: the first solid, the rest dashed.
	Levels []Level
}

// Level is a labelled value on the y axis.
type Level struct {
	Name string
	Y    float64
}

func (s Scatter) lines(theme Theme) []keyLine {
	if s.Diagonal {
		return []keyLine{{name: "equal", style: dashedLine(theme.Muted)}}
	}
	return nil
}

func (s Scatter) plot(d *drawing) *plot.Plot {
	p := d.newPlot(s.Title, s.XLabel, s.YLabel)
	p.X.Padding, p.Y.Padding = 6, 6 // room for the dots at 0
	p.Add(d.grid(true), plotterFunc(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		if s.Diagonal {
			c.StrokeLines(dashedLine(d.Muted), []vg.Point{at(p.X.Min, p.Y.Min), at(p.X.Max, p.Y.Max)})
		}
		for _, sample := range s.Samples {
			for _, point := range sample.Points {
				if !math.IsNaN(point.X + point.Y) {
					dot := at(point.X, point.Y)
					c.DrawGlyphNoClip(sample.glyph(sample.Color, 2.8), dot)
					d.mark(point, brief(point.X)+", "+brief(point.Y), dot, dot)
				}
			}
		}
		s.drawLevels(c, d, func(y float64) vg.Length { return at(0, y).Y })
	}))

	across, up := span{high: s.Max}, span{}
	for _, sample := range s.Samples {
		for _, point := range sample.Points {
			across.hold(point.X)
			up.hold(point.Y)
		}
	}
	for _, level := range s.Levels {
		up.hold(level.Y)
	}
	if s.Diagonal {
		across.hold(up.low, up.high)
		up = across
	}
	across.scale(&p.X)
	up.scale(&p.Y)
	return p
}

func (s Scatter) drawLevels(c draw.Canvas, d *drawing, height func(y float64) vg.Length) {
	style := textStyle(smallSize, d.Ink)
	style.XAlign, style.YAlign = draw.XRight, draw.YBottom
	for i, level := range s.Levels {
		if math.IsNaN(level.Y) {
			continue
		}
		line, y := dashedLine(d.Ink), height(level.Y)
		if i == 0 {
			line.Dashes = nil
		}
		c.StrokeLine2(line, c.Min.X, y, c.Max.X, y)
		c.FillText(style, vg.Point{X: c.Max.X, Y: y + 2}, level.Name+" "+brief(level.Y))
	}
}
