// Package training is the Train workspace: it starts, stops and resumes a run, and shows its losses and samples.
package training

import (
	"context"
	"fmt"
	"image"
	"math"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/report/plots"
	"sonolens/app/study"
	"sonolens/app/training"
	"sonolens/ui/control"
)

// Host is what the workspace needs of the window around it.
type Host struct {
	Window fyne.Window
	// Do queues a function for the UI goroutine, without waiting for it.
	Do func(func())
	// AskFolder lets the user choose a folder.
	AskFolder func(start string, chosen func(string))
	// Study is the open study, or nil. Flush puts its edits on the disk.
	Study func() *study.Study
	Flush func() error
	// UseModel is given the file of a translator or an assistant that has just joined the user's models.
	UseModel func(path string)
}

const (
	sidebarWidth = 330
	hintNew      = "Describe a run on the right, and start it. You can work in the other tabs meanwhile."
)

// Workspace trains one network at a time. Its methods are for the UI goroutine, and only Close waits.
type Workspace struct {
	host    Host
	workers sync.WaitGroup

	run       *training.Job // the run on show; nil while the form describes a new one
	history   *training.History
	stop      context.CancelFunc // nil unless it is training
	warnings  []string
	suggested string // the open study's folder, as last put in the form

	form               *form
	gallery            *gallery
	meter              *control.Meter
	notice             *widget.Label
	curves             *canvas.Raster
	start, fresh, open *widget.Button
	top                *fyne.Container
	content            fyne.CanvasObject
}

// New builds the workspace. It asks nothing of the host before Shown.
func New(host Host) *Workspace {
	w := &Workspace{host: host, form: newForm(host.AskFolder), meter: control.NewMeter(), notice: control.NewParagraph("")}
	w.gallery = newGallery(w.showCheckpoint, w.keep)
	w.curves = canvas.NewRaster(w.drawCurves)
	w.curves.ScaleMode = canvas.ImageScaleFastest
	w.curves.SetMinSize(fyne.NewSize(400, 150))
	w.start = widget.NewButton("", w.startOrStop)
	w.fresh = widget.NewButtonWithIcon("New run", theme.ContentAddIcon(), w.newRun)
	w.open = &widget.Button{Text: "Open an earlier run…", Importance: widget.LowImportance, OnTapped: func() { host.AskFolder(runsFolder(), w.openRun) }}

	buttons := container.NewVBox(w.open, container.NewGridWithColumns(2, w.start, w.fresh))
	sidebar := container.NewBorder(nil, buttons, nil, nil, container.NewVScroll(w.form.content))
	right := container.NewBorder(nil, nil, widget.NewSeparator(), nil, control.Width(sidebarWidth, container.NewPadded(sidebar)))
	split := container.NewVSplit(w.curves, w.gallery.content)
	split.Offset = 0.35
	w.top = container.NewVBox(w.meter.Content, w.notice)
	w.content = container.NewBorder(nil, nil, nil, right, container.NewBorder(w.top, nil, nil, nil, split))
	w.newRun()
	return w
}

// Content is the workspace's one object for the window.
func (w *Workspace) Content() fyne.CanvasObject { return w.content }

// Shown offers the open study as the scans, unless the user has named others.
func (w *Workspace) Shown() {
	if open, typed := w.host.Study(), w.form.scans.Text; open != nil && w.run == nil && (typed == "" || typed == w.suggested) {
		w.suggested = open.Root
		w.form.scans.Display(open.Root)
	}
}

// Close stops the run, and waits until it has saved its place.
func (w *Workspace) Close() {
	if w.stop != nil {
		w.stop()
	}
	w.workers.Wait()
}

// background runs work on its own goroutine, and the function that it returns on the UI's.
func (w *Workspace) background(work func() (then func())) {
	w.workers.Go(func() { w.host.Do(work()) })
}

func (w *Workspace) say(importance widget.Importance, text string) {
	w.notice.Importance = importance
	w.notice.SetText(text)
	control.SetVisible(w.top, w.notice, text != "")
}

// failed shows an error, if there is one.
func (w *Workspace) failed(err error) bool {
	if err != nil {
		w.say(widget.DangerImportance, err.Error())
	}
	return err != nil
}

// newRun keeps the folders and the kind, since the next run is usually much like the last.
func (w *Workspace) newRun() {
	w.run, w.history = nil, &training.History{}
	w.form.chosen.From = nil
	w.gallery.reset("")
	w.meter.Display(hintNew, 0)
	w.say(widget.MediumImportance, "")
	w.refresh()
}

func (w *Workspace) openRun(folder string) {
	w.background(func() func() {
		job, err := training.Reopen(folder)
		var history *training.History
		if err == nil {
			history, err = job.ReadHistory()
		}
		return func() {
			if !w.failed(err) && w.stop == nil {
				w.showRun(job, history)
				w.showPlace()
			}
		}
	})
}

func (w *Workspace) showRun(job training.Job, history *training.History) {
	w.run, w.history = &job, history
	w.form.show(job)
	w.say(widget.MediumImportance, "")
	w.gallery.reset("Each sample: " + strings.Join(job.Settings.Panels(), ", "))
	w.gallery.add(job.Checkpoints()...)
	w.refresh()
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
	w.meter.Display(text+", in "+w.run.Output, float64(done)/float64(max(total, 1)))
}

func (w *Workspace) showCheckpoint(checkpoint training.Checkpoint) {
	job := *w.run
	w.refresh()
	w.background(func() func() {
		samples, err := job.Samples(checkpoint)
		return func() {
			if current, _ := w.gallery.checkpoint(); current == checkpoint && !w.failed(err) {
				w.gallery.showSamples(samples)
			}
		}
	})
}

func (w *Workspace) keep() {
	job := *w.run
	checkpoint, _ := w.gallery.checkpoint()
	w.background(func() func() {
		entry, err := job.Keep(checkpoint)
		return func() {
			if !w.failed(err) {
				w.host.UseModel(entry.Path)
				w.say(widget.SuccessImportance, fmt.Sprintf("The %s %s is in use, and stays in the Model menu.", entry.Kind, entry.Name))
			}
		}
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
	running := w.stop != nil
	w.start.Text, w.start.Icon, w.start.Importance = "Start", theme.MediaPlayIcon(), widget.HighImportance
	if running {
		w.start.Text, w.start.Icon, w.start.Importance = "Stop", theme.MediaStopIcon(), widget.MediumImportance
	} else if w.run != nil {
		w.start.Text = "Resume"
	}
	w.start.Refresh()
	_, chosen := w.gallery.checkpoint()
	control.SetEnabled(w.start, running || !w.finished())
	control.SetEnabled(w.fresh, !running && w.run != nil)
	control.SetEnabled(w.open, !running)
	control.SetEnabled(w.gallery.use, chosen)
	w.form.setEnabled(w.run == nil)
	w.curves.Refresh()
}
