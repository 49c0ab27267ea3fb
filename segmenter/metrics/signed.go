package metrics

import (
	"image"
	"math"

	"sonolens/segmenter/mask"
)

// SignedDistances gives each pixel of area, in reading order, its distance from the outline of m: positive inside.
// The area must hold m with a pixel to spare on every side.
func SignedDistances(m *mask.Mask, area image.Rectangle) []float64 {
	width := area.Dx()
	toOutside := columnDistances(m, area)
	toInside := make([]int32, len(toOutside))
	for i, depth := range toOutside {
		if depth == 0 && i < width {
			toInside[i] = int32(width + area.Dy())
		} else if depth == 0 {
			toInside[i] = toInside[i-width] + 1
		}
	}
	for i := len(toInside) - width - 1; i >= 0; i-- {
		toInside[i] = min(toInside[i], toInside[i+width]+1)
	}
	distances := make([]float64, len(toOutside))
	envelope, inner, outer := make([]parabola, 0, width), make([]int64, width), make([]int64, width)
	for start := 0; start < len(distances); start += width {
		squaredDistances(inner, toOutside[start:][:width], envelope)
		squaredDistances(outer, toInside[start:][:width], envelope)
		for x := range width {
			if inner[x] > 0 {
				distances[start+x] = math.Sqrt(float64(inner[x])) - 0.5
			} else {
				distances[start+x] = 0.5 - math.Sqrt(float64(outer[x]))
			}
		}
	}
	return distances
}
