package track

import (
	"image"

	"gonum.org/v1/gonum/floats"

	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// Between returns the shape that lies a share of the way from a to b. Neither may be empty.
func Between(a, b *mask.Mask, share float64) *mask.Mask { return Nudge(a, a, b, share) }

// Nudge moves the outline of m by a share of the way that from's lies from to's. None may be empty.
func Nudge(m, from, to *mask.Mask, share float64) *mask.Mask {
	area := m.Bounds().Union(from.Bounds()).Union(to.Bounds())
	area = area.Inset(-1 - max(area.Dx(), area.Dy())/16)
	depths := metrics.SignedDistances(m, area)
	floats.AddScaled(depths, -share, metrics.SignedDistances(from, area))
	floats.AddScaled(depths, share, metrics.SignedDistances(to, area))
	nudged := mask.FromFunc(area.Dx(), area.Dy(), func(x, y int) bool { return depths[y*area.Dx()+x] > 0 })
	return nudged.Place(image.Pt(m.W, m.H), area.Min)
}

// Agreement is the Dice of two masks, and 0 if both are empty.
func Agreement(a, b *mask.Mask) float64 {
	return 2 * float64(a.Clone().Intersect(b).Area()) / float64(max(a.Area()+b.Area(), 1))
}
