package background

import "context"

// A Job runs one piece of work at a time. A newer request cancels the one that is
// running and replaces any that is waiting, and a stale result is dropped.
type Job struct {
	workers *Workers
	cancel  context.CancelFunc // nil when idle
	next    Work
	dropped bool
}

// NewJob returns an idle job.
func (w *Workers) NewJob() *Job { return &Job{workers: w} }

// Awaited reports whether a result is on its way that will be applied.
func (j *Job) Awaited() bool { return j.cancel != nil && !j.dropped }

// Start runs work once the job's earlier work has returned.
func (j *Job) Start(work Work) {
	j.dropped = false
	if j.cancel != nil {
		j.cancel()
		j.next = work
		return
	}
	ctx, cancel := context.WithCancel(j.workers.ctx)
	j.cancel = cancel
	j.workers.Go(func(context.Context) func() {
		apply := work(ctx)
		return func() {
			stale, next := ctx.Err() != nil, j.next
			cancel()
			j.cancel, j.next = nil, nil
			if next != nil {
				j.Start(next)
			} else if !stale && apply != nil {
				apply()
			}
		}
	})
}

// Drop cancels what is running or waiting.
func (j *Job) Drop() {
	j.next, j.dropped = nil, true
	if j.cancel != nil {
		j.cancel()
	}
}
