package evaluate

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/app/trust"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/measure"
	"sonolens/viewer/scan"
)

// sample is a case's first outlined frame at the working size, with what has been made of it so far.
// At the scan's own size its masks cover the whole frame, as those of the segment command do;
// at any other they cover the scan area. It serves one goroutine at a time.
type sample struct {
	status  Status
	frame   int
	origin  annotation.Origin // of its reference
	area    image.Rectangle   // of the scan, in the file's pixels
	resized bool
	in      *pipeline.Input
	scale   scale

	lesions []*mask.Mask // each tracing that shows one
	traced  *mask.Mask   // their union
	ignored *mask.Mask   // what the reference does not judge; nil if it judges all
	clicks  []image.Point

	translation translated
	predictions map[outline.MethodName]prediction
	memos       map[outline.MethodName]*outline.Memo
}

// translated is what is kept of a translation.
type translated struct {
	by      string                // the model and how it was read
	channel *pipeline.Translation // the one that is segmented
	finding Finding
	trust   trust.Assessment
}

type prediction struct {
	by   string
	mask *mask.Mask
}

func loadSample(c study.Case, protocol Protocol) (*sample, error) {
	source, setup, err := pipeline.OpenWithSetup(c)
	if errors.Is(err, scan.ErrNoImage) && len(c.MaskPaths) == 0 { // a DICOM report among the scans
		return &sample{status: NoMask}, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	reference, err := readReference(source, protocol)
	if err != nil {
		return nil, err
	} else if reference == nil {
		return &sample{status: NoMask}, nil
	}
	own, err := source.Input(reference.frame, setup)
	if err != nil {
		return nil, err
	}
	if err := own.CheckCovers(reference.tracings...); err != nil {
		return nil, err
	}
	s := newSample(own, protocol)
	s.frame, s.origin = reference.frame, reference.origin
	if err := s.click(reference.tracings); err != nil {
		return nil, err
	}
	if s.origin == annotation.Supplied {
		ignored, err := edit.Ignored(c, source.Size, s.frame)
		if err != nil {
			return nil, err
		} else if !ignored.Empty() {
			s.ignored = s.working(ignored)
		}
	}
	s.calibrate(source.Scale(setup))
	return s, nil
}

// calibrate takes the scale under the first click, and the others' too where the panes of a picture differ.
func (s *sample) calibrate(calibration measure.Calibration) {
	working := func(own ...image.Point) r2.Vec {
		if mmX, mmY, ok := calibration(own...); ok {
			return r2.Vec{X: mmX * s.scale.pixels.X, Y: mmY * s.scale.pixels.Y}
		}
		return r2.Vec{}
	}
	if s.scale.millimetres = working(); s.scale.millimetres == (r2.Vec{}) && len(s.clicks) > 0 {
		s.scale.millimetres = working(s.own(s.clicks[0]))
		s.scale.panes = func(p image.Point) r2.Vec { return working(s.own(p)) }
	}
}

func newSample(own *pipeline.Input, protocol Protocol) *sample {
	size := protocol.workingSize(own.Area.Size())
	s := &sample{area: own.Area, resized: protocol.Size != 0, in: own, predictions: map[outline.MethodName]prediction{}, memos: map[outline.MethodName]*outline.Memo{}}
	s.scale.pixels = r2.Vec{X: float64(own.Area.Dx()) / float64(size.X), Y: float64(own.Area.Dy()) / float64(size.Y)}
	if s.resized {
		s.in = own.Resized(size)
	}
	return s
}

// click brings tracings to the working size, and finds the deepest point of each among the echoes.
func (s *sample) click(tracings []*mask.Mask) error {
	size := s.in.Frame.Size()
	s.status, s.traced = Normal, mask.New(size.X, size.Y)
	for _, tracing := range tracings {
		lesion := s.working(tracing)
		s.traced.Union(lesion)
		if deepest, ok := metrics.DeepestPoint(s.in.MaskInFrame(lesion.Crop(s.in.Area))); ok {
			s.status, s.lesions, s.clicks = Scored, append(s.lesions, lesion), append(s.clicks, deepest)
		}
	}
	if s.status == Normal && slices.ContainsFunc(tracings, func(tracing *mask.Mask) bool { return !tracing.Empty() }) {
		return fmt.Errorf("nothing is left of its mask in the scan area at %d×%d", s.in.Area.Dx(), s.in.Area.Dy())
	}
	return nil
}

// judged leaves out of a method's mask, which may be nil, what the reference marks as "ignore".
func (s *sample) judged(found *mask.Mask) *mask.Mask {
	if s.ignored == nil || found == nil {
		return found
	}
	return found.Clone().Subtract(s.ignored)
}

// working brings a mask of the whole frame to the working size.
func (s *sample) working(whole *mask.Mask) *mask.Mask {
	if !s.resized {
		return whole
	}
	return whole.Crop(s.area).Resize(s.in.Frame.Size())
}

// whole is working's inverse, for a frame of the given size.
func (s *sample) whole(working *mask.Mask, size image.Point) *mask.Mask {
	if !s.resized {
		return working
	}
	return working.Resize(s.area.Size()).Place(size, s.area.Min)
}

// ownClicks are the file's pixels under the clicks.
func (s *sample) ownClicks() []image.Point {
	own := make([]image.Point, len(s.clicks))
	for i, click := range s.clicks {
		own[i] = s.own(click)
	}
	return own
}

// own is the file's pixel under one at the working size.
func (s *sample) own(p image.Point) image.Point {
	if !s.resized {
		return p
	}
	size := s.in.Area.Size()
	return s.area.Min.Add(image.Pt((2*p.X+1)*s.area.Dx()/(2*size.X), (2*p.Y+1)*s.area.Dy()/(2*size.Y)))
}
