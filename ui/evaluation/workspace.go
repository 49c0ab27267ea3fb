// Package evaluation is the Evaluate workspace: it scores the open study and shows the table, the violins and the cases.
package evaluation

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter"
)

// Host is what the workspace needs of the window around it.
type Host struct {
	Window fyne.Window
	// Do queues a function for the UI goroutine, without waiting for it.
	Do func(func())
	// Study is the open study, or nil.
	Study func() *study.Study
	// Params are the Inspect sliders' settings.
	Params func() segmenter.Params
	// Translator blocks while the model loads. The translator is shared and is not closed here.
	Translator func(context.Context) (*inference.Translator, error)
	// OpenCase shows one of the study's cases.
	OpenCase func(index int)
}

const (
	paperSettings  = "Paper's settings"
	sliderSettings = "Inspect sliders"

	hintNoStudy = "Open a folder of scans with their masks, then come back here to score it."
	hintNoMasks = "No scan here has a mask to score against.\nPut NAME_mask.png beside each NAME.png and open the folder again."
	hintReady   = "Press Run to score MorphGAC on each scan's translation, from one click in each traced mask.\n" +
		"The raw scan and a blank image are scored beside it, as controls."
	hintRunning = "Scoring the cases…"
)

// Workspace evaluates the host's study. Its methods are for the UI goroutine, and only Close waits.
type Workspace struct {
	host       Host
	background *background
	study      *study.Study
	cancelRun  context.CancelFunc // nil unless a run is in progress
	saving     bool

	split, settings *widget.Select
	run, save       *widget.Button
	progress        *widget.ProgressBar
	status, hint    *widget.Label
	results         *results
	content         fyne.CanvasObject
}

// New builds the workspace. It asks nothing of the host before Shown or Run.
func New(host Host) *Workspace {
	w := &Workspace{host: host, background: newBackground(host.Do)}
	w.results = newResults(w.background, host.OpenCase)
	w.split = widget.NewSelect(nil, nil)
	w.split.PlaceHolder = "validation" // sets its width
	w.split.Selected = evaluate.AllSplits
	w.settings = widget.NewSelect([]string{paperSettings, sliderSettings}, nil)
	w.settings.PlaceHolder, w.settings.Selected = paperSettings, paperSettings
	w.split.OnChanged = func(string) { w.noteChangedChoices() }
	w.settings.OnChanged = w.split.OnChanged
	w.run = widget.NewButton("", w.runOrCancel)
	w.save = widget.NewButtonWithIcon("Save results…", theme.DocumentSaveIcon(), w.chooseFolder)
	w.progress = widget.NewProgressBar()
	w.progress.TextFormatter = w.progressText
	w.status = &widget.Label{Truncation: fyne.TextTruncateEllipsis}
	w.hint = &widget.Label{Alignment: fyne.TextAlignCenter}

	bar := container.NewBorder(nil, nil,
		container.NewHBox(widget.NewLabel("Split"), w.split, w.settings, w.run),
		container.NewHBox(w.results.against, w.save),
		container.NewStack(w.status, w.progress))
	w.content = container.NewBorder(container.NewPadded(bar), nil, nil, nil,
		container.NewStack(container.NewCenter(w.hint), w.results.content))
	w.refresh()
	return w
}

// Content is the workspace's one object for the window.
func (w *Workspace) Content() fyne.CanvasObject { return w.content }

// Shown catches up with the host. Another study cancels the run and clears the results.
func (w *Workspace) Shown() {
	if current := w.host.Study(); current != w.study {
		w.stop()
		w.study = current
		w.results.show(nil)
		w.say(widget.MediumImportance, "")
		if current != nil {
			w.split.SetOptions(evaluate.Splits(current))
			w.split.SetSelected(evaluate.DefaultSplit(current))
		}
		w.refresh()
	}
	w.noteChangedChoices()
}

// Run starts an evaluation, in place of any that is in progress.
func (w *Workspace) Run() {
	w.Shown()
	if !w.hasMasks() {
		return
	}
	w.stop()
	ctx, cancel := context.WithCancel(w.background.ctx)
	w.cancelRun = cancel
	w.progress.Value = 0
	w.say(widget.MediumImportance, "")
	w.refresh()

	job := evaluate.Job{
		Study: w.study, Protocol: w.protocol(), Progress: w.progressReporter(ctx),
		Translator: func(ctx context.Context) (evaluate.Translator, error) { return w.host.Translator(ctx) },
	}
	w.background.start(ctx, func() func() {
		result, err := job.Run(ctx)
		if err != nil {
			return func() { w.finish(nil, err) }
		}
		prepared := newReport(result)
		return func() { w.finish(prepared, nil) }
	})
}

// Close cancels what is running and waits for it. A save that has begun is completed.
func (w *Workspace) Close() { w.background.close() }

func (w *Workspace) runOrCancel() {
	if w.cancelRun == nil {
		w.Run()
		return
	}
	w.stop()
	w.say(widget.MediumImportance, "Cancelled.")
	w.refresh()
}

func (w *Workspace) stop() {
	if w.cancelRun != nil {
		w.cancelRun()
		w.cancelRun = nil
	}
}

func (w *Workspace) finish(prepared *report, err error) {
	w.stop()
	if err != nil {
		w.say(widget.DangerImportance, err.Error())
	} else {
		w.results.show(prepared)
		w.noteChangedChoices()
	}
	w.refresh()
}

func (w *Workspace) protocol() evaluate.Protocol {
	protocol := evaluate.PaperProtocol()
	protocol.Split = w.split.Selected
	if w.settings.Selected == sliderSettings {
		// The sliders are in the pixels of the scan as Inspect shows it.
		protocol.Params, protocol.Size = w.host.Params(), 0
	}
	return protocol
}

// noteChangedChoices keeps old results from passing for those of the present choices.
func (w *Workspace) noteChangedChoices() {
	const changed = "The choices have changed since these results. Run again."
	if shown := w.results.report; shown != nil && shown.Protocol != w.protocol() {
		w.say(widget.WarningImportance, changed)
	} else if w.status.Text == changed {
		w.say(widget.MediumImportance, "")
	}
}

// progressReporter keeps at most one update waiting for the UI goroutine, which takes the newest count.
func (w *Workspace) progressReporter(ctx context.Context) func(done, total int) {
	var waiting atomic.Pointer[[2]int]
	return func(done, total int) {
		if waiting.Swap(&[2]int{done, total}) != nil {
			return
		}
		w.background.deliver(ctx, func() {
			count := waiting.Swap(nil)
			w.progress.Max = float64(count[1])
			w.progress.SetValue(float64(count[0]))
		})
	}
}

func (w *Workspace) progressText() string {
	if w.progress.Value == 0 {
		return "Starting…"
	}
	return fmt.Sprintf("%.0f of %.0f cases", w.progress.Value, w.progress.Max)
}

func (w *Workspace) say(importance widget.Importance, message string) {
	w.status.Importance = importance
	w.status.SetText(message)
}

func (w *Workspace) hasMasks() bool {
	return w.study != nil && slices.ContainsFunc(w.study.Cases, func(c study.Case) bool { return len(c.MaskPaths) > 0 })
}

// refresh makes the controls match the state.
func (w *Workspace) refresh() {
	running, ready, hasResults := w.cancelRun != nil, w.hasMasks(), w.results.report != nil
	w.run.Text, w.run.Icon, w.run.Importance = "Run", theme.MediaPlayIcon(), widget.HighImportance
	switch {
	case w.study == nil:
		w.hint.Text = hintNoStudy
	case !ready:
		w.hint.Text = hintNoMasks
	case running:
		w.hint.Text = hintRunning
		w.run.Text, w.run.Icon, w.run.Importance = "Cancel", theme.CancelIcon(), widget.MediumImportance
	default:
		w.hint.Text = hintReady
	}
	setEnabled(w.run, ready)
	setEnabled(w.split, ready && !running)
	setEnabled(w.settings, ready && !running)
	setEnabled(w.results.against, hasResults)
	setEnabled(w.save, hasResults && !w.saving)
	setVisible(w.progress, running)
	setVisible(w.status, !running)
	setVisible(w.hint, !hasResults)
	setVisible(w.results.content, hasResults)
	w.content.Refresh()
}

func setEnabled(control fyne.Disableable, enabled bool) {
	if enabled {
		control.Enable()
	} else {
		control.Disable()
	}
}

func setVisible(object fyne.CanvasObject, visible bool) {
	if visible {
		object.Show()
	} else {
		object.Hide()
	}
}
