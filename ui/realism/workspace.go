// Package realism is the workspace that judges synthetic images: by distances, by a quiz, and by an augmentation study.
package realism

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/study"
	"sonolens/ui/control"
)

// Host is what the workspace needs of the window around it.
type Host struct {
	Window fyne.Window
	// Do queues a function for the UI goroutine, without waiting for it.
	Do func(func())
	// AskFolder and AskFile let the user choose one, from a folder that may be empty.
	AskFolder, AskFile func(start string, chosen func(string))
	// Study is the open study, or nil. Flush puts its edits on the disk.
	Study func() *study.Study
	Flush func() error
	// UseModel is given the file of an assistant that has just joined the user's models.
	UseModel func(path string)
}

const sidebarWidth = 330

// page is one evaluation: what it shows, and its part of the sidebar.
type page struct {
	title             string
	results           fyne.CanvasObject
	settings, actions fyne.CanvasObject
}

// Workspace runs each evaluation beside the others. Its methods are for the UI goroutine, and only Close waits.
type Workspace struct {
	host       Host
	background *control.Background
	suggested  string // the open study's folder, as last offered for the real set

	sets         *sets
	distances    *distancePage
	quiz         *quizPage
	augmentation *augmentationPage
	tabs         *container.AppTabs
	pages        fyne.CanvasObject
	sitting      *sittingView
	content      *fyne.Container
}

// New builds the workspace. It asks nothing of the host before Shown.
func New(host Host) *Workspace {
	w := &Workspace{host: host, background: control.NewBackground(host.Do), sets: newSets(host), tabs: container.NewAppTabs()}
	w.distances, w.quiz, w.augmentation = newDistancePage(w), newQuizPage(w), newAugmentationPage(w)
	w.sitting = newSittingView(host.Window, w.leaveQuiz)

	pages, settings, actions := []page{w.distances.page, w.quiz.page, w.augmentation.page}, container.NewStack(), container.NewStack()
	for _, p := range pages {
		w.tabs.Append(container.NewTabItem(p.title, p.results))
	}
	sidebar := container.NewBorder(nil, actions, nil, nil, container.NewVScroll(container.NewVBox(w.sets.content, widget.NewSeparator(), settings)))
	w.tabs.OnSelected = func(*container.TabItem) {
		p := pages[w.tabs.SelectedIndex()]
		settings.Objects, actions.Objects = []fyne.CanvasObject{p.settings}, []fyne.CanvasObject{p.actions}
		sidebar.Refresh()
	}
	w.tabs.OnSelected(nil)
	right := container.NewBorder(nil, nil, widget.NewSeparator(), nil, control.Width(sidebarWidth, container.NewPadded(sidebar)))
	w.pages = container.NewBorder(nil, nil, nil, right, w.tabs)
	w.content = container.NewStack(w.pages, w.sitting)
	w.sitting.Hide()
	return w
}

// Content is the workspace's one object for the window.
func (w *Workspace) Content() fyne.CanvasObject { return w.content }

// Shown offers the open study as the real set, unless the user has named another.
func (w *Workspace) Shown() {
	if open, typed := w.host.Study(), w.sets.real.Text; open != nil && (typed == "" || typed == w.suggested) {
		w.suggested = open.Root
		w.sets.real.Display(open.Root)
	}
	if w.sitting.Visible() {
		w.sitting.takeKeys()
	}
}

// Close stops what is running, and waits for it.
func (w *Workspace) Close() { w.background.Close() }

// showSitting gives the whole workspace to a quiz's pictures, or takes it back.
func (w *Workspace) showSitting(shown bool) {
	control.SetVisible(w.content, w.pages, !shown)
	control.SetVisible(w.content, w.sitting, shown)
	w.content.Refresh()
}

func (w *Workspace) leaveQuiz(farewell string) {
	w.showSitting(false)
	w.quiz.task.meter.Display(farewell, 0)
}
