// Package plots draws figures with gonum/plot, for the window and for files alike.
package plots

import (
	"errors"
	"image/color"
	"slices"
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
	Series []Series  // the legend
	Panels [][]Panel // by row, all of one length; the last may end in nils
}

// Together lays the panels of figures that have one each in rows, under the first's legend.
func Together(figures []Figure) Figure {
	columns := min(len(figures), 3)
	if len(figures) == 4 {
		columns = 2
	}
	together := Figure{Series: figures[0].Series}
	for row := range slices.Chunk(figures, columns) {
		panels := make([]Panel, columns)
		for i, figure := range row {
			panels[i] = figure.Panels[0][0]
		}
		together.Panels = append(together.Panels, panels)
	}
	return together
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
	glyph *draw.GlyphStyle // in place of the line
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
	// Control is for a sample that is only there for comparison, and so does not stretch an axis far.
	Control bool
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

var errTooSmall = errors.New("the panels do not fit; make the figure larger, or show fewer")

func (f Figure) draw(c draw.Canvas, d *drawing) error {
	c = draw.Crop(c, margin, -margin, margin, -margin)
	rows, columns := len(f.Panels), f.columns()
	if columns == 0 {
		return nil
	}
	c.Max.Y -= f.drawLegend(c, d.Theme)
	if min(c.Size().X/vg.Length(columns), c.Size().Y/vg.Length(rows)) < leastPanelSide {
		return errTooSmall
	}
	titleWidth := c.Size().X/vg.Length(columns) - margin
	if rows*columns > 1 {
		titleWidth -= 6 * margin // for the letter
	}
	grid := make([][]*plot.Plot, rows)
	for row, panels := range f.Panels {
		grid[row] = make([]*plot.Plot, columns)
		for column, panel := range panels {
			if panel != nil {
				p := panel.plot(d)
				p.Title.Text, grid[row][column] = wrap(p.Title.Text, p.Title.TextStyle, titleWidth), p
			}
		}
	}
	cells := plot.Align(grid, draw.Tiles{Rows: rows, Cols: columns, PadX: 2 * margin, PadY: 1.5 * margin}, c)
	for i, p := range slices.Concat(grid...) {
		if p == nil {
			continue
		}
		cell := cells[i/columns][i%columns]
		if heatMap, ok := f.Panels[i/columns][i%columns].(HeatMap); ok {
			cell = draw.Crop(cell, 0, -colourBarRoom, 0, 0)
			heatMap.drawColourBar(p.DataCanvas(cell), d)
		}
		if p.Draw(cell); rows*columns > 1 {
			style := textStyle(titleSize, d.Ink)
			cell.FillText(style, vg.Point{X: cell.Min.X, Y: cell.Max.Y}, "("+string(rune('a'+i%26))+")")
		}
	}
	return nil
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
	for _, line := range f.keyLines(theme) {
		if from, to := entry(line.name); line.glyph != nil {
			c.DrawGlyphNoClip(*line.glyph, vg.Point{X: to.X - 5, Y: to.Y})
		} else {
			c.StrokeLines(line.style, []vg.Point{from, to})
		}
	}
	return c.Max.Y - y + height/2 + margin/2
}

// keyLines are those of all the panels, each once.
func (f Figure) keyLines(theme Theme) (lines []keyLine) {
	for _, panel := range slices.Concat(f.Panels...) {
		if panel == nil {
			continue
		}
		for _, line := range panel.lines(theme) {
			if !slices.ContainsFunc(lines, func(other keyLine) bool { return other.name == line.name }) {
				lines = append(lines, line)
			}
		}
	}
	return lines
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
