package control

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/preset"
)

// Presets is a row to choose, save and delete named settings with.
type Presets struct {
	Content fyne.CanvasObject
	Choice  *Choice[preset.Preset]

	window  fyne.Window
	current func() preset.Preset
	shown   preset.Preset // the one that has the current settings; without a name if none has
	remove  *widget.Button
}

// NewPresets calls chosen when the user picks a preset, and current for the settings to save.
func NewPresets(window fyne.Window, current func() preset.Preset, chosen func(preset.Preset)) *Presets {
	p := &Presets{window: window, current: current}
	p.Choice = NewChoice(nil, func(choice preset.Preset) string { return choice.Name }, func(choice preset.Preset) {
		p.shown = choice
		chosen(choice)
	})
	p.Choice.PlaceHolder = "changed"
	p.remove = widget.NewButtonWithIcon("", theme.DeleteIcon(), p.askToDelete)
	buttons := container.NewHBox(widget.NewButtonWithIcon("", theme.DocumentSaveIcon(), p.askForName), p.remove)
	p.Content = Row("Preset", container.NewBorder(nil, nil, nil, buttons, p.Choice))
	return p
}

// Reload reads the presets again, which another workspace or a command may have changed.
func (p *Presets) Reload() error {
	presets, err := preset.List()
	p.Choice.SetValues(presets)
	p.Display()
	return err
}

// Display names the preset that has the current settings, if there is one.
func (p *Presets) Display() {
	current := p.current()
	matches := func(other preset.Preset) bool {
		return other.Params == current.Params && (other.Size == current.Size || other == p.shown && current.Size == 0)
	}
	if !matches(p.shown) || !slices.Contains(p.Choice.values, p.shown) {
		p.shown = preset.Preset{}
		if i := slices.IndexFunc(p.Choice.values, matches); i >= 0 {
			p.shown = p.Choice.values[i]
		}
	}
	p.Choice.Display(p.shown)
	SetEnabled(p.remove, preset.CheckName(p.shown.Name) == nil)
}

// Name is that of the preset on display, or "".
func (p *Presets) Name() string { return p.shown.Name }

func (p *Presets) askForName() {
	name := widget.NewEntry()
	name.Validator = func(text string) error { return preset.CheckName(strings.TrimSpace(text)) }
	form := dialog.NewForm("Save these settings", "Save", "Cancel", []*widget.FormItem{{Text: "Name", Widget: name}}, func(save bool) {
		if save {
			p.saveAs(strings.TrimSpace(name.Text))
		}
	}, p.window)
	name.OnSubmitted = func(string) { form.Submit() }
	form.Resize(fyne.NewSize(380, 0))
	form.Show()
	p.window.Canvas().Focus(name)
}

func (p *Presets) saveAs(name string) {
	saved := p.current()
	saved.Name = name
	save := func(yes bool) {
		if yes {
			p.shown = saved
			p.finish(preset.Save(saved))
		}
	}
	if _, err := preset.Find(name); err != nil {
		save(true)
		return
	}
	dialog.ShowConfirm("Replace the preset?", "There is a preset "+name+" already.", save, p.window)
}

func (p *Presets) askToDelete() {
	name := p.shown.Name
	dialog.ShowConfirm("Delete the preset?", "Preset "+name+" will be gone; the sliders stay as they are.", func(yes bool) {
		if yes {
			p.finish(preset.Delete(name))
		}
	}, p.window)
}

func (p *Presets) finish(err error) {
	_ = p.Reload() // what is unreadable has nothing to do with this change
	if err != nil {
		dialog.ShowError(err, p.window)
	}
}
