// Package training is the Train workspace: it starts, stops and resumes a run, and shows its losses and samples.
package training

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/report/plots"
	"sonolens/app/training"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

const (
	sidebarWidth = 330
	hintNew      = "Describe a run on the right, and start it. You can work in the other tabs meanwhile."
)

// Workspace trains one network at a time.
type Workspace struct {
	host workspace.Host

	run     *training.Job // the run on show; nil while the form describes a new one
	history *training.History

	form        *form
	offerStudy  func()
	gallery     *gallery
	validation  *validationView
	task        *workspace.Task
	curves      *canvas.Raster
	lower       *fyne.Container
	fresh, open *widget.Button
	content     fyne.CanvasObject
}

// New builds the workspace.
func New(host workspace.Host) *Workspace {
	w := &Workspace{host: host, form: newForm(host), validation: newValidationView()}
	w.offerStudy = host.StudyOffer(w.form.scans)
	w.gallery = newGallery(w.showCheckpoint, w.keep)
	w.curves = canvas.NewRaster(w.drawCurves)
	w.curves.ScaleMode = canvas.ImageScaleFastest
	w.curves.SetMinSize(fyne.NewSize(400, 150))
	w.task = workspace.NewTask(host, "Start", hintNew, w.start)
	w.task.OnChanged, w.task.OnEnded = w.refresh, w.ended
	w.fresh = widget.NewButtonWithIcon("New run", theme.ContentAddIcon(), func() {
		w.newRun()
		w.task.Reset(hintNew)
	})
	w.open = &widget.Button{Text: "Open an earlier run…", Importance: widget.LowImportance, OnTapped: func() { host.AskFolder(runsFolder(), w.openRun) }}

	w.lower = container.NewBorder(w.validation.content, nil, nil, nil, w.gallery.content)
	split := container.NewVSplit(w.curves, w.lower)
	split.Offset = 0.35
	buttons := container.NewVBox(w.open, container.NewGridWithColumns(2, w.task.Button, w.fresh))
	w.content = workspace.Layout(container.NewBorder(w.task.Content, nil, nil, nil, split), sidebarWidth, w.form.content, buttons)
	w.newRun()
	w.refresh()
	return w
}

// Content is the workspace's one object for the window.
func (w *Workspace) Content() fyne.CanvasObject { return w.content }

// Shown offers the open study as the scans of a new run.
func (w *Workspace) Shown() {
	if w.run == nil {
		w.offerStudy()
	}
}

// newRun keeps the folders and the kind, since the next run is usually much like the last.
func (w *Workspace) newRun() {
	w.run, w.history = nil, &training.History{}
	w.form.chosen.From = nil
	w.validation.content.Hide()
	w.gallery.reset("")
}

func (w *Workspace) openRun(folder string) {
	w.task.Aside(func(context.Context) (func(), error) {
		job, err := training.Reopen(folder)
		if err != nil {
			return nil, err
		}
		history, err := job.ReadHistory()
		return func() {
			if !w.task.Running() {
				w.showRun(job, history)
				w.task.Reset("")
				w.showPlace()
			}
		}, err
	})
}

func (w *Workspace) showRun(job training.Job, history *training.History) {
	w.run, w.history = &job, history
	w.form.show(job)
	w.validation.content.Hide()
	w.gallery.reset("Each sample: " + strings.Join(job.Settings.Panels(), ", "))
	w.gallery.add(job.Checkpoints()...)
}

// saved is the step that the run on show would go on from.
func (w *Workspace) saved() int {
	if all := w.gallery.checkpoints; len(all) > 0 {
		return all[len(all)-1].Step
	}
	return 0
}

func (w *Workspace) finished() bool { return w.run != nil && w.saved() >= w.run.Settings.Steps() }

func (w *Workspace) showPlace() {
	done, total := w.saved(), w.run.Settings.Steps()
	text := fmt.Sprintf("Stopped at step %d of %d", done, total)
	if w.finished() {
		text = fmt.Sprintf("Finished after %d steps", total)
	}
	w.task.Display(text+", in "+w.run.Output, float64(done)/float64(max(total, 1)))
}

func (w *Workspace) showCheckpoint(checkpoint training.Checkpoint) {
	job := *w.run
	w.refresh()
	w.task.Aside(func(context.Context) (func(), error) {
		samples, err := job.Samples(checkpoint)
		if err != nil {
			return nil, err
		}
		log, err := job.ReadValidations()
		return func() {
			if current, _ := w.gallery.checkpoint(); current == checkpoint {
				w.gallery.best = cmp.Or(log.Best, -1)
				w.gallery.showSamples(samples)
				w.validation.display(log, checkpoint.Step, job.Settings.MaskSteps())
				w.lower.Refresh()
			}
		}, err
	})
}

func (w *Workspace) keep() {
	job := *w.run
	checkpoint, _ := w.gallery.checkpoint()
	w.task.Aside(func(context.Context) (func(), error) {
		entry, err := job.Keep(checkpoint)
		return func() {
			w.host.UseModel(entry.Path)
			w.task.Say(widget.SuccessImportance, fmt.Sprintf("The %s %s is in use, and stays in the Model menu.", entry.Kind, entry.Name))
		}, err
	})
}

// drawCurves shows the phase of the chosen checkpoint, or the present one if that is the latest.
func (w *Workspace) drawCurves(width, height int) image.Image {
	step := math.MaxInt32
	if checkpoint, ok := w.gallery.checkpoint(); ok && !w.gallery.atLatest() {
		step = checkpoint.Step
	}
	colors := plots.Dark
	colors.Background = theme.Color(theme.ColorNameBackground)
	size := image.Pt(max(width, 1), max(height, 1))
	picture, _ := w.history.Figure(step).Image(size, float64(size.X)/float64(max(w.curves.Size().Width, 1)), colors)
	return picture
}

// refresh makes the controls match the state.
func (w *Workspace) refresh() {
	running := w.task.Running()
	if w.run == nil {
		w.task.SetVerb("Start")
	} else {
		w.task.SetVerb("Resume")
	}
	_, chosen := w.gallery.checkpoint()
	control.SetEnabled(w.task.Button, running || !w.finished())
	control.SetEnabled(w.fresh, !running && w.run != nil)
	control.SetEnabled(w.open, !running)
	control.SetEnabled(w.gallery.use, chosen)
	w.form.setEnabled(w.run == nil)
	w.curves.Refresh()
}
