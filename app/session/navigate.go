package session

import (
	"context"
	"errors"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/viewer"
)

type caseState struct {
	loading, prefetching *background.Job
	index, frameIndex    int    // what was asked for, which shown catches up with
	shown                *shown // nil while a case loads, or if it cannot
	loadErr              error
	caseNoticeRead       bool
	crashNoticeRead      bool
	cineState
}

// Index is the current case's place in the study.
func (s *Session) Index() int { return s.index }

// Source is the current case's open file, or nil.
func (s *Session) Source() *pipeline.Source {
	if s.shown == nil {
		return nil
	}
	return s.shown.source
}

// Input is the frame on screen, or nil.
func (s *Session) Input() *pipeline.Input {
	if s.shown == nil {
		return nil
	}
	return s.shown.input
}

// Select makes a case the current one.
func (s *Session) Select(caseIndex int) {
	if caseIndex != s.index {
		s.act(func() {
			s.finished = nil
			s.goTo(caseIndex)
		})
	}
}

func (s *Session) goTo(caseIndex int) {
	if s.loader == nil || caseIndex == s.index || caseIndex < 0 || caseIndex >= len(s.summaries) {
		return
	}
	s.leaveCase()
	s.index = caseIndex
	if s.filter != (edit.Filter{}) {
		s.relist() // only now, so that a case does not vanish from the list while it is edited
	}
	s.enterCase()
	s.notify(everything &^ StudyChanged)
}

// Step moves to the next listed case, or the previous one if direction is negative.
func (s *Session) Step(direction int) {
	if index, ok := s.neighbour(direction); ok {
		s.Select(index)
	}
}

// around returns the listed cases before the current one and after it, whether or not that is listed.
func (s *Session) around() (before, after []int) {
	passed := 0
	for _, index := range s.order {
		if index == s.index {
			break
		}
		if passed < len(s.listed) && s.listed[passed] == index {
			passed++
		}
	}
	if before, after = s.listed[:passed], s.listed[passed:]; len(after) > 0 && after[0] == s.index {
		after = after[1:]
	}
	return before, after
}

func (s *Session) neighbour(direction int) (int, bool) {
	switch before, after := s.around(); {
	case direction < 0 && len(before) > 0:
		return before[len(before)-1], true
	case direction > 0 && len(after) > 0:
		return after[0], true
	}
	return 0, false
}

// NextToDo moves to the next listed case that is neither done, flagged nor unreadable, going round the end.
func (s *Session) NextToDo() {
	s.act(func() {
		s.finished = nil
		s.goToNext()
	})
}

func (s *Session) goToNext() {
	if index, ok := s.nextToDo(); ok {
		s.goTo(index)
	} else {
		s.Say("No other listed case is left to do")
	}
}

func (s *Session) nextToDo() (int, bool) {
	before, after := s.around()
	for _, index := range slices.Concat(after, before) {
		if state := s.summaries[index].State; !s.facts[index].Unreadable && (state == annotation.ToDo || state == annotation.InProgress) {
			return index, true
		}
	}
	return 0, false
}

func (s *Session) leaveCase() {
	s.pause()
	s.leaveFrame()
	s.dropTranslation()
	s.loading.Drop()
	s.prefetching.Drop()
	s.shown, s.loadErr, s.caseNoticeRead, s.scored, s.arrival = nil, nil, false, nil, unknownArrival
	s.look.Levels = viewer.Levels{Centre: 0.5, Width: 1, Invert: s.look.Levels.Invert}
}

// leaveFrame forgets what belongs to the frame on screen alone.
func (s *Session) leaveFrame() {
	s.finishDrawing()
	if s.request != nil {
		s.Warn(errors.New("the last outline had not appeared when you moved on, so it was not saved"))
	}
	s.dropRequest()
	s.selected, s.calibrating = 0, nil
}

func (s *Session) enterCase() {
	s.frameIndex, s.message, s.viewed = 0, "", map[int]annotation.Layers{}
	s.loader.library.Bookmark(s.Study().Cases[s.index])
}

// syncFrame loads the frame that was asked for. One that is on its way is shown first, so scrubbing never starves.
func (s *Session) syncFrame() {
	if s.loader == nil || s.loadErr != nil || s.loading.Awaited() {
		return
	}
	if s.shown != nil && keyOf(s.shown.doc.Case, s.frameIndex, usableSetup(s.shown.doc)) == s.shown.key {
		return
	}
	loader, c, index := s.loader, s.Study().Cases[s.index], s.frameIndex
	s.loading.Start(func(context.Context) func() {
		loaded, err := loader.load(c, index)
		return func() {
			s.update(func() {
				if err == nil {
					s.show(loaded)
				} else {
					s.failLoad(index, err)
				}
			})
		}
	})
}

func (s *Session) failLoad(frameIndex int, err error) {
	if s.shown != nil && frameIndex != s.FrameIndex() { // one bad frame leaves the last good one on screen
		s.pause()
		s.Warn(err)
		s.frameIndex = s.FrameIndex()
		return
	}
	if s.shown != nil {
		s.leaveCase()
	}
	s.loadErr, s.facts[s.index].Unreadable = err, true
	s.record(err.Error(), true)
	s.notify(ListChanged)
}

func (s *Session) show(loaded *shown) {
	arrived := s.shown == nil
	if !arrived && loaded.key.index != s.FrameIndex() {
		s.leaveFrame()
	} else {
		s.finishDrawing() // the scan area has changed under it
		s.dropRequest()
	}
	if s.shown = loaded; arrived {
		if s.arrival == unknownArrival {
			s.arrival = loaded.doc.Steps()
		}
		s.facts[s.index] = Facts{Frames: loaded.source.Frames, Slices: loaded.source.Slices}
		s.prefetch()
		s.notify(CaseChanged | ListChanged)
	}
}

// prefetch readies the cases that are likely to be next.
func (s *Session) prefetch() {
	var likely []int
	for _, find := range []func() (int, bool){func() (int, bool) { return s.neighbour(1) }, s.nextToDo, func() (int, bool) { return s.neighbour(-1) }} {
		if index, ok := find(); ok && !slices.Contains(likely, index) {
			likely = append(likely, index)
		}
	}
	loader, model, current, cases := s.loader, s.model, s.shown.loadedFrame, s.Study().Cases
	s.prefetching.Start(func(ctx context.Context) func() {
		frames := []*loadedFrame{current} // whose translation comes first
		var unreadable []int
		for _, index := range likely {
			if ctx.Err() != nil {
				return nil
			}
			if loaded, err := loader.load(cases[index], 0); err == nil {
				frames = append(frames, loaded.loadedFrame)
			} else {
				unreadable = append(unreadable, index)
			}
		}
		for _, f := range frames {
			_, _ = loader.translate(ctx, model, f) // a failure is reported when the case is opened
		}
		return func() {
			for _, index := range unreadable {
				s.facts[index].Unreadable = true
				s.notify(ListChanged)
			}
		}
	})
}
