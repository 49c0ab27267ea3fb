// Package control holds the widgets that the workspaces share. Those that take
// the keyboard's focus pass on the keys that they have no use for, so that the
// window's one-key commands work after a click on any of them.
package control

import (
	"regexp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// forward hands a focused widget's keys to its canvas, as if nothing had the focus.
type forward struct{ owner fyne.CanvasObject }

func (f forward) send(event *fyne.KeyEvent, handler func(fyne.Canvas) func(*fyne.KeyEvent)) {
	if c := fyne.CurrentApp().Driver().CanvasForObject(f.owner); c != nil && c.Overlays().Top() == nil {
		if handle := handler(c); handle != nil {
			handle(event)
		}
	}
}

func (f forward) typed(event *fyne.KeyEvent) { f.send(event, fyne.Canvas.OnTypedKey) }

func (f forward) KeyDown(event *fyne.KeyEvent) { f.send(event, onDesktop(desktop.Canvas.OnKeyDown)) }
func (f forward) KeyUp(event *fyne.KeyEvent)   { f.send(event, onDesktop(desktop.Canvas.OnKeyUp)) }

func onDesktop(handler func(desktop.Canvas) func(*fyne.KeyEvent)) func(fyne.Canvas) func(*fyne.KeyEvent) {
	return func(c fyne.Canvas) func(*fyne.KeyEvent) {
		if d, ok := c.(desktop.Canvas); ok {
			return handler(d)
		}
		return nil
	}
}

// Slider is a slider that keeps only Left and Right.
type Slider struct {
	widget.Slider
	forward
	changed func(float64)
}

// NewSlider calls changed when the user moves it.
func NewSlider(low, high, step float64, changed func(float64)) *Slider {
	s := &Slider{changed: changed}
	s.Min, s.Max, s.Step, s.Value, s.OnChanged, s.owner = low, high, step, low, changed, s
	s.ExtendBaseWidget(s)
	return s
}

// Display moves the slider without calling back.
func (s *Slider) Display(value float64) {
	s.OnChanged = nil
	s.SetValue(value)
	s.OnChanged = s.changed
}

// TypedKey implements fyne.Focusable.
func (s *Slider) TypedKey(event *fyne.KeyEvent) {
	if event.Name == fyne.KeyLeft || event.Name == fyne.KeyRight {
		s.Slider.TypedKey(event)
	} else {
		s.typed(event)
	}
}

// Check is a check box.
type Check struct {
	widget.Check
	forward
}

// NewCheck calls changed when the user ticks or clears it.
func NewCheck(text string, changed func(bool)) *Check {
	c := &Check{}
	c.Text, c.OnChanged, c.owner = text, changed, c
	c.ExtendBaseWidget(c)
	return c
}

// Display ticks or clears the box without calling back.
func (c *Check) Display(checked bool) {
	if c.Checked != checked {
		c.Checked = checked
		c.Refresh()
	}
}

// Tapped gives the focus up again, or Space would both pan and tick.
func (c *Check) Tapped(event *fyne.PointEvent) {
	c.Check.Tapped(event)
	Unfocus(c)
}

// TypedKey implements fyne.Focusable.
func (c *Check) TypedKey(event *fyne.KeyEvent) { c.typed(event) }

// Unfocus takes the keyboard from whatever has it in object's window.
func Unfocus(object fyne.CanvasObject) {
	if c := fyne.CurrentApp().Driver().CanvasForObject(object); c != nil {
		c.Unfocus()
	}
}

// List is a list that leaves every key to the window.
type List struct {
	widget.List
	forward
	rows   map[fyne.CanvasObject]int // with the place that each last showed
	length int
}

// NewList is widget.NewList.
func NewList(length func() int, create func() fyne.CanvasObject, update func(int, fyne.CanvasObject)) *List {
	l := &List{rows: map[fyne.CanvasObject]int{}}
	l.Length, l.CreateItem, l.HideSeparators, l.owner = length, create, true, l
	l.UpdateItem = func(place int, row fyne.CanvasObject) {
		l.rows[row] = place
		update(place, row)
	}
	l.ExtendBaseWidget(l)
	return l
}

// Update fills the rows afresh. Refresh also builds a spare row to measure, which Fyne then holds on to, so that waits for a change of length.
func (l *List) Update() {
	const mostRows = 200 // more than fit a screen; the others have scrolled away
	if l.Length() != l.length || len(l.rows) > mostRows {
		l.length = l.Length()
		clear(l.rows)
		l.Refresh()
		return
	}
	for row, place := range l.rows {
		l.UpdateItem(place, row)
	}
}

// TypedKey implements fyne.Focusable.
func (l *List) TypedKey(event *fyne.KeyEvent) { l.typed(event) }

// FocusGained draws no second highlight beside the selection.
func (l *List) FocusGained() {}

// Entry is a text field that gives the keyboard back on Escape, on a function key, and on Enter if it has one line.
type Entry struct {
	widget.Entry
	// OnLeft, if set, is called when the user has finished with the field.
	OnLeft func()
	// OnEscape, if set, is called on that key.
	OnEscape func()
	editing  bool
}

var functionKey = regexp.MustCompile(`^F\d+$`)

// NewEntry returns an empty field.
func NewEntry(placeHolder string) *Entry {
	e := &Entry{}
	e.PlaceHolder, e.Wrapping = placeHolder, fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	return e
}

// Display sets the text without calling back.
func (e *Entry) Display(text string) {
	if e.Text != text {
		changed := e.OnChanged
		e.OnChanged = nil
		e.SetText(text)
		e.OnChanged = changed
	}
}

// Editing reports whether the field has the keyboard.
func (e *Entry) Editing() bool { return e.editing }

// FocusGained implements fyne.Focusable.
func (e *Entry) FocusGained() {
	e.editing = true
	e.Entry.FocusGained()
}

// FocusLost implements fyne.Focusable.
func (e *Entry) FocusLost() {
	e.Entry.FocusLost()
	if e.editing = false; e.OnLeft != nil {
		e.OnLeft()
	}
}

// TypedKey implements fyne.Focusable.
func (e *Entry) TypedKey(event *fyne.KeyEvent) {
	if functionKey.MatchString(string(event.Name)) {
		Unfocus(e)
		forward{e}.KeyDown(event) // the window missed the release of Shift while the field had the keys
		forward{e}.typed(event)
		return
	}
	enter := event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter
	if event.Name != fyne.KeyEscape {
		e.Entry.TypedKey(event)
	} else if e.OnEscape != nil {
		e.OnEscape()
	}
	if event.Name == fyne.KeyEscape || enter && !e.MultiLine {
		Unfocus(e)
	}
}
