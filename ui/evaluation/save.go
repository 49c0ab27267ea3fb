package evaluation

import (
	"context"
	"errors"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/segmenter"
)

// savable is the results of either page.
type savable interface {
	Save(ctx context.Context, folder string, options evaluate.ReportOptions) error
}

func (w *Workspace) chooseFolder() {
	results, record := w.page().saved() // others may be on show by the time a folder is chosen
	w.host.AskFolder("", func(folder string) { w.askToSave(results, record, folder) })
}

func (w *Workspace) askToSave(results savable, record, folder string) {
	note, gallery := widget.NewEntry(), &widget.Check{Text: "Show some of the scans in the report", Checked: true}
	note.PlaceHolder = "A note for the top of the report"
	masks := &widget.Check{Text: "Also save the masks"}
	masks.Hidden = record != report.EvaluationFile
	fields, confirm := container.NewVBox(note, gallery, masks, widget.NewLabel("The results name each case by its file's name.")), "Save"
	if report.Holds(folder, record) {
		confirm = "Replace"
		fields.Add(&widget.Label{Text: "This folder holds the results of an earlier run.", Importance: widget.WarningImportance})
	}
	question := dialog.NewCustomConfirm("Save tables, plots and a report", confirm, "Cancel", fields, func(save bool) {
		if save {
			w.saveTo(results, folder, evaluate.ReportOptions{Note: note.Text, NoGallery: !gallery.Checked, Masks: masks.Checked})
		}
	}, w.host.Window)
	question.Resize(fyne.NewSize(460, 0))
	question.Show()
}

// savePlot saves the one on show, with the methods that the user leaves ticked.
func (p *scoresPage) savePlot() {
	s := p.sheet
	kind, choosesMethods := map[plotKind]evaluate.PlotKind{violins: evaluate.ViolinPlot, histograms: evaluate.HistogramPlot}[s.kind]
	if !choosesMethods {
		p.w.host.AskToSavePlot(p.w.task, "plot", func() (plots.Figure, error) { return *s.figure, nil })
		return
	}
	methods, ticks := s.result.MethodsAgainst(s.reference), &widget.CheckGroup{Horizontal: true}
	for _, method := range methods {
		ticks.Options, ticks.Selected = append(ticks.Options, method.Title()), append(ticks.Selected, method.Title())
	}
	p.w.host.AskToSavePlot(p.w.task, kind.String(), func() (plots.Figure, error) {
		chosen := slices.DeleteFunc(slices.Clone(methods), func(m outline.MethodName) bool { return !slices.Contains(ticks.Selected, m.Title()) })
		if len(chosen) == 0 {
			return plots.Figure{}, errors.New("tick at least one method")
		}
		return s.result.Plot(evaluate.Plot{Kind: kind, Reference: s.reference, Metrics: []evaluate.Metric{s.metric}, Methods: chosen})
	}, widget.NewFormItem("Methods", ticks))
}

func (p *scoresPage) hasPlot() bool { return p.sheet != nil && p.sheet.figure != nil }

func (p *sweepPage) savePlot() {
	figure := p.sweep.Figure(segmenter.Params{})
	p.w.host.AskToSavePlot(p.w.task, "heat-map", func() (plots.Figure, error) { return figure, nil })
}

func (p *sweepPage) hasPlot() bool {
	results, _ := p.saved()
	return results != nil
}

func (w *Workspace) saveTo(results savable, folder string, options evaluate.ReportOptions) {
	w.saving = true
	w.task.Say(widget.MediumImportance, "Saving…")
	w.refresh()
	w.host.Workers.Go(func(ctx context.Context) func() {
		err := results.Save(context.WithoutCancel(ctx), folder, options) // closing the window waits for it
		return func() {
			w.saving = false
			w.refresh()
			if !w.task.Failed(err) {
				w.task.Say(widget.SuccessImportance, "Saved in "+folder)
			}
		}
	})
}
