package realism

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/ui/control"
)

// report shows a result's tables over its statement, as the command line prints them.
type report struct {
	tables    []*control.Table
	statement *widget.Label
	box       *fyne.Container
	content   fyne.CanvasObject
}

func newReport() *report {
	r := &report{statement: newNote(""), box: container.NewVBox()}
	r.content = container.NewVScroll(r.box)
	return r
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
		title, view := control.NewLine(), control.NewTable()
		title.Text, title.TextStyle.Bold, view.Whole = table.Title, true, true
		view.Display(table.Lines)
		r.tables, r.box.Objects = append(r.tables, view), append(r.box.Objects, title, view)
	}
	r.statement.SetText(result.Statement())
	copyAll := &widget.Button{Text: "Copy as Markdown", Icon: theme.ContentCopyIcon(), Importance: widget.LowImportance, OnTapped: func() {
		fyne.CurrentApp().Clipboard().SetContent(evaluate.Markdown(result))
	}}
	r.box.Objects = append(append(r.box.Objects, further...), r.statement, container.NewHBox(copyAll))
	r.box.Refresh()
	r.content.Refresh()
}
