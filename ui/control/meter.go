package control

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Meter is a line of text over a quiet bar. Fyne's progress bar looks full when it is empty.
type Meter struct {
	Content *fyne.Container
	label   *widget.Label
	share   float32
}

// NewMeter returns an empty meter.
func NewMeter() *Meter {
	m := &Meter{label: NewLine()}
	m.label.Alignment = fyne.TextAlignCenter
	m.Content = container.New(meterLayout{m},
		canvas.NewRectangle(theme.Color(theme.ColorNameInputBackground)), canvas.NewRectangle(theme.Color(theme.ColorNameSelection)), m.label)
	return m
}

// Display shows text over a bar that is filled to a share from 0 to 1.
func (m *Meter) Display(text string, share float64) {
	SetText(m.label, text)
	m.share = float32(share)
	m.Content.Layout.Layout(m.Content.Objects, m.Content.Size())
}

// Text is what the meter says.
func (m *Meter) Text() string { return m.label.Text }

type meterLayout struct{ *Meter }

func (l meterLayout) MinSize([]fyne.CanvasObject) fyne.Size { return l.label.MinSize() }

func (l meterLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	objects[0].Resize(size)
	objects[1].Resize(fyne.NewSize(l.share*size.Width, size.Height))
	l.label.Resize(size)
}
