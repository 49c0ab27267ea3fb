package ui

import (
	"maps"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/models"
	"sonolens/inference"
	"sonolens/ui/control"
)

func (w *window) askToAddModel() {
	w.askFile("", func(path string) {
		w.askStatement(models.Addition{Model: path, Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}, nil)
	})
}

// askStatement asks how a network was trained. If it will not run so, the form comes back as it was filled in, with why.
func (w *window) askStatement(job models.Addition, refusal error) {
	job.Stated = maps.Collect(maps.All(job.Stated))
	note := control.NewParagraph("A copy is kept with what you state here. What you leave empty stays as the file has it.")
	if refusal != nil {
		note.Text, note.Importance = strings.TrimPrefix(refusal.Error(), "model "+job.Model+": "), widget.DangerImportance
	}
	field := func(text, example string, changed func(string)) *control.Entry {
		entry := control.NewEntry(example)
		entry.SetText(text)
		entry.OnChanged = changed
		return entry
	}
	name := field(job.Name, "", func(text string) { job.Name = text })
	items := []*widget.FormItem{{Widget: note}, widget.NewFormItem("Name", name)}
	for _, setting := range models.Settings {
		state := func(text string) { job.Stated[setting.Flag] = text }
		var input fyne.CanvasObject = field(job.Stated[setting.Flag], setting.Example, state)
		if setting.Flag == "kind" {
			kinds := widget.NewRadioGroup([]string{string(inference.Segments), string(inference.Translates)}, state)
			kinds.Horizontal, kinds.Selected, input = true, job.Stated[setting.Flag], kinds
		}
		items = append(items, widget.NewFormItem(setting.Title, input))
	}
	decoder, _ := control.WithBrowse(field(job.Decoder, "A SAM's, unless it is beside the encoder", func(text string) { job.Decoder = text }), w.askFile)
	w.askForm("Add your own network", "Keep and use", name, append(items, widget.NewFormItem("Decoder", decoder)), func() {
		w.session.AddModel(job, w.useKeptModel, func(err error) { w.askStatement(job, err) })
	})
}
