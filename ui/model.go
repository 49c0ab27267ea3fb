package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/models"
	"sonolens/inference"
	"sonolens/ui/control"
)

func (w *window) changeModel(change func(*inference.Options)) {
	options := w.session.ModelOptions()
	change(&options)
	w.session.SetModel(options)
}

// useModel makes a listed model the translator or the assistant.
func (w *window) useModel(entry models.Entry) {
	if entry.Kind != inference.Translates {
		w.session.SetAssistant(entry.Path)
	} else {
		w.changeModel(func(o *inference.Options) { o.Model, o.Range = entry.Model(), inference.Range{} })
	}
}

// useKeptModel also puts a model that has just been kept in the menu.
func (w *window) useKeptModel(path string) {
	for _, entry := range models.List() {
		if entry.Path == path {
			w.useModel(entry)
		}
	}
	w.commands = w.commandTable()
	w.SetMainMenu(w.mainMenu())
}

func (w *window) modelCommands() []command {
	listed := func(kind inference.Kind, verb string) (commands []command) {
		for _, entry := range models.List() {
			if entry.Kind == kind {
				commands = append(commands, item(verb+" with "+entry.Name, func() { w.useModel(entry) }))
			}
		}
		return commands
	}
	device := func(title string, device inference.Device) command {
		return item(title, func() { w.changeModel(func(o *inference.Options) { o.Device = device }) })
	}
	commands := append(listed(inference.Translates, "Translate"),
		item("Translate with an ONNX file…", func() { w.askFile("", w.askRange) }),
		item("Make this model faster", func() { w.session.OptimizeModel(w.useKeptModel) }),
		item("Model card", w.showCard),
		separator)
	commands = slices.Concat(commands, listed(inference.Assists, "Outline"), listed(inference.Segments, "Outline"))
	return append(commands,
		item("Outline with an ONNX file…", func() { w.askFile("", w.session.SetAssistant) }),
		separator,
		item("Add your own network…", w.askToAddModel),
		separator,
		device("Run on the best device", inference.Auto), device("Run on the CPU", inference.CPU), device("Run on the GPU", inference.GPU),
		item("Which device, and why", w.showDevice))
}

func (w *window) askRange(path string) {
	values := control.NewEntry("")
	values.SetText("-1,1")
	values.Validator = func(text string) error {
		_, err := inference.ParseRange(text)
		return err
	}
	items := []*widget.FormItem{{Text: "Range", Widget: values, HintText: "Its values for black and white. Models trained here record their own."}}
	w.askForm("Use this network", "Use", values, items, func() {
		w.changeModel(func(o *inference.Options) {
			o.Model = path
			o.Range, _ = inference.ParseRange(values.Text) // the form has checked it
		})
	})
}

func (w *window) showDevice() {
	short, why := w.session.Device()
	name := cmp.Or(w.session.ModelOptions().Model, inference.DefaultModel)
	text := fmt.Sprintf("Model: %s\nDevice: %s\n\n%s", name, short, strings.ReplaceAll(why, "; ", "\n"))
	w.showDialog(dialog.NewCustom("Translation", "Close", control.NewParagraph(text), w.Window))
}

func (w *window) showCard() {
	card, err := models.Card(cmp.Or(w.session.ModelOptions().Model, inference.DefaultModel))
	if w.session.Warn(err) {
		return
	}
	// As plain text, since Fyne's Markdown has no tables.
	text := control.NewParagraph(card)
	text.TextStyle = fyne.TextStyle{Monospace: true}
	w.showSheet("Model card", container.NewVScroll(text))
}
