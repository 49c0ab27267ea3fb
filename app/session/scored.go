package session

import (
	"image"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
)

// Scored is an outline that an evaluation scored on a case. It is shown beside the mask, and is no part of it.
type Scored struct {
	Title  string
	Frame  int
	Mask   *mask.Mask
	Clicks []image.Point
	On     pipeline.Picture // that a contour from seeds ran on; empty for any other outline
}

// ShowScored draws an evaluation's outline on a case, if that is still the current one.
func (s *Session) ShowScored(caseIndex int, scored Scored) {
	s.act(func() {
		if caseIndex == s.index {
			s.pause()
			s.scored, s.frameIndex = &scored, scored.Frame
		}
	})
}

// Scored is the evaluation's outline on screen, or nil.
func (s *Session) Scored() *Scored {
	if s.scored == nil || s.shown == nil || s.FrameIndex() != s.scored.Frame || s.scored.Mask.Size() != s.shown.doc.Size {
		return nil
	}
	return s.scored
}

// TuneScored grows a contour from the first scored click, as a lesion that the sliders move.
func (s *Session) TuneScored() {
	s.edit(func() {
		scored := s.Scored()
		if scored == nil || scored.On == "" || len(scored.Clicks) == 0 {
			return
		}
		lesion, ok := s.lesions.At(scored.Clicks[0])
		if !ok {
			lesion = s.lesions.New(s.label)
		}
		if s.free(lesion) {
			s.dropRequest()
			s.tool, s.contour.On, s.scored, lesion.Painted, lesion.Erased = ContourTool, scored.On, nil, nil, nil
			s.ask(s.fromSource(withPrompt(lesion, outline.MorphGAC, inference.Prompt{Positive: scored.Clicks[:1]}), &gestureID{}))
		}
	})
}

func (s *Scored) drawOn(overlay *viewer.Overlay) {
	overlay.Shapes = append(overlay.Shapes, viewer.Shape{Mask: s.Mask, Outline: scoredColor})
	for _, line := range promptLines(inference.Prompt{Positive: s.Clicks}) {
		line.Color = scoredColor
		overlay.Lines = append(overlay.Lines, line)
	}
}

// HideScored takes the evaluation's outline off the screen.
func (s *Session) HideScored() { s.update(func() { s.scored = nil }) }
