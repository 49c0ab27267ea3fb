package trust

import (
	"cmp"
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// probeSize is the size at which pictures are compared.
var probeSize = image.Pt(256, 256)

// In grey levels.
const (
	spreadLimit = 35
	cycleLimit  = 60
)

// Judge holds the networks that are probed. Reverse may be nil.
type Judge struct{ Translator, Reverse *inference.Translator }

// ReverseOf names the generator that translates a model's pictures back, or is "" if there is none.
func ReverseOf(model string) string {
	if name := cmp.Or(model, inference.DefaultModel) + "-reverse"; slices.Contains(inference.Translators(), name) {
		return name
	}
	// As `model keep` names it, and as the trainer does.
	reverse := strings.TrimSuffix(model, ".onnx") + "-reverse.onnx"
	if filepath.Base(model) == "to-tissue.onnx" {
		reverse = filepath.Join(filepath.Dir(model), "to-scan.onnx")
	}
	if _, err := os.Stat(reverse); err != nil {
		return ""
	}
	return reverse
}

// Unreliable is where a translation depends on how the scan lies, or does not translate back to it. It works with any model.
func (j Judge) Unreliable(ctx context.Context, in *pipeline.Input, translation *pipeline.Translation) (*mask.Mask, error) {
	shown, picture := in.ShownTo(translation.Model), translation.Picture.Crop(in.Area)
	versions, err := j.versions(ctx, shown.Frame, picture)
	if err != nil {
		return nil, err
	}
	unreliable := differing(versions.low, versions.high, spreadLimit)
	if j.Reverse != nil {
		back, err := j.Reverse.Translate(picture)
		if err != nil {
			return nil, err
		}
		unreliable.Union(cycleError(shown.Frame, back))
	}
	if unreliable = unreliable.Smooth(1).Resize(in.Area.Size()); shown.Seen != nil {
		unreliable.Intersect(shown.Seen)
	}
	return in.MaskInFrame(unreliable), nil
}

// A pose is how a scan is turned before it is translated. Shifts are in 256ths of its size.
type pose struct {
	flipped bool
	shift   image.Point
}

var poses = []pose{{flipped: true}, {shift: image.Pt(11, 7)}, {true, image.Pt(-13, -5)}}

// apply moves a picture, repeating its edge into the gap.
func (p pose) apply(f *frame.Frame) *frame.Frame {
	source, size := f.RGBA(), f.Size()
	moved := image.NewRGBA(source.Rect)
	shift := image.Pt(p.shift.X*size.X/probeSize.X, p.shift.Y*size.Y/probeSize.Y)
	for y := range size.Y {
		from, to := source.Pix[min(max(y-shift.Y, 0), size.Y-1)*source.Stride:], moved.Pix[y*moved.Stride:]
		for x := range size.X {
			column := min(max(x-shift.X, 0), size.X-1)
			if p.flipped {
				column = size.X - 1 - column
			}
			*(*[4]uint8)(to[4*x:]) = [4]uint8(from[4*column:])
		}
	}
	if !f.IsColor() {
		return frame.New(frame.New(moved).Gray(frame.Red))
	}
	return frame.New(moved)
}

// inverse moves a picture back.
func (p pose) inverse() pose {
	if p.flipped {
		return pose{true, image.Pt(p.shift.X, -p.shift.Y)}
	}
	return pose{shift: p.shift.Mul(-1)}
}

// keeps reports whether a pixel at probeSize stays in the picture.
func (p pose) keeps(at image.Point) bool {
	if p.flipped {
		at.X = probeSize.X - 1 - at.X
	}
	return at.Add(p.shift).In(image.Rectangle{Max: probeSize}.Inset(1))
}

// envelope is the lowest and highest blue that each pixel had in any pose.
type envelope struct{ low, high *image.Gray }

func (j Judge) versions(ctx context.Context, scan, picture *frame.Frame) (envelope, error) {
	first := picture.Resize(probeSize).Gray(frame.Blue)
	e := envelope{image.NewGray(first.Rect), image.NewGray(first.Rect)}
	copy(e.low.Pix, first.Pix)
	copy(e.high.Pix, first.Pix)
	for _, p := range poses {
		if err := ctx.Err(); err != nil {
			return e, err
		}
		version, err := j.Translator.Translate(p.apply(scan))
		if err != nil {
			return e, err
		}
		blue := p.inverse().apply(frame.New(version.Gray(frame.Blue))).Resize(probeSize).Gray(frame.Blue)
		for i, value := range blue.Pix {
			if p.keeps(image.Pt(i%probeSize.X, i/probeSize.X)) {
				e.low.Pix[i], e.high.Pix[i] = min(e.low.Pix[i], value), max(e.high.Pix[i], value)
			}
		}
	}
	return e, nil
}

// cycleError compares coarsely, since no network gives the same speckle back.
func cycleError(scan, back *frame.Frame) *mask.Mask {
	coarse := func(f *frame.Frame) *image.Gray {
		return f.Resize(probeSize.Div(8)).Resize(probeSize).Gray(frame.Luma)
	}
	return differing(coarse(scan), coarse(back), cycleLimit)
}

func differing(a, b *image.Gray, limit uint8) *mask.Mask {
	return mask.FromFunc(probeSize.X, probeSize.Y, func(x, y int) bool {
		first, second := a.GrayAt(x, y).Y, b.GrayAt(x, y).Y
		return max(first, second)-min(first, second) > limit
	})
}
