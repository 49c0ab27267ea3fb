package metrics

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/segmenter/mask"
)

// Volumes compares two masks of many slices, which it takes one at a time. The zero value is ready.
type Volumes struct {
	size             image.Point
	slices           int
	overlap          float64
	reference, found mass
}

// mass is a number of voxels with the sum of their places.
type mass struct {
	voxels float64
	places r3.Vec
}

func (m *mass) add(slice *mask.Mask, z int) {
	if area, x, y := moments(slice); area > 0 {
		m.voxels, m.places = m.voxels+area, r3.Add(m.places, r3.Scale(area, r3.Vec{X: x, Y: y, Z: float64(z)}))
	}
}

func (m mass) centre() r3.Vec { return r3.Scale(1/m.voxels, m.places) }

// Add takes the next slice of each. All have one size.
func (v *Volumes) Add(reference, found *mask.Mask) {
	v.reference.add(reference, v.slices)
	v.found.add(found, v.slices)
	v.size, v.slices, v.overlap = reference.Size(), v.slices+1, v.overlap+float64(reference.Clone().Intersect(found).Area())
}

// Scores is Compare with voxels for pixels. The centres and the diagonal are measured with the given size of a voxel.
func (v *Volumes) Scores(voxel r3.Vec) Scores {
	length := func(p r3.Vec) float64 { return r3.Norm(r3.Vec{X: p.X * voxel.X, Y: p.Y * voxel.Y, Z: p.Z * voxel.Z}) }
	extent := r3.Vec{X: float64(v.size.X), Y: float64(v.size.Y), Z: float64(v.slices)}
	scores := overlapScores(v.reference.voxels, v.found.voxels, v.overlap, extent.X*extent.Y*extent.Z)
	scores.CenterErrorPct = 100 * length(r3.Sub(v.reference.centre(), v.found.centre())) / length(extent)
	return scores
}

// Surface is the voxels of a mask that have a face on a voxel outside it or on the volume's edge. The zero value is ready.
type Surface struct {
	slices      [][]mask.Run // all but the last, which the next may yet cover
	below, last *mask.Mask
}

// Add takes the mask's next slice, which must not change afterwards.
func (s *Surface) Add(slice *mask.Mask) {
	if s.last != nil {
		open := s.last
		if s.below != nil {
			open = s.last.Clone().Subtract(s.below.Clone().Intersect(slice)).Union(rim(s.last))
		}
		s.slices = append(s.slices, slices.Collect(open.Runs()))
	}
	s.below, s.last = s.last, slice
}

// runs returns the surface by slice, and the rectangle that holds it in all of them.
func (s *Surface) runs() (all [][]mask.Run, bounds image.Rectangle) {
	if s.last != nil {
		all = append(slices.Clone(s.slices), slices.Collect(s.last.Runs()))
	}
	for _, slice := range all {
		bounds = bounds.Union(mask.Piece(slice).Bounds())
	}
	return all, bounds
}

// Distances measures between two surfaces, in the unit of the voxel's size.
func (s *Surface) Distances(other *Surface, voxel r3.Vec) Distances {
	own, ownBounds := s.runs()
	others, otherBounds := other.runs()
	if ownBounds.Empty() || otherBounds.Empty() {
		return Distances{math.NaN(), math.NaN()}
	}
	bounds := ownBounds.Union(otherBounds)
	return summarizeDistances(surfaceDistances(own, others, bounds, voxel), surfaceDistances(others, own, bounds, voxel))
}

// surfaceDistances transforms one slice of the target at a time, and so holds no whole volume. The distances rise.
func surfaceDistances(from, to [][]mask.Run, bounds image.Rectangle, voxel r3.Vec) []float64 {
	count := 0
	for _, slice := range from {
		count += mask.Piece(slice).Area()
	}
	least, plane := slices.Repeat([]float64{math.Inf(1)}, count), make([]float64, bounds.Dx()*bounds.Dy())
	for target, runs := range to {
		if len(runs) == 0 {
			continue
		}
		transform(plane, runs, bounds, voxel)
		i := 0
		for z, slice := range from {
			depth := float64(z-target) * voxel.Z
			for _, run := range slice {
				for _, inPlane := range plane[(run.Y-bounds.Min.Y)*bounds.Dx()+run.X0-bounds.Min.X:][:run.X1-run.X0] {
					if squared := inPlane + depth*depth; squared < least[i] {
						least[i] = squared
					}
					i++
				}
			}
		}
	}
	for i, squared := range least {
		least[i] = math.Sqrt(squared)
	}
	slices.Sort(least)
	return least
}

// transform fills a plane with each pixel's squared distance to the nearest of some runs, of which there is at least one:
// down the columns, and then along the rows by the lower envelope of Felzenszwalb and Huttenlocher (2012).
func transform(plane []float64, runs []mask.Run, bounds image.Rectangle, voxel r3.Vec) {
	width := bounds.Dx()
	for i := range plane {
		plane[i] = math.Inf(1)
	}
	for _, run := range runs {
		clear(plane[(run.Y-bounds.Min.Y)*width+run.X0-bounds.Min.X:][:run.X1-run.X0])
	}
	for i := width; i < len(plane); i++ {
		plane[i] = min(plane[i], plane[i-width]+voxel.Y)
	}
	for i := len(plane) - width - 1; i >= 0; i-- {
		plane[i] = min(plane[i], plane[i+width]+voxel.Y)
	}
	type arc struct{ x, height, start float64 }
	envelope := make([]arc, 0, width)
	for row := range slices.Chunk(plane, width) {
		envelope = envelope[:0]
		for column, vertical := range row {
			if math.IsInf(vertical, 1) {
				continue
			}
			next := arc{float64(column) * voxel.X, vertical * vertical, math.Inf(-1)}
			for ; len(envelope) > 0; envelope = envelope[:len(envelope)-1] {
				last := envelope[len(envelope)-1]
				if next.start = (next.x + last.x + (next.height-last.height)/(next.x-last.x)) / 2; next.start > last.start {
					break
				}
			}
			envelope = append(envelope, next)
		}
		for column := len(row) - 1; column >= 0; column-- {
			x := float64(column) * voxel.X
			for envelope[len(envelope)-1].start > x {
				envelope = envelope[:len(envelope)-1]
			}
			nearest := envelope[len(envelope)-1]
			row[column] = (x-nearest.x)*(x-nearest.x) + nearest.height
		}
	}
}
