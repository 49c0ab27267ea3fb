package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/session"
	"sonolens/ui/control"
)

// panel is the column to the right of the pictures: the options of the tool in hand, the lesions, and the review.
type panel struct {
	*part
	content fyne.CanvasObject
	column  *fyne.Container
	options *fyne.Container
	height  float32 // that the options last asked for
	contour *contourOptions
	note    *control.Entry
}

func newPanel(w *window) *panel {
	p := &panel{part: w.newPart()}
	p.options = container.NewVBox()
	p.addScored()
	p.addToolOptions()
	p.addReaders()
	padded := container.NewPadded(p.options)
	p.column = container.New(optionsOverList{padded}, container.NewVScroll(padded), p.newLesions())
	p.content = container.NewBorder(nil, p.newReview(), nil, nil, p.column)
	return p
}

func (p *panel) refresh(change session.Change) {
	if p.update(); !p.note.Editing() || change&session.CaseChanged != 0 {
		p.note.Display(p.session.Review().Note)
	}
	if height := p.options.MinSize().Height; height != p.height {
		p.height = height
		p.column.Layout.Layout(p.column.Objects, p.column.Size())
		p.column.Objects[0].Refresh()
	}
}

// optionsOverList gives the options the height that they need, and scrolls them only where the list would have less than its least.
type optionsOverList struct{ options fyne.CanvasObject }

func (optionsOverList) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return objects[1].MinSize().AddWidthHeight(0, 100)
}

func (l optionsOverList) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	height := min(l.options.MinSize().Height, size.Height-objects[1].MinSize().Height)
	objects[0].Resize(fyne.NewSize(size.Width, height))
	objects[1].Move(fyne.NewPos(0, height))
	objects[1].Resize(fyne.NewSize(size.Width, size.Height-height))
}

func (p *panel) addScored() {
	s := p.session
	title := p.text(control.NewParagraph(""), func() string {
		if s.Scored() == nil {
			return ""
		}
		return "Scored in Evaluate, in magenta: " + s.Scored().Title
	})
	buttons := container.NewGridWithRows(1)
	p.addWhen(func() bool { return s.Scored() != nil && s.Scored().On != "" }, buttons, widget.NewButton("Tune from its click", s.TuneScored))
	buttons.Add(widget.NewButton("Hide it", s.HideScored))
	p.addWhen(func() bool { return s.Scored() != nil }, p.options, container.NewVBox(title, buttons, widget.NewSeparator()))
}
