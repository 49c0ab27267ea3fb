package control

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

type fixedWidth float32

func (w fixedWidth) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(float32(w), objects[0].MinSize().Height)
}

func (fixedWidth) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

// Width gives an object one width whatever its content, so that changing text moves nothing.
func Width(width float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(fixedWidth(width), object)
}

type fixedHeight float32

func (h fixedHeight) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, float32(h)) }

func (fixedHeight) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

// Height gives an object one height whatever its content.
func Height(height float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(fixedHeight(height), object)
}

// Overlap stacks objects so that each reaches into the one above, to take up their padding.
func Overlap(by float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedVBoxLayout(-by), objects...)
}

// Row puts a label before an object, in line with those of Number.
func Row(label string, object fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(nil, nil, Width(labelWidth, widget.NewLabel(label)), nil, object)
}

// WithBrowse puts a button beside a path's entry, which fills it in through ask.
func WithBrowse(entry *Entry, ask func(start string, chosen func(string))) (*fyne.Container, *widget.Button) {
	browse := widget.NewButtonWithIcon("", theme.FolderOpenIcon(), func() { ask(strings.TrimSpace(entry.Text), entry.SetText) })
	return container.NewBorder(nil, nil, nil, browse, entry), browse
}

// NewLine returns a label that is cut short rather than widen its window.
func NewLine() *widget.Label { return &widget.Label{Truncation: fyne.TextTruncateEllipsis} }

// NewParagraph returns a label that wraps.
func NewParagraph(text string) *widget.Label {
	return &widget.Label{Text: text, Wrapping: fyne.TextWrapWord}
}

// SetText changes a label only if its text differs, since each change repaints the window.
func SetText(label *widget.Label, text string) {
	if label.Text != text {
		label.SetText(text)
	}
}

// SetVisible shows or hides an object, and lays its parent out again if that is a change.
func SetVisible(parent *fyne.Container, object fyne.CanvasObject, visible bool) {
	if object.Visible() == visible {
		return
	}
	if visible {
		object.Show()
	} else {
		object.Hide()
	}
	parent.Layout.Layout(parent.Objects, parent.Size())
}

// SetEnabled enables or disables a control, and leaves alone one that is so already.
func SetEnabled(control fyne.Disableable, enabled bool) {
	if control.Disabled() != enabled {
		return
	}
	if enabled {
		control.Enable()
	} else {
		control.Disable()
	}
}
