package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// work runs off the session's goroutine on a snapshot, and returns what to do with its result back on it, or nil.
type work func(ctx context.Context) (apply func())

// workers runs the session's background work. Its methods are called on the session's goroutine.
type workers struct {
	post    func(func())
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	pending int // results that have yet to come back
}

// spawn runs work whose result is wanted whatever happens meanwhile.
func (w *workers) spawn(ctx context.Context, do work) {
	if w.ctx.Err() != nil {
		return
	}
	w.pending++
	w.running.Go(func() {
		apply := do(ctx)
		w.post(func() {
			if w.pending--; apply != nil && w.ctx.Err() == nil {
				apply()
			}
		})
	})
}

// every calls tick until the returned function is called. Ticks never pile up behind a busy window.
func (w *workers) every(period time.Duration, tick func()) (stop func()) {
	ctx, stop := context.WithCancel(w.ctx)
	w.running.Go(func() {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		var waiting atomic.Bool
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			if !waiting.Swap(true) {
				w.post(func() {
					if waiting.Store(false); ctx.Err() == nil {
						tick()
					}
				})
			}
		}
	})
	return stop
}

// A job runs one piece of work at a time. A newer request cancels the one that is
// running and replaces any that is waiting, and a stale result is dropped.
type job struct {
	workers *workers
	cancel  context.CancelFunc // nil when idle
	next    work
	dropped bool
}

func (j *job) busy() bool { return j.cancel != nil }

// wanted reports whether a result is on its way that will be applied.
func (j *job) wanted() bool { return j.busy() && !j.dropped }

func (j *job) start(do work) {
	j.dropped = false
	if j.busy() {
		j.cancel()
		j.next = do
		return
	}
	ctx, cancel := context.WithCancel(j.workers.ctx)
	j.cancel = cancel
	j.workers.spawn(ctx, func(ctx context.Context) func() {
		apply := do(ctx)
		return func() {
			stale, next := ctx.Err() != nil, j.next
			cancel()
			j.cancel, j.next = nil, nil
			if next != nil {
				j.start(next)
			} else if !stale && apply != nil {
				apply()
			}
		}
	})
}

// drop cancels what is running or waiting.
func (j *job) drop() {
	if j.next, j.dropped = nil, true; j.busy() {
		j.cancel()
	}
}
