package evaluate

import (
	"image"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/trust"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/measure"
)

// sample is one frame of a case at the working size, with what has been made of it so far.
// At the scan's own size its masks cover the whole frame, as those of the segment command do;
// at any other they cover the scan area. It serves one goroutine at a time.
type sample struct {
	extent         // the case's
	status  Status // the frame's own
	frame   int
	origin  annotation.Origin // of its reference
	size    image.Point       // of the file's frames
	area    image.Rectangle   // of the scan, in the file's pixels
	resized bool
	in      *pipeline.Input
	scale   scale

	lesions []*mask.Mask // each tracing that shows one
	owners  []int        // the structure of each
	truth   parts
	traced  *mask.Mask // all of it together
	ignored *mask.Mask // what the reference does not judge; nil if it judges all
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
	by    string
	masks parts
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
	s := &sample{size: own.Frame.Size(), area: own.Area, resized: protocol.Size != 0, in: own, predictions: map[outline.MethodName]prediction{}, memos: map[outline.MethodName]*outline.Memo{}}
	s.scale.pixels = r2.Vec{X: float64(own.Area.Dx()) / float64(size.X), Y: float64(own.Area.Dy()) / float64(size.Y)}
	if s.resized {
		s.in = own.Resized(size)
	}
	return s
}

// click brings each structure's tracings to the working size, and finds the deepest point of each among the echoes.
func (s *sample) click(tracings [][]*mask.Mask) {
	size := s.in.Frame.Size()
	s.status = Normal
	for structure, own := range tracings {
		s.truth = append(s.truth, mask.New(size.X, size.Y))
		for _, tracing := range own {
			lesion := s.working(tracing)
			s.truth[structure].Union(lesion)
			if deepest, ok := metrics.DeepestPoint(s.in.MaskInFrame(lesion.Crop(s.in.Area))); ok {
				s.status, s.lesions, s.clicks, s.owners = Scored, append(s.lesions, lesion), append(s.clicks, deepest), append(s.owners, structure)
			}
		}
	}
	s.traced = s.truth.union()
}

// byClicks makes a mask of each structure from its own clicks. One that has none stays empty.
func (s *sample) byClicks(outline func(clicks []image.Point) (*mask.Mask, error)) (found parts, err error) {
	found = s.nothing()
	for structure := range found {
		if clicks := s.clicksOf(structure); clicks != nil && err == nil {
			found[structure], err = outline(clicks)
		}
	}
	return found, err
}

func (s *sample) clicksOf(structure int) (clicks []image.Point) {
	for i, owner := range s.owners {
		if owner == structure {
			clicks = append(clicks, s.clicks[i])
		}
	}
	return clicks
}

func (s *sample) nothing() parts {
	return s.truth.each(func(m *mask.Mask) *mask.Mask { return mask.New(m.W, m.H) })
}

func (s *sample) isKey() bool { return s.status == NoMask || s.frame == s.frames[s.key] }

func (s *sample) isLast() bool { return s.frame == s.frames[len(s.frames)-1] }

// judged leaves out of a method's mask what the reference marks as "ignore".
func (s *sample) judged(found *mask.Mask) *mask.Mask {
	if s.ignored == nil {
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
