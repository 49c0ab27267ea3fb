package segmenter

import (
	"context"
	"image"
	"math"

	"sonolens/segmenter/mask"
)

// End is how a contour's evolution ended, from best to worst.
type End int

// The ends.
const (
	Settled End = iota
	Moving      // the iterations ran out first
	Leaked      // it broke through an edge, or covers most of the image
)

func (e End) String() string { return [...]string{"settled", "still moving", "leaked"}[e] }

// MarshalText implements encoding.TextMarshaler.
func (e End) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// Course is how an evolution went. Of several seeds, it has the most iterations and the worst end.
type Course struct {
	Iterations int `json:"iterations"`
	End        End `json:"end"`
}

// A contour's speed is how far it advances in an iteration, on average along its length: about 1 where nothing holds it.
// The limits were chosen on BUSI's training and validation splits and on BrEaST's validation split.
const (
	restingSpeed = 0.03  // below this it has settled
	heldSpeed    = 0.3   // below this, edges hold most of it
	escapeSpeed  = 0.1   // a held contour that gains this much has found a gap
	youngShare   = 0.025 // of the image; a smaller contour is slowed by mere texture, so its gain is no leak
	leakedShare  = 0.6   // of the image
)

// stride is the iterations over which a speed is measured. It is even, since a contour at rest may flicker between two states.
func stride(size image.Point) int { return 2 * max(int(math.Sqrt(float64(size.X*size.Y))/160), 2) }

// speed takes the contour's length to be that of a circle of its area.
func speed(earlier, later, iterations int) float64 {
	length := 2 * math.Sqrt(math.Pi*float64(max(earlier, later, 1)))
	return math.Abs(float64(later-earlier)) / length / float64(iterations)
}

func hasLeaked(area int, size image.Point) bool {
	return float64(area) > leakedShare*float64(size.X*size.Y)
}

// runFor adds what the contour is after each of the rising counts of iterations to that count's mask.
func (e *evolution) runFor(ctx context.Context, found []*mask.Mask, counts []int) (Course, error) {
	size, last := found[0].Size(), counts[len(counts)-1]
	since, earlier := max(last-stride(size), 0), -1
	for i, count := range counts {
		if earlier < 0 && count >= since {
			earlier = area(e.advance(ctx, since))
		}
		e.addTo(found[i], e.advance(ctx, count))
	}
	course := Course{Iterations: last}
	switch later := area(e.advance(ctx, last)); {
	case hasLeaked(later, size):
		course.End = Leaked
	case last == 0 || speed(earlier, later, last-since) >= restingSpeed:
		course.End = Moving
	}
	return course, ctx.Err()
}

// runUntilSettled adds the contour to every mask once it has come to rest. One that leaks is taken back to where it was slowest.
func (e *evolution) runUntilSettled(ctx context.Context, found []*mask.Mask, most int) (Course, error) {
	size := found[0].Size()
	course, slowest, earlier, step := Course{End: Moving}, math.Inf(1), area(e.advance(ctx, 0)), stride(size)
	var best []uint64
	young := true
	for count := step; count <= most && course.End == Moving && ctx.Err() == nil; count += step {
		levelSet := e.advance(ctx, count)
		later := area(levelSet)
		now := speed(earlier, later, step)
		if earlier = later; best == nil || (now < slowest || young) && !hasLeaked(later, size) {
			slowest, course.Iterations, best = now, count, append(best[:0], levelSet...)
			young = float64(later) < youngShare*float64(size.X*size.Y)
		}
		switch {
		case hasLeaked(later, size), slowest < heldSpeed && now > slowest+escapeSpeed:
			course.End = Leaked
		case now < restingSpeed:
			course.End = Settled
		}
	}
	if err := ctx.Err(); err != nil {
		return course, err
	}
	for _, m := range found {
		e.addTo(m, best)
	}
	return course, nil
}
