// Package segmenter outlines lesions with morphological geodesic active contours
// (MorphGAC; Márquez-Neila, Baumela and Álvarez, IEEE TPAMI 36(1), 2014).
//
// Its masks are those of scikit-image. It moves 64 pixels at a time, visits only
// the places where the contour can change, and computes the edge map only there.
package segmenter

import (
	"context"
	"fmt"
	"image"
	"iter"
	"math"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Segmenter outlines regions of one image. It keeps what it has computed of the
// edge map between calls, and serves one goroutine at a time.
type Segmenter struct {
	size      image.Point
	field     *field
	auto      autoThreshold
	evolution evolution // kept for its buffers
	course    Course
}

// New returns a Segmenter for plane, which must not change afterwards.
func New(plane *frame.Plane) *Segmenter {
	return &Segmenter{size: image.Pt(plane.W, plane.H), field: newField(plane)}
}

// Restrict makes only the pixels of footprint count for the automatic threshold,
// so that a black surround cannot switch the balloon off. With nil, or a
// footprint that has no pixel in the image, every pixel counts.
func (s *Segmenter) Restrict(footprint *mask.Mask) {
	s.auto = autoThreshold{}
	if footprint == nil {
		return
	}
	if inside := footprint.Place(s.size, image.Point{}); !inside.Empty() {
		s.auto.footprint = inside
	}
}

// Segment evolves a disk around each seed by itself and joins the results.
func (s *Segmenter) Segment(ctx context.Context, seeds []image.Point, params Params) (*mask.Mask, error) {
	stages, err := s.Stages(ctx, seeds, params, []int{params.Iterations})
	if err != nil {
		return nil, err
	}
	return stages[0], nil
}

// Stages returns Segment's mask for each of several rising counts of iterations, from one evolution.
// Params.Iterations plays no part.
func (s *Segmenter) Stages(ctx context.Context, seeds []image.Point, params Params, counts []int) ([]*mask.Mask, error) {
	for _, seed := range seeds {
		if !seed.In(image.Rectangle{Max: s.size}) {
			return nil, fmt.Errorf("seed %d,%d is outside the %d×%d image", seed.X, seed.Y, s.size.X, s.size.Y)
		}
	}
	if len(counts) == 0 || !slices.IsSorted(counts) {
		return nil, fmt.Errorf("the counts of iterations must rise, unlike %v", counts)
	}
	found, scaled := make([]*mask.Mask, len(counts)), make([]int, len(counts))
	for i := range counts {
		params.Iterations, found[i] = counts[i], mask.New(s.size.X, s.size.Y)
		if err := s.prepare(ctx, params); err != nil {
			return nil, err
		}
		scaled[i] = params.InPixels(s.size).Iterations
	}
	params, s.course = params.InPixels(s.size), Course{}
	for _, seed := range seeds {
		course, err := s.evolution.run(ctx, found, scaled, diskRuns(s.size, seed, params.Radius), s.field, params)
		if err != nil {
			return nil, err
		}
		s.course = Course{max(s.course.Iterations, course.Iterations), max(s.course.End, course.End)}
	}
	return found, nil
}

// Course says how the last evolution went.
func (s *Segmenter) Course() Course { return s.course }

// Evolve moves the contour of start, which is not changed. Params.Radius plays no part.
func (s *Segmenter) Evolve(ctx context.Context, start *mask.Mask, params Params) (*mask.Mask, error) {
	if start.Size() != s.size {
		return nil, fmt.Errorf("the mask is %d×%d but the image is %d×%d", start.W, start.H, s.size.X, s.size.Y)
	}
	if err := s.prepare(ctx, params); err != nil {
		return nil, err
	}
	found, params := mask.New(s.size.X, s.size.Y), params.InPixels(s.size)
	course, err := s.evolution.run(ctx, []*mask.Mask{found}, []int{params.Iterations}, start.Runs(), s.field, params)
	if err != nil {
		return nil, err
	}
	s.course = course
	return found, nil
}

// EdgeMap returns the inverse Gaussian gradient: 1 where the image is flat, towards 0 at edges.
// It is all 0 if params are not valid.
func (s *Segmenter) EdgeMap(params Params) *frame.Plane {
	edges := &frame.Plane{W: s.size.X, H: s.size.Y, Pix: make([]float64, s.size.X*s.size.Y)}
	if !s.prepareWhole(params) {
		return edges
	}
	for at, magnitudes := range s.field.magnitudes() {
		row := edges.Pix[at.Y*edges.W+at.X:]
		for i, magnitude := range magnitudes {
			row[i] = edgeValue(s.field.settings.alpha, magnitude)
		}
	}
	return edges
}

// Gate returns the pixels where the balloon acts. It is empty if params are not valid.
func (s *Segmenter) Gate(params Params) *mask.Mask {
	gate := mask.New(s.size.X, s.size.Y)
	if !s.prepareWhole(params) {
		return gate
	}
	for y := range gate.H {
		row := gate.Row(y)
		for column := range row {
			row[column] = s.field.forceAt(column, y).gate
		}
	}
	return gate
}

// prepare points the field at params.
func (s *Segmenter) prepare(ctx context.Context, params Params) error {
	if err := params.Validate(); err != nil {
		return err
	}
	params = params.InPixels(s.size)
	s.field.setSigma(params.Sigma)
	gateLevel := math.Inf(1)
	if params.Balloon != 0 {
		threshold := params.Threshold
		if params.AutoThreshold {
			if err := s.auto.measure(ctx, s.field); err != nil {
				return err
			}
			threshold = s.auto.value(params.Alpha)
		}
		gateLevel = threshold / math.Abs(params.Balloon)
	}
	s.field.settings.alpha, s.field.settings.gateLevel = params.Alpha, gateLevel
	return ctx.Err()
}

// prepareWhole is prepare for callers that read every pixel. It reports whether params are valid.
func (s *Segmenter) prepareWhole(params Params) bool {
	ctx := context.Background()
	return s.prepare(ctx, params) == nil && s.field.measureAll(ctx) == nil
}

// Disk returns the pixels strictly nearer to centre than radius.
func Disk(size, centre image.Point, radius float64) *mask.Mask {
	disk := mask.New(size.X, size.Y)
	for run := range diskRuns(size, centre, radius) {
		disk.SetRun(run, true)
	}
	return disk
}

func diskRuns(size, centre image.Point, radius float64) iter.Seq[mask.Run] {
	return func(yield func(mask.Run) bool) {
		if !(radius > 0) {
			return
		}
		reach := int(min(radius, math.MaxInt32))
		for y := max(centre.Y-reach, 0); y <= min(centre.Y+reach, size.Y-1); y++ {
			dy := y - centre.Y
			// Start just outside and test by the distance itself, so that pixels on the rim round as in scikit-image.
			dx := int(min(math.Sqrt(max(radius*radius-float64(dy*dy), 0)), math.MaxInt32)) + 1
			for dx >= 0 && math.Sqrt(float64(dx*dx+dy*dy)) >= radius {
				dx--
			}
			run := mask.Run{Y: y, X0: max(centre.X-dx, 0), X1: min(centre.X+dx+1, size.X)}
			if run.X0 < run.X1 && !yield(run) {
				return
			}
		}
	}
}
