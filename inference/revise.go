package inference

import (
	"image"

	"sonolens/inference/internal/cue"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Revise outlines again what a rough mask, which must not be empty, covers. A network from `train unet` needs only one close look for that.
func (a *Assistant) Revise(scan *frame.Frame, rough *mask.Mask) (revised *mask.Mask, err error) {
	prompt := Prompt{Positive: []image.Point{middle(rough.Largest())}}
	if a.Prepares() || !a.model.prompted {
		return a.Predict(scan, prompt)
	}
	window := cue.Pixels(cue.Around(cue.Within(rough.Bounds(), scan.Size()), 2), scan.Size())
	err = a.anywhere(func() error {
		near, err := a.look(frame.New(scan.Gray(frame.Luma)), prompt, window)
		if err == nil {
			revised = prompt.honour(near.above(0))
		}
		return err
	})
	return revised, err
}
