package realism

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/ui/control"
)

// report shows a result's tables over its statement, as the command line prints them.
type report struct {
	tables    []evaluate.Table
	statement *widget.Label
	box       *fyne.Container
	content   fyne.CanvasObject
}

func newReport() *report {
	r := &report{statement: newNote(""), box: container.NewVBox()}
	r.content = container.NewScroll(r.box)
	return r
}

// newGrid lays out plain text. A table widget scrolls by itself, and within a scrolled page it
// would keep the wheel, and take clicks on whatever it had been scrolled behind.
func newGrid(lines [][]string) fyne.CanvasObject {
	const textSize, gap = 12, 8
	columns := container.NewHBox()
	for column := range lines[0] {
		cells := container.NewVBox()
		for row, line := range lines {
			cells.Add(&canvas.Text{Text: line[column], TextSize: textSize, TextStyle: fyne.TextStyle{Bold: row == 0}, Color: theme.Color(theme.ColorNameForeground)})
		}
		columns.Add(container.New(layout.NewCustomPaddedLayout(0, 0, gap, 0), cells))
	}
	return columns
}

func (r *report) clear() {
	r.tables = nil
	r.box.RemoveAll()
}

// show puts any further objects under the tables.
func (r *report) show(result evaluate.Tabled, further ...fyne.CanvasObject) {
	r.clear()
	for _, table := range result.Tables() {
		if len(table.Lines) < 2 {
			continue
		}
		title := control.NewLine()
		title.Text, title.TextStyle.Bold = table.Title, true
		r.tables, r.box.Objects = append(r.tables, table), append(r.box.Objects, title, newGrid(table.Lines))
	}
	r.statement.SetText(result.Statement())
	copyAll := &widget.Button{Text: "Copy as Markdown", Icon: theme.ContentCopyIcon(), Importance: widget.LowImportance, OnTapped: func() {
		fyne.CurrentApp().Clipboard().SetContent(evaluate.Markdown(result))
	}}
	r.box.Objects = append(append(r.box.Objects, further...), r.statement, container.NewHBox(copyAll))
	r.box.Refresh()
	r.content.Refresh()
}
