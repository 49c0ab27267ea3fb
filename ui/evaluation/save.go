package evaluation

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/app/report"
)

// savable is the results of either page.
type savable interface {
	Save(ctx context.Context, folder string, options evaluate.ReportOptions) error
}

func (w *Workspace) chooseFolder() {
	results, record := w.page().saved() // others may be on show by the time a folder is chosen
	w.host.AskFolder("", func(folder string) { w.askToSave(results, record, folder) })
}

func (w *Workspace) askToSave(results savable, record, folder string) {
	note, gallery := widget.NewEntry(), &widget.Check{Text: "Show some of the scans in the report", Checked: true}
	note.PlaceHolder = "A note for the top of the report"
	fields, confirm := container.NewVBox(note, gallery, widget.NewLabel("The results name each case by its file's name.")), "Save"
	if report.Holds(folder, record) {
		confirm = "Replace"
		fields.Add(&widget.Label{Text: "This folder holds the results of an earlier run.", Importance: widget.WarningImportance})
	}
	question := dialog.NewCustomConfirm("Save tables, plots and a report", confirm, "Cancel", fields, func(save bool) {
		if save {
			w.saveTo(results, folder, evaluate.ReportOptions{Note: note.Text, NoGallery: !gallery.Checked})
		}
	}, w.host.Window)
	question.Resize(fyne.NewSize(460, 0))
	question.Show()
}

func (w *Workspace) saveTo(results savable, folder string, options evaluate.ReportOptions) {
	w.saving = true
	w.task.Say(widget.MediumImportance, "Saving…")
	w.refresh()
	w.host.Workers.Go(func(ctx context.Context) func() {
		err := results.Save(context.WithoutCancel(ctx), folder, options) // closing the window waits for it
		return func() {
			w.saving = false
			w.refresh()
			if !w.task.Failed(err) {
				w.task.Say(widget.SuccessImportance, "Saved in "+folder)
			}
		}
	})
}
