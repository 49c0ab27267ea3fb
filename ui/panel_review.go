package ui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/annotation"
	"sonolens/app/session"
	"sonolens/ui/control"
)

func (p *panel) newReview() fyne.CanvasObject {
	s := p.session
	verdict := control.NewChoice(annotation.Verdicts(), func(v annotation.Verdict) string { return "Verdict: " + v.String() }, func(verdict annotation.Verdict) {
		if verdict == "" {
			changeReview(s, func(r *annotation.Review) { r.Verdict = "" })
		} else {
			s.GiveVerdict(verdict)
		}
	})
	p.onChange(func() { verdict.Display(s.Review().Verdict) })
	p.note = control.NewEntry("Note (Shift+N)")
	p.note.MultiLine, p.note.Wrapping = true, fyne.TextWrapWord
	p.note.SetMinRowsVisible(2)
	p.note.OnChanged = func(text string) { changeReview(s, func(r *annotation.Review) { r.Note = text }) }
	done := &widget.Button{Text: "Done, next (F)", Importance: widget.HighImportance, OnTapped: func() { s.Conclude(annotation.Done) }}
	others := buttonRow(widget.NewButton("Flag", func() { s.Conclude(annotation.Flagged) }), widget.NewButton("Skip", s.NextToDo))
	return container.NewPadded(container.NewVBox(p.note, verdict, buttonRow(done, others)))
}

// addReaders lists the other annotators of the frame, where there are any, for adjudication.
func (p *panel) addReaders() {
	s, rows := p.session, container.NewVBox()
	var shown []session.Reader
	p.onChange(func() {
		readers := s.Readers()
		if slices.Equal(readers, shown) {
			return
		}
		shown, rows.Objects = readers, nil
		for _, reader := range readers {
			swatch, swatchBox := newSwatch()
			swatch.FillColor = reader.Color
			name := control.NewLine()
			name.Text = fmt.Sprintf("%s · Dice %.3f", reader.Name, reader.Dice)
			rows.Add(container.NewBorder(nil, nil, swatchBox, widget.NewButton("Use", func() { s.UseReader(reader.Name) }), name))
		}
	})
	switches := container.NewBorder(nil, nil, nil, widget.NewButton("Make consensus", s.SaveConsensus), p.check("Other readers", s.ShowsReaders, s.ShowReaders))
	p.addWhen(func() bool { return len(shown) > 0 }, p.options, container.NewVBox(widget.NewSeparator(), switches, rows))
}
