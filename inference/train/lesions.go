package train

import (
	"image"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/gomlx/gomlx/core/graph"

	"sonolens/viewer/frame"
)

// lesionProgram is a step of the lesion branch alone. Nothing else is computed, because lesion quality follows the number of scans seen.
func (t *Trainer) lesionProgram() *program {
	return t.store.program(func(p *program, in []node) []node {
		c := clock{in[2], in[3]}
		p.step = c.step
		logits, _ := lesionLogits[node](graphLayers{p}, t.settings, in[0])
		total, terms := t.settings.maskLoss(logits, in[1])
		p.minimize(total, t.settings.maskOptimizer(lesionNet), c, lesionNet)
		return terms
	})
}

// guidancePhase teaches the lesion branch from the scans' masks.
func (t *Trainer) guidancePhase(scans []Example) phase {
	return t.lesionPhase("lesions", t.lesionProgram(), 0, t.settings.LesionSteps, func() ([]Example, error) {
		return shrinkAll(scans, t.settings.maskSize()), nil
	})
}

// lesionPhase takes the branch's steps from the first on. It asks for its shrunk examples when it takes one.
func (t *Trainer) lesionPhase(name string, learn *program, first, steps int, examples func() ([]Example, error)) phase {
	shrunk := t.settings
	shrunk.Size, shrunk.Prompts = t.settings.maskSize(), false
	start := sync.OnceValues(func() (func(int) (lesson, *rand.Rand), error) {
		all, err := examples()
		teacher := newTeacher(shrunk, all)
		return drawAhead(t.store, name, steps, func(random *rand.Rand) lesson { return teacher.draw(shrunk.Batch, 0, random) }), err
	})
	return phase{
		name: name, steps: steps, losses: t.settings.maskLosses(),
		step: func(step int, _ *rand.Rand) ([]array, error) {
			next, err := start()
			if err != nil {
				return nil, err
			}
			drawn, _ := next(step)
			return learn.run(drawn.pictures, drawn.lesions, supervisedRate(step, steps), scalar(float64(first+step+1)))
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
			lesions: resized(scan.lesions, size), finding: scan.finding,
		}
	}
	return shrunk
}

const highestSupervisedRate = 0.004

func supervisedRate(step, steps int) array {
	return scalar(highestSupervisedRate * schedule(step, steps, steps/100, 0.25))
}

// maskOptimizer is Muon, but for an encoder's weights. Those move by Adam at their own rate, and
// hardly at first, while the untrained layers above them send only noise.
func (s Settings) maskOptimizer(phase string) optimizer {
	fresh, gentle := muon(phase), adam(phase, 0.9, 0.99)
	return func(p *program, name string, gradient node, c clock) node {
		if !strings.Contains(name, tunedPart) {
			return fresh(p, name, gradient, c)
		}
		rising := graph.MinScalar(graph.DivScalar(c.step, float64(s.LesionSteps/20+1)), 1)
		c.rate = graph.Mul(c.rate, graph.MulScalar(rising, s.Encoder.Rate/highestSupervisedRate))
		return gentle(p, name, gradient, c)
	}
}
