package evaluation

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/app/report"
	"sonolens/app/study"
	"sonolens/segmenter"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

const hintSweep = "Press Run to score every pair of values; then click a cell to put it on the sliders.\n" +
	"Values are a list such as 1,2,4 or a range FROM:TO:COUNT, with :log for equal factors.\n" +
	"Auto-tune also judges the best cell on another split."

// scope is the cases that a sweep takes. The zero value is the chosen split.
type scope struct {
	openCase bool
	reportOn string // a split to judge the best cell on
}

func (s scope) String() string {
	switch {
	case s.openCase:
		return "The open case"
	case s.reportOn != "":
		return "Auto-tune, report on " + s.reportOn
	}
	return "The whole split"
}

// axisFields choose one axis of the grid.
type axisFields struct {
	setting segmenter.Setting
	values  *control.Entry
	content fyne.CanvasObject
}

func newAxisFields(setting segmenter.Setting) *axisFields {
	a := &axisFields{values: control.NewEntry("")}
	choose := func(chosen segmenter.Setting) {
		a.setting = chosen
		a.values.Display(chosen.Spec().Sweep)
	}
	choice := control.NewChoice(segmenter.Settings(), segmenter.Setting.Title, choose)
	choice.Display(setting)
	choose(setting)
	a.content = container.NewHBox(control.Width(115, choice), control.Width(130, a.values))
	return a
}

// sweepPage shows a heat map of two settings.
type sweepPage struct {
	w      *Workspace
	sweep  *evaluate.Sweep // may be nil or unfinished
	axes   [2]*axisFields
	metric evaluate.Metric
	scope  scope

	scopes           *control.Choice[scope]
	figure           *control.Figure
	hint, conclusion *widget.Label
	content          *fyne.Container
}

func newSweepPage(w *Workspace) *sweepPage {
	p := &sweepPage{w: w, axes: [2]*axisFields{newAxisFields(segmenter.Alpha), newAxisFields(segmenter.Sigma)}}
	metric := control.NewChoice(evaluate.Metrics(), evaluate.Metric.Title, func(metric evaluate.Metric) { p.metric = metric })
	metric.Display(p.metric)
	p.scopes = control.NewChoice(nil, scope.String, func(chosen scope) { p.scope = chosen })
	p.figure = control.NewFigure(w.host.Workers, p.apply)
	p.hint, p.conclusion = &widget.Label{Alignment: fyne.TextAlignCenter}, control.NewParagraph("")
	bar := container.NewHBox(p.axes[0].content, widget.NewLabel("by"), p.axes[1].content, layout.NewSpacer(), control.Width(180, metric), control.Width(225, p.scopes))
	p.content = container.NewBorder(container.NewHScroll(container.NewPadded(bar)), p.conclusion, nil, nil, container.NewStack(p.figure, container.NewCenter(p.hint)))
	return p
}

func (p *sweepPage) clear(problem string) {
	scopes := []scope{{}, {openCase: true}}
	if p.w.study != nil {
		for _, split := range slices.DeleteFunc(p.w.study.Splits(), func(split string) bool { return split == study.AllSplits }) {
			scopes = append(scopes, scope{reportOn: split})
		}
	}
	p.scope = scope{}
	p.scopes.SetValues(scopes)
	p.scopes.Display(p.scope)
	p.hint.SetText(cmp.Or(problem, hintSweep))
	p.show(nil, "")
}

func (p *sweepPage) saved() (savable, string) {
	if p.sweep == nil || p.conclusion.Text == "" {
		return nil, report.SweepFile
	}
	return p.sweep, report.SweepFile
}

// follow frames the cell that has the sliders' settings.
func (p *sweepPage) follow() {
	if p.sweep != nil {
		p.figure.Display(new(p.sweep.Figure(p.w.settings.params())))
	}
}

// show has no conclusion for a sweep that is not finished.
func (p *sweepPage) show(sweep *evaluate.Sweep, conclusion string) {
	if p.sweep = sweep; sweep == nil {
		p.figure.Display(nil)
	}
	p.hint.Hidden = sweep != nil
	p.hint.Refresh()
	if conclusion != p.conclusion.Text {
		p.conclusion.SetText(conclusion)
		p.content.Layout.Layout(p.content.Objects, p.content.Size())
	}
	p.follow()
}

func (p *sweepPage) apply(cell int) {
	p.w.settings.setParams(p.sweep.Params(cell))
	message := "The sliders now have " + p.sweep.Describe(cell) + "."
	if size := p.sweep.Protocol.Size; size != 0 {
		message += " That was scored at " + sizeName(size) + "; Inspect keeps each scan's own size."
	}
	p.w.task.Display(message, 0)
}

func (p *sweepPage) plan() (evaluate.Plan, error) {
	plan := evaluate.Plan{Metric: p.metric, ReportOn: p.scope.reportOn}
	var problems []error
	for _, fields := range p.axes {
		axis, err := evaluate.NewAxis(fields.setting, fields.values.Text)
		plan.Axes, problems = append(plan.Axes, axis), append(problems, err)
	}
	return plan, cmp.Or(problems...)
}

func (p *sweepPage) job() evaluate.Job {
	settings, open := p.w.settings, p.w.study
	if p.scope.reportOn != "" && settings.chosen.split == study.AllSplits {
		settings.chosen.split = open.TuningSplit(p.scope.reportOn)
		settings.display()
	}
	job := p.w.job(settings.choices())
	if p.scope.openCase {
		index := min(max(p.w.host.Session.Index(), 0), len(open.Cases)-1)
		job.Study, job.Protocol.Split = open.Filter(func(c study.Case) bool { return c.Path == open.Cases[index].Path }), study.AllSplits
	} else {
		job.Journal = journal()
	}
	return job
}

func (p *sweepPage) run(earlier *evaluate.Record) {
	plan, err := p.plan()
	if earlier != nil && earlier.Plan != nil {
		plan, err, p.scope = *earlier.Plan, nil, scope{reportOn: earlier.Plan.ReportOn}
		p.scopes.Display(p.scope)
	}
	if p.w.task.Failed(err) {
		return
	}
	sweep := evaluate.Job.Sweep
	if plan.ReportOn != "" {
		sweep = evaluate.Job.Tune
	}
	job := repeating(p.job(), earlier)
	p.w.task.Start("Sweeping…", func(ctx context.Context, r workspace.Reporter) (func(), error) {
		job.Progress = r.Counter(casesDone)
		done, err := sweep(job, ctx, plan, func(soFar *evaluate.Sweep) { r.Post(func() { p.show(soFar, "") }) })
		if err != nil {
			return nil, err
		}
		done.ClearJournal()
		for _, failure := range done.Failures() {
			r.Warn(failure)
		}
		conclusion, census := done.Conclusion(), done.Census()
		return func() {
			p.show(done, conclusion)
			p.w.task.Display(census, 0)
			p.w.sayIfSame(done, earlier)
			p.w.follow()
		}, nil
	})
}
