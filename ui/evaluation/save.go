package evaluation

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
)

func (w *Workspace) chooseFolder() {
	result := w.results.report.Result // another may be on show by the time a folder is chosen
	chooser := dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
		if err != nil {
			w.say(widget.DangerImportance, err.Error())
		} else if folder != nil {
			w.saveAskingFirst(result, folder.Path())
		}
	}, w.host.Window)
	chooser.SetTitleText("Folder for the results")
	chooser.SetConfirmText("Save here")
	chooser.Show()
	chooser.Resize(fyne.NewSize(860, 560))
}

func (w *Workspace) saveAskingFirst(result *evaluate.Result, folder string) {
	if !evaluate.HoldsResults(folder) {
		w.saveTo(result, folder)
		return
	}
	dialog.ShowConfirm("Replace the results?", "This folder holds an earlier evaluation.", func(replace bool) {
		if replace {
			w.saveTo(result, folder)
		}
	}, w.host.Window)
}

func (w *Workspace) saveTo(result *evaluate.Result, folder string) {
	w.saving = true
	w.say(widget.MediumImportance, "Saving…")
	w.refresh()
	w.background.start(w.background.ctx, func() func() {
		err := result.Save(folder)
		return func() {
			w.saving = false
			w.refresh()
			if err != nil {
				w.say(widget.DangerImportance, "Not saved.")
				dialog.ShowError(err, w.host.Window)
			} else {
				w.say(widget.SuccessImportance, "Saved in "+folder)
			}
		}
	})
}
