package synthesis

import (
	"image"
	"math/rand/v2"
	"slices"

	"sonolens/inference"
	"sonolens/inference/synth/tee"
	"sonolens/viewer/frame"
)

// Renderer is how a slice is drawn, before any generator.
type Renderer string

// The renderers.
const (
	Echo    Renderer = "echo"
	Pseudo  Renderer = "pseudo" // the paper's
	Speckle Renderer = "speckle"
)

// Renderers lists them, the default first.
func Renderers() []Renderer { return []Renderer{Echo, Pseudo, Speckle} }

func (r Renderer) String() string { return string(r) }

// Ignores lists the settings that have no effect on the renderer.
func (r Renderer) Ignores() []tee.Setting {
	switch r {
	case Pseudo:
		return []tee.Setting{tee.Clutter, tee.Gain, tee.DynamicRange}
	case Speckle:
		return append(Pseudo.Ignores(), tee.Grain)
	}
	return nil
}

// Generator turns a drawn slice into an echocardiogram of the same size. *inference.Translator is one.
type Generator interface {
	Translate(*frame.Frame) (*frame.Frame, error)
	Model() inference.Model
}

// RendererFor is the renderer when the user has chosen none: the one that the generator, which may be nil, learned from.
// A generator that does not say is taken to be the paper's kind.
func RendererFor(generator Generator) Renderer {
	if generator == nil {
		return Echo
	}
	if recorded := Renderer(generator.Model().Stated(inference.RendererKey)); slices.Contains(Renderers(), recorded) {
		return recorded
	}
	return Pseudo
}

// ConeFor is the cone's angle when the user has chosen none. A generator blackens what lies outside the cone that it learned,
// labels included, while a narrower one does no harm; so one that does not say gets that of a usual cardiac probe.
func ConeFor(generator Generator) tee.Range {
	if generator == nil {
		return tee.DefaultRanges()[tee.ConeAngle]
	}
	if recorded, err := tee.ParseRange(generator.Model().Stated(inference.ConeKey)); err == nil && tee.ConeAngle.Check(recorded) == nil {
		return recorded
	}
	return tee.Range{Low: 62, High: 70}
}

// countErased counts a slice's labelled pixels, and those that are darker in picture than any default rendering.
func countErased(slice *tee.Slice, picture *image.Gray) (erased, labelled float64) {
	const black = 4
	for i, part := range slice.Labels.Pix {
		if part != 0 {
			if labelled++; picture.Pix[i] < black {
				erased++
			}
		}
	}
	return erased, labelled
}

// Render draws a slice, and passes it through the generator unless that is nil.
func Render(slice *tee.Slice, params tee.Params, renderer Renderer, generator Generator, random *rand.Rand) (*image.Gray, error) {
	draw := slice.Echo
	switch renderer {
	case Pseudo:
		draw = slice.Pseudo
	case Speckle:
		draw = slice.Speckle
	}
	picture := draw(params, random)
	if generator == nil {
		return picture, nil
	}
	generated, err := generator.Translate(frame.New(picture))
	if err != nil {
		return nil, err
	}
	// A generator may paint beyond the cone, where there are no labels.
	picture = generated.Gray(frame.Luma)
	slice.Cone.Crop(picture)
	return picture, nil
}
