package session

import (
	"context"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/edit"
)

// Review is what the annotator has said of the current case.
func (s *Session) Review() annotation.Review {
	if s.shown == nil {
		return annotation.Review{}
	}
	return s.shown.doc.Record().Review
}

// SetReview changes the current case's state, verdict or note.
func (s *Session) SetReview(review annotation.Review) {
	if s.shown != nil && review != s.Review() {
		s.changed(s.shown.doc.SetReview(func(r *annotation.Review) { *r = review }))
	}
}

// Conclude accepts any preview, puts the case in a state and moves on to the next to do.
func (s *Session) Conclude(state annotation.State) {
	s.accept(false, func() {
		if s.shown != nil && s.changed(s.shown.doc.SetReview(func(r *annotation.Review) { r.State = state })) {
			s.NextToDo()
		}
	})
}

// compareAnnotators reads the other annotators' masks of the frame on screen.
func (s *Session) compareAnnotators() {
	if s.shown == nil || s.Playing() {
		return
	}
	library, doc, index := s.loader.library, s.shown.doc, s.FrameIndex()
	s.comparing.start(func(context.Context) func() {
		if !slices.ContainsFunc(library.Store.Annotators(doc.Case), func(name string) bool { return name != library.Store.Annotator() }) {
			return nil
		}
		var opinions edit.Opinions
		panel, err := library.Panel(doc.Case, doc.Size)
		if err == nil {
			opinions, err = panel.Opinions(doc.Case, index)
		}
		return func() {
			if s.opinions = opinions; err != nil {
				s.Say("Annotators cannot be compared: %v", err)
			}
			s.notify(ControlsChanged)
		}
	})
}

// currentOpinions has this annotator's mask as it is now.
func (s *Session) currentOpinions() edit.Opinions {
	if s.opinions == nil {
		return nil
	}
	opinions := maps.Clone(s.opinions)
	if delete(opinions, s.Annotator()); edit.IsOpinion(s.shown.doc.Record(), s.FrameIndex()) {
		opinions[s.Annotator()] = s.layers()
	}
	return opinions
}

// Agreements compares every pair of annotators on the frame on screen.
func (s *Session) Agreements() []edit.Agreement {
	if s.shown == nil {
		return nil
	}
	return s.currentOpinions().Agreements(s.shown.doc.Size)
}

// UseConsensus makes the annotators' majority this annotator's mask, as a step that can be undone.
func (s *Session) UseConsensus() {
	s.finishDrawing()
	opinions := s.currentOpinions()
	if len(opinions) < 2 {
		s.Say("A consensus needs the masks of two annotators")
		return
	}
	event := edit.ConsensusEvent(slices.Collect(maps.Keys(opinions)), s.FrameIndex())
	s.changed(s.shown.doc.SetLayers(opinions.Consensus(s.shown.doc.Size), annotation.ByHand, event))
}
