package ui

import (
	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

// fitScreen shrinks a window that its screen cannot hold, as at a scale of 2. Fyne does not tell the screen's size,
// so this asks its driver, and must run on the window's goroutine once that has started.
func (w *window) fitScreen() {
	monitor := glfw.GetPrimaryMonitor()
	if monitor == nil {
		return
	}
	_, _, width, height := monitor.GetWorkarea()
	size, scale := w.Canvas().Size(), w.Canvas().Scale()
	if room := fyne.NewSize(float32(width)/scale, float32(height)/scale-titleBarHeight); size.Width > room.Width || size.Height > room.Height {
		w.fillScreen(size.Min(room))
	}
}
