package synthesis

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/synthesis"
	"sonolens/inference/synth/tee"
	"sonolens/ui/control"
)

// dataSet is the foot of the panel: the last message, and the buttons and progress of a data set.
type dataSet struct {
	w      *Workspace
	cancel context.CancelFunc // nil unless one is being made
	made   string             // the folder of the last one

	content        *fyne.Container
	message        *widget.Label
	meter          *control.Meter
	generate, open *widget.Button
}

func newDataSet(w *Workspace) *dataSet {
	d := &dataSet{w: w, message: control.NewParagraph(""), meter: control.NewMeter()}
	d.generate = widget.NewButton("", d.askOrCancel)
	d.open = widget.NewButton("Open it in Inspect", func() { w.host.OpenStudy(d.made) })
	d.content = container.NewVBox(d.message, d.meter.Content, d.open, d.generate)
	return d
}

func (d *dataSet) say(importance widget.Importance, message string) {
	d.made, d.message.Importance = "", importance
	d.message.SetText(message)
	d.refresh()
}

func (d *dataSet) refresh() {
	running := d.cancel != nil
	text, importance := "Generate a data set…", widget.HighImportance
	if running {
		text, importance = "Cancel", widget.MediumImportance
	}
	if d.generate.Text != text {
		d.generate.Importance = importance
		d.generate.SetText(text)
	}
	control.SetEnabled(d.generate, d.w.scene.Hearts != nil && !d.w.loading)
	control.SetVisible(d.content, d.message, d.message.Text != "")
	control.SetVisible(d.content, d.meter.Content, running)
	control.SetVisible(d.content, d.open, d.made != "")
}

func (d *dataSet) askOrCancel() {
	if d.cancel != nil {
		d.cancel()
		return
	}
	w, job := d.w, synthesis.DefaultJob()
	job.Hearts, job.Ranges = w.scene.Hearts, w.ranges
	folder, folderItem := w.host.FolderField()
	name := "synthetic-tee"
	field := func(label, text string, read func(string) error) *widget.FormItem {
		entry := control.NewEntry("")
		entry.Display(text)
		entry.Validator = func(text string) error { return read(strings.TrimSpace(text)) }
		return widget.NewFormItem(label, entry)
	}
	all, pseudo := control.NewCheck("All views, not just "+w.scene.View.Title, nil), control.NewCheck("Save pseudo-images, to train a generator on", nil)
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
		widget.NewFormItem("", all), widget.NewFormItem("", pseudo),
	}
	w.host.AskForm("Generate a data set", "Generate", nil, items, func() {
		if job.Views = []tee.View{w.scene.View}; all.Checked {
			job.Views = w.views
		}
		if !pseudo.Checked {
			job.Renderer, job.Generator, job.GeneratorName = synthesis.RendererFor(w.scene.Generator), w.scene.Generator, w.generatorName
		}
		d.run(job, filepath.Join(strings.TrimSpace(folder.Text), name))
	})
}

func (d *dataSet) run(job synthesis.Job, folder string) {
	w := d.w
	ctx, cancel := context.WithCancel(w.ctx)
	d.cancel = cancel
	d.meter.Display("Starting…", 0)
	d.say(widget.MediumImportance, "")
	w.refresh()
	// At most one count waits for the UI goroutine, which takes the newest.
	var waiting atomic.Int64
	job.Progress = func(done, total int) {
		if waiting.Swap(int64(done)) == 0 {
			w.deliver(func() {
				done := waiting.Swap(0)
				d.meter.Display(fmt.Sprintf("%d of %d images", done, total), float64(done)/float64(total))
			})
		}
	}
	w.start(func() func() {
		defer cancel()
		result, err := job.Run(ctx, folder)
		return func() { d.finish(result, err) }
	})
}

func (d *dataSet) finish(result synthesis.Result, err error) {
	d.cancel = nil
	switch {
	case errors.Is(err, context.Canceled):
		d.say(widget.MediumImportance, "Cancelled. Nothing was kept.")
	case err != nil:
		d.say(widget.DangerImportance, err.Error())
	case result.Warning() != "":
		d.say(widget.WarningImportance, result.Warning())
	default:
		d.say(widget.MediumImportance, fmt.Sprintf("%d labelled images are in %s.", result.Images, filepath.Base(result.Output)))
	}
	d.made = result.Output
	d.w.refresh()
}
