package edit

import (
	"image"

	"sonolens/app/annotation"
	"sonolens/app/study"
)

// Supplied reads the mask that came with a frame of a case.
func Supplied(c study.Case, size image.Point, frameIndex int) (annotation.Layers, error) {
	masks, err := c.ReferencesAt(size, frameIndex)
	if err != nil || len(masks) == 0 {
		return nil, err
	}
	for _, m := range masks[1:] {
		masks[0].Union(m)
	}
	return annotation.Layers{}.With(1, masks[0]), nil
}
