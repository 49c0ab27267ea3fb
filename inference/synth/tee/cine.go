package tee

import (
	"math"

	"sonolens/inference/synth/heart"
)

// CinePhase is when a cine's probe is aimed. The valves then move as far to one side of its plane as to the other.
const CinePhase = heart.EndSystole / 2.0

// EndSystoleFrame is the frame of a cine that lies at end-systole, counted from 0. Systole takes about 38% of a beat at rest.
func EndSystoleFrame(frames int) int { return max(int(math.Round(0.38*float64(frames))), 1) }

// FramePhase is the phase of a frame in a cine of one beat. The first is at end-diastole, and the last leads back to it.
func FramePhase(frame, frames int) float64 {
	systole := EndSystoleFrame(frames)
	if frame <= systole {
		return heart.EndSystole * float64(frame) / float64(systole)
	}
	return heart.EndSystole + (heart.EndDiastole-heart.EndSystole)*float64(frame-systole)/float64(frames-systole)
}

// CineFrame cuts the heart again at one frame of a beat, with the probe held where it is.
func (s *Slice) CineFrame(h *heart.Heart, p Params, frame, frames int) *Slice {
	p[Phase] = FramePhase(frame, frames)
	next := s.at(h, p.Beat())
	next.Frame = frame
	return next
}
