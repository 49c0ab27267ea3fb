package tee

import (
	"math"
	"math/rand/v2"

	"sonolens/inference/synth/heart"
)

// CinePhase is the best moment to aim a cine's probe. The valves then move as far to one side of its plane as to the other.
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

// AcquireCine is Acquire for a probe that is then held still. The heart moves through its plane,
// so it is aimed at some moment of systole, and must show nothing unwanted at either end of it.
func (v View) AcquireCine(h *heart.Heart, ranges Ranges, size int, random *rand.Rand) (*Slice, Params, error) {
	ranges[Phase] = Range{0.4, 1}
	return v.acquire(h, ranges, size, random, func(s *Slice, p Params) bool {
		at := func(phase float64) *Slice {
			p[Phase] = phase
			return s.at(h, p.Beat())
		}
		return len(v.Missing(s))+len(v.Unwanted(s)) == 0 && len(v.Unwanted(at(0))) == 0 && len(v.Unwanted(at(heart.EndSystole))) == 0
	})
}

// CineFrame cuts the heart again at one frame of a beat, with the probe held where it is.
func (s *Slice) CineFrame(h *heart.Heart, p Params, frame, frames int) *Slice {
	p[Phase] = FramePhase(frame, frames)
	next := s.at(h, p.Beat())
	next.Frame = frame
	return next
}
