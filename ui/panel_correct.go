package ui

import (
	"fmt"

	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/session"
	"sonolens/ui/control"
)

func newCorrectPage(s *session.Session, askLabel func(annotation.Label)) *page {
	p := newPage(s, "Correct")
	p.addTools(session.BrushTool, session.EraserTool, session.PushTool, session.PolygonTool, session.LassoTool, session.PullTool, session.SnapTool)
	p.add(p.brushSize())

	p.add(heading("Label"))
	swatch := &canvas.Rectangle{CornerRadius: 4}
	labels := control.NewChoice(nil, func(l annotation.Label) string { return fmt.Sprintf("%d  %s", l.ID, l.Name) }, func(l annotation.Label) {
		s.ChooseLabel(l.ID)
	})
	p.add(container.NewBorder(nil, nil, control.Width(22, swatch), container.NewHBox(
		widget.NewButtonWithIcon("", theme.DocumentCreateIcon(), func() { askLabel(s.Label()) }),
		widget.NewButtonWithIcon("", theme.ContentAddIcon(), func() { askLabel(s.Labels().Next()) }),
	), labels))
	p.onChange(func() {
		labels.SetValues(s.Labels())
		labels.Display(s.Label())
		if tint := s.Label().RGBA(); swatch.FillColor != tint {
			swatch.FillColor = tint
			swatch.Refresh()
		}
	})

	p.add(heading("The whole label"))
	operations := container.NewGridWithColumns(3)
	for _, operation := range edit.Operations() {
		operations.Add(widget.NewButton(control.Title(operation), func() { s.Apply(operation) }))
	}
	p.add(operations, buttonRow(
		widget.NewButtonWithIcon("Undo", theme.ContentUndoIcon(), s.Undo),
		widget.NewButtonWithIcon("Redo", theme.ContentRedoIcon(), s.Redo)))

	last := control.NewEntry("frame")
	carry := func() {
		if index, ok := control.ParseNumber(last.Text); ok {
			s.CarryTo(int(index))
		} else {
			s.Say("Type the number of the last frame to carry the mask to")
		}
	}
	last.OnSubmitted = func(string) { carry() }
	p.addWhen(func() bool { return s.Source() != nil && s.Source().Frames > 1 }, container.NewVBox(
		heading("Carry the mask"),
		buttonRow(widget.NewButton("To next", func() { s.CarryTo(s.FrameIndex() + 1) }), widget.NewButton("Up to", carry), last)))
	return p
}
