// Package evaluation is the Evaluate workspace: it scores the open study, follows the sliders, and sweeps their settings.
package evaluation

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/evaluate"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

const (
	sidebarWidth = 290
	casesDone    = "%d of %d cases"

	hintRun     = "Choose a method and a split on the right, and run."
	hintNoStudy = "Open a folder of scans with their masks, then come back here to score it."
	hintNoMasks = "No scan here has a mask to score against.\nOutline some and mark them done, or put NAME_mask.png beside each NAME.png and open the folder again."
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
	// savePlot asks where to save the plot on show, if hasPlot.
	savePlot()
	hasPlot() bool
}

// Workspace evaluates the session's study.
type Workspace struct {
	hadProblem bool

	host   workspace.Host
	study  *study.Study
	cache  *evaluate.Cache
	saving bool

	task              *workspace.Task
	settings          *settings
	scores            *scoresPage
	sweep             *sweepPage
	tabs              *container.AppTabs
	save, again, plot *widget.Button
	content           fyne.CanvasObject
}

// New builds the workspace.
func New(host workspace.Host) *Workspace {
	w := &Workspace{host: host}
	w.task = workspace.NewTask(host, "Run", hintRun, func() { w.page().run(nil) })
	w.task.Stopped, w.task.OnChanged = "Stopped. Run it again to go on from there.", w.refresh
	w.settings = newSettings(host, w.follow)
	w.scores, w.sweep = newScoresPage(w), newSweepPage(w)
	w.tabs = container.NewAppTabs(container.NewTabItem("Scores", w.scores.content), container.NewTabItem("Sweep", w.sweep.content))
	w.tabs.OnSelected = func(*container.TabItem) { w.follow() }
	w.save = widget.NewButtonWithIcon("Save results…", theme.DocumentSaveIcon(), w.chooseFolder)
	w.again = &widget.Button{Text: "Repeat a saved run…", Importance: widget.LowImportance, OnTapped: func() { host.AskFolder("", w.repeat) }}

	w.plot = &widget.Button{Text: "Save plot…", Importance: widget.LowImportance, OnTapped: func() { w.page().savePlot() }}

	buttons := container.NewVBox(container.NewBorder(nil, nil, nil, w.plot, w.again), container.NewGridWithColumns(2, w.task.Button, w.save))
	w.content = workspace.Layout(container.NewBorder(w.task.Content, nil, nil, nil, w.tabs), sidebarWidth, w.settings.content, buttons)
	w.scores.clear(hintNoStudy)
	w.sweep.clear(hintNoStudy)
	w.refresh()
	return w
}

// Content is the workspace's one object for the window.
func (w *Workspace) Content() fyne.CanvasObject { return w.content }

// Shown catches up with the host. Another study cancels the run and clears the results.
func (w *Workspace) Shown() {
	if current := w.host.Session.Study(); current != w.study || w.hadProblem {
		w.study, w.cache = current, &evaluate.Cache{}
		w.hadProblem = w.problem() != "" // which marking a case done may end
		w.task.Reset(hintRun)
		w.scores.clear(w.problem())
		w.sweep.clear(w.problem())
		w.settings.setStudy(current)
	}
	if err := errors.Join(w.host.Session.Flush(), w.settings.presets.Reload()); err != nil {
		w.task.Say(widget.WarningImportance, err.Error())
	}
	w.scores.noteEdits()
	w.follow()
}

// problem says why nothing can be run, or is empty.
func (w *Workspace) problem() string {
	switch {
	case w.study == nil:
		return hintNoStudy
	case slices.ContainsFunc(w.study.Cases, func(c study.Case) bool { return len(c.MaskPaths) > 0 }):
		return ""
	}
	for i := range w.study.Cases {
		if w.host.Session.Summary(i).State == annotation.Done {
			return ""
		}
	}
	return hintNoMasks
}

func (w *Workspace) page() page { return []page{w.scores, w.sweep}[w.tabs.SelectedIndex()] }

func (w *Workspace) follow() {
	w.settings.display()
	w.page().follow()
	w.refresh()
}

// job is the study under the present choices.
func (w *Workspace) job(chosen choices) evaluate.Job {
	protocol := evaluate.PaperProtocol()
	protocol.Corrections = chosen.corrections
	protocol.Methods, protocol.On = []outline.MethodName{chosen.method, cmp.Or(chosen.method.Spec().Control, outline.Scan)}, chosen.on
	protocol.Split, protocol.Size, protocol.Params, protocol.Annotator = chosen.split, chosen.size, chosen.params, chosen.annotator
	if protocol.Reference = chosen.reference; chosen.labels != "" {
		protocol.Labels = []string{chosen.labels}
	}
	return evaluate.Job{
		Study: w.study, Protocol: protocol, MaskFolder: chosen.folder, Cache: w.cache,
		Range:      chosen.model.Range,
		Translator: func(ctx context.Context) (pipeline.Translator, error) { return w.host.Session.Translator(ctx) },
		Assistant:  func(ctx context.Context) (pipeline.Predictor, error) { return w.host.Session.Assistant(ctx) },
	}
}

// journal lets a long run go on after a cancellation, or after the window was closed.
func journal() batch.Journal {
	return batch.Journal{Folder: filepath.Join(app.Home(), batch.ProgressFolder)}
}

// refresh makes the buttons match the state.
func (w *Workspace) refresh() {
	results, _ := w.page().saved()
	control.SetEnabled(w.task.Button, w.problem() == "")
	control.SetEnabled(w.again, w.problem() == "")
	control.SetEnabled(w.plot, w.page().hasPlot())
	control.SetEnabled(w.save, results != nil && !w.saving)
}
