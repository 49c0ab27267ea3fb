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
	"sonolens/ui/workspace"
)

var kindTitles = map[train.Kind]string{train.CycleGAN: "Translator: CycleGAN", train.CUT: "Translator: CUT", train.UNet: "Segmenter: U-Net"}

// form is the sidebar, where a new run is described and an existing one is shown.
type form struct {
	chosen training.Job // all but what the entries hold

	kind                             *control.Choice[train.Kind]
	preset                           *control.Choice[training.Preset]
	scans, target, name, steps       *control.Entry
	guided, prompts, augment         *control.Check
	joinLabels                       *control.Check
	mirror, mix, batchNorm           *control.Check
	hideGraphics, unaccepted         *control.Check
	encoder, blocks, frozen          *control.Entry
	moreScans, promptedScans         *studyList
	targetRow, encoderRow, blocksRow *fyne.Container
	note                             *widget.Label
	inputs                           []fyne.Disableable
	content                          *fyne.Container
}

func runsFolder() string { return filepath.Join(app.Home(), "runs") }

func newForm(host workspace.Host) *form {
	f := &form{
		scans: control.NewEntry("Folder"), target: control.NewEntry("Folder"),
		name: control.NewEntry("The model's name"), steps: control.NewEntry(""), note: control.NewParagraph(""),
		encoder: control.NewEntry("None, or DINOv2's safetensors"), blocks: control.NewEntry(""), frozen: control.NewEntry(""),
		moreScans: newStudyList("Another study to learn from…", host.AskFolder), promptedScans: newStudyList("A study for clicks only…", host.AskFolder),
	}
	f.showEncoder(train.DefaultEncoder())
	f.encoder.OnChanged = func(string) { f.showOptions() }
	f.note.Importance = widget.LowImportance
	f.kind = control.NewChoice(train.Kinds(), func(k train.Kind) string { return kindTitles[k] }, func(k train.Kind) { f.choose(k, training.Compact) })
	f.preset = control.NewChoice(nil, control.Title, func(p training.Preset) { f.choose(f.chosen.Settings.Kind, p) })
	f.guided = control.NewCheck("Guide by the masks", func(on bool) {
		f.chosen.Settings = f.chosen.Settings.WithGuidance(on)
		f.display()
	})
	f.prompts = control.NewCheck("Learn clicks and boxes", func(on bool) {
		f.chosen.Settings.Prompts = on
		f.showOptions()
	})
	f.hideGraphics = control.NewCheck("Hide calipers and body marks", func(on bool) { f.chosen.Settings.GraphicsHidden = on })
	f.unaccepted = control.NewCheck("Also masks that nobody accepted", func(on bool) { f.chosen.Reading.Unaccepted = on })
	f.joinLabels = control.NewCheck("Learn all labels as one", func(on bool) { f.chosen.Reading.JoinLabels = on })
	f.augment = control.NewCheck("Augment the images", func(on bool) {
		f.chosen.Settings.Rigid = !on
		f.chosen.Settings = f.chosen.Settings.WithGuidance(f.chosen.Settings.Guided)
		f.showOptions()
	})
	f.mirror = control.NewCheck("Mirror them (not for hearts)", func(on bool) { f.chosen.Settings.Unmirrored = !on })
	f.mix = control.NewCheck("Mix them (for linear probes)", func(on bool) { f.chosen.Settings.Mix = on })
	f.batchNorm = control.NewCheck("Batch normalisation", func(on bool) { f.chosen.Settings.BatchNorm = on })
	f.inputs = []fyne.Disableable{f.kind, f.preset, f.name, f.steps, f.blocks, f.frozen, f.guided, f.prompts, f.batchNorm, f.hideGraphics, f.unaccepted, f.joinLabels, f.augment, f.mirror, f.mix}
	pathRow := func(label string, entry *control.Entry, ask func(string, func(string))) *fyne.Container {
		field, browse := control.WithBrowse(entry, ask)
		f.inputs = append(f.inputs, entry, browse)
		return control.Row(label, field)
	}
	f.targetRow, f.encoderRow = pathRow("Target", f.target, host.AskFolder), pathRow("Encoder", f.encoder, host.AskFile)
	f.blocksRow = container.NewVBox(control.Row("Blocks", f.blocks), control.Row("Frozen", f.frozen))
	f.content = container.NewVBox(
		control.Row("Kind", f.kind), control.Row("Preset", f.preset), pathRow("Scans", f.scans, host.AskFolder), f.moreScans.content, f.targetRow,
		control.Row("Name", f.name), control.Row("Steps", f.steps), f.encoderRow, f.blocksRow,
		f.guided, f.prompts, f.promptedScans.content, f.joinLabels, f.batchNorm, f.hideGraphics, f.unaccepted, f.augment, f.mirror, f.mix, f.note)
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
	f.moreScans.display(job.MoreScans)
	f.promptedScans.display(job.PromptedScans)
	if f.encoder.Display(job.Weights); job.Settings.Encoder.Used() {
		f.showEncoder(job.Settings.Encoder)
	}
	f.display()
}

func (f *form) showEncoder(e train.Encoder) {
	f.blocks.Display(strconv.Itoa(e.Blocks))
	f.frozen.Display(strconv.Itoa(e.Frozen))
}

func (f *form) presetInUse() training.Preset {
	switch f.chosen.Settings.Architecture {
	case train.ResNet:
		return training.Paper
	case train.Residual:
		return training.Echo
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
	f.hideGraphics.Display(s.GraphicsHidden)
	f.joinLabels.Display(f.chosen.Reading.JoinLabels)
	f.unaccepted.Display(f.chosen.Reading.Unaccepted)
	f.showOptions()
	control.SetVisible(f.content, f.targetRow, s.Kind != train.UNet)
	control.SetVisible(f.content, f.guided, s.Kind == train.CycleGAN && preset == training.Compact)
	control.SetVisible(f.content, f.prompts, s.Kind == train.UNet)

	note := "It learns from the scans' masks and your saved annotations, on the train split if there is one."
	if s.Kind != train.UNet {
		note = "Target holds the images to translate into. The command \"sonolens synth tissue\" makes images of tissue."
	}
	if s.Acoustic {
		note += "\n\nNo scan's mask is used. It learns best if the scans without a lesion are in a folder named normal."
	}
	if preset == training.Echo {
		note = "Scans is a data set from the Synthesize workspace. Target holds real grey frames with the same cone, cropped to it and free of text."
	}
	if preset == training.Paper {
		note += "\n\nThe published networks need a GPU, or weeks."
	}
	control.SetText(f.note, note)
}

// weights is the encoder's file, if this kind of run can use one.
func (f *form) weights() string {
	if !f.chosen.Settings.Outlines() {
		return ""
	}
	return strings.TrimSpace(f.encoder.Text)
}

// showOptions hides those that would have no effect.
func (f *form) showOptions() {
	s := f.chosen.Settings
	f.augment.Display(!s.Rigid)
	f.mirror.Display(!s.Unmirrored)
	f.mix.Display(s.Mix)
	control.SetVisible(f.content, f.mirror, !s.Rigid)
	control.SetVisible(f.content, f.mix, !s.Rigid && s.Outlines())
	control.SetVisible(f.content, f.promptedScans.content, s.Prompts)
	control.SetVisible(f.content, f.unaccepted, s.NeedsMasks())
	control.SetVisible(f.content, f.joinLabels, s.Kind == train.UNet && !s.Prompts)
	control.SetVisible(f.content, f.encoderRow, s.Outlines())
	control.SetVisible(f.content, f.blocksRow, f.weights() != "")
	control.SetVisible(f.content, f.batchNorm, s.Kind == train.UNet && f.weights() == "")
}

func (f *form) setEnabled(enabled bool) {
	for _, input := range f.inputs {
		control.SetEnabled(input, enabled)
	}
	f.moreScans.setEnabled(enabled)
	f.promptedScans.setEnabled(enabled)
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
	job.MoreScans, job.PromptedScans = f.moreScans.folders, nil
	if job.Settings.Prompts {
		job.PromptedScans = f.promptedScans.folders
	}
	job.Weights, job.Settings.Encoder = f.weights(), train.Encoder{}
	if job.Weights != "" {
		job.Settings.Encoder, job.Settings.BatchNorm = train.DefaultEncoder(), false
		var blocksErr, frozenErr error
		job.Settings.Encoder.Blocks, blocksErr = strconv.Atoi(strings.TrimSpace(f.blocks.Text))
		job.Settings.Encoder.Frozen, frozenErr = strconv.Atoi(strings.TrimSpace(f.frozen.Text))
		if blocksErr != nil || frozenErr != nil {
			return training.Job{}, fmt.Errorf("the encoder's blocks, %q with %q frozen, are not whole numbers", f.blocks.Text, f.frozen.Text)
		}
	}
	job.Output = training.UnusedFolder(filepath.Join(runsFolder(), models.FileName(job.Title)))
	return job, nil
}
