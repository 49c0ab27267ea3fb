// Package ui is the window. It shows a session and passes the user's actions on to it.
package ui

import (
	"context"
	"errors"
	"path/filepath"
	"runtime/debug"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/session"
	"sonolens/assets"
	"sonolens/inference"
	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

const appID = "app.sonolens"

// Run shows the window on the scans at paths, or on the last study, until it is closed or ctx ends.
func Run(ctx context.Context, paths []string, model inference.Options) error {
	w := newWindow(fyneapp.NewWithID(appID), model, fyne.Do)
	return w.run(ctx, paths)
}

type window struct {
	fyne.Window
	app        fyne.App
	dispatcher *dispatcher
	session    *session.Session
	stale      session.Change // what the next refresh must show

	tabs       *container.AppTabs
	inspect    *inspector
	host       workspace.Host
	workspaces map[*container.TabItem]workspace.Workspace
	status     *statusBar
	tips       *control.Tips
	commands   []command
	dialog     dialog.Dialog // the one that takes Escape and Enter, or nil
	lastFolder string        // where the user last saved something
}

// newWindow builds the window; do runs a function on its goroutine.
func newWindow(a fyne.App, model inference.Options, do func(func())) *window {
	a.Settings().SetTheme(readingRoom{theme.DefaultTheme()})
	a.SetIcon(fyne.NewStaticResource("icon.png", assets.Icon))
	w := &window{Window: a.NewWindow("Sonolens"), app: a, dispatcher: &dispatcher{do: do}}
	w.session = session.New(model, w.dispatcher.post, w.invalidate)
	w.tips = control.NewTips()
	w.inspect = newInspector(w)

	w.tabs = container.NewAppTabs(container.NewTabItem("Inspect", w.inspect.content))
	w.addWorkspaces()
	w.tabs.OnSelected = func(*container.TabItem) { w.showWorkspace() }
	w.status = newStatusBar(w, w.tabs)
	w.SetContent(container.NewStack(w.status.content, w.tips.Layer))

	w.commands = w.commandTable()
	w.bindKeys()
	w.SetMainMenu(w.mainMenu())
	w.SetOnDropped(func(_ fyne.Position, uris []fyne.URI) { w.openDropped(uris) })
	w.SetCloseIntercept(w.quit)
	w.SetPadded(false)
	w.SetMaster()
	w.recallHabits()
	w.invalidate(^session.Change(0))
	w.refresh() // now, since a window first takes the size that all its hidden controls would need together
	return w
}

func (w *window) run(ctx context.Context, paths []string) error {
	debug.SetGCPercent(50) // the heap is mostly pixels, which cost the collector next to nothing
	if len(paths) == 0 {
		w.session.Resume()
	} else {
		w.session.Open(paths...)
	}
	defer context.AfterFunc(ctx, func() { w.dispatcher.post(w.app.Quit) })()
	w.app.Lifecycle().SetOnStarted(w.fitScreen)
	w.ShowAndRun()
	return w.shutDown()
}

func (w *window) shutDown() error {
	w.dispatcher.stop()
	w.rememberHabits()
	w.host.Workers.Close()
	return w.session.Close()
}

// quit closes the window at once, unless that would lose edits.
func (w *window) quit() {
	err := w.session.Flush()
	if err == nil {
		w.Close()
		return
	}
	question := control.NewParagraph("Some edits could not be saved: " + err.Error() + "\n\nFree some space or export the masks elsewhere, and they will not be lost.")
	// Escape dismisses a dialog, so staying has to be what dismissing means.
	confirm := dialog.NewCustomConfirm("Edits are not saved", "Quit and lose them", "Keep working", question, func(lose bool) {
		if lose {
			w.Close()
		}
	}, w.Window)
	confirm.SetConfirmImportance(widget.DangerImportance)
	w.showDialog(confirm)
}

// invalidate gathers changes, so that the widgets are updated once for a burst of them.
func (w *window) invalidate(change session.Change) {
	if w.stale == 0 {
		w.dispatcher.post(w.refresh)
	}
	w.stale |= change
}

func (w *window) refresh() {
	change := w.stale
	w.stale = 0
	if study := w.session.Study(); change&session.StudyChanged != 0 && study != nil {
		w.SetMainMenu(w.mainMenu())
		w.showWorkspace()
	}
	w.inspect.refresh(change)
	w.status.update()
	title := "Sonolens"
	if study := w.session.Study(); study != nil && !w.session.Private() {
		title = filepath.Base(study.Root) + " – " + title
	}
	if title != w.Title() {
		w.SetTitle(title)
	}
}

func (w *window) openDropped(uris []fyne.URI) {
	var paths []string
	for _, uri := range uris {
		paths = append(paths, uri.Path())
	}
	if len(paths) == 0 {
		w.session.Warn(errors.New("only files and folders can be dropped here"))
		return
	}
	w.session.Open(paths...)
}
