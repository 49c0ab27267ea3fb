package session

import (
	"cmp"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
)

const unknownArrival = -1

type reviewState struct {
	finished []finishedCase // those that led to the current one, the latest last
	arrival  int            // the current case's steps when it was opened
	// viewed has the current case's masks that were on screen, by frame.
	viewed map[int]annotation.Layers
	readersState
}

// finishedCase is what it takes to go back to a case and undo its finishing.
type finishedCase struct {
	index, frame, arrival int
	doc                   *edit.Document
}

// Review is what the annotator has said of the current case.
func (s *Session) Review() annotation.Review {
	if s.shown == nil {
		return annotation.Review{}
	}
	return s.shown.doc.Record().Review
}

// SetReview changes the current case's state, verdict or note, and stays on it.
func (s *Session) SetReview(review annotation.Review) {
	s.edit(func() {
		old := s.Review()
		if review.Note != old.Note {
			s.changed(s.shown.doc.SetReview(func(r *annotation.Review) { r.Note = review.Note }))
		}
		if (review.State != old.State || review.Verdict != old.Verdict) && s.seen(review.State) {
			s.changed(s.shown.doc.Conclude(review.State, review.Verdict, s.FrameIndex()))
		}
	})
}

// Conclude puts the case in a state and moves on to the next to do.
func (s *Session) Conclude(state annotation.State) { s.finish(state, "") }

// GiveVerdict finishes a case for its reader, and moves on. It leaves the state, and so accepts no mask.
func (s *Session) GiveVerdict(verdict annotation.Verdict) { s.finish("", verdict) }

// finish leaves alone whichever of the two is empty.
func (s *Session) finish(state annotation.State, verdict annotation.Verdict) {
	s.act(func() {
		if s.shown == nil {
			if s.loadErr != nil {
				s.goToNext()
			}
			return
		}
		left := finishedCase{s.index, s.FrameIndex(), s.arrival, s.shown.doc}
		if !s.seen(state) || !s.changed(left.doc.Conclude(cmp.Or(state, s.Review().State), cmp.Or(verdict, s.Review().Verdict), left.frame)) {
			return
		}
		if s.goToNext(); s.index != left.index {
			s.finished = append(s.finished[max(len(s.finished)+1-edit.MaxUndoCases, 0):], left)
		}
	})
}

// seen reports whether the case may take a state. A mask that is not all on screen is not accepted: it is shown first.
func (s *Session) seen(state annotation.State) bool {
	if s.request != nil {
		s.Say("The outline has not appeared yet. Look at it, then finish the case.")
		return false
	}
	if state != annotation.Done {
		return true
	}
	hidden := s.look.Style == pipeline.Hidden && len(s.lesions.All) > 0
	for number, g := range s.guards[s.frameID()] {
		hidden = hidden || g.hidden
		s.guards[s.frameID()][number] = guard{locked: g.locked}
	}
	if hidden {
		s.showMasks()
		s.Say("This is the whole mask, with what was hidden. Finish the case again to accept it.")
	}
	return !hidden && s.seenOtherFrames()
}

// seenOtherFrames asks once before finishing would accept masks that were made for frames which have not been on screen since.
func (s *Session) seenOtherFrames() bool {
	unseen := 0
	for index, f := range s.shown.doc.Record().Frames {
		if !edit.IsProtected(f.Origin) && s.Review().State != annotation.Done && !f.Layers.Equal(s.viewed[index]) {
			s.viewed[index] = f.Layers
			unseen++
		}
	}
	if unseen > 0 {
		s.Say("Frames whose masks you have not seen: %d. Play the cine, or finish the case again to accept them.", unseen)
	}
	return unseen == 0
}

// reopen goes back to the case that was finished last, as it was before.
func (s *Session) reopen() {
	last := s.finished[len(s.finished)-1]
	s.finished = s.finished[:len(s.finished)-1]
	if _, err := last.doc.Undo(); s.Warn(err) {
		return
	}
	s.noteRecord(last.doc)
	s.goTo(last.index)
	s.frameIndex, s.arrival = last.frame, last.arrival
	s.Say("This case is no longer finished")
}
