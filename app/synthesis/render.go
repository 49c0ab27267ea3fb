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
