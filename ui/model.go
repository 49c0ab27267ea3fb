package ui

import (
	"cmp"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"sonolens/assets"
	"sonolens/inference"
	"sonolens/ui/control"
)

func (w *window) changeModel(change func(*inference.Options)) {
	options := w.session.ModelOptions()
	change(&options)
	w.session.SetModel(options)
}

func (w *window) modelCommands() []command {
	var commands []command
	for _, name := range inference.Translators() {
		commands = append(commands, item("Translate with "+name, func() {
			w.changeModel(func(o *inference.Options) { o.Model, o.Range = name, inference.Range{} })
		}))
	}
	device := func(title string, device inference.Device) command {
		return item(title, func() { w.changeModel(func(o *inference.Options) { o.Device = device }) })
	}
	return append(commands,
		item("Translate with an ONNX file…", func() { w.askFile(w.startFolder(), w.askRange) }),
		item("Model card", w.showCard),
		separator,
		item("Assist with the built-in network", func() { w.session.SetAssistant("") }),
		item("Assist with a U-Net trained here…", func() { w.askFile(w.startFolder(), w.session.SetAssistant) }),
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
	card, err := assets.ModelCard(cmp.Or(w.session.ModelOptions().Model, inference.DefaultModel))
	if err != nil {
		w.session.Say("Only the built-in models have a card")
		return
	}
	// As plain text, since Fyne's Markdown has no tables.
	text := control.NewParagraph(string(card))
	text.TextStyle = fyne.TextStyle{Monospace: true}
	w.showSheet("Model card", text)
}
