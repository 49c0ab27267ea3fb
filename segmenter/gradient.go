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

// shifted returns the pixels that lie so many steps along the filter's axis from those of a row.
type shifted func(steps int) []float64

// pair is the pixels at one distance on either side of a row's, with their weight.
type pair struct {
	before, after []float64
	tap
}

// pair has no weight below distance 1, which fills up the last three.
func (k kernel) pair(pixels shifted, distance int) pair {
	if distance < 1 {
		return pair{before: pixels(0), after: pixels(0)}
	}
	return pair{pixels(-distance), pixels(distance), k[distance]}
}

// blur and derive sum in SciPy's order: the centre, then pairs from the outside in, each
// combined before it is weighted. That keeps a flat area's gradient exactly 0.
// They take three pairs at a time, which is what the processor's registers hold.
func (k kernel) blur(dst []float64, pixels shifted) {
	for x, centre := range pixels(0)[:len(dst)] {
		dst[x] = centre * k[0].blur
	}
	for distance := len(k) - 1; distance > 0; distance -= 3 {
		addSums(dst, k.pair(pixels, distance), k.pair(pixels, distance-1), k.pair(pixels, distance-2))
	}
}

func (k kernel) derive(dst []float64, pixels shifted) {
	clear(dst)
	for distance := len(k) - 1; distance > 0; distance -= 3 {
		addDifferences(dst, k.pair(pixels, distance), k.pair(pixels, distance-1), k.pair(pixels, distance-2))
	}
}

// cut lets the compiler drop the bounds checks of a loop over n pixels.
func (p *pair) cut(n int) (before, after []float64) { return p.before[:n], p.after[:n] }

func addSums(dst []float64, a, b, c pair) {
	a0, a1 := a.cut(len(dst))
	b0, b1 := b.cut(len(dst))
	c0, c1 := c.cut(len(dst))
	wa, wb, wc := a.blur, b.blur, c.blur
	for x, sum := range dst {
		dst[x] = sum + float64((a1[x]+a0[x])*wa) + float64((b1[x]+b0[x])*wb) + float64((c1[x]+c0[x])*wc)
	}
}

func addDifferences(dst []float64, a, b, c pair) {
	a0, a1 := a.cut(len(dst))
	b0, b1 := b.cut(len(dst))
	c0, c1 := c.cut(len(dst))
	wa, wb, wc := a.slope, b.slope, c.slope
	for x, sum := range dst {
		dst[x] = sum + float64((a1[x]-a0[x])*wa) + float64((b1[x]-b0[x])*wb) + float64((c1[x]-c0[x])*wc)
	}
}

// gradientScratch holds one goroutine's buffers.
type gradientScratch struct{ blurred, derived, gx, gy []float64 }

// magnitude returns the Gaussian gradient magnitude of row y, from column x0 up to x1.
// Beyond the plane its edge repeats. The result holds until the next call.
func (g *gradientScratch) magnitude(plane *frame.Plane, y, x0, x1 int, k kernel) []float64 {
	radius := len(k) - 1
	left, width := x0-radius, x1-x0+2*radius
	first, end := max(-left, 0), min(plane.W-left, width) // the part of that inside the plane
	g.blurred, g.derived = resized(g.blurred, width), resized(g.derived, width)
	rows := func(steps int) []float64 { return plane.Pix[min(max(y+steps, 0), plane.H-1)*plane.W+left+first:] }
	k.blur(g.blurred[first:end], rows)
	k.derive(g.derived[first:end], rows)
	repeatEnds(g.blurred, first, end)
	repeatEnds(g.derived, first, end)

	g.gx, g.gy = resized(g.gx, x1-x0), resized(g.gy, x1-x0)
	k.blur(g.gy, func(steps int) []float64 { return g.derived[radius+steps:] })
	k.derive(g.gx, func(steps int) []float64 { return g.blurred[radius+steps:] })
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
