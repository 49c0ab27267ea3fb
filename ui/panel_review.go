package ui

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/app/session"
	"sonolens/ui/control"
)

// changeReview applies a change to what is said of the current case.
func changeReview(s *session.Session, change func(*annotation.Review)) {
	review := s.Review()
	change(&review)
	s.SetReview(review)
}

func newReviewPage(s *session.Session) *page {
	p := newPage(s, "Review")
	state := control.NewChoice(annotation.States(), control.Title, func(state annotation.State) {
		changeReview(s, func(r *annotation.Review) { r.State = state })
	})
	verdict := control.NewChoice(annotation.Verdicts(), control.Title, func(verdict annotation.Verdict) {
		changeReview(s, func(r *annotation.Review) { r.Verdict = verdict })
	})
	note := control.NewEntry("Note")
	note.MultiLine, note.Wrapping = true, fyne.TextWrapWord
	note.SetMinRowsVisible(5)
	note.OnChanged = func(text string) { changeReview(s, func(r *annotation.Review) { r.Note = text }) }
	p.updates = append(p.updates, func(change session.Change) {
		state.Display(s.Review().State)
		verdict.Display(s.Review().Verdict)
		if !note.Editing() || change&session.CaseChanged != 0 {
			note.Display(s.Review().Note)
		}
	})
	done := &widget.Button{Text: "Done, next", Importance: widget.HighImportance, OnTapped: func() { s.Conclude(annotation.Done) }}
	p.add(control.Row("State", state), control.Row("Verdict", verdict), note,
		buttonRow(done, widget.NewButton("Flag, next", func() { s.Conclude(annotation.Flagged) }), widget.NewButton("Skip", s.NextToDo)))

	annotators := control.NewParagraph("")
	var agreements int
	p.onChange(func() {
		lines := []string{"You are " + s.Annotator() + "."}
		for _, a := range s.Agreements() {
			lines = append(lines, fmt.Sprintf("%s and %s: Dice %.3f", a.First, a.Second, a.Dice))
		}
		agreements = len(lines) - 1
		control.SetText(annotators, strings.Join(lines, "\n"))
	})
	p.add(heading("Annotators"), annotators)
	p.addWhen(func() bool { return agreements > 0 }, widget.NewButton("Use their consensus", s.UseConsensus))
	return p
}
