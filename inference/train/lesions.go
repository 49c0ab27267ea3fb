package train

import "math/rand/v2"

// lesionPhase is the mask guidance: it teaches the lesion branch alone, on the scans' masks.
// Nothing else is computed, because lesion quality follows the number of scans seen.
func (t *Trainer) lesionPhase(scans []Example) phase {
	const name = "lesions"
	learn := t.store.program(func(p *program, in []node) []node {
		logits := lesionLogits[node](graphLayers{p}, in[0])
		total, terms := maskLoss(logits, in[1])
		p.minimize(total, muon(name), clock{in[2], in[3]}, lesionNet)
		return terms
	})
	size, steps := t.settings.Size, t.settings.LesionSteps
	return phase{
		name: name, steps: steps, losses: []string{"cross_entropy", "dice"},
		step: func(step int, random *rand.Rand) ([]array, error) {
			drawn := sampling{count: t.settings.Batch, lesionSize: size / lesionCell, warp: true, settings: t.settings}.draw(scans, random)
			return learn.run(drawn.pictures, drawn.lesions, supervisedRate(step, steps), scalar(float64(step+1)))
		},
	}
}

func supervisedRate(step, steps int) array {
	return scalar(0.004 * schedule(step, steps, steps/100, 0.25))
}
