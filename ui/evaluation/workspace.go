// Package evaluation is the Evaluate workspace: it scores the open study, follows the sliders, and sweeps their settings.
package evaluation

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app"
	"sonolens/app/evaluate"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/ui/control"
)

// Host is what the workspace needs of the window around it.
type Host struct {
	Window fyne.Window
	// Do queues a function for the UI goroutine, without waiting for it.
	Do func(func())
	// AskFolder lets the user choose a folder.
	AskFolder func(chosen func(string))
	// Study is the open study, or nil.
	Study func() *study.Study
	// CaseIndex is the case that Inspect shows, and OpenCase goes there to show another.
	CaseIndex func() int
	OpenCase  func(index int)
	// Params and SetParams are the Inspect sliders.
	Params    func() segmenter.Params
	SetParams func(segmenter.Params)
	// Annotator is whose annotations are open. Flush puts their edits on the disk.
	Annotator func() string
	Flush     func() error
	// Model says which translator is in use.
	Model func() inference.Options
	// Translator and Assistant block while a model loads. The models are shared and are not closed here.
	Translator func(context.Context) (evaluate.Translator, error)
	Assistant  func(context.Context) (evaluate.Assistant, error)
}

const (
	sidebarWidth = 290

	hintNoStudy = "Open a folder of scans with their masks, then come back here to score it."
	hintNoMasks = "No scan here has a mask to score against.\nPut NAME_mask.png beside each NAME.png and open the folder again."
)

// page is one of the workspace's two tabs.
type page interface {
	// run starts the page's job, or repeats an earlier one if that is not nil.
	run(earlier *evaluate.Record)
	// follow catches up with the settings.
	follow()
	// clear forgets the results. problem, unless empty, says why there can be none.
	clear(problem string)
	// saved returns the results to save, or nil, and the name of their record.
	saved() (results savable, record string)
}

// Workspace evaluates the host's study. Its methods are for the UI goroutine, and only Close waits.
type Workspace struct {
	host       Host
	background *control.Background
	study      *study.Study
	cache      *evaluate.Cache
	saving     bool

	runner           *runner
	settings         *settings
	scores           *scoresPage
	sweep            *sweepPage
	tabs             *container.AppTabs
	run, save, again *widget.Button
	content          fyne.CanvasObject
}

// New builds the workspace. It asks nothing of the host before Shown.
func New(host Host) *Workspace {
	w := &Workspace{host: host, background: control.NewBackground(host.Do)}
	w.runner = newRunner(w.background, w.refresh)
	w.settings = newSettings(host, w.follow)
	w.scores, w.sweep = newScoresPage(w), newSweepPage(w)
	w.tabs = container.NewAppTabs(container.NewTabItem("Scores", w.scores.content), container.NewTabItem("Sweep", w.sweep.content))
	w.tabs.OnSelected = func(*container.TabItem) { w.follow() }
	w.run = widget.NewButton("", w.runOrCancel)
	w.save = widget.NewButtonWithIcon("Save results…", theme.DocumentSaveIcon(), w.chooseFolder)
	w.again = &widget.Button{Text: "Repeat a saved run…", Importance: widget.LowImportance, OnTapped: func() { host.AskFolder(w.repeat) }}

	buttons := container.NewVBox(w.again, container.NewGridWithColumns(2, w.run, w.save))
	sidebar := container.NewBorder(nil, buttons, nil, nil, container.NewVScroll(w.settings.content))
	right := container.NewBorder(nil, nil, widget.NewSeparator(), nil, control.Width(sidebarWidth, container.NewPadded(sidebar)))
	w.content = container.NewBorder(nil, nil, nil, right, container.NewBorder(nil, w.runner.content, nil, nil, w.tabs))
	w.scores.clear(hintNoStudy)
	w.sweep.clear(hintNoStudy)
	w.refresh()
	return w
}

// Content is the workspace's one object for the window.
func (w *Workspace) Content() fyne.CanvasObject { return w.content }

// Shown catches up with the host. Another study cancels the run and clears the results.
func (w *Workspace) Shown() {
	if current := w.host.Study(); current != w.study {
		w.study, w.cache = current, &evaluate.Cache{}
		w.runner.stop("")
		w.scores.clear(w.problem())
		w.sweep.clear(w.problem())
		w.settings.setStudy(current)
	}
	if err := errors.Join(w.host.Flush(), w.settings.presets.Reload()); err != nil {
		w.runner.say(widget.WarningImportance, err.Error())
	}
	w.scores.noteEdits()
	w.follow()
}

// Close cancels what is running and waits for it. A save that has begun is completed.
func (w *Workspace) Close() { w.background.Close() }

// problem says why nothing can be run, or is empty.
func (w *Workspace) problem() string {
	switch {
	case w.study == nil:
		return hintNoStudy
	case !slices.ContainsFunc(w.study.Cases, func(c study.Case) bool { return len(c.MaskPaths) > 0 }):
		return hintNoMasks
	}
	return ""
}

func (w *Workspace) page() page { return []page{w.scores, w.sweep}[w.tabs.SelectedIndex()] }

func (w *Workspace) follow() {
	w.settings.display()
	w.page().follow()
	w.refresh()
}

func (w *Workspace) runOrCancel() {
	if w.runner.busy() && !w.runner.following {
		w.runner.stop("Cancelled. Run it again to go on from there.")
	} else {
		w.page().run(nil)
	}
}

// job is the study under the present choices.
func (w *Workspace) job(chosen choices) evaluate.Job {
	protocol := evaluate.PaperProtocol()
	protocol.Methods = []evaluate.Method{chosen.method, evaluate.Scan}
	protocol.Split, protocol.Size, protocol.Params, protocol.Annotator = chosen.split, chosen.size, chosen.params, chosen.annotator
	return evaluate.Job{
		Study: w.study, Protocol: protocol, MaskFolder: chosen.folder, Cache: w.cache,
		Translator: w.host.Translator, Assistant: w.host.Assistant, Range: chosen.model.Range,
	}
}

// journal lets a long run go on after a cancellation, or after the window was closed.
func journal() evaluate.Journal {
	return evaluate.Journal{Folder: filepath.Join(app.Home(), "progress")}
}

// refresh makes the buttons match the state.
func (w *Workspace) refresh() {
	text, icon, importance := "Run", theme.MediaPlayIcon(), widget.HighImportance
	if w.runner.busy() && !w.runner.following {
		text, icon, importance = "Cancel", theme.CancelIcon(), widget.MediumImportance
	}
	if w.run.Text != text {
		w.run.Text, w.run.Icon, w.run.Importance = text, icon, importance
		w.run.Refresh()
	}
	results, _ := w.page().saved()
	control.SetEnabled(w.run, w.problem() == "")
	control.SetEnabled(w.again, w.problem() == "")
	control.SetEnabled(w.save, results != nil && !w.saving)
}
