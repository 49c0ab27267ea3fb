package metrics

import (
	"image"

	"sonolens/segmenter/mask"
)

// DeepestPoint returns the pixel of m that is farthest from any pixel outside it: the maximum
// of the Euclidean distance transform, and the first in reading order if several tie.
// What lies beyond the image counts as outside. It reports false for an empty mask.
func DeepestPoint(m *mask.Mask) (image.Point, bool) {
	bounds := m.Bounds()
	if bounds.Empty() {
		return image.Point{}, false
	}
	bounds = bounds.Inset(-1)
	width := bounds.Dx()
	vertical := columnDistances(m, bounds)
	envelope := make([]parabola, 0, width)
	squared := make([]int64, width)
	var deepest image.Point
	var greatest int64
	for y := range bounds.Dy() {
		squaredDistances(squared, vertical[y*width:][:width], envelope)
		for x, depth := range squared {
			if depth > greatest {
				deepest, greatest = bounds.Min.Add(image.Pt(x, y)), depth
			}
		}
	}
	return deepest, true
}

// columnDistances gives, for each pixel of area, the distance up or down to the nearest
// pixel outside m. The first and last rows of area must lie outside m.
func columnDistances(m *mask.Mask, area image.Rectangle) []int32 {
	width := area.Dx()
	distances := make([]int32, width*area.Dy())
	for run := range m.Runs() {
		offset := (run.Y-area.Min.Y)*width - area.Min.X
		for i := offset + run.X0; i < offset+run.X1; i++ {
			distances[i] = distances[i-width] + 1
		}
	}
	for i := len(distances) - width - 1; i >= 0; i-- {
		distances[i] = min(distances[i], distances[i+width]+1)
	}
	return distances
}

// parabola is the squared distance to the nearest outside pixel of one column,
// which is the nearest of all from start onwards.
type parabola struct{ column, height, start int64 }

func (p parabola) at(x int64) int64 { return (x-p.column)*(x-p.column) + p.height }

// squaredDistances turns one row of column distances into squared Euclidean ones, by the lower
// envelope of Meijster, Roerdink and Hesselink (2000). The envelope argument is scratch space.
func squaredDistances(dst []int64, vertical []int32, envelope []parabola) {
	envelope = envelope[:0]
	for x, distance := range vertical {
		next := parabola{column: int64(x), height: int64(distance) * int64(distance)}
		for len(envelope) > 0 {
			last := envelope[len(envelope)-1]
			if last.at(last.start) <= next.at(last.start) {
				next.start = 1 + (next.at(0)-last.at(0))/(2*(next.column-last.column))
				break
			}
			envelope = envelope[:len(envelope)-1]
		}
		if next.start < int64(len(dst)) {
			envelope = append(envelope, next)
		}
	}
	for x := int64(len(dst)) - 1; x >= 0; x-- {
		last := envelope[len(envelope)-1]
		dst[x] = last.at(x)
		if x == last.start {
			envelope = envelope[:len(envelope)-1]
		}
	}
}
