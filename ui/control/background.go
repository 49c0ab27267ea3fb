package control

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// SpareThreads is how many threads a long job may take, and leave a core to the window.
func SpareThreads() int { return max(runtime.NumCPU()-1, 1) }

// Background runs work off the UI goroutine and brings the outcome back to it.
type Background struct {
	ctx     context.Context // ends when the workspace closes
	cancel  context.CancelFunc
	do      func(func())
	working sync.WaitGroup
}

// NewBackground takes a function that queues another for the UI goroutine.
func NewBackground(do func(func())) *Background {
	ctx, cancel := context.WithCancel(context.Background())
	return &Background{ctx: ctx, cancel: cancel, do: do}
}

// Start runs work on its own goroutine, and delivers the function that it returns.
func (b *Background) Start(ctx context.Context, work func() (then func())) {
	b.working.Go(func() { b.deliver(ctx, work()) })
}

// deliver runs update on the UI goroutine, unless ctx has ended by then.
func (b *Background) deliver(ctx context.Context, update func()) {
	if ctx.Err() != nil {
		return
	}
	b.do(func() {
		if ctx.Err() == nil {
			update()
		}
	})
}

// Context ends with Close.
func (b *Background) Context() context.Context { return b.ctx }

// Wait returns once no work is running.
func (b *Background) Wait() { b.working.Wait() }

// Close cancels the work, and waits for it.
func (b *Background) Close() {
	b.cancel()
	b.Wait()
}

// Newest returns a function for any goroutine that has show called on the UI goroutine.
// At most one call waits there, and it takes the latest value.
func Newest[T any](ctx context.Context, b *Background, show func(T)) func(T) {
	var waiting atomic.Pointer[T]
	return func(value T) {
		if waiting.Swap(&value) == nil {
			b.deliver(ctx, func() { show(*waiting.Swap(nil)) })
		}
	}
}
