package session

import (
	"context"
	"errors"
	"fmt"

	"sonolens/app/pipeline"
)

// CarryTo tracks the mask on screen to another frame, and then shows that frame, or the first in which the object was lost.
func (s *Session) CarryTo(frameIndex int) {
	s.edit(func() {
		if last := s.shown.source.Frames - 1; frameIndex < 0 || frameIndex > last || frameIndex == s.FrameIndex() {
			s.Say("A mask is carried to another frame, from 1 to %d", last+1)
		} else if len(s.layers()) == 0 {
			s.Say("This frame has no mask to carry")
		} else {
			s.carry(pipeline.Carry{From: s.FrameIndex(), To: frameIndex})
		}
	})
}

// FillBetweenKeyFrames tracks the masks of all key frames towards each other.
func (s *Session) FillBetweenKeyFrames() {
	s.edit(func() { s.carry(pipeline.Carry{From: s.FrameIndex(), To: s.FrameIndex(), Fill: true}) })
}

func (s *Session) carry(carry pipeline.Carry) {
	s.pause()
	doc, labels, wait := s.shown.doc, s.Labels(), s.assistant.wait
	var carried pipeline.Carried
	s.runOnCase("Carrying the mask", func(ctx context.Context, source *pipeline.Source, progress progressFunc) (string, error) {
		assistant, err := wait(ctx)
		if err != nil {
			return "", err
		}
		carry.Refiner = pipeline.AssistantRefiner{Assistant: assistant}
		if carried, err = carry.Run(ctx, source, doc, progress); len(carried.Lost) > 0 {
			return fmt.Sprintf("The object was lost. Frames changed: %d.", carried.Changed), err
		}
		return fmt.Sprintf("Frames changed: %d. Those edited by hand are never replaced.", carried.Changed), err
	}, func() {
		if carried.Changed == 0 && len(carried.Lost) == 0 {
			return
		}
		var losses []error
		for _, lost := range carried.Lost {
			losses = append(losses, errors.New(lost.Describe(labels, 1)))
		}
		if len(losses) > 0 {
			carry.To = carried.Lost[0].First
		}
		if s.noteRecord(doc); s.shown != nil && s.shown.doc == doc && s.FrameIndex() == carry.From && s.gesture == nil {
			s.ShowFrame(carry.To)
		}
		s.warnAll(losses)
	})
}
