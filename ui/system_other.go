//go:build !windows

package ui

import "fyne.io/fyne/v2"

// titleBarHeight is left to the window manager.
const titleBarHeight = 0

func (w *window) fillScreen(size fyne.Size) {
	w.Resize(size)
	w.CenterOnScreen()
}

func drives() []string { return nil }
