// Package workspacetest hosts a workspace in a test, whose goroutine stands in for the window's.
package workspacetest

import (
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/background"
	"sonolens/app/session"
	"sonolens/inference"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

// Window is a host with a real session, which has no translator, and a user who confirms every form.
type Window struct {
	workspace.Host
	apptest.Loop
	// Path is what the user chooses when asked for a file or a folder.
	Path string
	// Answers are what the user types into a form, by the fields' labels.
	Answers map[string]string
	// Inspected counts the turns to Inspect, and UsedModel is the last model put to use.
	Inspected int
	UsedModel string

	tb testing.TB
}

// New gives the test settings of its own.
func New(tb testing.TB) *Window {
	tb.Setenv(app.HomeVariable, tb.TempDir())
	w := &Window{Loop: apptest.NewLoop(), Path: tb.TempDir(), tb: tb}
	choose := func(_ string, chosen func(string)) { chosen(w.Path) }
	w.Host = workspace.Host{
		Window:      test.NewTempApp(tb).NewWindow(""),
		Session:     session.New(inference.Options{Model: "absent.onnx", Device: inference.CPU}, w.Post, func(session.Change) {}),
		Workers:     background.New(w.Post),
		AskFolder:   choose,
		AskFile:     choose,
		AskForm:     w.fill,
		StartFolder: func() string { return w.Path },
		ShowInspect: func() { w.Inspected++ },
		UseModel:    func(path string) { w.UsedModel = path },
	}
	tb.Cleanup(func() {
		w.Workers.Close()
		apptest.Check(tb, w.Session.Close())
	})
	return w
}

func (w *Window) fill(_, _ string, _ *control.Entry, items []*widget.FormItem, confirmed func()) {
	for _, item := range items {
		if answer, ok := w.Answers[item.Text]; ok {
			item.Widget.(*control.Entry).SetText(answer)
		}
	}
	confirmed()
}

// Show gives a workspace the room that it has in a window of 1280×720.
func (w *Window) Show(space workspace.Workspace) {
	w.Window.SetContent(space.Content())
	w.Window.Resize(fyne.NewSize(1280, 620))
	space.Shown()
	w.Settle()
}

// Open opens a study in the session.
func (w *Window) Open(path string) {
	w.Session.Open(path)
	w.Settle()
}

// Settle runs what is posted until no work is left.
func (w *Window) Settle() {
	w.tb.Helper()
	w.Until(w.tb, func() bool { return w.Workers.Idle() && w.Session.Idle() })
}
