package evaluation

import (
	"context"
	"sync"
	"sync/atomic"
)

// background runs work off the UI goroutine and brings the outcome back to it.
type background struct {
	ctx     context.Context // ends when the workspace closes
	cancel  context.CancelFunc
	do      func(func())
	working sync.WaitGroup
}

func newBackground(do func(func())) *background {
	ctx, cancel := context.WithCancel(context.Background())
	return &background{ctx: ctx, cancel: cancel, do: do}
}

// start runs work on its own goroutine, and delivers the function that it returns.
func (b *background) start(ctx context.Context, work func() (then func())) {
	b.working.Go(func() { b.deliver(ctx, work()) })
}

// deliver runs update on the UI goroutine, unless ctx has ended by then.
func (b *background) deliver(ctx context.Context, update func()) {
	if ctx.Err() != nil {
		return
	}
	b.do(func() {
		if ctx.Err() == nil {
			update()
		}
	})
}

func (b *background) close() {
	b.cancel()
	b.working.Wait()
}

// newest returns a function for any goroutine that has show called on the UI goroutine.
// At most one call waits there, and it takes the latest value.
func newest[T any](ctx context.Context, b *background, show func(T)) func(T) {
	var waiting atomic.Pointer[T]
	return func(value T) {
		if waiting.Swap(&value) == nil {
			b.deliver(ctx, func() { show(*waiting.Swap(nil)) })
		}
	}
}
