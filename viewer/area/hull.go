package area

import (
	"image"
	"math"

	"sonolens/segmenter/mask"
)

// convexHull fills the convex outline of the cells, each widened by one cell, within clip.
func convexHull(cells *mask.Mask, cell int, clip image.Rectangle, size image.Point) *mask.Mask {
	// A row of cells gives the pixel rows around it a left and a right limit; the right one is kept negated.
	lefts, rights := make([]float64, size.Y), make([]float64, size.Y)
	for y := range lefts {
		lefts[y], rights[y] = math.Inf(1), math.Inf(1)
	}
	for run := range cells.Runs() {
		for y := max((run.Y-1)*cell, 0); y < min((run.Y+2)*cell, size.Y); y++ {
			lefts[y], rights[y] = min(lefts[y], float64((run.X0-1)*cell)), min(rights[y], -float64((run.X1+1)*cell))
		}
	}
	makeConvex(lefts)
	makeConvex(rights)
	shape := mask.New(size.X, size.Y)
	for y := clip.Min.Y; y < clip.Max.Y; y++ {
		if !math.IsInf(lefts[y], 1) {
			shape.SetRun(mask.Run{Y: y, X0: max(int(lefts[y]), clip.Min.X), X1: min(int(-rights[y]), clip.Max.X)}, true)
		}
	}
	return shape
}

// makeConvex lowers values to the greatest convex function under the finite ones (Andrew's monotone chain).
func makeConvex(values []float64) {
	slope := func(from, to int) float64 { return (values[to] - values[from]) / float64(to-from) }
	var chain []int
	for i, value := range values {
		if math.IsInf(value, 1) {
			continue
		}
		for n := len(chain); n >= 2 && slope(chain[n-2], chain[n-1]) >= slope(chain[n-1], i); n-- {
			chain = chain[:n-1]
		}
		chain = append(chain, i)
	}
	for n := 1; n < len(chain); n++ {
		from, to := chain[n-1], chain[n]
		for i := from + 1; i < to; i++ {
			values[i] = values[from] + slope(from, to)*float64(i-from)
		}
	}
}
