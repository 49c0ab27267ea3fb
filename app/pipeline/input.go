// Package pipeline takes a scan through its steps: prepare, translate, outline, carry, pre-label and render.
package pipeline

import (
	"fmt"
	"image"
	"image/draw"
	"strings"
	"sync"

	"sonolens/app/annotation"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer/area"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// Input is one frame of a case, made ready for the network and the contour.
type Input struct {
	Frame     *frame.Frame    // as the file has it
	Area      image.Rectangle // the scan, without the scanner's surround
	Footprint *mask.Mask      // the insonified shape, in Area's coordinates; nil if that is all of Area
	Prepared  *frame.Frame    // Area's pixels, black outside Footprint, with marked text filled in

	echoes func() Echoes
}

// Contains reports whether a pixel of the frame is part of the scan.
func (in *Input) Contains(p image.Point) bool {
	return p.In(in.Area) && (in.Footprint == nil || in.Footprint.At(p.X-in.Area.Min.X, p.Y-in.Area.Min.Y))
}

// InFrame puts a picture of the scan area in its place on a black frame.
func (in *Input) InFrame(picture *frame.Frame) *frame.Frame { return in.inFrame(picture, in.Footprint) }

// inFrame keeps only a part of the picture, unless that is nil.
func (in *Input) inFrame(picture *frame.Frame, kept *mask.Mask) *frame.Frame {
	if in.Area == in.Frame.Bounds() {
		return area.Blank(picture, kept)
	}
	full := image.NewRGBA(in.Frame.Bounds())
	draw.Draw(full, full.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(full, in.Area, picture.EightBit(), image.Point{}, draw.Src)
	if kept != nil {
		for run := range kept.Inverse().Runs() {
			draw.Draw(full, image.Rect(run.X0, run.Y, run.X1, run.Y+1).Add(in.Area.Min), image.Black, image.Point{}, draw.Src)
		}
	}
	return frame.New(full)
}

// Source is a case whose file is open. Goroutines may share it.
type Source struct {
	*scan.Scan
	Case study.Case

	finding sync.Mutex
	shapes  map[image.Rectangle]shape // by the chosen area, which is empty for the one found
}

// OpenSource opens a case's file. The caller closes it.
func OpenSource(c study.Case) (*Source, error) {
	file, err := scan.Open(c.Path)
	if err != nil {
		return nil, err
	}
	return &Source{Scan: file, Case: c, shapes: map[image.Rectangle]shape{}}, nil
}

// OpenWithSetup is OpenSource that also reads how the case has been set up.
func OpenWithSetup(c study.Case) (*Source, annotation.Setup, error) {
	store, err := annotation.OpenStore("any") // the setup is shared by all annotators
	if err != nil {
		return nil, annotation.Setup{}, err
	}
	setup, err := store.LoadSetup(c)
	if err != nil {
		return nil, setup, err
	}
	source, err := OpenSource(c)
	return source, setup, err
}

// LoadInput reads one frame of a case and prepares it as its stored setup says.
func LoadInput(c study.Case, frameIndex int) (*Input, error) {
	source, setup, err := OpenWithSetup(c)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	return source.Input(frameIndex, setup)
}

// Input decodes and prepares a frame.
func (s *Source) Input(frameIndex int, setup annotation.Setup) (*Input, error) {
	f, err := s.Frame(frameIndex)
	if err != nil {
		return nil, err
	}
	found, err := s.shape(setup, f, frameIndex)
	if err != nil {
		return nil, err
	}
	in := &Input{Frame: f, Area: found.area, Prepared: f}
	if setup.HideText && !s.modelled() {
		words, err := inference.FindLettering(f)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot look for burned-in text: %w", s.Case.Path, err)
		}
		in.Prepared = area.Fill(f, words.Union(setup.FillMask(s.Size)))
	} else if len(setup.Fill) > 0 {
		in.Prepared = area.Fill(f, setup.FillMask(s.Size))
	}
	if found.footprint != nil {
		in.Footprint = found.footprint.Crop(in.Area)
	}
	in.Prepared = area.Blank(in.Prepared.Crop(in.Area), in.Footprint)
	in.echoes = sync.OnceValue(func() Echoes { return withoutGraphics(in.Prepared) })
	return in, nil
}

// ModelledMark starts the metadata of a picture that was made from no scan, and so has no scanner's frame or text.
const ModelledMark = "synthesized by Sonolens from "

func (s *Source) modelled() bool { return strings.HasPrefix(s.Synthetic, ModelledMark) }

func (s *Source) bounds() image.Rectangle { return image.Rectangle{Max: s.Size} }

// AreaChoice overrides a case's stored scan area. The zero value does not.
type AreaChoice struct {
	Whole, Find bool
	Area        image.Rectangle
}

// Apply returns the setup of a frame of the given size with the choice made.
func (c AreaChoice) Apply(setup annotation.Setup, size image.Point) annotation.Setup {
	switch {
	case c.Whole:
		return setup.WithArea(image.Rectangle{Max: size})
	case c != AreaChoice{}:
		return setup.WithArea(c.Area)
	}
	return setup
}
