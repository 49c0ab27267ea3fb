// Package plots draws figures with gonum/plot, for the window and for files alike.
package plots

import (
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin vg.Length = 8
	// Below this a panel's labels would leave no room for its data.
	leastPanelSide vg.Length = 70
)

// Figure is a grid of panels under one legend. Goroutines may draw it at once.
type Figure struct {
	Series  []Series  // the legend
	Panels  [][]Panel // by row, all of one length
	Caption string
}

// Series is one entry of the legend.
type Series struct {
	Name  string
	Color color.NRGBA
	// Shape tells the series apart in a Scatter without its colour. 0 is a disk.
	Shape int
}

// Panel is a Violins, Histogram, Scatter or HeatMap.
type Panel interface {
	plot(*drawing) *plot.Plot
	// lines are the panel's own entries for the legend.
	lines(Theme) []keyLine
}

type keyLine struct {
	name  string
	style draw.LineStyle
}

// Point is one case, or one cell of a heat map. Those with a NaN are left out.
type Point struct {
	ID   int // the caller's, for Spot
	Name string
	X, Y float64 // a Violins or Histogram reads only Y
}

// Sample is the points of one series.
type Sample struct {
	Series
	Points []Point
}

// Values returns the Y of each point.
func (s Sample) Values() []float64 {
	values := make([]float64, len(s.Points))
	for i, point := range s.Points {
		values[i] = point.Y
	}
	return values
}

// plotterFunc is a function as a plot.Plotter.
type plotterFunc func(c draw.Canvas, at func(x, y float64) vg.Point)

func (f plotterFunc) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	f(c, func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} })
}

func (f Figure) columns() int {
	if len(f.Panels) == 0 {
		return 0
	}
	return len(f.Panels[0])
}

func (f Figure) draw(c draw.Canvas, d *drawing) {
	c = draw.Crop(c, margin, -margin, margin, -margin)
	if f.Caption != "" {
		style := textStyle(smallSize, d.Muted)
		caption := wrap(f.Caption, style, c.Size().X)
		c.Min.Y += style.Height(caption)
		c.FillText(style, c.Min, caption)
		c.Min.Y += margin
	}
	rows, columns := len(f.Panels), f.columns()
	if columns == 0 {
		return
	}
	c.Max.Y -= f.drawLegend(c, d.Theme)
	if min(c.Size().X/vg.Length(columns), c.Size().Y/vg.Length(rows)) < leastPanelSide {
		return
	}
	grid := make([][]*plot.Plot, rows)
	for row, panels := range f.Panels {
		for _, panel := range panels {
			grid[row] = append(grid[row], panel.plot(d))
		}
	}
	cells := plot.Align(grid, draw.Tiles{Rows: rows, Cols: columns, PadX: 2 * margin, PadY: 1.5 * margin}, c)
	for row := range grid {
		for column, p := range grid[row] {
			p.Draw(cells[row][column])
		}
	}
}

// drawLegend draws along the top of c, in as many lines as it takes, and returns the height that it used.
func (f Figure) drawLegend(c draw.Canvas, theme Theme) vg.Length {
	const swatch vg.Length = 16
	style := textStyle(labelSize, theme.Ink)
	style.YAlign = text.YCenter
	height := 1.2 * style.Height("Ag")
	x, y := c.Max.X, c.Max.Y+height/2
	entry := func(label string) (from, to vg.Point) {
		if x+swatch+4+style.Width(label) > c.Max.X {
			x, y = c.Min.X, y-height
		}
		from, to = vg.Point{X: x, Y: y}, vg.Point{X: x + swatch, Y: y}
		c.FillText(style, vg.Point{X: to.X + 4, Y: y}, label)
		x += swatch + style.Width(label) + 16
		return from, to
	}
	for _, series := range f.Series {
		_, to := entry(series.Name)
		c.DrawGlyphNoClip(series.glyph(series.Color, 4), vg.Point{X: to.X - 5, Y: to.Y})
	}
	for _, line := range f.Panels[0][0].lines(theme) {
		from, to := entry(line.name)
		c.StrokeLines(line.style, []vg.Point{from, to})
	}
	return c.Max.Y - y + height/2 + margin/2
}

func (s Series) glyph(ink color.Color, radius vg.Length) draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}}
	return draw.GlyphStyle{Color: ink, Radius: radius, Shape: shapes[s.Shape%len(shapes)]}
}

// wrap breaks words into lines no wider than width.
func wrap(words string, style text.Style, width vg.Length) string {
	var lines []string
	for word := range strings.FieldsSeq(words) {
		if last := len(lines) - 1; last >= 0 && style.Width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
