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
)

// The list of states also offers no filter, and an order.
const anyState, leastCertain annotation.State = "all", "least certain first"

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
	followed int // the case that the list last scrolled to
}

func newCaseList(p *part) *caseList {
	s := p.session
	l := &caseList{session: s, search: control.NewEntry("Search (Ctrl+K)"), chosen: anyState, progress: control.NewMeter(), followed: -1}
	l.search.OnChanged = func(string) { l.filter() }
	l.search.OnSubmitted = func(string) {
		if listed := s.Listed(); len(listed) > 0 {
			s.Select(listed[0])
		}
	}
	l.state = control.NewChoice(slices.Concat([]annotation.State{anyState}, annotation.States(), []annotation.State{leastCertain}), control.Title, func(state annotation.State) {
		l.chosen = state
		l.filter()
	})
	l.list = control.NewList(func() int { return len(s.Rows()) }, func() fyne.CanvasObject { return newCaseRow(s) }, l.fillRow)
	switches := container.NewHBox(
		p.tips.Button(headerIcon.off, "The file's header (Ctrl+I)", p.showHeader),
		p.toggle(privateIcon, "Hide patients' details and file names (Ctrl+H)", s.Private, func() { s.SetPrivate(!s.Private()) }))
	top := container.NewPadded(container.NewVBox(l.search, container.NewBorder(nil, nil, nil, switches, l.state)))
	l.content = container.NewBorder(top, l.progress.Content, nil, nil, l.list)
	return l
}

func (l *caseList) filter() {
	var filter edit.Filter
	if l.chosen == leastCertain {
		filter = edit.LeastCertain()
	} else if l.chosen != anyState {
		filter.State = new(l.chosen)
	}
	filter.Text = l.search.Text
	l.session.SetFilter(filter)
	l.list.ScrollToTop()
	if filter == (edit.Filter{}) {
		l.followed = -1
	}
}

func (l *caseList) refresh(change session.Change) {
	s := l.session
	if change&session.StudyChanged != 0 {
		l.chosen, l.followed = anyState, -1
		l.state.Display(anyState)
		l.search.Display("")
	}
	if s.Filter().LeastCertainFirst && l.chosen != leastCertain { // as after learning
		l.chosen, l.followed = leastCertain, -1
		l.state.Display(leastCertain)
		l.search.Display("")
	}
	if s.Study() == nil {
		return
	}
	l.list.Update()
	if row := slices.Index(s.Rows(), session.Row{Case: s.Index()}); row >= 0 && s.Index() != l.followed && l.list.Size().Height > 0 {
		l.followed = s.Index()
		l.list.ScrollTo(max(row-2, 0)) // with its headings, and the next case
		l.list.ScrollTo(min(row+1, len(s.Rows())-1))
	}
	done, total := s.CountIn(annotation.Done), len(s.Study().Cases)
	text := fmt.Sprintf("%d of %d done", done, total)
	if listed := len(s.Listed()); listed < total {
		text += fmt.Sprintf(", %d listed", listed)
	}
	l.progress.Display(text, float64(done)/float64(total))
}

// caseRow takes its own taps and shows its own selection, since the list would scroll to a selected row whenever the rows change.
type caseRow struct {
	widget.BaseWidget
	session                      *session.Session
	row                          session.Row
	highlight                    *canvas.Rectangle
	thumbnail                    *canvas.Image
	badge                        *canvas.Text
	plate                        *canvas.Rectangle
	name, detail, patient, study *widget.Label
	caseBox                      *fyne.Container
}

func newCaseRow(s *session.Session) *caseRow {
	r := &caseRow{
		session: s, name: control.NewLine(), detail: smallLine(), patient: control.NewLine(), study: smallLine(),
		highlight: &canvas.Rectangle{FillColor: theme.Color(theme.ColorNameSelection), CornerRadius: 3},
		thumbnail: &canvas.Image{FillMode: canvas.ImageFillContain, ScaleMode: canvas.ImageScaleFastest},
		badge:     &canvas.Text{TextSize: 9, TextStyle: fyne.TextStyle{Bold: true}, Alignment: fyne.TextAlignCenter, Color: theme.Color(theme.ColorNameForegroundOnPrimary)},
		plate:     &canvas.Rectangle{CornerRadius: 2},
	}
	r.patient.TextStyle.Bold = true
	r.thumbnail.SetMinSize(fyne.NewSize(54, 38))
	picture := container.NewStack(r.thumbnail, container.NewBorder(nil, container.NewStack(r.plate, r.badge), nil, nil))
	r.caseBox = container.NewBorder(nil, nil, control.Width(60, container.NewPadded(picture)), nil, tight(r.name, r.detail))
	r.ExtendBaseWidget(r)
	return r
}

func (r *caseRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(r.highlight, r.caseBox, tight(r.patient, r.study)))
}

func (r *caseRow) Tapped(*fyne.PointEvent) {
	control.Unfocus(r)
	r.session.Select(r.row.Case)
}

func (l *caseList) fillRow(place int, object fyne.CanvasObject) {
	s, r := l.session, object.(*caseRow)
	if place >= len(s.Rows()) { // the list has yet to hear of a change
		return
	}
	r.row = s.Rows()[place]
	setShown(r.highlight, r.row == session.Row{Case: s.Index()})
	setShown(r.caseBox, r.row.Kind == session.CaseRow)
	var patient, study string
	switch r.row.Kind {
	case session.CaseRow:
		r.showCase()
	case session.PatientRow:
		patient = s.Title(r.row)
		fallthrough
	default:
		study = s.Title(session.Row{Kind: session.StudyRow, Case: r.row.Case})
	}
	control.SetText(r.patient, patient)
	control.SetText(r.study, study)
}

func setShown(object fyne.CanvasObject, shown bool) {
	if shown && !object.Visible() {
		object.Show()
	} else if !shown && object.Visible() {
		object.Hide()
	}
}

func (r *caseRow) showCase() {
	s, index := r.session, r.row.Case
	c, summary := s.Study().Cases[index], s.Summary(index)
	details := []string{summary.State.String()}
	if summary.Verdict != "" && summary.State == annotation.Done {
		details[0] = string(summary.Verdict)
	} else if summary.State == annotation.ToDo && summary.Frames[0].Origin == annotation.ModelLabelled {
		details[0] = "model-labelled"
	}
	if !s.Private() { // a folder's name may be a patient's
		details = append(details, c.Class)
	}
	details = slices.DeleteFunc(append(details, c.Split), func(text string) bool { return text == "" })
	setImportance(r.detail, stateImportance[summary.State])
	control.SetText(r.name, s.Title(r.row))
	control.SetText(r.detail, strings.Join(details, " · "))

	if text, tint := badgeOf(s.Facts(index)); text != r.badge.Text || r.plate.Visible() != (text != "") {
		r.badge.Text = text
		r.badge.Refresh()
		setFill(r.plate, theme.Color(tint))
		setShown(r.plate, text != "")
	}
	var thumbnail image.Image
	if ready := s.Thumbnail(index); ready != nil {
		thumbnail = ready
	}
	if thumbnail != r.thumbnail.Image {
		r.thumbnail.Image = thumbnail
		r.thumbnail.Refresh()
	}
}

func badgeOf(facts session.Facts) (string, fyne.ThemeColorName) {
	switch {
	case facts.Unreadable:
		return "unreadable", theme.ColorNameWarning
	case facts.Slices > 1:
		return fmt.Sprintf("%d slices", facts.Slices), theme.ColorNamePrimary
	case facts.Frames > 1:
		return fmt.Sprintf("cine %d", facts.Frames), theme.ColorNamePrimary
	}
	return "", theme.ColorNamePrimary
}
