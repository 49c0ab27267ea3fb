package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/session"
	"sonolens/ui/control"
	"sonolens/ui/viewport"
)

const (
	listWidth  = 204
	panelWidth = 292
	// narrowWidth is that of a window in which the grid also takes the place of the case list.
	narrowWidth = 1200
)

// inspector is the Inspect workspace: cases, tools, pictures and the panel.
type inspector struct {
	*part
	content, sidebar *fyne.Container
	listHidden       bool // by the user
	cases            *caseList
	viewport         *viewport.Viewport
	panel            *panel

	// Beside the viewport there is the grid, or else the pinned scan, or nothing.
	pictures, beside *fyne.Container
	grid             *gridView
	pinnedView       *viewport.Viewport
}

func newInspector(w *window) *inspector {
	s := w.session
	in := &inspector{part: w.newPart(), viewport: viewport.New(s), panel: newPanel(w), grid: newGridView(s), beside: container.NewStack()}
	in.pinnedView = viewport.New(s) // until there is a pinned scan
	in.cases = newCaseList(in.part)
	in.beside.Hide()
	in.pictures = container.New(halves{s}, in.viewport.Content, in.beside)
	timeline := newTimeline(in.part)
	areas := newAreaPlot(in.part)
	scene := container.NewBorder(nil, areas, nil, nil, container.NewStack(canvas.NewRectangle(color.Black), in.pictures))
	in.showWhen(s.ShowsAreas, scene, areas)
	middle := container.NewBorder(nil, timeline, newToolStrip(in.part), nil, scene)
	in.showWhen(func() bool { return s.Extent() != session.Position{Slice: 1, Time: 1} }, middle, timeline)
	in.sidebar = container.NewHBox(control.Width(listWidth, in.cases.content), widget.NewSeparator())
	in.content = container.NewBorder(nil, nil, in.sidebar, control.Width(panelWidth, in.panel.content),
		container.NewBorder(newViewBar(in.part, in.viewport), nil, nil, nil, middle))
	return in
}

// halves shares the width between the viewport and what is beside it. The grid's twenty pictures get the larger part.
type halves struct{ session *session.Session }

func (halves) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (h halves) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	width := size.Width
	if h.session.ShowsGrid() {
		width *= 0.42
	} else if objects[1].Visible() {
		width /= 2
	}
	width = float32(int(width))
	objects[0].Resize(fyne.NewSize(width, size.Height))
	objects[1].Move(fyne.NewPos(width+2, 0))
	objects[1].Resize(fyne.NewSize(max(size.Width-width-2, 0), size.Height))
}

func (in *inspector) refresh(change session.Change) {
	s := in.session
	if change&(session.ListChanged|session.StudyChanged) != 0 {
		in.cases.refresh(change)
	}
	if change&session.ControlsChanged != 0 {
		in.update()
		in.panel.refresh(change)
		if s.Tool().Round && s.Aspect() == 1 {
			in.viewport.SetBrush(s.BrushRadius())
		} else {
			in.viewport.SetBrush(0)
		}
	}
	if change&session.PictureChanged != 0 {
		in.showBeside()
		in.viewport.ShowPictures()
	}
	if change&session.CaseChanged != 0 {
		in.viewport.Fit()
	}
	if change&session.OverlayChanged != 0 {
		in.viewport.ShowOverlay()
	}
}

func (in *inspector) toggleList() {
	in.listHidden = !in.listHidden
	in.showBeside()
}

func (in *inspector) showBeside() {
	control.SetVisible(in.content, in.sidebar, !in.listHidden && (!in.session.ShowsGrid() || in.content.Size().Width >= narrowWidth))
	var wanted fyne.CanvasObject
	switch {
	case in.session.ShowsGrid():
		wanted = in.grid.content
		in.grid.refresh()
	case in.session.Pinned() != nil:
		wanted = in.pinnedView.Content
		in.pinnedView.Show(in.session.Pinned())
		in.pinnedView.ShowOverlay()
	}
	if wanted == nil {
		in.beside.Objects = nil
	} else if len(in.beside.Objects) == 0 || in.beside.Objects[0] != wanted {
		in.beside.Objects = []fyne.CanvasObject{wanted}
		in.beside.Refresh()
	}
	setShown(in.beside, wanted != nil)
	in.pictures.Layout.Layout(in.pictures.Objects, in.pictures.Size())
}
