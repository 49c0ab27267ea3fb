package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"

	"sonolens/app/annotation"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
	"sonolens/viewer/frame"
)

// Picture names which of a frame's two pictures is outlined.
type Picture string

// The pictures.
const (
	OnScan        Picture = "scan"
	OnTranslation Picture = "translation"
)

func (p Picture) String() string { return string(p) }

// Pictures lists both pictures.
func Pictures() []Picture { return []Picture{OnScan, OnTranslation} }

// Outliner runs MorphGAC on the scan area of one picture. Its points and masks are
// in the whole frame's coordinates. It serves one goroutine at a time.
type Outliner struct {
	input       *Input
	translation *Translation
	channel     frame.Channel
	segmenter   *segmenter.Segmenter
}

// NewOutliner outlines the translation, or the scan if that is nil.
// With no channel, a scan is read as its luma and a translation as its blue.
func NewOutliner(in *Input, translation *Translation, channel frame.Channel) *Outliner {
	o := &Outliner{input: in, translation: translation, channel: usualChannel(translation, channel)}
	picture := in.Prepared
	if translation != nil {
		picture = translation.Picture.Crop(in.Area)
	}
	o.segmenter = segmenter.New(picture.Plane(o.channel))
	o.segmenter.Restrict(in.Footprint)
	return o
}

func usualChannel(translation *Translation, chosen frame.Channel) frame.Channel {
	if translation != nil {
		return cmp.Or(chosen, frame.Blue)
	}
	return cmp.Or(chosen, frame.Luma)
}

// Serves reports whether NewOutliner would give the same outliner for these.
func (o *Outliner) Serves(in *Input, translation *Translation, channel frame.Channel) bool {
	return o != nil && o.input == in && o.translation == translation && o.channel == usualChannel(translation, channel)
}

// FromSeeds grows a contour from each seed.
func (o *Outliner) FromSeeds(ctx context.Context, seeds []image.Point, params segmenter.Params) (*mask.Mask, error) {
	stages, err := o.Stages(ctx, seeds, params, []int{params.Iterations})
	if err != nil {
		return nil, err
	}
	return stages[0], nil
}

// Stages returns FromSeeds's mask for each of several rising counts of iterations, from one evolution.
func (o *Outliner) Stages(ctx context.Context, seeds []image.Point, params segmenter.Params, counts []int) ([]*mask.Mask, error) {
	inArea, err := o.input.inArea(seeds)
	if err != nil {
		return nil, err
	}
	stages, err := o.segmenter.Stages(ctx, inArea, params, counts)
	for i, stage := range stages {
		stages[i] = o.input.MaskInFrame(stage)
	}
	return stages, err
}

// Course says how the last contour's evolution went.
func (o *Outliner) Course() segmenter.Course { return o.segmenter.Course() }

// FormatArea writes a rectangle as the command line takes it: X,Y,WIDTH,HEIGHT.
func FormatArea(area image.Rectangle) string {
	return fmt.Sprintf("%d,%d,%d,%d", area.Min.X, area.Min.Y, area.Dx(), area.Dy())
}

// FromMask moves the outline of start.
func (o *Outliner) FromMask(ctx context.Context, start *mask.Mask, params segmenter.Params) (*mask.Mask, error) {
	moved, err := o.segmenter.Evolve(ctx, start.Crop(o.input.Area), params)
	if err != nil {
		return nil, err
	}
	return o.input.MaskInFrame(moved), nil
}

// SettleSettings are the only ones that count in Settle.
func SettleSettings() []segmenter.Setting {
	return []segmenter.Setting{segmenter.Alpha, segmenter.Sigma, segmenter.Smoothing, segmenter.ReferenceSize}
}

// Settle draws the outline of start to the edges within reach pixels, in or out. It uses no
// balloon; a wide blur finds the edge from afar, and narrower ones down to params.Sigma place it.
func (o *Outliner) Settle(ctx context.Context, start *mask.Mask, reach float64, params segmenter.Params) (*mask.Mask, error) {
	params = params.InPixels(o.input.Area.Size())
	finest := params.Sigma
	params.Balloon, params.AutoThreshold, params.AutoIterations = 0, false, false
	for sigma := min(reach/2, segmenter.Sigma.Spec().High); ; sigma /= 2 {
		params.Sigma = max(sigma, finest)
		params.Iterations = int(math.Ceil(2 * params.Sigma))
		settled, err := o.FromMask(ctx, start, params)
		if start = settled; err != nil || sigma <= finest {
			return settled, err
		}
	}
}

// EdgeMap shows what the contour sees.
func (o *Outliner) EdgeMap(params segmenter.Params) *frame.Frame {
	return o.input.InFrame(viewer.Shade(o.segmenter.EdgeMap(params)))
}

// Gate is where the balloon acts.
func (o *Outliner) Gate(params segmenter.Params) *mask.Mask {
	return o.input.MaskInFrame(o.segmenter.Gate(params))
}

// Provenance records what it takes to make a contour again.
func (o *Outliner) Provenance(seeds []image.Point, params segmenter.Params) *annotation.Contour {
	contour := &annotation.Contour{Params: params, On: string(OnScan), Channel: string(o.channel), Seeds: annotation.PointsOf(seeds)}
	if o.translation != nil {
		contour.On, contour.Model, contour.ModelSHA256 = string(OnTranslation), o.translation.Model.Name, o.translation.Model.SHA256
	}
	return contour
}

// Pictures prepares a frame and, unless translator is nil, translates it.
func (s *Source) Pictures(frameIndex int, setup annotation.Setup, translator *inference.Translator) (*Input, *Translation, error) {
	in, err := s.Input(frameIndex, setup)
	if err != nil || translator == nil {
		return in, nil, err
	}
	translation, err := Translate(translator, in)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.Case.Path, err)
	}
	return in, translation, nil
}
