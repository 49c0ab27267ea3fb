package ui

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/ui/control"
)

func newSwatch() (*canvas.Rectangle, fyne.CanvasObject) {
	swatch := &canvas.Rectangle{CornerRadius: 3}
	swatch.SetMinSize(fyne.NewSquareSize(12))
	return swatch, container.NewPadded(container.NewCenter(swatch))
}

func setFill(swatch *canvas.Rectangle, tint color.Color) {
	if swatch.FillColor != tint {
		swatch.FillColor = tint
		swatch.Refresh()
	}
}

func labelName(l annotation.Label) string { return fmt.Sprintf("%d  %s", l.ID, l.Name) }

// newLesions is the current label, how masks are shown, the frame's lesions and their score.
func (p *panel) newLesions() fyne.CanvasObject {
	s := p.session
	swatch, swatchBox := newSwatch()
	labels := control.NewChoice(nil, labelName, func(l annotation.Label) { s.ChooseLabel(l.ID) })
	labelRow := container.NewBorder(nil, nil, swatchBox, container.NewHBox(
		p.tips.Button(theme.DocumentCreateIcon(), "Rename or recolour this label", func() { p.askLabel(s.Label()) }),
		p.tips.Button(theme.ContentAddIcon(), "New label", func() { p.askLabel(s.Labels().Next()) }),
	), labels)
	style := control.NewChoice(pipeline.MaskStyles(), control.Title, func(style pipeline.MaskStyle) {
		changeLook(s, func(look *pipeline.Look) { look.Style = style })
	})
	opacity := control.NewSlider(0, 1, 0.05, func(opacity float64) { changeLook(s, func(look *pipeline.Look) { look.Opacity = opacity }) })
	opacityBox := container.NewBorder(nil, nil, heading("Opacity"), nil, opacity)
	styleRow := container.NewBorder(nil, nil, control.Width(112, style), nil, opacityBox)
	p.showWhen(func() bool { return s.Look().Style == pipeline.Filled }, styleRow, opacityBox)

	list := control.NewList(s.LesionCount, func() fyne.CanvasObject { return newLesionRow(p.part) }, func(place int, row fyne.CanvasObject) {
		if place < s.LesionCount() {
			row.(*lesionRow).display(s.Lesion(place))
		}
	})
	list.OnSelected = func(place int) {
		if place < s.LesionCount() && !s.Lesion(place).Selected {
			s.SelectLesion(s.Lesion(place).Number)
		}
	}
	empty := remark("No lesion on this frame. Click one to outline it.")
	stack := container.NewStack(list, empty)
	p.showWhen(func() bool { return s.LesionCount() == 0 && s.Input() != nil }, stack, empty)
	p.onChange(func() {
		labels.SetValues(s.Labels())
		labels.Display(s.Label())
		setFill(swatch, s.Label().RGBA())
		style.Display(s.Look().Style)
		opacity.Display(s.Look().Opacity)
		list.Update() // before Select, which scrolls by the length that it knows
		if place := s.SelectedPlace(); place >= 0 {
			list.Select(place)
		} else {
			list.UnselectAll()
		}
	})
	top := container.NewVBox(widget.NewSeparator(), labelRow, styleRow)
	trial := smallLine()
	trial.Text, trial.Importance = "Enter or F accepts it in place of the supplied mask", widget.WarningImportance
	description := p.text(smallLine(), func() string { return describeMask(s) })
	all := container.NewBorder(top, tight(description, trial), nil, nil, stack)
	p.showWhen(func() bool { return description.Text != "" }, all, description)
	p.showWhen(s.OnTrial, all, trial)
	return container.NewPadded(all)
}

var originWords = map[annotation.Origin]string{
	annotation.ModelLabelled: "Model-labelled", annotation.Carried: "Carried from another frame",
	annotation.Imported: "Imported", annotation.Consensus: "The annotators' consensus",
}

// describeMask says where the mask came from, or how it compares with the reference.
func describeMask(s *session.Session) string {
	scores, hasReference := s.Scores()
	switch {
	case !hasReference, s.Origin() == annotation.Supplied && s.LesionCount() == 0:
		return originWords[s.Origin()]
	case s.Origin() == annotation.Supplied:
		return "This mask came with the scan, and is its reference"
	}
	parts := []string{fmt.Sprintf("Dice %.3f", scores.Dice)}
	if !math.IsNaN(scores.CenterErrorPct) {
		parts = append(parts, fmt.Sprintf("centre error %.1f%%", scores.CenterErrorPct))
	}
	return strings.Join(append(parts, fmt.Sprintf("area index %.1f%%", scores.AreaIndexPct)), " · ")
}

type lesionRow struct {
	widget.BaseWidget
	lesion     session.Lesion
	content    fyne.CanvasObject
	swatch     *canvas.Rectangle
	name, size *widget.Label
	hide, lock *control.IconButton
}

func newLesionRow(p *part) *lesionRow {
	s, r := p.session, &lesionRow{name: control.NewLine(), size: smallLine()}
	r.size.Importance = widget.MediumImportance
	r.hide = p.tips.Button(shownIcon.off, "Hide or show. A hidden lesion is still part of the mask.", func() { s.HideLesion(r.lesion.Number, !r.lesion.Hidden) })
	r.lock = p.tips.Button(unlockedIcon.off, "Lock or unlock", func() { s.LockLesion(r.lesion.Number, !r.lesion.Locked) })
	var relabel *control.IconButton
	relabel = p.tips.Button(theme.MenuDropDownIcon(), "Give it another label (Shift+1 to 9)", func() {
		menu, number := fyne.NewMenu(""), r.lesion.Number
		for _, label := range s.Labels() {
			menu.Items = append(menu.Items, fyne.NewMenuItem(labelName(label), func() { s.Relabel(number, label.ID) }))
		}
		widget.ShowPopUpMenuAtRelativePosition(menu, p.Canvas(), fyne.NewPos(0, relabel.Size().Height), relabel)
	})
	remove := p.tips.Button(theme.DeleteIcon(), "Delete (Del)", func() { s.DeleteLesion(r.lesion.Number) })
	var swatchBox fyne.CanvasObject
	r.swatch, swatchBox = newSwatch()
	r.content = control.Overlap(7, container.NewBorder(nil, nil, swatchBox, container.NewHBox(relabel, r.hide, r.lock, remove), r.name), r.size)
	r.ExtendBaseWidget(r)
	return r
}

func (r *lesionRow) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(r.content) }

func (r *lesionRow) display(lesion session.Lesion) {
	r.lesion = lesion
	setFill(r.swatch, lesion.Label.RGBA())
	control.SetText(r.name, fmt.Sprintf("%s #%d", lesion.Label.Name, lesion.Number))
	if lesion.Size.Area == 0 {
		control.SetText(r.size, "Empty")
	} else {
		control.SetText(r.size, lesion.Size.String())
	}
	r.hide.Display(map[bool]fyne.Resource{false: shownIcon.off, true: hiddenIcon.on}[lesion.Hidden], false)
	r.lock.Display(map[bool]fyne.Resource{false: unlockedIcon.off, true: lockedIcon.on}[lesion.Locked], false)
}
