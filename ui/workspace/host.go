// Package workspace is what the window's tabs beside Inspect have in common: their host, their layout and their task widget.
package workspace

import (
	"runtime"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/background"
	"sonolens/app/session"
	"sonolens/ui/control"
)

// A Workspace is one tab. Its methods are for the window's goroutine.
type Workspace interface {
	Content() fyne.CanvasObject
	// Shown catches up with the session, when the tab is chosen or another study is opened.
	Shown()
}

// Host is what a workspace has of the window around it.
type Host struct {
	Window  fyne.Window
	Session *session.Session
	// Workers run the workspaces' background work. The window closes them, before the session.
	Workers *background.Workers

	// AskFolder and AskFile let the user choose one. With no start, they begin where the user last was.
	AskFolder, AskFile func(start string, chosen func(path string))
	// AskForm shows a form. first, which may be nil, has the keyboard.
	AskForm func(title, verb string, first *control.Entry, items []*widget.FormItem, confirmed func())
	// StartFolder is where the user last was.
	StartFolder func() string
	// ShowInspect turns to the Inspect tab.
	ShowInspect func()
	// UseModel is given the file of a translator or an assistant that has just joined the user's models.
	UseModel func(path string)
}

// StudyOffer returns a function that puts the open study's folder in an entry, unless the user has named another.
func (h Host) StudyOffer(entry *control.Entry) func() {
	offered := ""
	return func() {
		if open := h.Session.Study(); open != nil && (entry.Text == "" || entry.Text == offered) {
			offered = open.Root
			entry.Display(offered)
		}
	}
}

// FolderField is a form's row for a folder that can be typed or browsed for.
func (h Host) FolderField(path string) (*control.Entry, *widget.FormItem) {
	entry := control.NewEntry("")
	entry.SetText(path)
	field, _ := control.WithBrowse(entry, h.AskFolder)
	return entry, widget.NewFormItem("Folder", field)
}

// SpareThreads is how many threads a long job may take, and leave a core to the window.
func SpareThreads() int { return max(runtime.NumCPU()-1, 1) }

// Layout puts a sidebar of the given width to the right of main, with its settings above its actions.
func Layout(main fyne.CanvasObject, width float32, settings, actions fyne.CanvasObject) *fyne.Container {
	sidebar := container.NewPadded(container.NewBorder(nil, actions, nil, nil, container.NewVScroll(settings)))
	return container.NewBorder(nil, nil, nil, container.NewHBox(widget.NewSeparator(), control.Width(width, sidebar)), main)
}
