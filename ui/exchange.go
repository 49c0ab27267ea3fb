package ui

import (
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2/widget"

	"sonolens/app/edit"
	"sonolens/app/exchange"
	"sonolens/ui/control"
)

// askExchange asks for a format and a folder, with any further items.
func (w *window) askExchange(title, verb, suggestion string, more []*widget.FormItem, chosen func(exchange.Format, string)) {
	format := exchange.PNG
	formats := control.NewChoice(exchange.Formats(), exchange.Format.String, func(f exchange.Format) { format = f })
	formats.Display(format)
	folder, folderItem := w.host.FolderField(suggestion)
	items := append([]*widget.FormItem{widget.NewFormItem("Format", formats), folderItem}, more...)
	w.askForm(title, verb, folder, items, func() {
		if strings.TrimSpace(folder.Text) == "" {
			w.session.Say("Name a folder")
			return
		}
		w.lastFolder = filepath.Dir(folder.Text)
		chosen(format, folder.Text)
	})
}

func (w *window) askExport() {
	unaccepted := widget.NewCheck("Also export model-labelled and carried masks that nobody has accepted", nil)
	w.askExchange("Export the study's masks", "Export", filepath.Join(w.startFolder(), "export"), []*widget.FormItem{{Widget: unaccepted}}, func(format exchange.Format, folder string) {
		w.session.ExportStudy(format, folder, edit.Standard{Unaccepted: unaccepted.Checked})
	})
}

func (w *window) askImport() {
	overwrite := widget.NewCheck("Also replace masks that were edited by hand", nil)
	w.askExchange("Import masks", "Import", w.lastFolder, []*widget.FormItem{{Widget: overwrite}}, func(format exchange.Format, folder string) {
		w.session.Import(format, folder, exchange.ImportOptions{Overwrite: overwrite.Checked})
	})
}
