package ui

import "sync"

// dispatcher brings functions to the window's goroutine. However many wait, the toolkit holds one callback.
type dispatcher struct {
	do func(func())

	guard   sync.Mutex
	queue   []func()
	stopped bool
}

// post may be called from any goroutine, and never runs f before it returns.
func (d *dispatcher) post(f func()) {
	d.guard.Lock()
	defer d.guard.Unlock()
	if d.stopped {
		return
	}
	if d.queue = append(d.queue, f); len(d.queue) == 1 {
		go d.do(d.drain) // before its loop starts, Fyne would call back at once
	}
}

func (d *dispatcher) drain() {
	d.guard.Lock()
	queue := d.queue
	d.queue = nil
	d.guard.Unlock()
	for _, f := range queue {
		f()
	}
}

// stop drops what is waiting, for once its loop has ended Fyne runs callbacks on any goroutine.
func (d *dispatcher) stop() {
	d.guard.Lock()
	defer d.guard.Unlock()
	d.stopped, d.queue = true, nil
}
