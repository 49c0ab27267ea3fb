package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver"
	"golang.org/x/sys/windows"
)

var showWindow = windows.NewLazySystemDLL("user32.dll").NewProc("ShowWindow")

// titleBarHeight is in Fyne's units, with a little to spare.
const titleBarHeight = 40

// fillScreen maximises the window, since a centred one would have its title off the screen and its foot under the taskbar.
func (w *window) fillScreen(fyne.Size) {
	if native, ok := w.Window.(driver.NativeWindow); ok {
		native.RunNative(func(context any) {
			if context, ok := context.(driver.WindowsWindowContext); ok {
				_, _, _ = showWindow.Call(context.HWND, windows.SW_MAXIMIZE) // it has no failure to report
			}
		})
	}
}

// drives lists C:\ and the like, without waiting for any that is disconnected.
func drives() (roots []string) {
	letters, _ := windows.GetLogicalDrives() // a path can still be typed
	for i := range 26 {
		if letters&(1<<i) != 0 {
			roots = append(roots, string(rune('A'+i))+`:\`)
		}
	}
	return roots
}
