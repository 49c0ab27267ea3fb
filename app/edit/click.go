package edit

import (
	"image"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

func (l Lesions) disk(at image.Point, radius float64) *mask.Mask {
	disk := mask.New(l.Size.X, l.Size.Y)
	disk.Disk(mask.Centre(at), radius, true)
	return disk
}

// Overruled returns a lesion without the correction that a later click goes against.
func (l Lesions) Overruled(lesion annotation.Lesion, click image.Point, positive bool) annotation.Lesion {
	correction := &lesion.Painted
	if positive {
		correction = &lesion.Erased
	}
	pixels := correction.Mask(l.Size)
	*correction = annotation.RunsOf(pixels.Subtract(pixels.Touching(l.disk(click, 0.5))))
	return lesion
}

// OnlyPainted takes a lesion's source away, with all that came of it.
func (l Lesions) OnlyPainted(lesion annotation.Lesion) Lesions {
	return l.withPixels(annotation.Lesion{Number: lesion.Number, Label: lesion.Label, Painted: lesion.Painted}, lesion.Painted.Mask(l.Size).Intersect(lesion.Pixels.Mask(l.Size)))
}

// WithoutPiece erases the connected piece of a lesion that has a pixel.
func (l Lesions) WithoutPiece(lesion annotation.Lesion, at image.Point) Lesions {
	return l.Erase(lesion, lesion.Pixels.Mask(l.Size).Touching(l.disk(at, 0.5)))
}

// Anchor is a pixel that stands for the part of a lesion that a click does not point at.
// There is none if the click is in the middle of a piece, and so points at all of it.
func (l Lesions) Anchor(lesion annotation.Lesion, click image.Point) (image.Point, bool) {
	pixels := lesion.Pixels.Mask(l.Size)
	if !pixels.At(click.X, click.Y) {
		return metrics.DeepestPoint(pixels)
	}
	piece, depth := pixels.Touching(l.disk(click, 0.5)), 1.0
	for depth < float64(l.Size.X+l.Size.Y) && l.disk(click, depth).Subtract(piece).Empty() {
		depth *= 1.2
	}
	const leastShareLeft = 0.25
	rest := piece.Clone().Subtract(l.disk(click, 1.5*depth))
	if float64(rest.Area()) < leastShareLeft*float64(piece.Area()) {
		return image.Point{}, false
	}
	return metrics.DeepestPoint(rest)
}

// Nudge takes from a network's answer only the part that a click asked to add or remove. The slivers
// in which the answer differs along the rest of the outline would join that part, so they are opened away first.
func (l Lesions) Nudge(lesion annotation.Lesion, answer *mask.Mask, click image.Point, add bool) Lesions {
	pixels, sliver := lesion.Pixels.Mask(l.Size), max(max(l.Size.X, l.Size.Y)/200, 2)
	difference := pixels.Clone().Subtract(answer)
	if add {
		difference = answer.Clone().Subtract(pixels)
	}
	spot := l.disk(click, float64(2*sliver))
	part := difference.Shrink(sliver).Touching(spot).Grow(2 * sliver).Union(spot).Intersect(difference)
	if add {
		return l.Paint(lesion, part)
	}
	return l.Erase(lesion, pixels.Subtract(withoutCrumbs(pixels.Clone().Subtract(part), part)))
}
