package segmenter

import (
	"image"
	"math"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// This file is MorphGAC as scikit-image defines it, one pixel at a time, sharing no code with the fast path.

type grid struct {
	w, h   int
	values []float64
}

func newGrid(w, h int, value func(x, y int) float64) grid {
	g := grid{w, h, make([]float64, w*h)}
	for y := range h {
		for x := range w {
			g.values[y*w+x] = value(x, y)
		}
	}
	return g
}

// at repeats the edge beyond the grid.
func (g grid) at(x, y int) float64 {
	return g.values[min(max(y, 0), g.h-1)*g.w+min(max(x, 0), g.w-1)]
}

// orZero is 0 beyond the grid.
func (g grid) orZero(x, y int) float64 {
	if x < 0 || y < 0 || x >= g.w || y >= g.h {
		return 0
	}
	return g.values[y*g.w+x]
}

func (g grid) gaussian(sigma float64, dx, dy int, derivative bool) grid {
	radius := int(float64(4*sigma) + 0.5)
	weights, sum := make([]float64, 2*radius+1), 0.0
	for i := range weights {
		weights[i] = math.Exp(-0.5 / (sigma * sigma) * float64((i-radius)*(i-radius)))
		sum += weights[i]
	}
	mirror := 1.0
	for i := range weights {
		weights[i] /= sum
		if derivative {
			weights[i] *= float64(i-radius) * (1 / (sigma * sigma))
			mirror = -1
		}
	}
	return newGrid(g.w, g.h, func(x, y int) float64 {
		total := float64(g.at(x, y) * weights[radius])
		for d := radius; d > 0; d-- {
			total += float64((g.at(x+d*dx, y+d*dy) + mirror*g.at(x-d*dx, y-d*dy)) * weights[radius+d])
		}
		return total
	})
}

func (g grid) gradient(x, y int) (gx, gy float64) {
	gx, gy = g.at(x+1, y)-g.at(x-1, y), g.at(x, y+1)-g.at(x, y-1)
	if x > 0 && x < g.w-1 {
		gx /= 2
	}
	if y > 0 && y < g.h-1 {
		gy /= 2
	}
	return gx, gy
}

// overLines combines the pixels of each of the four lines through a pixel, and then the lines.
func (g grid) overLines(within, between func(a, b float64) float64) grid {
	return newGrid(g.w, g.h, func(x, y int) float64 {
		line := func(dx, dy int) float64 {
			return within(g.orZero(x, y), within(g.orZero(x-dx, y-dy), g.orZero(x+dx, y+dy)))
		}
		return between(between(line(1, 0), line(0, 1)), between(line(1, 1), line(1, -1)))
	})
}

func least(a, b float64) float64    { return min(a, b) }
func greatest(a, b float64) float64 { return max(a, b) }

func referenceEdgeMap(plane *frame.Plane, p Params) grid {
	source := grid{plane.W, plane.H, plane.Pix}
	gy := source.gaussian(p.Sigma, 0, 1, true).gaussian(p.Sigma, 1, 0, false)
	gx := source.gaussian(p.Sigma, 0, 1, false).gaussian(p.Sigma, 1, 0, true)
	return newGrid(plane.W, plane.H, func(x, y int) float64 {
		magnitude := math.Sqrt(float64(gy.at(x, y)*gy.at(x, y)) + float64(gx.at(x, y)*gx.at(x, y)))
		return 1 / math.Sqrt(1+float64(p.Alpha*magnitude))
	})
}

func referenceGate(edges grid, footprint *mask.Mask, p Params) *mask.Mask {
	threshold := p.Threshold
	if p.AutoThreshold {
		var sorted []float64
		for i, value := range edges.values {
			if footprint == nil || footprint.At(i%edges.w, i/edges.w) {
				sorted = append(sorted, value)
			}
		}
		slices.Sort(sorted)
		rank, fraction := math.Modf(float64(len(sorted)-1) * 0.4)
		low, high := sorted[int(rank)], sorted[min(int(rank)+1, len(sorted)-1)]
		threshold = low + float64((high-low)*fraction)
		if fraction >= 0.5 {
			threshold = high - float64((high-low)*(1-fraction))
		}
	}
	return mask.FromFunc(edges.w, edges.h, func(x, y int) bool {
		return p.Balloon != 0 && edges.at(x, y) > threshold/math.Abs(p.Balloon)
	})
}

func referenceDisk(size, centre image.Point, radius float64) *mask.Mask {
	return mask.FromFunc(size.X, size.Y, func(x, y int) bool {
		return radius-math.Sqrt(float64((x-centre.X)*(x-centre.X)+(y-centre.Y)*(y-centre.Y))) > 0
	})
}

func referenceEvolve(edges grid, gate, start *mask.Mask, p Params) *mask.Mask {
	u := newGrid(start.W, start.H, func(x, y int) float64 {
		if start.At(x, y) {
			return 1
		}
		return 0
	})
	smoothed := 0
	for range p.Iterations {
		ballooned := u.overLines(greatest, greatest)
		if p.Balloon < 0 {
			ballooned = u.overLines(least, least)
		}
		u = newGrid(u.w, u.h, func(x, y int) float64 {
			if gate.At(x, y) {
				return ballooned.at(x, y)
			}
			return u.at(x, y)
		})
		u = newGrid(u.w, u.h, func(x, y int) float64 {
			gx, gy := edges.gradient(x, y)
			ux, uy := u.gradient(x, y)
			switch pull := gy*uy + gx*ux; {
			case pull > 0:
				return 1
			case pull < 0:
				return 0
			}
			return u.at(x, y)
		})
		for range p.Smoothing {
			if smoothed%2 == 0 {
				u = u.overLines(greatest, least).overLines(least, greatest)
			} else {
				u = u.overLines(least, greatest).overLines(greatest, least)
			}
			smoothed++
		}
	}
	return mask.FromFunc(u.w, u.h, func(x, y int) bool { return u.at(x, y) > 0 })
}
