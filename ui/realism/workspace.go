// Package realism is the workspace that judges synthetic images: by distances, by a quiz, and by an augmentation study.
package realism

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/ui/control"
	"sonolens/ui/workspace"
)

const (
	sidebarWidth  = 330
	readingImages = "Reading the images…"
)

// page is one evaluation: what it shows, and its part of the sidebar.
type page struct {
	title             string
	results           fyne.CanvasObject
	settings, actions fyne.CanvasObject
}

// Workspace runs each evaluation beside the others.
type Workspace struct {
	host       workspace.Host
	offerStudy func()

	sets         *sets
	distances    *distancePage
	quiz         *quizPage
	augmentation *augmentationPage
	tabs         *container.AppTabs
	pages        fyne.CanvasObject
	sitting      *sittingView
	content      *fyne.Container
}

// New builds the workspace.
func New(host workspace.Host) *Workspace {
	w := &Workspace{host: host, sets: newSets(host), tabs: container.NewAppTabs()}
	w.offerStudy = host.StudyOffer(w.sets.real)
	w.distances, w.quiz, w.augmentation = newDistancePage(w), newQuizPage(w), newAugmentationPage(w)
	w.sitting = newSittingView(host.Window, w.leaveQuiz)

	pages, settings, actions := []page{w.distances.page, w.quiz.page, w.augmentation.page}, container.NewStack(), container.NewStack()
	for _, p := range pages {
		w.tabs.Append(container.NewTabItem(p.title, p.results))
	}
	w.pages = workspace.Layout(w.tabs, sidebarWidth, container.NewVBox(w.sets.content, widget.NewSeparator(), settings), actions)
	w.tabs.OnSelected = func(*container.TabItem) {
		p := pages[w.tabs.SelectedIndex()]
		settings.Objects, actions.Objects = []fyne.CanvasObject{p.settings}, []fyne.CanvasObject{p.actions}
		w.pages.Refresh()
	}
	w.tabs.OnSelected(nil)
	w.content = container.NewStack(w.pages, w.sitting)
	w.sitting.Hide()
	return w
}

// Content is the workspace's one object for the window.
func (w *Workspace) Content() fyne.CanvasObject { return w.content }

// Shown offers the open study as the real set, unless the user has named another.
func (w *Workspace) Shown() {
	w.offerStudy()
	if w.sitting.Visible() {
		w.sitting.takeKeys()
	}
}

// newTask has prepare read the page's form at each start.
func (w *Workspace) newTask(verb, hint string, prepare func(*reader) workspace.Work) (task *workspace.Task) {
	return workspace.NewTask(w.host, verb, hint, func() {
		var form reader
		if work := prepare(&form); !task.Failed(form.err) {
			task.Start(readingImages, work)
		}
	})
}

// showSitting gives the whole workspace to a quiz's pictures, or takes it back.
func (w *Workspace) showSitting(shown bool) {
	control.SetVisible(w.content, w.pages, !shown)
	control.SetVisible(w.content, w.sitting, shown)
	w.content.Refresh()
}

func (w *Workspace) leaveQuiz(farewell string) {
	w.showSitting(false)
	w.quiz.task.Display(farewell, 0)
}
