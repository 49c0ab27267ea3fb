package segmenter

import (
	"math"

	"sonolens/viewer/frame"
)

// tap is the weight of a Gaussian, and that of its derivative, at one distance from the centre.
type tap struct{ blur, slope float64 }

// kernel holds the taps from the centre outwards.
type kernel []tap

// newKernel samples a Gaussian out to four standard deviations, as SciPy does.
func newKernel(sigma float64) kernel {
	taps := make(kernel, int(float64(4*sigma)+0.5)+1)
	variance, sum := sigma*sigma, 0.0
	for x := 1 - len(taps); x < len(taps); x++ {
		weight := math.Exp(-0.5 / variance * float64(x*x))
		taps[max(x, -x)].blur = weight
		sum += weight
	}
	for x := range taps {
		taps[x].blur /= sum
		taps[x].slope = float64(x) * (1 / variance) * taps[x].blur
	}
	return taps
}

// axis says where the pixels of a row's first value lie, along the direction of a filter.
type axis struct {
	first, step  int // the index of the first pixel, and from one to the next
	centre, last int // counted in steps; beyond the first and the last, the edge repeats
}

func (a axis) index(distance int) int { return a.first + min(max(a.centre+distance, 0), a.last)*a.step }

// filter writes a row's blur and its derivative; either may be nil. It sums in SciPy's order: the centre, then pairs
// from the outside in, each combined before it is weighted. That keeps a flat area's gradient exactly 0.
func (g *gradientScratch) filter(blurred, derived, pixels []float64, along axis, k kernel) {
	g.pairs = resized(g.pairs, len(k)-1)
	for i := range g.pairs {
		distance := len(k) - 1 - i
		g.pairs[i] = pair{along.index(-distance), along.index(distance), k[distance].blur}
	}
	for x, centre := range pixels[along.index(0):][:len(blurred)] {
		blurred[x] = centre * k[0].blur
	}
	addPairs(blurred, pixels, g.pairs, 1)
	for i := range g.pairs {
		g.pairs[i].weight = k[len(k)-1-i].slope
	}
	clear(derived)
	addPairs(derived, pixels, g.pairs, -1)
}

// gradientScratch holds one goroutine's buffers.
type gradientScratch struct {
	blurred, derived, gx, gy []float64
	pairs                    []pair
}

// magnitude returns the Gaussian gradient magnitude of row y, from column x0 up to x1.
// Beyond the plane its edge repeats. The result holds until the next call.
func (g *gradientScratch) magnitude(plane *frame.Plane, y, x0, x1 int, k kernel) []float64 {
	radius := len(k) - 1
	left, width := x0-radius, x1-x0+2*radius
	first, end := max(-left, 0), min(plane.W-left, width) // the part of that inside the plane
	g.blurred, g.derived = resized(g.blurred, width), resized(g.derived, width)
	g.filter(g.blurred[first:end], g.derived[first:end], plane.Pix, axis{first: left + first, step: plane.W, centre: y, last: plane.H - 1}, k)
	repeatEnds(g.blurred, first, end)
	repeatEnds(g.derived, first, end)

	g.gx, g.gy = resized(g.gx, x1-x0), resized(g.gy, x1-x0)
	across := axis{step: 1, centre: radius, last: 2 * radius}
	g.filter(g.gy, nil, g.derived, across, k)
	g.filter(nil, g.gx, g.blurred, across, k)
	for x, gx := range g.gx {
		g.gx[x] = math.Sqrt(float64(g.gy[x]*g.gy[x]) + float64(gx*gx))
	}
	return g.gx
}

// repeatEnds extends row[first:end] to the whole row.
func repeatEnds(row []float64, first, end int) {
	for x := range first {
		row[x] = row[first]
	}
	for x := end; x < len(row); x++ {
		row[x] = row[end-1]
	}
}

// resized returns buffer with length n and undefined contents, reusing its memory if it can.
func resized[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	return buffer[:n]
}
