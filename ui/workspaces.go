package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"sonolens/app/background"
	"sonolens/app/session"
	"sonolens/ui/evaluation"
	"sonolens/ui/realism"
	"sonolens/ui/synthesis"
	"sonolens/ui/training"
	"sonolens/ui/workspace"
)

func (w *window) addWorkspaces() {
	w.host = workspace.Host{
		Window: w.Window, Session: w.session, Workers: background.New(w.dispatcher.post),
		AskFolder: w.askFolder, AskFile: w.askFile, AskForm: w.askForm, StartFolder: w.startFolder,
		ShowInspect: func() { w.tabs.SelectIndex(0) }, UseModel: w.useKeptModel,
	}
	w.workspaces = map[*container.TabItem]workspace.Workspace{}
	w.addWorkspace("Evaluate", evaluation.New(w.host))
	w.addWorkspace("Synthesize", synthesis.New(w.host))
	w.addWorkspace("Train", training.New(w.host))
	w.addWorkspace("Realism", realism.New(w.host))
}

// addWorkspace leaves the tab empty until it is shown, since laying out every one would delay the start.
func (w *window) addWorkspace(title string, space workspace.Workspace) {
	tab := container.NewTabItem(title, container.NewStack())
	w.workspaces[tab] = space
	w.tabs.Items = append(w.tabs.Items, tab)
}

func (w *window) showWorkspace() {
	w.Canvas().Unfocus()
	for _, space := range w.workspaces {
		if player, ok := space.(interface{ Pause() }); ok {
			player.Pause()
		}
	}
	if space, ok := w.workspaces[w.tabs.Selected()]; ok {
		w.session.Pause()
		if page := w.tabs.Selected().Content.(*fyne.Container); len(page.Objects) == 0 {
			page.Add(container.NewScroll(space.Content())) // so that no workspace widens a small window
			w.tabs.Refresh()
		}
		space.Shown()
	} else {
		w.session.Warn(w.inspect.panel.contour.presets.Reload())
	}
	w.invalidate(session.StatusChanged | session.ControlsChanged)
}

func (w *window) inspecting() bool { return w.tabs.SelectedIndex() == 0 }
