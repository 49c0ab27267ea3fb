package synthesis

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/synthesis"
	"sonolens/inference/synth/tee"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

// dataSet is the task that makes a data set, with its buttons.
type dataSet struct {
	w    *Workspace
	task *workspace.Task
	made string // the folder of the last one

	open    *widget.Button
	actions *fyne.Container
}

func newDataSet(w *Workspace) *dataSet {
	d := &dataSet{w: w}
	d.task = workspace.NewTask(w.host, "Generate a data set…", hint, d.ask)
	d.task.Stopped, d.task.OnChanged = "Stopped. Nothing was kept.", w.refresh
	d.open = widget.NewButton("Open it in Inspect", func() {
		w.host.Session.Open(d.made)
		w.host.ShowInspect()
	})
	d.actions = container.NewVBox(d.open, d.task.Button)
	return d
}

func (d *dataSet) refresh() {
	control.SetEnabled(d.task.Button, d.w.scene.Hearts != nil && !d.w.loading)
	control.SetVisible(d.actions, d.open, d.made != "")
}

func (d *dataSet) ask() {
	w, job := d.w, synthesis.DefaultJob()
	job.Hearts, job.Ranges = w.scene.Hearts, w.ranges
	job.Frames = max(w.scene.Frames, 1)
	w.Pause()
	folder, folderItem := w.host.FolderField(w.host.StartFolder())
	name := "synthetic-tee"
	field := func(label, text string, read func(string) error) *widget.FormItem {
		entry := control.NewEntry("")
		entry.Display(text)
		entry.Validator = func(text string) error { return read(strings.TrimSpace(text)) }
		return widget.NewFormItem(label, entry)
	}
	all := control.NewCheck("All views, not just "+w.scene.View.Title, nil)
	items := []*widget.FormItem{
		folderItem,
		field("New folder in it", name, func(text string) error {
			if name = text; !filepath.IsLocal(name) {
				return errors.New("it must be a folder's name")
			}
			return nil
		}),
		field("Images per view", strconv.Itoa(job.Count), func(text string) (err error) {
			if job.Count, err = strconv.Atoi(text); err != nil || job.Count < 1 {
				return errors.New("it must be a whole number from 1")
			}
			return nil
		}),
		field("Frames (more than 1 for cines)", strconv.Itoa(job.Frames), func(text string) (err error) {
			if job.Frames, err = strconv.Atoi(text); err != nil || job.Frames < 1 || job.Frames > synthesis.MaxFrames {
				return fmt.Errorf("it must be a whole number from 1 to %d", synthesis.MaxFrames)
			}
			return nil
		}),
		field("Heart seeds", job.HeartSeeds.String(), func(text string) (err error) {
			job.HeartSeeds, err = synthesis.ParseSeeds(text)
			return err
		}),
		field("Random seed", strconv.FormatUint(job.Seed, 10), func(text string) (err error) {
			if job.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
				return errors.New("it must be a whole number from 0")
			}
			return nil
		}),
		widget.NewFormItem("", all),
	}
	w.host.AskForm("Generate a data set", "Generate", nil, items, func() {
		if job.Views = []tee.View{w.scene.View}; all.Checked {
			job.Views = w.views
		}
		job.Renderer, job.Generator, job.GeneratorName = w.scene.Renderer, w.scene.Generator, w.generatorName
		d.run(job, filepath.Join(strings.TrimSpace(folder.Text), name))
	})
}

func (d *dataSet) run(job synthesis.Job, folder string) {
	d.made = ""
	d.task.Start("Starting…", func(ctx context.Context, r workspace.Reporter) (func(), error) {
		job.Progress = r.Counter("%d of %d images")
		result, err := job.Run(ctx, folder)
		if err == nil && result.Warning() != "" {
			r.Warn(result.Warning())
		}
		return func() {
			d.made = result.Output
			d.task.Display(fmt.Sprintf("%s are in %s.", result.Contents(), filepath.Base(result.Output)), 0)
		}, err
	})
}
