package evaluation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/background"
	"sonolens/app/evaluate"
	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/app/session"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

const hintScores = "Press Run to score each scan's outline against its traced mask.\n" +
	"MorphGAC starts from one click in the mask,\nand is also scored on the raw scan and a blank image, as controls.\n" +
	"After that the plots follow the sliders."

// scoresPage shows an evaluation, and makes it again when the settings change.
type scoresPage struct {
	w                  *Workspace
	result, kept       *evaluate.Result // either may be nil
	made, asked        choices          // those of the result, and of the last run that was started
	wanted             viewOptions
	sheet              *sheet
	preparing, opening *background.Job

	kind                  *control.Choice[plotKind]
	metric                *control.Choice[evaluate.Metric]
	reference             *control.Choice[evaluate.Reference]
	versus, label         *control.Choice[string]
	keep                  *widget.Button
	figure                *control.Figure
	table, verdict, cases *control.Table
	hint, remarks         *widget.Label

	bar, versusBox, labelBox, plot, middle, results, content *fyne.Container
}

func newScoresPage(w *Workspace) *scoresPage {
	p := &scoresPage{w: w, wanted: viewOptions{kind: violins, reference: evaluate.Traced, column: 1}, preparing: w.host.Workers.NewJob(), opening: w.host.Workers.NewJob()}
	p.label = control.NewChoice(nil, func(label string) string { return cmp.Or(label, "Mean over labels") }, setter(&p.wanted.label, p.prepare))
	p.labelBox = control.Width(160, p.label)
	p.kind = control.NewChoice(nil, func(kind plotKind) string { return string(kind) }, setter(&p.wanted.kind, p.prepare))
	p.metric = control.NewChoice(nil, evaluate.Metric.Title, setter(&p.wanted.metric, p.prepare))
	against := func(reference evaluate.Reference) string { return "Against the " + reference.Title() }
	p.reference = control.NewChoice(evaluate.References(), against, setter(&p.wanted.reference, p.prepare))
	p.versus = control.NewChoice(nil, func(label string) string { return "Versus " + label }, setter(&p.wanted.versus, p.prepare))
	p.keep = widget.NewButton("Keep to compare", p.keepRun)
	p.versusBox = control.Width(170, p.versus)
	p.bar = container.NewHBox(
		control.Width(140, p.kind), control.Width(180, p.metric), p.labelBox, control.Width(235, p.reference), p.versusBox, layout.NewSpacer(), p.keep)

	p.figure = control.NewFigure(w.host.Workers, p.open)
	p.table, p.verdict, p.cases = control.NewTable(), control.NewTable(), control.NewTable()
	p.verdict.Whole = true
	p.cases.OnRow, p.cases.OnHeading = func(row int) { p.open(p.sheet.cases[row].Index) }, p.sortBy
	p.remarks = &widget.Label{Wrapping: fyne.TextWrapWord, SizeName: theme.SizeNameCaptionText}
	p.plot = container.NewStack(p.figure, p.table)
	p.middle = container.NewBorder(nil, container.NewVBox(p.verdict, p.remarks), nil, nil, p.plot)
	panes := container.NewHSplit(p.cases, p.middle)
	panes.Offset = 0.38
	p.results = container.NewBorder(container.NewHScroll(container.NewPadded(p.bar)), nil, nil, nil, panes)
	p.hint = &widget.Label{Alignment: fyne.TextAlignCenter}
	p.content = container.NewStack(container.NewCenter(p.hint), p.results)
	return p
}

func (p *scoresPage) clear(problem string) {
	p.preparing.Drop()
	p.opening.Drop()
	p.result, p.kept, p.sheet = nil, nil, nil
	p.figure.Display(nil)
	p.hint.SetText(cmp.Or(problem, hintScores))
	p.hint.Show()
	control.SetVisible(p.content, p.results, false)
}

func (p *scoresPage) saved() (savable, string) {
	if p.result == nil {
		return nil, report.EvaluationFile
	}
	return p.result, report.EvaluationFile
}

func (p *scoresPage) run(earlier *evaluate.Record) { p.start(false, earlier) }

// follow gives way to a job that the user started, and catches up when that ends.
func (p *scoresPage) follow() {
	now, task := p.w.settings.choices(), p.w.task
	if p.result != nil && p.made != now && (!task.Running() || task.Following() && p.asked != now) {
		p.start(true, nil)
	}
}

// noteEdits has masks scored again that may have changed elsewhere: annotations, a folder's, or an assistant's.
func (p *scoresPage) noteEdits() {
	if !p.made.method.GrowsFromSeeds() || p.made.reference != "" {
		p.made = choices{}
	}
}

func (p *scoresPage) start(following bool, earlier *evaluate.Record) {
	p.asked = p.w.settings.choices()
	job, start := repeating(p.w.job(p.asked), earlier), p.w.task.Follow
	if !following {
		job.Journal, start = journal(), p.w.task.Start
	}
	start("Scoring…", func(ctx context.Context, r workspace.Reporter) (func(), error) {
		job.Progress = r.Counter(casesDone)
		result, err := job.Run(ctx)
		if err != nil {
			return nil, err
		}
		result.ClearJournal()
		if warning := result.Warning(); warning != "" {
			r.Warn(warning)
		}
		return func() {
			p.result, p.made = result, p.asked
			p.prepare()
			p.w.task.Display("The scores follow the settings. Click a case to open it.", 0)
			p.w.sayIfSame(result, earlier)
			p.w.follow()
		}, nil
	})
}

// open shows one of the study's cases in Inspect, with the clicks and the outline that were scored, by the method that the cases are sorted by.
func (p *scoresPage) open(index int) {
	host, result, reference := p.w.host, p.sheet.result, p.sheet.reference
	host.Session.Select(index)
	host.ShowInspect()
	place := slices.IndexFunc(result.Cases, func(c evaluate.Case) bool { return c.Index == index })
	if place < 0 {
		return
	}
	c, method := &result.Cases[place], result.MethodsAgainst(reference)[max(p.sheet.column-1, 0)]
	scored := session.Scored{Frame: c.Frame, Title: fmt.Sprintf("%s, Dice %.3f", method.Title(), c.Score(reference, method, evaluate.Dice))}
	if size := result.Protocol.Size; size != 0 {
		scored.Title += " at " + sizeName(size)
	}
	if method.Uses(outline.UsesClicks) {
		scored.Clicks = c.Clicks
	}
	if method.GrowsFromSeeds() {
		scored.On = method.Spec().On
	}
	p.opening.Start(func(ctx context.Context) func() {
		var err error
		scored.Mask, err = result.Outline(ctx, c, method)
		return func() {
			if !host.Session.Warn(err) && scored.Mask != nil {
				host.Session.ShowScored(index, scored)
			}
		}
	})
}

func (p *scoresPage) keepRun() {
	p.kept, p.wanted.versus = p.result, keptLabel
	p.w.task.Display("Kept. Change a setting, and the table tests the new run against this one.", 0)
	p.prepare()
}

func (p *scoresPage) sortBy(column int) {
	if column < len(p.sheet.caseLines[0])-1 {
		p.wanted.column, p.wanted.reversed = column, column == p.sheet.column && !p.sheet.reversed
		p.cases.ScrollToTop()
		p.prepare()
	}
}

// prepare makes the sheet in the background, since resampling a large study takes a while.
func (p *scoresPage) prepare() {
	result, kept, wanted := p.result, p.kept, p.wanted
	p.preparing.Start(func(context.Context) func() {
		made := newSheet(result, kept, wanted)
		return func() { p.show(made) }
	})
}

func (p *scoresPage) show(s *sheet) {
	p.sheet = s
	p.kind.SetValues(s.kinds)
	p.kind.Display(s.kind)
	p.label.SetValues(append([]string{""}, s.labels...))
	p.label.Display(s.label)
	control.SetVisible(p.bar, p.labelBox, len(s.labels) > 0)
	p.metric.SetValues(s.metrics)
	p.metric.Display(s.metric)
	p.reference.Display(s.reference)
	p.versus.SetValues(s.others)
	p.versus.Display(s.versus)
	control.SetVisible(p.bar, p.versusBox, s.kind == paired)
	control.SetVisible(p.plot, p.figure, s.figure != nil)
	control.SetVisible(p.plot, p.table, s.figure == nil)
	if p.figure.Display(s.figure); s.figure == nil {
		p.table.Display(s.table)
	}
	p.verdict.Display(s.verdict)
	p.cases.Display(s.caseLines)
	control.SetText(p.remarks, s.remarks)
	p.hint.Hide()
	p.w.refresh()
	control.SetVisible(p.content, p.results, true)
	p.middle.Layout.Layout(p.middle.Objects, p.middle.Size()) // the verdict may have another height
}
