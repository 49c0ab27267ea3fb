package plots

import (
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Curves joins the points of each sample by a line, on a y axis that includes 0.
type Curves struct {
	Title, XLabel, YLabel string
	Samples               []Sample
	Dots                  bool     // draws each point, and makes it a Spot
	Rings                 Sample   // points that stand out, with no line
	Cursor                *float64 // an x to mark
}

func (Curves) lines(Theme) []keyLine { return nil }

func (s Curves) plot(d *drawing) *plot.Plot {
	p := d.newPlot(s.Title, s.XLabel, s.YLabel)
	p.Add(d.grid(true), plotterFunc(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, sample := range s.Samples {
			line := make([]vg.Point, len(sample.Points))
			for i, point := range sample.Points {
				line[i] = at(point.X, point.Y)
				if s.Dots {
					c.DrawGlyphNoClip(sample.glyph(sample.Color, 1.8), line[i])
					d.mark(point, brief(point.Y), line[i], line[i])
				}
			}
			c.StrokeLines(draw.LineStyle{Color: sample.Color, Width: 1.2}, line)
		}
		for _, point := range s.Rings.Points {
			c.DrawGlyphNoClip(s.Rings.glyph(d.Ink, 4), at(point.X, point.Y))
		}
		if s.Cursor != nil {
			c.StrokeLines(dashedLine(d.Muted), []vg.Point{at(*s.Cursor, p.Y.Min), at(*s.Cursor, p.Y.Max)})
		}
	}))
	var across, up span
	for i, sample := range s.Samples {
		for j, point := range sample.Points {
			if i == 0 && j == 0 {
				across = span{point.X, point.X}
			}
			across.hold(point.X)
			up.hold(point.Y)
		}
	}
	across.scale(&p.X)
	up.scale(&p.Y)
	return p
}
