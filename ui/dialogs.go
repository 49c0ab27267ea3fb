package ui

import (
	"cmp"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/ui/control"
	"sonolens/viewer/scan"
)

const dialogWidth = 560

// takeKeys has Escape close a dialog, and Enter confirm a form, for as long as it is shown.
func (w *window) takeKeys(d dialog.Dialog) {
	w.dialog = d
	d.SetOnClosed(func() {
		if w.dialog == d {
			w.dialog = nil
		}
	})
}

func (w *window) showDialog(d dialog.Dialog) {
	w.takeKeys(d)
	d.Resize(fyne.NewSize(dialogWidth, d.MinSize().Height))
	d.Show()
	d.Resize(fyne.NewSize(dialogWidth, d.MinSize().Height)) // wrapped text knows its height only once it has its width
}

// askForm shows a form whose first field has the keyboard; Enter there confirms it.
func (w *window) askForm(title, verb string, first *control.Entry, items []*widget.FormItem, confirmed func()) {
	form := dialog.NewForm(title, verb, "Cancel", items, func(ok bool) {
		if ok {
			confirmed()
		}
	}, w.Window)
	w.showDialog(form)
	if first != nil {
		first.OnSubmitted = func(string) { form.Submit() }
		first.OnEscape = form.Hide
		w.Canvas().Focus(first)
		first.TypedShortcut(&fyne.ShortcutSelectAll{})
	}
}

// startFolder is where a dialog begins: where the user last chose something, or else at home.
func (w *window) startFolder() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(w.lastFolder, home)
}

func (w *window) caseStem() string {
	if source := w.session.Source(); source != nil && !w.session.Private() {
		return scan.Stem(source.Case.Path)
	}
	return "scan"
}

// askFileToShare suggests a neutral name, since a scan's own may be a patient's.
func (w *window) askFileToShare(title, suggestion string, save func(path string)) {
	note := control.NewParagraph("The header and the scanner's frame are left out, and burned-in text is filled in. " +
		"Faint or very short text can be missed: paint over it with the Mark text tool.")
	note.Importance = widget.LowImportance
	w.askFileToSave(title, suggestion, save, &widget.FormItem{Widget: note})
}

// askFileToSave stands in for Fyne's save dialog, which empties the chosen file before anyone can check that it is not a scan.
func (w *window) askFileToSave(title, suggestion string, save func(path string), more ...*widget.FormItem) {
	if w.session.Input() == nil {
		w.session.Say("Open a scan first")
		return
	}
	name := control.NewEntry("")
	name.SetText(suggestion)
	folder, folderItem := w.host.FolderField(w.startFolder())
	w.askForm(title, "Save", name, append([]*widget.FormItem{widget.NewFormItem("Name", name), folderItem}, more...), func() {
		path := strings.TrimSpace(name.Text)
		if filepath.Ext(path) == "" {
			path += filepath.Ext(suggestion)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(folder.Text, path)
		}
		w.lastFolder = filepath.Dir(path)
		if _, err := os.Stat(path); err != nil {
			save(path)
			return
		}
		dialog.ShowConfirm("Replace the file?", filepath.Base(path)+" exists already.", func(replace bool) {
			if replace {
				save(path)
			}
		}, w.Window)
	})
}

func (w *window) askLabel(label annotation.Label) {
	name, tint := control.NewEntry(""), control.NewEntry("")
	name.SetText(label.Name)
	tint.SetText(label.Color)
	pick := widget.NewButtonWithIcon("", theme.ColorPaletteIcon(), func() {
		dialog.ShowColorPicker("Colour", "", func(c color.Color) {
			picked := color.NRGBAModel.Convert(c).(color.NRGBA)
			tint.SetText(fmt.Sprintf("#%02x%02x%02x", picked.R, picked.G, picked.B))
		}, w.Window)
	})
	items := []*widget.FormItem{widget.NewFormItem("Name", name), widget.NewFormItem("Colour", container.NewBorder(nil, nil, nil, pick, tint))}
	w.askForm(fmt.Sprintf("Label %d", label.ID), "Save", name, items, func() {
		w.session.SetLabel(annotation.Label{ID: label.ID, Name: name.Text, Color: strings.TrimSpace(tint.Text)})
	})
}

func (w *window) askAnnotator() {
	name := control.NewEntry("")
	name.SetText(w.session.Annotator())
	items := []*widget.FormItem{{Text: "Name", Widget: name, HintText: "Each annotator has their own masks, states and notes."}}
	w.askForm("Annotator", "Change", name, items, func() { w.session.SetAnnotator(name.Text) })
}

func (w *window) askPrelabel() {
	withSupplied := widget.NewCheck("Also label cases that have a reference mask (it is kept)", nil)
	w.askForm("Pre-label the study", "Start", nil, []*widget.FormItem{
		{Widget: control.NewParagraph("The assistant labels every untouched case while you work. Check each mask, and press F to accept it.")},
		{Widget: withSupplied},
	}, func() { w.session.Prelabel(withSupplied.Checked) })
}

func (w *window) copyCommandLine() {
	command := w.session.CommandLine()
	if command == "" {
		w.session.Say("Outline a lesion from clicks first")
		return
	}
	w.app.Clipboard().SetContent(command)
	w.session.Say("Copied: %s", command)
}
