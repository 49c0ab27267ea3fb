package evaluation

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/ui/control"
)

const (
	cellTextSize = 12
	cellPadding  = 8
)

// textTable is a compact table of plain text under a row of headings.
type textTable struct {
	widget.Table
	lines [][]string // the headings first
	whole bool       // it is as tall as its rows
	// These, unless nil, are told what the user picks.
	onRow, onHeading func(int)
}

func newTextTable() *textTable {
	t := &textTable{lines: [][]string{nil}}
	t.ExtendBaseWidget(t)
	t.ShowHeaderRow, t.HideSeparators = true, true
	t.Length = func() (rows, columns int) { return len(t.lines) - 1, len(t.lines[0]) }
	t.CreateCell = func() fyne.CanvasObject { return t.newCell(fyne.TextStyle{}) }
	t.CreateHeader = func() fyne.CanvasObject { return t.newCell(fyne.TextStyle{Bold: true}) }
	t.UpdateCell, t.UpdateHeader = t.fill, t.fill // the headings are row −1
	return t
}

// cell takes its own taps: the table would take the focus, and keep keys from the case that a tap opens.
type cell struct {
	widget.BaseWidget
	table *textTable
	id    widget.TableCellID
	text  *canvas.Text
}

func (t *textTable) newCell(style fyne.TextStyle) *cell {
	c := &cell{table: t, text: &canvas.Text{Text: "0", TextSize: cellTextSize, TextStyle: style, Color: theme.Color(theme.ColorNameForeground)}}
	c.ExtendBaseWidget(c)
	return c
}

func (c *cell) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.New(layout.NewCustomPaddedLayout(1, 1, cellPadding, 0), c.text))
}

func (c *cell) Tapped(*fyne.PointEvent) {
	control.Unfocus(c.table)
	if t := c.table; c.id.Row < 0 && t.onHeading != nil {
		t.onHeading(c.id.Col)
	} else if c.id.Row >= 0 && c.id.Row+1 < len(t.lines) && t.onRow != nil {
		t.onRow(c.id.Row)
	}
}

// Tapped is for the gaps between the cells.
func (t *textTable) Tapped(*fyne.PointEvent) { control.Unfocus(t) }

func (t *textTable) fill(id widget.TableCellID, object fyne.CanvasObject) {
	if c, line := object.(*cell), id.Row+1; line < len(t.lines) && id.Col >= 0 && id.Col < len(t.lines[line]) {
		if c.id = id; c.text.Text != t.lines[line][id.Col] {
			c.text.Text = t.lines[line][id.Col]
			c.text.Refresh()
		}
	}
}

func (t *textTable) MinSize() fyne.Size {
	size := t.Table.MinSize()
	if t.whole {
		size.Height = float32(len(t.lines)) * (t.newCell(fyne.TextStyle{}).MinSize().Height + theme.Padding())
	}
	return size
}

func (t *textTable) show(lines [][]string) {
	t.lines = lines
	for column := range lines[0] {
		// Measuring every cell of a large study would hold up the window; bold leaves room for wider letters.
		longest := ""
		for _, cells := range lines[1:] {
			if len(cells[column]) > len(longest) {
				longest = cells[column]
			}
		}
		width := func(text string) float32 {
			return fyne.MeasureText(text, cellTextSize, fyne.TextStyle{Bold: true}).Width
		}
		t.SetColumnWidth(column, max(width(lines[0][column]), width(longest))+cellPadding)
	}
	t.Refresh()
}
