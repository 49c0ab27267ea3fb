package session

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"sonolens/app/annotation"
)

// assumedFrameRate plays a cine that records none.
const assumedFrameRate = 25

type cineState struct {
	stopPlaying func() // nil unless playing
	speed       float64
}

// FrameIndex is the number of the frame on screen, from 0.
func (s *Session) FrameIndex() int {
	if s.shown == nil {
		return 0
	}
	return s.shown.key.index
}

// Position is a frame's place among the slices of a volume and in time, or the number of each.
type Position struct{ Slice, Time int }

// Extent counts the current file's slices and times. A plain cine has one slice, and a plain volume one time.
func (s *Session) Extent() Position {
	if s.shown == nil {
		return Position{1, 1}
	}
	count := max(s.shown.source.Slices, 1)
	return Position{count, max(s.shown.source.Frames/count, 1)}
}

// PositionOf returns a frame's slice and time.
func (s *Session) PositionOf(frameIndex int) Position {
	return Position{frameIndex % s.Extent().Slice, frameIndex / s.Extent().Slice}
}

// ShowPosition moves to a slice and a time; one past either end gives that end.
func (s *Session) ShowPosition(p Position) {
	extent := s.Extent()
	s.ShowFrame(min(max(p.Time, 0), extent.Time-1)*extent.Slice + min(max(p.Slice, 0), extent.Slice-1))
}

// ShowFrame moves within a cine; a number past either end gives that end.
func (s *Session) ShowFrame(index int) {
	s.edit(func() {
		s.pause()
		s.frameIndex = min(max(index, 0), s.shown.source.Frames-1)
	})
}

// StepFrames moves within a cine from the frame last asked for, unless that would leave it.
func (s *Session) StepFrames(count int) {
	if index := s.frameIndex + count; s.shown != nil && index >= 0 && index < s.shown.source.Frames {
		s.ShowFrame(index)
	}
}

// TimeStep is the frames from one time to the next. A volume that has no time is stepped through instead.
func (s *Session) TimeStep() int {
	if extent := s.Extent(); extent.Time > 1 {
		return extent.Slice
	}
	return 1
}

// StepSlices moves within a volume.
func (s *Session) StepSlices(count int) {
	position := s.PositionOf(s.frameIndex)
	position.Slice += count
	s.ShowPosition(position)
}

// AnnotatedFrames gives the origin of each frame's mask that was not supplied. A frame with only calipers counts as by hand.
func (s *Session) AnnotatedFrames() map[int]annotation.Origin {
	origins := map[int]annotation.Origin{}
	if s.shown == nil {
		return origins
	}
	record := s.shown.doc.Record()
	for _, caliper := range record.Calipers {
		origins[caliper.Frame] = annotation.ByHand
	}
	for index, f := range record.Frames {
		origins[index] = f.Origin
	}
	return origins
}

// StepAnnotated moves to the next annotated frame, or the previous one if direction is negative.
func (s *Session) StepAnnotated(direction int) {
	frames := slices.Sorted(maps.Keys(s.AnnotatedFrames()))
	if direction < 0 {
		slices.Reverse(frames)
	}
	if i := slices.IndexFunc(frames, func(index int) bool { return (index-s.frameIndex)*direction > 0 }); i >= 0 {
		s.ShowFrame(frames[i])
	}
}

// Playing reports whether the cine runs.
func (s *Session) Playing() bool { return s.stopPlaying != nil }

// Play runs the cine in a loop, skipping frames rather than falling behind. A volume over time keeps its slice.
func (s *Session) Play() {
	s.edit(func() {
		frames, stride := s.shown.source.Frames, s.TimeStep()
		if s.pause(); frames < 2 {
			return
		}
		rate, start, first := s.speed*cmp.Or(s.shown.source.FrameRate, assumedFrameRate), time.Now(), s.frameIndex
		s.stopPlaying = s.workers.Every(max(time.Duration(float64(time.Second)/rate/2), 4*time.Millisecond), func() {
			if index := (first + stride*int(time.Since(start).Seconds()*rate)) % frames; index != s.frameIndex {
				s.frameIndex = index
				s.syncFrame() // the rest follows when it is shown
			}
		})
	})
}

// Pause stops the cine.
func (s *Session) Pause() { s.update(s.pause) }

func (s *Session) pause() {
	if s.Playing() {
		s.stopPlaying()
		s.stopPlaying = nil
	}
}

// Speed is the rate of playing as a multiple of the recorded one.
func (s *Session) Speed() float64 { return s.speed }

// SetSpeed takes a multiple above 0.
func (s *Session) SetSpeed(speed float64) {
	s.update(func() {
		if s.speed = speed; s.Playing() {
			s.Play()
		}
	})
}
