package evaluation

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const (
	cellTextSize = 13
	cellPadding  = 8
)

// textTable is a compact table of plain text under a row of headings.
type textTable struct {
	widget.Table
	lines [][]string // the headings first
}

// newTextTable calls chosen, if that is not nil, with the row that the user picks.
func newTextTable(chosen func(row int)) *textTable {
	t := &textTable{lines: [][]string{nil}}
	t.ExtendBaseWidget(t)
	t.ShowHeaderRow, t.HideSeparators = true, true
	t.Length = func() (rows, columns int) { return len(t.lines) - 1, len(t.lines[0]) }
	t.CreateCell = func() fyne.CanvasObject { return newCell(fyne.TextStyle{}) }
	t.CreateHeader = func() fyne.CanvasObject { return newCell(fyne.TextStyle{Bold: true}) }
	t.UpdateCell, t.UpdateHeader = t.fill, t.fill // the headings are row −1
	t.OnSelected = func(cell widget.TableCellID) {
		t.UnselectAll() // so that the same cell can be picked again
		if chosen != nil && cell.Row >= 0 {
			chosen(cell.Row)
		}
	}
	return t
}

func newCell(style fyne.TextStyle) fyne.CanvasObject {
	text := &canvas.Text{Text: "0", TextSize: cellTextSize, TextStyle: style, Color: theme.Color(theme.ColorNameForeground)}
	return container.New(layout.NewCustomPaddedLayout(1, 1, cellPadding, 0), text)
}

func (t *textTable) fill(id widget.TableCellID, cell fyne.CanvasObject) {
	if line := id.Row + 1; line < len(t.lines) && id.Col >= 0 && id.Col < len(t.lines[line]) {
		text := cell.(*fyne.Container).Objects[0].(*canvas.Text)
		text.Text = t.lines[line][id.Col]
		text.Refresh()
	}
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
		t.SetColumnWidth(column, max(width(lines[0][column]), width(longest))+1.5*cellPadding)
	}
	t.ScrollToOffset(fyne.Position{})
	t.Refresh()
}

// Tapped gives up the focus that a table takes, which would keep keys from the case that the tap opens.
func (t *textTable) Tapped(event *fyne.PointEvent) {
	surface := fyne.CurrentApp().Driver().CanvasForObject(t)
	t.Table.Tapped(event)
	if surface != nil {
		surface.Unfocus()
	}
}
