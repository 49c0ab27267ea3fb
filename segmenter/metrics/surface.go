package metrics

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
)

// Boundary is the pixels of a mask that have a side on a pixel outside it or on the image's edge.
type Boundary struct {
	top     int   // the first row that has any
	columns []int // row by row, rising
	starts  []int // of each row in columns, and the end of the last
}

// BoundaryOf finds a mask's boundary.
func BoundaryOf(m *mask.Mask) Boundary {
	var b Boundary
	for run := range rim(m).Runs() {
		if len(b.starts) == 0 {
			b.top = run.Y
		}
		for len(b.starts) <= run.Y-b.top {
			b.starts = append(b.starts, len(b.columns))
		}
		for x := run.X0; x < run.X1; x++ {
			b.columns = append(b.columns, x)
		}
	}
	b.starts = append(b.starts, len(b.columns))
	return b
}

func rim(m *mask.Mask) *mask.Mask {
	rim := m.Clone()
	for y := 1; y < m.H-1; y++ {
		north, row, south := m.Row(y-1), m.Row(y), m.Row(y+1)
		for i, word := range row {
			west, east := word<<1, word>>1
			if i > 0 {
				west |= row[i-1] >> 63
			}
			if i+1 < len(row) {
				east |= row[i+1] << 63
			}
			rim.Row(y)[i] &^= west & east & north[i] & south[i]
		}
	}
	return rim
}

func (b Boundary) rows() int { return len(b.starts) - 1 }

func (b Boundary) row(i int) []int { return b.columns[b.starts[i]:b.starts[i+1]] }

// Distances says how far apart two boundaries lie. Both are undefined if either mask is empty.
type Distances struct {
	// HD95 is the greater of the two 95th percentiles of the distances from one boundary to the other.
	HD95 float64
	// Mean is that of the distances in both directions together.
	Mean float64
}

// Distances measures between two boundaries, in the unit of the pixel's width and height.
func (b Boundary) Distances(other Boundary, pixel r2.Vec) Distances {
	return b.DistancesAt(other, func(image.Point) r2.Vec { return pixel })
}

// DistancesAt is Distances for a picture with several scales. Each distance has that of the pixel that it starts from.
func (b Boundary) DistancesAt(other Boundary, pixel func(image.Point) r2.Vec) Distances {
	if len(b.columns) == 0 || len(other.columns) == 0 {
		return Distances{math.NaN(), math.NaN()}
	}
	return summarizeDistances(b.sortedDistances(other, pixel), other.sortedDistances(b, pixel))
}

// summarizeDistances takes the sorted distances in each direction.
func summarizeDistances(there, back []float64) Distances {
	return Distances{
		HD95: max(quantile(there, 0.95), quantile(back, 0.95)),
		Mean: (floats.Sum(there) + floats.Sum(back)) / float64(len(there)+len(back)),
	}
}

func (b Boundary) sortedDistances(to Boundary, pixel func(image.Point) r2.Vec) []float64 {
	distances := make([]float64, 0, len(b.columns))
	for i := range b.rows() {
		for _, x := range b.row(i) {
			distances = append(distances, to.nearest(x, b.top+i, pixel(image.Pt(x, b.top+i))))
		}
	}
	slices.Sort(distances)
	return distances
}

// nearest searches up and down from a pixel's row, until the rows themselves are farther than the best so far.
func (b Boundary) nearest(x, y int, pixel r2.Vec) float64 {
	least := math.Inf(1) // squared
	first := min(max(y-b.top, 0), b.rows()-1)
	for _, step := range [...]int{-1, 1} {
		for i := first + max(step, 0); i >= 0 && i < b.rows(); i += step {
			dy := float64(b.top+i-y) * pixel.Y
			if dy*dy >= least {
				break
			}
			for _, column := range around(b.row(i), x) {
				dx := float64(column-x) * pixel.X
				if squared := float64(dx*dx) + float64(dy*dy); squared < least {
					least = squared
				}
			}
		}
	}
	return math.Sqrt(least)
}

// around returns a few of the rising columns, among them the nearest to x.
func around(columns []int, x int) []int {
	if len(columns) <= 6 { // as in most rows of a lesion
		return columns
	}
	at, _ := slices.BinarySearch(columns, x)
	return columns[max(at-1, 0):min(at+1, len(columns))]
}
