package realism

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/report"
	"sonolens/ui/control"
)

// reportView shows a result's tables over its statement, as the command line prints them.
type reportView struct {
	tables    []report.Table
	statement *widget.Label
	box       *fyne.Container
	content   fyne.CanvasObject
}

func newReportView() *reportView {
	r := &reportView{statement: newNote(""), box: container.NewVBox()}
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

func (r *reportView) clear() {
	r.tables = nil
	r.box.RemoveAll()
}

// show puts any further objects under the tables.
func (r *reportView) show(result report.Tabled, further ...fyne.CanvasObject) {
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
		fyne.CurrentApp().Clipboard().SetContent(report.Markdown(result))
	}}
	r.box.Objects = append(append(r.box.Objects, further...), r.statement, container.NewHBox(copyAll))
	r.box.Refresh()
	r.content.Refresh()
}
