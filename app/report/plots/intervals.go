package plots

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Intervals draws values with their error bars in named slots, side by side for each series and joined by lines.
type Intervals struct {
	Title, XLabel, YLabel string
	Slots                 []string
	Tracks                []Track
	// Zero draws a line at 0, and keeps it on the axis.
	Zero bool
	// Apart leaves out the lines, for slots that have no order.
	Apart bool
}

// Track is the values of one series.
type Track struct {
	Series
	Bars []Bar
}

// Bar is a value in a slot. Bounds that are NaN are not drawn.
type Bar struct {
	Slot         int
	Y, Low, High float64
}

func (Intervals) lines(Theme) []keyLine { return nil }

func (s Intervals) plot(d *drawing) *plot.Plot {
	const slotShare = 0.45
	p := d.newPlot(s.Title, s.XLabel, s.YLabel)
	p.Add(d.grid(false), plotterFunc(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		if s.Zero {
			c.StrokeLine2(dashedLine(d.Ink), c.Min.X, at(0, 0).Y, c.Max.X, at(0, 0).Y)
		}
		for i, track := range s.Tracks {
			shift := slotShare * ((float64(i)+0.5)/float64(len(s.Tracks)) - 0.5)
			var line []vg.Point
			for _, bar := range track.Bars {
				x := float64(bar.Slot) + shift
				if !math.IsNaN(bar.Low + bar.High) {
					c.StrokeLines(draw.LineStyle{Color: track.Color, Width: 0.8}, []vg.Point{at(x, bar.Low), at(x, bar.High)})
				}
				line = append(line, at(x, bar.Y))
				c.DrawGlyphNoClip(track.glyph(track.Color, 2.8), at(x, bar.Y))
			}
			if !s.Apart {
				c.StrokeLines(draw.LineStyle{Color: track.Color, Width: 1.2}, line)
			}
		}
	}))
	var up span
	begun := s.Zero
	for _, track := range s.Tracks {
		for _, bar := range track.Bars {
			if !begun {
				up, begun = span{bar.Y, bar.Y}, true
			}
			up.hold(bar.Y, bar.Low, bar.High)
		}
	}
	nameSlots(&p.X, s.Slots, 1)
	up.scale(&p.Y)
	return p
}
