package training

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fyne.io/fyne/v2/widget"

	"sonolens/app/training"
	"sonolens/inference/train"
	"sonolens/ui/control"
)

// showEvery keeps the drawing of curves from slowing the training.
const showEvery = time.Second

func (w *Workspace) startOrStop() {
	if w.stop != nil {
		w.stop()
		w.say(widget.MediumImportance, "Stopping after this step…")
		return
	}
	if w.failed(w.host.Flush()) {
		return
	}
	if w.run == nil {
		job, err := w.form.job()
		if w.failed(err) {
			return
		}
		w.showRun(job, &training.History{})
	}
	ctx, stop := context.WithCancel(context.Background())
	w.stop, w.warnings = stop, nil
	w.say(widget.MediumImportance, "")
	w.meter.Display("Reading the pictures…", 0)
	w.refresh()
	job := w.watched(*w.run)
	w.background(func() func() {
		_, err := job.Run(ctx)
		return func() { w.ended(err) }
	})
}

// watched gives a job the callbacks that show its progress.
func (w *Workspace) watched(job training.Job) training.Job {
	history, firstStep := w.history, 0
	var first, shown time.Time
	job.Threads = control.SpareThreads()
	job.Warn = func(message string) { w.host.Do(func() { w.warn(message) }) }
	job.OnSave = func(checkpoint training.Checkpoint) { w.host.Do(func() { w.gallery.add(checkpoint) }) }
	job.OnStep = func(record train.Record, total int) {
		history.Add(record)
		if time.Since(shown) < showEvery {
			return
		}
		shown = time.Now()
		text := fmt.Sprintf("Step %d of %d", record.Step, total)
		if firstStep == 0 {
			firstStep, first = record.Step, shown
		} else {
			text += ", " + timeLeft(shown.Sub(first).Minutes()/float64(record.Step-firstStep)*float64(total-record.Step))
		}
		w.host.Do(func() {
			w.meter.Display(text, float64(record.Step)/float64(total))
			w.curves.Refresh()
		})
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

// warn shows the first warning of a run, and counts the rest.
func (w *Workspace) warn(message string) {
	w.warnings = append(w.warnings, message)
	text := w.warnings[0]
	if more := len(w.warnings) - 1; more > 0 {
		text += fmt.Sprintf(" (and %d more warnings)", more)
	}
	w.say(widget.WarningImportance, text)
}

// ended gives the form back if the run never began, so that its cause can be put right.
func (w *Workspace) ended(err error) {
	w.stop()
	w.stop = nil
	if _, missing := training.Reopen(w.run.Output); missing != nil {
		w.newRun()
	} else {
		w.showPlace()
		w.refresh()
	}
	if errors.Is(err, context.Canceled) {
		w.say(widget.MediumImportance, "")
	} else {
		w.failed(err)
	}
}
