package synthesis

import (
	"image"
	"math/rand/v2"
	"slices"

	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
	"sonolens/viewer/frame"
)

// Scene is one picture, as the window's controls describe it.
type Scene struct {
	Hearts    *Hearts
	Weights   []float64 // of a model's modes; never changed in place
	Member    int       // of a cohort, from 1
	View      tee.View
	Params    tee.Params
	Noise     uint64    // the seed of the picture's texture
	Generator Generator // may be nil
	Renderer  Renderer
	// If Frames is not 0, the scene is that Frame of a cine, and its phase is not used.
	Frame, Frames int
}

// Preview is a scene's pictures.
type Preview struct {
	// Drawn is what the generator was given, or without one, the pseudo-image.
	Labels, Drawn, Synthetic, Portrait *image.RGBA
	MMPerPixel                         float64
	Parts, Missing, Unwanted           []heart.Part // those in the picture, those that the view lacks, and those that do not belong in it
}

// Previewer draws scenes, and keeps the last one's heart for the next. One goroutine uses it at a time.
type Previewer struct {
	last     Scene
	heart    *heart.Heart
	portrait *tee.Portrait
}

// Draw makes a scene's pictures at the size of a default data set.
func (p *Previewer) Draw(scene Scene) (*Preview, error) {
	if err := p.shape(scene); err != nil {
		return nil, err
	}
	if scene.Frames > 0 {
		scene.Params[tee.Phase] = tee.CinePhase
	}
	slice, err := scene.View.Cut(p.heart, scene.Params, DefaultJob().Size)
	if err != nil {
		return nil, err
	}
	missing, unwanted := scene.View.Missing(slice), scene.View.Unwanted(slice)
	if scene.Frames > 0 {
		slice = slice.CineFrame(p.heart, scene.Params, scene.Frame, scene.Frames)
	}
	random := func() *rand.Rand { return rand.New(rand.NewPCG(scene.Noise, 0)) }
	synthetic, err := Render(slice, scene.Params, scene.Renderer, scene.Generator, random())
	if err != nil {
		return nil, err
	}
	first := Pseudo
	if scene.Generator != nil {
		first = scene.Renderer
	}
	drawn, err := Render(slice, scene.Params, first, nil, random())
	if err != nil {
		return nil, err
	}
	preview := &Preview{
		Labels: slice.Colored(), Drawn: frame.New(drawn).RGBA(), Synthetic: frame.New(synthetic).RGBA(),
		Portrait: p.portrait.With(slice), MMPerPixel: slice.MMPerPixel, Missing: missing, Unwanted: unwanted,
	}
	for part, area := range slice.Areas() {
		if area > 0 && heart.Part(part) != heart.Outside {
			preview.Parts = append(preview.Parts, heart.Part(part))
		}
	}
	return preview, nil
}

func (p *Previewer) shape(scene Scene) (err error) {
	if scene.Hearts == p.last.Hearts && scene.Member == p.last.Member && slices.Equal(scene.Weights, p.last.Weights) {
		return nil
	}
	var h *heart.Heart
	if model := scene.Hearts.Model; model != nil {
		h, err = model.Heart(scene.Hearts.kind, scene.Weights)
	} else {
		h, err = scene.Hearts.Heart(scene.Member)
	}
	if err == nil {
		p.last, p.heart, p.portrait = scene, h, tee.NewPortrait(h)
	}
	return err
}
