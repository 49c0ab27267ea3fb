package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/ui/control"
)

// A part is some of Inspect's controls. Each one that shows the session adds a function to the part's updates.
type part struct {
	*window
	updates []func()
}

func (w *window) newPart() *part { return &part{window: w} }

func (p *part) onChange(update func()) { p.updates = append(p.updates, update) }

func (p *part) update() {
	for _, update := range p.updates {
		update()
	}
}

// showWhen has an object in its parent only while a condition holds.
func (p *part) showWhen(condition func() bool, parent *fyne.Container, object fyne.CanvasObject) {
	p.onChange(func() { control.SetVisible(parent, object, condition()) })
}

// addWhen is showWhen that also adds the object.
func (p *part) addWhen(condition func() bool, parent *fyne.Container, object fyne.CanvasObject) {
	parent.Objects = append(parent.Objects, object)
	p.showWhen(condition, parent, object)
}

// check shows and sets a switch.
func (p *part) check(label string, on func() bool, set func(bool)) *control.Check {
	check := control.NewCheck(label, set)
	p.onChange(func() { check.Display(on()) })
	return check
}

// toggle is an icon for a switch.
func (p *part) toggle(i icon, tip string, on func() bool, flip func()) *control.IconButton {
	button := p.tips.Button(i.off, tip, flip)
	p.onChange(func() { button.Display(i.when(on()), on()) })
	return button
}

// text keeps a label up to date.
func (p *part) text(label *widget.Label, text func() string) *widget.Label {
	p.onChange(func() { control.SetText(label, text()) })
	return label
}

// changeLook applies a change to how frames are shown.
func changeLook(s *session.Session, change func(*pipeline.Look)) {
	look := s.Look()
	change(&look)
	s.SetLook(look)
}

// changeContour applies a change to the contour's settings.
func changeContour(s *session.Session, change func(*session.Contour)) {
	contour := s.Contour()
	change(&contour)
	s.SetContour(contour)
}

// changeReview applies a change to what is said of the current case.
func changeReview(s *session.Session, change func(*annotation.Review)) {
	review := s.Review()
	change(&review)
	s.SetReview(review)
}

func heading(text string) *widget.Label {
	return &widget.Label{Text: text, Importance: widget.LowImportance, SizeName: theme.SizeNameCaptionText}
}

// remark is a heading's small print, wrapped.
func remark(text string) *widget.Label {
	label := heading(text)
	label.Wrapping = fyne.TextWrapWord
	return label
}

// smallLine is small print that is cut short.
func smallLine() *widget.Label {
	label := heading("")
	label.Truncation = fyne.TextTruncateEllipsis
	return label
}

func setImportance(label *widget.Label, importance widget.Importance) {
	if label.Importance != importance {
		label.Importance = importance
		label.Refresh()
	}
}

func buttonRow(buttons ...fyne.CanvasObject) *fyne.Container {
	return container.NewGridWithColumns(len(buttons), buttons...)
}

// tight stacks labels without their padding between them.
func tight(objects ...fyne.CanvasObject) *fyne.Container {
	return control.Overlap(11, objects...)
}
