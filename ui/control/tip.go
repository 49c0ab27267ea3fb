package control

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// Tips shows tooltips in a layer that lies over the window's content. A pop-up would swallow the next click.
type Tips struct {
	Layer *fyne.Container
	plate *canvas.Rectangle
	text  *canvas.Text
}

// NewTips returns an empty layer.
func NewTips() *Tips {
	ink := theme.Color(theme.ColorNameForeground)
	t := &Tips{
		plate: &canvas.Rectangle{FillColor: theme.Color(theme.ColorNameButton), StrokeColor: ink, StrokeWidth: 0.5, CornerRadius: 3},
		text:  &canvas.Text{Color: ink, TextSize: cellTextSize},
	}
	t.Layer = container.NewWithoutLayout(t.plate, t.text)
	t.hide()
	return t
}

// Text is the tip on show, if any.
func (t *Tips) Text() string { return t.text.Text }

func (t *Tips) show(owner fyne.CanvasObject, text string) {
	driver := fyne.CurrentApp().Driver()
	at := driver.AbsolutePositionForObject(owner).Subtract(driver.AbsolutePositionForObject(t.Layer))
	t.text.Text = text
	size, room := t.text.MinSize().AddWidthHeight(2*tipPadding, tipPadding), t.Layer.Size()
	corner := fyne.NewPos(max(min(at.X, room.Width-size.Width), 0), at.Y+owner.Size().Height+2)
	if corner.Y+size.Height > room.Height {
		corner.Y = at.Y - size.Height - 2
	}
	t.plate.Move(corner)
	t.plate.Resize(size)
	t.text.Move(corner.AddXY(tipPadding, tipPadding/2))
	t.plate.Hidden = false
	t.Layer.Refresh()
}

func (t *Tips) hide() {
	t.text.Text, t.plate.Hidden = "", true
	t.Layer.Refresh()
}

// IconButton is an icon with a tooltip.
type IconButton struct {
	widget.Button
	Tip  string
	tips *Tips
}

// Button returns a quiet button.
func (t *Tips) Button(icon fyne.Resource, tip string, tapped func()) *IconButton {
	b := &IconButton{Tip: tip, tips: t}
	b.Icon, b.Importance = icon, widget.LowImportance
	b.OnTapped = func() {
		t.hide()
		tapped()
	}
	b.ExtendBaseWidget(b)
	return b
}

// Display changes the icon, and shows the button as pressed or not.
func (b *IconButton) Display(icon fyne.Resource, pressed bool) {
	importance := widget.LowImportance
	if pressed {
		importance = widget.MediumImportance
	}
	if icon != b.Icon || importance != b.Importance {
		b.Icon, b.Importance = icon, importance
		b.Refresh()
	}
}

// MouseIn implements desktop.Hoverable.
func (b *IconButton) MouseIn(event *desktop.MouseEvent) {
	b.Button.MouseIn(event)
	b.tips.show(b, b.Tip)
}

// MouseOut implements desktop.Hoverable.
func (b *IconButton) MouseOut() {
	b.Button.MouseOut()
	b.tips.hide()
}
