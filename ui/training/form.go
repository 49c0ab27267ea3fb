package training

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app"
	"sonolens/app/models"
	"sonolens/app/training"
	"sonolens/inference/train"
	"sonolens/ui/control"
)

var kindTitles = map[train.Kind]string{train.CycleGAN: "Translator: CycleGAN", train.CUT: "Translator: CUT", train.UNet: "Segmenter: U-Net"}

// form is the sidebar, where a new run is described and an existing one is shown.
type form struct {
	chosen training.Job // all but what the entries hold

	kind                       *control.Choice[train.Kind]
	preset                     *control.Choice[training.Preset]
	scans, target, name, steps *control.Entry
	guided, prompts, augment   *control.Check
	mirror, mix, batchNorm     *control.Check
	targetRow                  *fyne.Container
	note                       *widget.Label
	inputs                     []fyne.Disableable
	content                    *fyne.Container
}

func runsFolder() string { return filepath.Join(app.Home(), "runs") }

func newForm(askFolder func(start string, chosen func(string))) *form {
	f := &form{
		scans: control.NewEntry("Folder"), target: control.NewEntry("Folder"),
		name: control.NewEntry("The model's name"), steps: control.NewEntry(""), note: control.NewParagraph(""),
	}
	f.note.Importance = widget.LowImportance
	f.kind = control.NewChoice(train.Kinds(), func(k train.Kind) string { return kindTitles[k] }, func(k train.Kind) { f.choose(k, training.Compact) })
	f.preset = control.NewChoice(nil, control.Title, func(p training.Preset) { f.choose(f.chosen.Settings.Kind, p) })
	f.guided = control.NewCheck("Guide by the masks", func(on bool) {
		f.chosen.Settings.Guided = on
		f.display()
	})
	f.prompts = control.NewCheck("Learn clicks and boxes", func(on bool) { f.chosen.Settings.Prompts = on })
	f.augment = control.NewCheck("Vary the pictures", func(on bool) {
		f.chosen.Settings.Rigid = !on
		f.showVariations()
	})
	f.mirror = control.NewCheck("Mirror them (not for hearts)", func(on bool) { f.chosen.Settings.Unmirrored = !on })
	f.mix = control.NewCheck("Mix them (for linear probes)", func(on bool) { f.chosen.Settings.Mix = on })
	f.batchNorm = control.NewCheck("Normalise over batches", func(on bool) { f.chosen.Settings.BatchNorm = on })
	f.inputs = []fyne.Disableable{f.kind, f.preset, f.scans, f.target, f.name, f.steps, f.guided, f.prompts, f.batchNorm, f.augment, f.mirror, f.mix}
	folderRow := func(label string, entry *control.Entry) *fyne.Container {
		field, browse := control.WithBrowse(entry, askFolder)
		f.inputs = append(f.inputs, browse)
		return control.Row(label, field)
	}
	f.targetRow = folderRow("Target", f.target)
	f.content = container.NewVBox(
		control.Row("Kind", f.kind), control.Row("Preset", f.preset), folderRow("Scans", f.scans), f.targetRow,
		control.Row("Name", f.name), control.Row("Steps", f.steps), f.guided, f.prompts, f.batchNorm, f.augment, f.mirror, f.mix, f.note)
	f.choose(train.CycleGAN, training.Compact)
	return f
}

func (f *form) choose(kind train.Kind, preset training.Preset) {
	f.chosen = training.NewJob(kind, preset)
	f.display()
}

// show fills the form from a run.
func (f *form) show(job training.Job) {
	f.chosen = job
	f.scans.Display(job.Scans)
	f.target.Display(job.Tissue)
	f.name.Display(job.Title)
	f.display()
}

func (f *form) presetInUse() training.Preset {
	if f.chosen.Settings.Architecture == train.ResNet {
		return training.Paper
	}
	return training.Compact
}

func (f *form) display() {
	s, preset := f.chosen.Settings, f.presetInUse()
	f.kind.Display(s.Kind)
	f.preset.SetValues(training.Presets(s.Kind))
	f.preset.Display(preset)
	f.steps.Display(strconv.Itoa(s.Steps()))
	f.guided.Display(s.Guided)
	f.prompts.Display(s.Prompts)
	f.batchNorm.Display(s.BatchNorm)
	f.showVariations()
	control.SetVisible(f.content, f.targetRow, s.Kind != train.UNet)
	control.SetVisible(f.content, f.guided, s.Kind == train.CycleGAN && preset == training.Compact)
	control.SetVisible(f.content, f.prompts, s.Kind == train.UNet)
	control.SetVisible(f.content, f.batchNorm, s.Kind == train.UNet)

	note := "It learns from the scans' masks and your saved annotations, on the train split if there is one."
	if s.Kind != train.UNet {
		note = "Target holds the pictures to translate into. The command \"sonolens synth tissue\" makes pictures of tissue."
	}
	if preset == training.Paper {
		note += "\n\nThe published networks need a GPU, or weeks."
	}
	control.SetText(f.note, note)
}

func (f *form) showVariations() {
	s := f.chosen.Settings
	f.augment.Display(!s.Rigid)
	f.mirror.Display(!s.Unmirrored)
	f.mix.Display(s.Mix)
	control.SetVisible(f.content, f.mirror, !s.Rigid)
	control.SetVisible(f.content, f.mix, !s.Rigid && s.NeedsMasks())
}

func (f *form) setEnabled(enabled bool) {
	for _, input := range f.inputs {
		control.SetEnabled(input, enabled)
	}
}

// job is the new run that the form describes, in a folder named after it.
func (f *form) job() (training.Job, error) {
	const fewestCheckpoints = 8
	steps, err := strconv.Atoi(strings.TrimSpace(f.steps.Text))
	if err != nil || steps < 1 {
		return training.Job{}, fmt.Errorf("steps %q is not a whole number of at least 1", f.steps.Text)
	}
	fresh := training.NewJob(f.chosen.Settings.Kind, f.presetInUse())
	job := f.chosen
	job.Settings = job.Settings.WithSteps(steps)
	job.SaveEvery = max(min(fresh.SaveEvery, steps/fewestCheckpoints), 1)
	job.Scans, job.Title = strings.TrimSpace(f.scans.Text), cmp.Or(strings.TrimSpace(f.name.Text), fresh.Title)
	if job.Settings.Kind != train.UNet {
		job.Tissue = strings.TrimSpace(f.target.Text)
	}
	job.Output = training.UnusedFolder(filepath.Join(runsFolder(), models.FileName(job.Title)))
	return job, nil
}
