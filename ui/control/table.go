package control

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	cellTextSize = 12
	cellPadding  = 8
)

// Table is a compact table of plain text under a row of headings.
type Table struct {
	widget.Table
	lines [][]string // the headings first
	Whole bool       // it is as tall as its rows
	// These, unless nil, are told what the user picks.
	OnRow, OnHeading func(int)
}

// NewTable returns an empty table.
func NewTable() *Table {
	t := &Table{lines: [][]string{nil}}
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
	table *Table
	id    widget.TableCellID
	text  *canvas.Text
}

func (t *Table) newCell(style fyne.TextStyle) *cell {
	c := &cell{table: t, text: &canvas.Text{Text: "0", TextSize: cellTextSize, TextStyle: style, Color: theme.Color(theme.ColorNameForeground)}}
	c.ExtendBaseWidget(c)
	return c
}

func (c *cell) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.New(layout.NewCustomPaddedLayout(1, 1, cellPadding, 0), c.text))
}

func (c *cell) Tapped(*fyne.PointEvent) {
	Unfocus(c.table)
	if t := c.table; c.id.Row < 0 && t.OnHeading != nil {
		t.OnHeading(c.id.Col)
	} else if c.id.Row >= 0 && c.id.Row+1 < len(t.lines) && t.OnRow != nil {
		t.OnRow(c.id.Row)
	}
}

// Tapped is for the gaps between the cells.
func (t *Table) Tapped(*fyne.PointEvent) { Unfocus(t) }

func (t *Table) fill(id widget.TableCellID, object fyne.CanvasObject) {
	if c, line := object.(*cell), id.Row+1; line < len(t.lines) && id.Col >= 0 && id.Col < len(t.lines[line]) {
		if c.id = id; c.text.Text != t.lines[line][id.Col] {
			c.text.Text = t.lines[line][id.Col]
			c.text.Refresh()
		}
	}
}

func (t *Table) MinSize() fyne.Size {
	size := t.Table.MinSize()
	if t.Whole {
		size.Height = float32(len(t.lines)) * (t.newCell(fyne.TextStyle{}).MinSize().Height + theme.Padding())
	}
	return size
}

// Lines are those on show, the headings first.
func (t *Table) Lines() [][]string { return t.lines }

// Display takes lines of one length, the headings first.
func (t *Table) Display(lines [][]string) {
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
