package realism

import (
	"context"
	"errors"
	"fmt"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/realism/quiz"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

type quizPage struct {
	page
	w      *Workspace
	task   *workspace.Task
	report *reportView

	folder, realCount, each, seed, participant, cohort *control.Entry
	take, showResults                                  *widget.Button
}

func newQuizPage(w *Workspace) *quizPage {
	usual := quiz.DefaultJob()
	p := &quizPage{
		w: w, report: newReportView(), folder: control.NewEntry("New, or an earlier quiz"),
		realCount: newNumberEntry(usual.RealCount), each: newNumberEntry(usual.Each), seed: newNumberEntry(int(usual.Seed)),
		participant: control.NewEntry("The participant's"), cohort: control.NewEntry("Such as experts"),
	}
	p.task = w.newTask("Build a quiz", "Build a quiz from the sets on the right, or name the folder of one. Then each participant takes it.", p.prepare)
	p.take, p.showResults = widget.NewButton("Take the quiz", p.sit), widget.NewButton("Show results", p.score)
	p.page = page{
		title:   "Quiz",
		results: container.NewBorder(p.task.Content, nil, nil, nil, p.report.content),
		settings: container.NewVBox(
			pathRow("Quiz", p.folder, w.host.AskFolder),
			control.Row("Questions", container.NewGridWithColumns(2,
				container.NewBorder(nil, nil, nil, widget.NewLabel("real"), p.realCount),
				container.NewBorder(nil, nil, nil, widget.NewLabel("a set"), p.each))),
			control.Row("Seed", p.seed), widget.NewSeparator(), control.Row("Name", p.participant), control.Row("Cohort", p.cohort)),
		actions: container.NewVBox(p.task.Button, container.NewGridWithColumns(2, p.take, p.showResults)),
	}
	return p
}

func (p *quizPage) prepare(form *reader) workspace.Work {
	job := quiz.DefaultJob()
	job.Real, job.Synthetic, job.Exclude = p.w.sets.read(form)
	job.RealCount, job.Each, job.Seed = form.number("questions", p.realCount.Text), form.number("questions", p.each.Text), uint64(form.number("seed", p.seed.Text))
	job.Output = outputFolder(p.folder, "quiz")
	p.report.clear()
	return func(ctx context.Context, r workspace.Reporter) (func(), error) {
		job.Warn = r.Warn
		q, err := job.Run(ctx)
		return func() {
			p.task.Display(fmt.Sprintf("%d examples and %d questions are ready in %s", q.Examples, q.Questions, job.Output), 0)
		}, err
	}
}

// withFolder runs a short job on the quiz that the form names.
func (p *quizPage) withFolder(job func(folder string) (then func(), err error)) {
	if folder := text(p.folder); folder == "" {
		p.task.Failed(errors.New("build a quiz first, or name the folder of one"))
	} else {
		p.task.Say(widget.MediumImportance, "")
		p.task.Aside(func(context.Context) (func(), error) { return job(folder) })
	}
}

func (p *quizPage) sit() {
	participant, cohort := p.participant.Text, p.cohort.Text
	p.withFolder(func(folder string) (func(), error) {
		q, err := quiz.Open(folder)
		if err != nil {
			return nil, err
		}
		sitting, err := q.Sit(participant, cohort)
		return func() {
			p.report.clear()
			p.participant.Display("") // or the next participant would change these answers
			p.w.showSitting(true)
			p.w.sitting.begin(sitting)
		}, err
	})
}

func (p *quizPage) score() {
	p.withFolder(func(folder string) (func(), error) {
		results, err := quiz.ReadResults(folder)
		return func() {
			p.task.Display("The results of "+folder, 0)
			p.report.show(results)
		}, err
	})
}
