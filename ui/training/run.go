package training

import (
	"context"
	"fmt"
	"strings"
	"time"

	"sonolens/app/training"
	"sonolens/inference/train"
	"sonolens/ui/workspace"
)

// showEvery keeps the drawing of curves from slowing the training.
const showEvery = time.Second

func (w *Workspace) start() {
	if w.run == nil {
		job, err := w.form.job()
		if w.task.Failed(err) {
			return
		}
		w.showRun(job, &training.History{})
	}
	job, history := *w.run, w.history
	w.task.Start("Reading the pictures…", func(ctx context.Context, r workspace.Reporter) (func(), error) {
		_, err := w.watched(job, history, r).Run(ctx)
		return func() {}, err
	})
}

// watched gives a job the callbacks that show its progress.
func (w *Workspace) watched(job training.Job, history *training.History, r workspace.Reporter) training.Job {
	firstStep, device := 0, ""
	var first, shown time.Time
	job.Threads = workspace.SpareThreads()
	job.Warn = r.Warn
	job.OnStart = func(placement string) { device, _, _ = strings.Cut(placement, " (") }
	job.OnSave = func(checkpoint training.Checkpoint) { r.Post(func() { w.gallery.add(checkpoint) }) }
	job.OnStep = func(record train.Record, total int) {
		history.Add(record)
		if time.Since(shown) < showEvery {
			return
		}
		shown = time.Now()
		text := fmt.Sprintf("Step %d of %d on %s", record.Step, total, device)
		if firstStep == 0 {
			firstStep, first = record.Step, shown
		} else {
			text += ", " + timeLeft(shown.Sub(first).Minutes()/float64(record.Step-firstStep)*float64(total-record.Step))
		}
		r.Progress(text, float64(record.Step)/float64(total))
		r.Post(w.curves.Refresh)
	}
	return job
}

func timeLeft(minutes float64) string {
	const hour = 60
	if minutes > 2*hour {
		return fmt.Sprintf("about %.0f hours left", minutes/hour)
	}
	return fmt.Sprintf("about %.0f min left", max(minutes, 1))
}

// ended gives the form back if the run never began, so that its cause can be put right.
func (w *Workspace) ended() {
	if _, missing := training.Reopen(w.run.Output); missing != nil {
		w.newRun()
		w.task.Display(hintNew, 0)
	} else {
		w.showPlace()
	}
}
