package train

import (
	"image"
	"math/rand/v2"
	"sync"

	"sonolens/viewer/frame"
)

// lesionPhase is the mask guidance: it teaches the lesion branch alone, on the scans' masks.
// Nothing else is computed, because lesion quality follows the number of scans seen.
func (t *Trainer) lesionPhase(scans []Example) phase {
	const name = "lesions"
	learn := t.store.program(func(p *program, in []node) []node {
		c := clock{in[2], in[3]}
		p.step = c.step
		total, terms := maskLoss(lesionLogits[node](graphLayers{p}, in[0]), in[1])
		p.minimize(total, muon(name), c, lesionNet)
		return terms
	})
	shrunk, steps := t.settings, t.settings.LesionSteps
	shrunk.Size /= lesionShrink
	shrunk.Prompts = false
	teach := sync.OnceValue(func() teacher { return newTeacher(shrunk, shrinkAll(scans, shrunk.Size)) })
	return phase{
		name: name, steps: steps, losses: []string{"cross_entropy", "dice"},
		step: func(step int, random *rand.Rand) ([]array, error) {
			drawn := teach().draw(shrunk.Batch, 0, random)
			return learn.run(drawn.pictures, drawn.lesions, supervisedRate(step, steps), scalar(float64(step+1)))
		},
	}
}

// shrinkAll keeps a sharp and a coarse copy of each scan, for pictures of the given size.
func shrinkAll(scans []Example, size int) []Example {
	resized := func(plane *image.Gray, side int) *image.Gray {
		return frame.New(plane).Resize(image.Pt(side, side)).Gray(frame.Luma)
	}
	shrunk := make([]Example, len(scans))
	for i, scan := range scans {
		shrunk[i] = Example{
			planes: []*image.Gray{resized(scan.planes[0], 2*size)}, coarse: resized(scan.planes[0], size*5/4),
			lesions: resized(scan.lesions, size),
		}
	}
	return shrunk
}

func supervisedRate(step, steps int) array {
	return scalar(0.004 * schedule(step, steps, steps/100, 0.25))
}
