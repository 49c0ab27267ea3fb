package session

import (
	"context"
	"errors"
	"image"

	"sonolens/app/annotation"
	"sonolens/app/edit"
)

// changed takes in the outcome of an edit to the current case, and reports whether it was made.
func (s *Session) changed(err error) bool {
	if err != nil {
		s.Say("Not changed: %v", err)
		return false
	}
	if !s.edited { // the first edit makes the folder that a bookmark can travel in
		s.loader.library.Bookmark(s.shown.doc.Case)
	}
	s.edited, s.message = true, ""
	s.syncLesions()
	return true
}

// Undo takes back the last thing that was done: a polygon's corner, an edit, or the finishing of the case before this one.
func (s *Session) Undo() {
	s.update(func() {
		switch {
		case len(s.polygon.corners) > 0:
			s.setCorners(s.polygon.corners[:len(s.polygon.corners)-1])
		case s.cancelDrawing(), s.dropRequest():
		case len(s.finished) > 0 && (s.shown == nil || s.shown.doc.Steps() <= s.arrival):
			s.reopen()
		default:
			s.travel("undo", (*edit.Document).Undo)
		}
	})
}

// Redo makes the last undone edit again.
func (s *Session) Redo() { s.act(func() { s.travel("redo", (*edit.Document).Redo) }) }

func (s *Session) travel(verb string, step func(*edit.Document) (int, error)) {
	if s.shown == nil {
		return
	}
	s.dropRequest()
	frameIndex, err := step(s.shown.doc)
	if errors.Is(err, edit.ErrNoStep) {
		s.Say("Nothing to %s", verb)
	} else if s.changed(err) {
		s.pause()
		s.showMasks()
		s.frameIndex = frameIndex
	}
}

// Revert gives the frame back the mask that it came with, or none.
func (s *Session) Revert() {
	s.edit(func() {
		s.dropRequest()
		s.showMasks()
		s.changed(s.shown.doc.Revert(s.FrameIndex()))
	})
}

// Save accepts an outline on trial and writes at once, as autosave would within a moment.
func (s *Session) Save() {
	s.act(func() {
		if s.acceptTrial(); !s.edited {
			s.Say("Nothing has been edited")
			return
		}
		library := s.loader.library
		s.workers.Go(func(context.Context) func() {
			if library.Flush() != nil {
				return nil // the notice says why
			}
			return func() { s.Say("Saved %s", s.lastSaved) }
		})
	})
}

// Setup is how the current case is prepared and measured.
func (s *Session) Setup() annotation.Setup {
	if s.shown == nil {
		return annotation.Setup{}
	}
	return s.shown.doc.Setup()
}

func (s *Session) changeSetup(change func(*annotation.Setup)) {
	s.edit(func() {
		setup := s.Setup()
		change(&setup)
		s.changed(s.shown.doc.SetSetup(setup, s.FrameIndex()))
	})
}

// SetArea chooses the scan area; an empty one has it found in the picture again.
func (s *Session) SetArea(area image.Rectangle) {
	s.changeSetup(func(setup *annotation.Setup) { *setup = setup.WithArea(area) })
}

// ClearFill takes back all marks of text to fill in.
func (s *Session) ClearFill() { s.changeSetup(func(setup *annotation.Setup) { setup.Fill = nil }) }

// SetScale calibrates the case by hand; 0 goes back to the file's own scale.
func (s *Session) SetScale(mmPerPixel float64) {
	s.changeSetup(func(setup *annotation.Setup) { setup.MMPerPixel, s.calibrating = mmPerPixel, nil })
}
