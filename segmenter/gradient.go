package segmenter

import (
	"image"
	"math"
	"slices"

	"sonolens/viewer/frame"
)

// lanes is how many neighbouring pixels the filter sums at once, in registers.
const lanes = 4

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

// filter writes the blur of toBlur and the derivative of toDerive along the axis whose
// pixels lie step apart. The inputs begin a kernel's radius before the outputs,
// whose length is a multiple of lanes.
//
// The sums run in SciPy's order: the centre, then pairs from the outside in, each
// combined before it is weighted. That keeps a flat area's gradient exactly 0.
func (k kernel) filter(blurred, derived, toBlur, toDerive []float64, step int) {
	radius := len(k) - 1
	toDerive = toDerive[:len(toBlur):len(toBlur)]
	toBlur = toBlur[:len(toBlur):len(toBlur)]
	for i := 0; i < len(blurred); i += lanes {
		centre, weight := four(toBlur, i+radius*step), k[0].blur
		b0, b1 := float64(centre[0]*weight), float64(centre[1]*weight)
		b2, b3 := float64(centre[2]*weight), float64(centre[3]*weight)
		var d0, d1, d2, d3 float64
		before, after := i, i+2*radius*step
		for distance := radius; distance > 0; distance-- {
			p, q, weight := four(toBlur, before), four(toBlur, after), k[distance].blur
			b0 += float64((q[0] + p[0]) * weight)
			b1 += float64((q[1] + p[1]) * weight)
			b2 += float64((q[2] + p[2]) * weight)
			b3 += float64((q[3] + p[3]) * weight)
			p, q, weight = four(toDerive, before), four(toDerive, after), k[distance].slope
			d0 += float64((q[0] - p[0]) * weight)
			d1 += float64((q[1] - p[1]) * weight)
			d2 += float64((q[2] - p[2]) * weight)
			d3 += float64((q[3] - p[3]) * weight)
			before, after = before+step, after-step
		}
		b, d := four(blurred, i), four(derived, i)
		b[0], b[1], b[2], b[3] = b0, b1, b2, b3
		d[0], d[1], d[2], d[3] = d0, d1, d2, d3
	}
}

func four(values []float64, start int) *[lanes]float64 {
	return (*[lanes]float64)(values[start : start+lanes])
}

// gradientScratch holds one goroutine's buffers.
type gradientScratch struct{ source, blurred, derived []float64 }

// magnitude writes the Gaussian gradient magnitude of the patch whose corner is at origin.
func (g *gradientScratch) magnitude(dst *patch, plane *frame.Plane, origin image.Point, k kernel) {
	radius := len(k) - 1
	width := (patchWidth + 2*radius + lanes - 1) / lanes * lanes
	g.source = resized(g.source, width*(patchHeight+2*radius))
	g.blurred = resized(g.blurred, width*patchHeight)
	g.derived = resized(g.derived, width*patchHeight)
	copyReplicated(g.source, width, plane, origin.Sub(image.Pt(radius, radius)))

	k.filter(g.blurred, g.derived, g.source, g.source, width)
	var gx, gy [patchWidth]float64
	for y := range dst {
		k.filter(gy[:], gx[:], g.derived[y*width:][:width], g.blurred[y*width:][:width], 1)
		for x := range gx {
			dst[y][x] = math.Sqrt(float64(gy[x]*gy[x]) + float64(gx[x]*gx[x]))
		}
	}
}

// copyReplicated fills dst, in rows of the given width, from the plane at origin.
// Beyond the plane its edge repeats. Some of the columns must lie inside it.
func copyReplicated(dst []float64, width int, plane *frame.Plane, origin image.Point) {
	first, end := max(-origin.X, 0), min(plane.W-origin.X, width)
	y := origin.Y
	for row := range slices.Chunk(dst, width) {
		source := plane.Pix[min(max(y, 0), plane.H-1)*plane.W:][:plane.W]
		copy(row[first:end], source[origin.X+first:])
		for x := range first {
			row[x] = source[0]
		}
		for x := end; x < width; x++ {
			row[x] = source[plane.W-1]
		}
		y++
	}
}

// resized returns buffer with length n and undefined contents, reusing its memory if it can.
func resized[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	return buffer[:n]
}
