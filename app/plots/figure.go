// Package plots draws figures with gonum/plot, for the window and for files alike.
package plots

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin vg.Length = 8
	// Below this a panel's labels would leave no room for its data.
	leastPanelSide vg.Length = 70
	// groupWidth is the part of the space between two groups that their violins fill.
	groupWidth = 0.86
)

// Figure is a grid of violin plots that share their groups and series. Goroutines may draw it at once.
type Figure struct {
	Groups  []string  // along each panel's x axis
	Series  []Series  // the legend
	Panels  [][]Panel // by row, all of one length
	Caption string
}

// Series is one entry of the legend.
type Series struct {
	Name  string
	Color color.NRGBA
}

// Panel shows one quantity that is never negative.
type Panel struct {
	Title string
	// Max is how far the axis reaches at least; it grows to hold the values.
	Max float64
	// Samples holds, for each group, those that stand side by side in it.
	Samples [][]Sample
}

// Sample is the values of one violin. NaNs are left out.
type Sample struct {
	Series
	Values []float64
}

func (f Figure) columns() int {
	if len(f.Panels) == 0 {
		return 0
	}
	return len(f.Panels[0])
}

func (f Figure) draw(c draw.Canvas, theme Theme) {
	c.SetColor(theme.Background)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	c.Max.Y -= f.drawLegend(c, theme) + margin
	if f.Caption != "" {
		style := textStyle(smallSize, theme.Muted)
		caption := wrap(f.Caption, style, c.Size().X)
		c.Min.Y += style.Height(caption)
		c.FillText(style, c.Min, caption)
		c.Min.Y += margin
	}
	rows, columns := len(f.Panels), f.columns()
	if columns == 0 || min(c.Size().X/vg.Length(columns), c.Size().Y/vg.Length(rows)) < leastPanelSide {
		return
	}
	grid := make([][]*plot.Plot, rows)
	for row, panels := range f.Panels {
		for column, panel := range panels {
			grid[row] = append(grid[row], f.newPanel(panel, f.top(column), theme))
		}
	}
	cells := plot.Align(grid, draw.Tiles{Rows: rows, Cols: columns, PadX: 2 * margin, PadY: 1.5 * margin}, c)
	for row := range grid {
		for column, p := range grid[row] {
			p.Draw(cells[row][column])
		}
	}
}

// top is the end of the y axis that the panels of a column share.
func (f Figure) top(column int) float64 {
	top := 0.0
	for _, panels := range f.Panels {
		top = max(top, panels[column].Max)
		for _, sample := range slices.Concat(panels[column].Samples...) {
			for _, value := range sample.Values {
				if value > top { // unlike max, passes over NaN
					top = value
				}
			}
		}
	}
	if top == 0 {
		return 1
	}
	return top
}

func (f Figure) newPanel(panel Panel, top float64, theme Theme) *plot.Plot {
	p := theme.newPlot(panel.Title)
	p.Add(&plotter.Grid{Horizontal: draw.LineStyle{Color: theme.Grid, Width: 0.5}})
	var ticks plot.ConstantTicks
	for group, name := range f.Groups {
		ticks = append(ticks, plot.Tick{Value: float64(group), Label: name})
		slot := groupWidth / float64(len(panel.Samples[group]))
		for i, sample := range panel.Samples[group] {
			x := float64(group) - groupWidth/2 + slot*(float64(i)+0.5)
			p.Add(violin{values: sample.Values, x: x, halfWidth: 0.46 * slot, color: sample.Color, theme: theme})
		}
	}
	p.X.Min, p.X.Max = -0.5, float64(len(f.Groups))-0.5
	p.X.Tick.Marker, p.X.Tick.Length, p.X.Width = ticks, 0, 0
	levels := roundTicks(top)
	p.Y.Min, p.Y.Max, p.Y.Tick.Marker = 0, levels[len(levels)-1].Value, levels
	return p
}

// drawLegend draws one line along the top of c and returns its height.
func (f Figure) drawLegend(c draw.Canvas, theme Theme) vg.Length {
	const swatch vg.Length = 16
	style := textStyle(labelSize, theme.Ink)
	style.YAlign = text.YCenter
	height := style.Height("Ag")
	x, y := c.Min.X, c.Max.Y-height/2
	entry := func(label string, line draw.LineStyle) {
		c.StrokeLine2(line, x, y, x+swatch, y)
		c.FillText(style, vg.Point{X: x + swatch + 4, Y: y}, label)
		x += swatch + style.Width(label) + 18
	}
	for _, series := range f.Series {
		entry(series.Name, draw.LineStyle{Color: theme.tint(series.Color), Width: 8})
	}
	entry("median", medianLine(theme.Ink))
	entry("quartiles", quartileLine(theme.Ink))
	return height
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
