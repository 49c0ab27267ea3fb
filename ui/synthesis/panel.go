package synthesis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/synthesis"
	"sonolens/inference/synth/tee"
	"sonolens/ui/control"
)

const (
	panelWidth  = 350
	shownModes  = 5
	widestModes = 3 // standard deviations
)

// panel is the controls of the scene.
type panel struct {
	w         *Workspace
	content   *fyne.Container
	ownHearts bool

	view              *control.Choice[string]
	renderer          *control.Choice[synthesis.Renderer]
	hearts, generator *source
	openViews         *widget.Button
	shuffle, reset    *widget.Button
	angles            map[tee.Setting]*control.Number
	modes             []*control.Number
	beat              *beat
	member            *control.Number
}

// source names something that was opened, with buttons to open another and to go back to the built-in one.
type source struct {
	content     fyne.CanvasObject
	name        *widget.Label
	open, clear *widget.Button
}

func newSource(label string, icon fyne.Resource, ask func(start string, chosen func(string)), open func(path string)) *source {
	s := &source{name: control.NewLine()}
	s.open = widget.NewButtonWithIcon("", icon, func() { ask("", open) })
	s.clear = widget.NewButtonWithIcon("", theme.CancelIcon(), func() { open("") })
	s.content = control.Row(label, container.NewBorder(nil, nil, nil, container.NewHBox(s.open, s.clear), s.name))
	return s
}

func (s *source) display(name string, own, busy bool) {
	control.SetText(s.name, name)
	control.SetEnabled(s.open, !busy)
	control.SetEnabled(s.clear, own && !busy)
}

func newPanel(w *Workspace) *panel {
	p := &panel{w: w, angles: map[tee.Setting]*control.Number{}}
	p.view = control.NewChoice(nil, p.title, func(name string) {
		w.scene.View = w.viewNamed(name)
		w.changed()
	})
	p.renderer = control.NewChoice(synthesis.Renderers(), control.Title, func(r synthesis.Renderer) {
		w.scene.Renderer = r
		w.changed()
	})
	p.openViews = widget.NewButtonWithIcon("", theme.ContentAddIcon(), func() { w.host.AskFile("", w.OpenViews) })
	p.hearts = newSource("Hearts", theme.FolderOpenIcon(), w.host.AskFolder, w.OpenHearts)
	p.generator = newSource("Model", theme.FolderOpenIcon(), w.host.AskFile, w.OpenGenerator)
	p.content = container.NewVBox(container.NewBorder(nil, nil, nil, p.openViews, p.view))
	for _, setting := range []tee.Setting{tee.Rotation, tee.Tilt} {
		limits := setting.Describe().Limits
		p.angles[setting] = control.NewNumber(control.Title(setting), control.Scale{Low: limits.Low, High: limits.High, Step: 1}, func(degrees float64) {
			w.scene.Params[setting] = min(max(degrees, limits.Low), limits.High)
			w.changed()
		})
		p.content.Add(p.angles[setting].Content)
	}
	p.beat = newBeat(w)
	p.content.Add(p.beat.content)
	p.content.Add(widget.NewSeparator())
	p.content.Add(p.hearts.content)
	for mode := range shownModes {
		p.modes = append(p.modes, control.NewNumber(fmt.Sprintf("Mode %d", mode+1), control.Scale{Low: -widestModes, High: widestModes, Step: 0.1}, func(weight float64) {
			weights := make([]float64, max(len(w.scene.Weights), shownModes))
			copy(weights, w.scene.Weights)
			weights[mode], w.scene.Weights = min(max(weight, -widestModes), widestModes), weights
			w.changed()
		}))
		p.content.Add(p.modes[mode].Content)
	}
	p.member = control.NewNumber("Heart", control.Scale{Low: 1, High: math.MaxInt32, Step: 1}, func(n float64) {
		w.scene.Member = int(min(max(n, 1), float64(w.scene.Hearts.Members())))
		w.changed()
	})
	p.shuffle, p.reset = widget.NewButton("Random", w.shuffle), widget.NewButton("Reset", w.reset)
	p.content.Objects = append(p.content.Objects, p.member.Content, widget.NewSeparator(), control.Row("Renderer", p.renderer), p.generator.content,
		container.NewGridWithColumns(2, p.shuffle, p.reset,
			widget.NewButton("Probe and beat…", func() { p.askRanges(0, tee.Noise) }),
			widget.NewButton("Look…", func() { p.askRanges(tee.Noise, tee.SettingCount) })))
	return p
}

// title is unique, as a choice's texts must be.
func (p *panel) title(name string) string {
	view := p.w.viewNamed(name)
	if slices.ContainsFunc(p.w.views, func(other tee.View) bool { return other.Title == view.Title && other.Name != name }) {
		return fmt.Sprintf("%s (%s)", view.Title, name)
	}
	return view.Title
}

func (p *panel) refresh() {
	w, scene := p.w, p.w.scene
	var names []string
	for _, view := range w.views {
		names = append(names, view.Name)
	}
	p.view.SetValues(names)
	p.view.Display(scene.View.Name)
	p.renderer.Display(scene.Renderer)
	for setting, number := range p.angles {
		number.Display(math.Round(scene.Params[setting]))
	}
	p.beat.refresh()
	modes, members, hearts := 0, 0, ""
	if scene.Hearts != nil {
		if members, hearts = scene.Hearts.Members(), scene.Hearts.Title; members == 0 {
			modes = len(scene.Hearts.Model.Deviations)
		}
	}
	for mode, number := range p.modes {
		weight := 0.0
		if mode < len(scene.Weights) {
			weight = math.Round(10*scene.Weights[mode]) / 10
		}
		number.Display(weight)
		control.SetVisible(p.content, number.Content, mode < modes)
	}
	if members > 1 {
		p.member.Slider.Max = float64(members)
		p.member.Display(float64(scene.Member))
	}
	control.SetVisible(p.content, p.member.Content, members > 1)
	p.hearts.display(hearts, p.ownHearts, w.busy())
	p.generator.display(cmp.Or(w.generatorName, "None"), w.generator != nil, w.busy())
	control.SetEnabled(p.openViews, !w.busy())
	control.SetEnabled(p.shuffle, scene.Hearts != nil)
}

// askRanges edits what Random and a data set draw from, for the settings from first up to end. All would not fit a small window.
func (p *panel) askRanges(first, end tee.Setting) {
	w, ranges := p.w, p.w.ranges
	var items []*widget.FormItem
	for setting := first; setting < end; setting++ {
		field := control.NewEntry("")
		field.Display(ranges[setting].String())
		field.Validator = func(text string) (err error) {
			if ranges[setting], err = tee.ParseRange(text); err != nil {
				return err
			}
			return setting.Check(ranges[setting])
		}
		items = append(items, widget.NewFormItem(setting.Describe().Usage, field))
	}
	w.host.AskForm("Ranges, as low,high", "Apply", nil, items, func() {
		if w.dataSet.task.Failed(ranges.Validate()) {
			return
		}
		middle := ranges.Middle()
		middle[tee.Phase] = w.scene.Params[tee.Phase]
		kept := max(first, tee.ConeAngle) // the settings with a slider stay as they are
		copy(w.scene.Params[kept:end], middle[kept:end])
		w.ranges = ranges
		w.changed()
	})
}
