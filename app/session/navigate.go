package session

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/viewer"
)

// assumedFrameRate plays a cine that records none.
const assumedFrameRate = 25

type caseState struct {
	loading, prefetching job
	index, frameIndex    int    // what was asked for, which shown catches up with
	shown                *shown // nil while a case loads, or if it cannot
	loadErr              error
	caseNoticeRead       bool
	stopPlaying          func() // nil unless playing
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

// FrameIndex is the number of the frame on screen.
func (s *Session) FrameIndex() int {
	if s.shown == nil {
		return 0
	}
	return s.shown.key.index
}

// Select makes a case the current one.
func (s *Session) Select(caseIndex int) {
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

func (s *Session) neighbour(direction int) (int, bool) {
	place, isListed := slices.BinarySearch(s.listed, s.index)
	if direction < 0 {
		place--
	} else if isListed {
		place++
	}
	if place < 0 || place >= len(s.listed) {
		return 0, false
	}
	return s.listed[place], true
}

// NextToDo moves to the next listed case that is neither done nor flagged, going round the end.
func (s *Session) NextToDo() {
	if index, ok := s.nextToDo(); ok {
		s.Select(index)
	} else {
		s.Say("No other listed case is left to do")
	}
}

func (s *Session) nextToDo() (int, bool) {
	start, _ := slices.BinarySearch(s.listed, s.index)
	for offset := range s.listed {
		index := s.listed[(start+offset)%len(s.listed)]
		if state := s.summaries[index].State; index != s.index && (state == annotation.ToDo || state == annotation.InProgress) {
			return index, true
		}
	}
	return 0, false
}

func (s *Session) leaveCase() {
	s.finishDrawing()
	s.Pause()
	s.leaveFrame()
	s.translating.drop()
	s.prefetching.drop()
	s.shown, s.loadErr, s.translation, s.translationErr, s.caseNoticeRead = nil, nil, nil, nil, false
	s.look.Levels = viewer.Levels{Centre: 0.5, Width: 1, Invert: s.look.Levels.Invert}
}

func (s *Session) enterCase() {
	s.frameIndex, s.message = 0, ""
	s.loader.library.Bookmark(s.Study().Cases[s.index])
	s.load()
}

// ShowFrame moves within a cine; a number past either end gives that end.
func (s *Session) ShowFrame(index int) {
	s.Pause()
	s.seek(index)
}

// StepFrames moves within a cine from the frame last asked for.
func (s *Session) StepFrames(count int) { s.ShowFrame(s.frameIndex + count) }

func (s *Session) seek(index int) {
	if s.shown == nil {
		return
	}
	if index = min(max(index, 0), s.shown.source.Frames-1); index != s.frameIndex {
		s.frameIndex = index
		if !s.loading.wanted() { // else the frame on its way is shown first, so scrubbing never starves
			s.load()
		}
	}
}

func (s *Session) load() {
	loader, c, index := s.loader, s.Study().Cases[s.index], s.frameIndex
	s.loading.start(func(context.Context) func() {
		loaded, err := loader.load(c, index)
		return func() {
			if err == nil {
				s.show(loaded)
			} else {
				s.failLoad(err)
			}
		}
	})
}

func (s *Session) failLoad(err error) {
	if s.shown == nil {
		s.loadErr = err
	} else { // one bad frame leaves the last good one on screen
		s.Pause()
		s.Warn(err)
		s.frameIndex = s.FrameIndex()
	}
	s.notify(PictureChanged | ControlsChanged | StatusChanged)
}

func (s *Session) show(loaded *shown) {
	change := PictureChanged | OverlayChanged | ControlsChanged | StatusChanged
	if s.shown == nil {
		change |= CaseChanged | ListChanged
		s.summarize(s.index, loaded.doc.Record())
	} else if loaded.key.index != s.FrameIndex() {
		s.finishDrawing()
		s.leaveFrame()
	}
	s.shown = loaded
	s.translate()
	s.outline()
	s.compareAnnotators()
	s.assess()
	if s.frameIndex != loaded.key.index {
		s.load()
	} else if change&CaseChanged != 0 {
		s.prefetch()
	}
	s.notify(change)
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
	s.prefetching.start(func(ctx context.Context) func() {
		frames := []*loadedFrame{current} // whose translation comes first
		for _, index := range likely {
			if ctx.Err() != nil {
				return nil
			}
			if loaded, err := loader.load(cases[index], 0); err == nil {
				frames = append(frames, loaded.loadedFrame)
			}
		}
		for _, f := range frames {
			_, _ = loader.translate(ctx, model, f) // a failure is reported when the case is opened
		}
		return nil
	})
}

// Playing reports whether the cine runs.
func (s *Session) Playing() bool { return s.stopPlaying != nil }

// Play runs the cine in a loop at its recorded rate, skipping frames rather than falling behind.
func (s *Session) Play() {
	if s.shown == nil || s.shown.source.Frames < 2 || s.Playing() {
		return
	}
	s.finishDrawing()
	rate, frames := cmp.Or(s.shown.source.FrameRate, assumedFrameRate), s.shown.source.Frames
	start, first := time.Now(), s.frameIndex
	period := max(time.Duration(float64(time.Second)/rate/2), 4*time.Millisecond)
	s.stopPlaying = s.workers.every(period, func() { s.seek((first + int(time.Since(start).Seconds()*rate)) % frames) })
	s.notify(ControlsChanged)
}

// Pause stops the cine.
func (s *Session) Pause() {
	if s.Playing() {
		s.stopPlaying()
		s.stopPlaying = nil
		s.compareAnnotators()
		s.assess()
		s.notify(ControlsChanged)
	}
}
