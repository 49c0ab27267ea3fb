package synthesis

import (
	"image"
	"math/rand/v2"

	"sonolens/inference/synth/tee"
	"sonolens/viewer/frame"
)

// Renderer is how a slice is drawn, before any generator.
type Renderer string

// The renderers.
const (
	Pseudo  Renderer = "pseudo"
	Speckle Renderer = "speckle"
)

// Renderers lists them.
func Renderers() []Renderer { return []Renderer{Pseudo, Speckle} }

func (r Renderer) String() string { return string(r) }

// Generator turns a drawn slice into an echocardiogram of the same size. *inference.Translator is one.
type Generator interface {
	Translate(*frame.Frame) (*frame.Frame, error)
}

// DefaultCone is the cone's angle when the user has chosen none. A generator blackens what lies outside the
// cone it learned, labels included, while a narrower one does no harm; so it gets that of a usual cardiac probe.
func DefaultCone(withGenerator bool) tee.Range {
	if withGenerator {
		return tee.Range{Low: 62, High: 70}
	}
	return tee.DefaultRanges()[tee.ConeAngle]
}

// countErased counts a slice's labelled pixels, and those that are darker in picture than any default pseudo-image.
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
	draw := slice.Pseudo
	if renderer == Speckle {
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
