package background

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// progressPeriod is long enough that repainting the window does not slow the work.
const progressPeriod = 250 * time.Millisecond

// Progress is how far a task has come.
type Progress struct {
	Text  string
	Share float64 // from 0 to 1
}

// A Task is a long job that the user watches and can stop.
type Task struct {
	job      *Job
	changed  func()
	progress Progress

	stop, stopWatching func() // nil unless it is running
}

// NewTask calls changed when the task starts, makes progress or ends.
func (w *Workers) NewTask(changed func()) *Task { return &Task{job: w.NewJob(), changed: changed} }

// Running is true from Start until the work's result is applied or dropped.
func (t *Task) Running() bool { return t.stop != nil }

// Progress is the latest that the work has reported.
func (t *Task) Progress() Progress { return t.progress }

// Start runs work in place of any in progress. text stands for its progress until it reports some.
func (t *Task) Start(text string, work func(context.Context, *Reporter) (apply func())) {
	t.end()
	stopped, stop := context.WithCancel(context.Background())
	reporter := &Reporter{workers: t.job.workers}
	reporter.Progress(text, 0)
	t.stop, t.progress = stop, Progress{Text: text}
	t.stopWatching = t.job.workers.Every(progressPeriod, func() {
		if latest := *reporter.latest.Load(); latest != t.progress {
			t.progress = latest
			t.changed()
		}
	})
	t.job.Start(func(awaited context.Context) func() {
		reporter.awaited = awaited
		ctx, cancel := context.WithCancel(stopped)
		defer cancel()
		defer context.AfterFunc(awaited, cancel)()
		apply := work(ctx, reporter)
		return func() {
			t.end()
			apply()
			t.changed()
		}
	})
	t.changed()
}

// Stop cancels the work, whose result is still applied: it may have saved its place, or have something to undo.
func (t *Task) Stop() {
	if t.Running() {
		t.stop()
	}
}

// Drop cancels the work, and forgets it at once.
func (t *Task) Drop() {
	t.job.Drop()
	t.end()
	t.changed()
}

func (t *Task) end() {
	if t.Running() {
		t.stop()
		t.stopWatching()
		t.stop, t.stopWatching = nil, nil
	}
}

// A Reporter is how a task's work speaks, from any goroutine.
type Reporter struct {
	workers *Workers
	awaited context.Context
	latest  atomic.Pointer[Progress]
}

// Progress is cheap, and may be called at any rate.
func (r *Reporter) Progress(text string, share float64) { r.latest.Store(&Progress{text, share}) }

// Counter returns a function that reports progress by a format such as "%d of %d cases".
func (r *Reporter) Counter(format string) func(done, total int) {
	return func(done, total int) {
		r.Progress(fmt.Sprintf(format, done, total), float64(done)/float64(max(total, 1)))
	}
}

// Post queues f for the owner's goroutine. It is left out if the task has been dropped or replaced by then.
func (r *Reporter) Post(f func()) { r.workers.postWhile(r.awaited, f) }
