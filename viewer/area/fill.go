package area

import (
	"image"
	"math"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Fill gives the frame with its marked pixels filled in from the unmarked ones; what was under the marks has no
// part in the result. Each takes the nearest unmarked pixel in eight directions, weighed by inverse squared
// distance. With no marks it gives f itself, and with nothing unmarked, black.
func Fill(f *frame.Frame, marked *mask.Mask) *frame.Frame {
	if marked == nil || marked.Empty() {
		return f
	}
	filled, samples := clone(f)
	holes := marked.Place(f.Size(), image.Point{})
	// A pixel that sees no unmarked one in any direction sees filled ones in the second round.
	for range 2 {
		holes = fillRound(samples, holes, f.Black)
	}
	return filled
}

type estimate struct {
	sums   [3]float32
	weight float32
}

// fillRound returns the holes that it could not fill, which it has set to black.
func fillRound(samples raster, holes *mask.Mask, black int) *mask.Mask {
	points := make([]image.Point, 0, holes.Area())
	for run := range holes.Runs() {
		for x := run.X0; x < run.X1; x++ {
			points = append(points, image.Pt(x, run.Y))
		}
	}
	bounds := image.Rectangle{Max: holes.Size()}
	estimates := make([]estimate, len(points))
	// Points are visited so that the neighbour in the direction looked in comes first. Then the
	// nearest unmarked pixel is the latest one met on the same line.
	latest := make([]image.Point, holes.W+holes.H)
	for _, step := range []image.Point{{-1, 0}, {0, -1}, {-1, -1}, {1, -1}, {1, 0}, {0, 1}, {1, 1}, {-1, 1}} {
		backwards := step.Y > 0 || step.Y == 0 && step.X > 0
		for i := range points {
			if backwards {
				i = len(points) - 1 - i
			}
			p := points[i]
			nearest := &latest[lineThrough(p, step, holes.H)]
			if next := p.Add(step); !holes.At(next.X, next.Y) {
				*nearest = next
			}
			if nearest.In(bounds) {
				away := nearest.Sub(p)
				estimates[i].add(samples, nearest.Y*holes.W+nearest.X, 1/float32(away.X*away.X+away.Y*away.Y))
			}
		}
	}
	left := mask.New(holes.W, holes.H)
	for i, p := range points {
		for channel := range samples.channels {
			value := black
			if e := &estimates[i]; e.weight > 0 {
				value = int(math.Round(float64(e.sums[channel] / e.weight)))
			} else {
				left.Set(p.X, p.Y, true)
			}
			samples.set(p.Y*holes.W+p.X, channel, value)
		}
	}
	return left
}

// lineThrough numbers the lines that run along step.
func lineThrough(p, step image.Point, height int) int {
	switch {
	case step.Y == 0:
		return p.Y
	case step.X == 0:
		return p.X
	case step.X == step.Y:
		return p.X - p.Y + height
	}
	return p.X + p.Y
}

func (e *estimate) add(samples raster, pixel int, weight float32) {
	for channel := range samples.channels {
		e.sums[channel] += weight * float32(samples.at(pixel, channel))
	}
	e.weight += weight
}
