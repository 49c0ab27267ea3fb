// Package background runs slow work away from the goroutine that owns some state, such as the
// window's, and brings the outcome back to it. Methods are for that goroutine unless they say otherwise.
package background

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Work runs on a goroutine of its own, on a snapshot. It returns what to do with its result on the owner's, or nil.
type Work func(ctx context.Context) (apply func())

// Workers is all the background work of one owner.
type Workers struct {
	post    func(func())
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	pending int // results that have yet to come back
}

// New takes a function that queues another for the owner's goroutine, from any goroutine.
func New(post func(func())) *Workers {
	ctx, stop := context.WithCancel(context.Background())
	return &Workers{post: post, ctx: ctx, stop: stop}
}

// Idle reports whether every result has come back. Timers do not count.
func (w *Workers) Idle() bool { return w.pending == 0 }

// Close cancels all work and waits for it. Nothing is applied afterwards.
func (w *Workers) Close() {
	w.stop()
	w.running.Wait()
}

// Post queues f for the owner's goroutine. Any goroutine may call it.
func (w *Workers) Post(f func()) { w.postWhile(w.ctx, f) }

func (w *Workers) postWhile(ctx context.Context, f func()) {
	w.post(func() {
		if ctx.Err() == nil {
			f()
		}
	})
}

// Go runs work whose result is wanted whatever happens meanwhile.
func (w *Workers) Go(work Work) {
	if w.ctx.Err() != nil {
		return
	}
	w.pending++
	w.running.Go(func() {
		apply := work(w.ctx)
		w.post(func() {
			w.pending--
			if apply != nil && w.ctx.Err() == nil {
				apply()
			}
		})
	})
}

// Discard closes something that nothing more is asked of. A network waits for its run in progress, so it is done here.
func (w *Workers) Discard(c io.Closer) { w.running.Go(func() { _ = c.Close() }) }

// Every calls tick until the returned function is called. Ticks never pile up behind a busy owner.
func (w *Workers) Every(period time.Duration, tick func()) (stop func()) {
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
				w.postWhile(ctx, func() {
					waiting.Store(false)
					tick()
				})
			}
		}
	})
	return stop
}
