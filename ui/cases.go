package ui

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/session"
	"sonolens/ui/control"
	"sonolens/viewer/scan"
)

// anyState stands for no filter in the list of states.
const anyState annotation.State = "all"

var stateImportance = map[annotation.State]widget.Importance{
	annotation.ToDo:       widget.LowImportance,
	annotation.InProgress: widget.HighImportance,
	annotation.Done:       widget.SuccessImportance,
	annotation.Flagged:    widget.WarningImportance,
}

// caseList is the study's cases, with their search, filter and progress.
type caseList struct {
	session *session.Session
	content fyne.CanvasObject

	search   *control.Entry
	state    *control.Choice[annotation.State]
	chosen   annotation.State
	list     *control.List
	progress *control.Meter
}

func newCaseList(s *session.Session) *caseList {
	l := &caseList{session: s, search: control.NewEntry("Search"), chosen: anyState, progress: control.NewMeter()}
	l.search.OnChanged = func(string) { l.filter() }
	l.state = control.NewChoice(append([]annotation.State{anyState}, annotation.States()...), control.Title, func(state annotation.State) {
		l.chosen = state
		l.filter()
	})
	l.list = control.NewList(func() int { return len(s.Listed()) }, newCaseRow, l.fillRow)
	l.list.OnSelected = func(row int) {
		if listed := s.Listed(); row < len(listed) {
			s.Select(listed[row])
		}
	}
	l.content = container.NewBorder(container.NewGridWithColumns(2, l.search, l.state), l.progress.Content, nil, nil, l.list)
	return l
}

func (l *caseList) filter() {
	filter := edit.Filter{Text: l.search.Text}
	if l.chosen != anyState {
		filter.State = new(l.chosen)
	}
	l.session.SetFilter(filter)
}

func (l *caseList) refresh(change session.Change) {
	s := l.session
	if change&session.StudyChanged != 0 {
		l.chosen = anyState
		l.state.Display(anyState)
		l.search.Display("")
	}
	if s.Study() == nil {
		return
	}
	if row, listed := slices.BinarySearch(s.Listed(), s.Index()); listed {
		l.list.Select(row)
	} else {
		l.list.UnselectAll()
	}
	l.list.Refresh()
	done, total := s.CountIn(annotation.Done), len(s.Study().Cases)
	text := fmt.Sprintf("%d of %d done", done, total)
	if listed := len(s.Listed()); listed < total {
		text += fmt.Sprintf(", %d listed", listed)
	}
	l.progress.Display(text, float64(done)/float64(total))
}

type caseRow struct {
	widget.BaseWidget
	thumbnail    *canvas.Image
	name, detail *widget.Label
}

func newCaseRow() fyne.CanvasObject {
	row := &caseRow{
		thumbnail: &canvas.Image{FillMode: canvas.ImageFillContain, ScaleMode: canvas.ImageScaleFastest},
		name:      control.NewLine(), detail: control.NewLine(),
	}
	row.thumbnail.SetMinSize(fyne.NewSize(54, 44))
	row.detail.SizeName = theme.SizeNameCaptionText
	row.ExtendBaseWidget(row)
	return row
}

func (r *caseRow) CreateRenderer() fyne.WidgetRenderer {
	lines := tight(r.name, r.detail)
	return widget.NewSimpleRenderer(container.NewBorder(nil, nil, container.NewPadded(r.thumbnail), nil, lines))
}

func (l *caseList) fillRow(place int, object fyne.CanvasObject) {
	listed := l.session.Listed()
	if place >= len(listed) { // the list has yet to hear of a change
		return
	}
	row, index := object.(*caseRow), listed[place]
	c, summary := l.session.Study().Cases[index], l.session.Summary(index)
	details := []string{summary.State.String()}
	if summary.State == annotation.ToDo && summary.Frames[0].Origin == annotation.ModelLabelled {
		details[0] = "model-labelled"
	}
	details = slices.DeleteFunc(append(details, string(summary.Verdict), c.Class, c.Split), func(text string) bool { return text == "" })
	row.detail.Importance = stateImportance[summary.State]
	control.SetText(row.name, scan.Stem(c.Path))
	control.SetText(row.detail, strings.Join(details, " · "))

	var thumbnail image.Image
	if ready := l.session.Thumbnail(index); ready != nil {
		thumbnail = ready
	}
	if thumbnail != row.thumbnail.Image {
		row.thumbnail.Image = thumbnail
		row.thumbnail.Refresh()
	}
}
