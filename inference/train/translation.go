package train

import (
	"cmp"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/graph"
)

// translation is what CycleGAN and CUT share: two domains, the warm start and the discriminators' loss.
type translation struct {
	*Trainer
	scans, tissue []Example
	palette       palette
}

// warmPhase teaches the generators to turn scans into their sketches and back. From random
// weights, short runs settle on a tinted copy of the scan, and no loss shows it.
func (c translation) warmPhase() phase {
	const name = "warm"
	losses, networks := []string{"sketch", "reverse"}, []string{toTissueNet, toScanNet}
	if c.settings.Kind == CUT {
		losses, networks = losses[:1], networks[:1]
	}
	learn := c.store.program(func(p *program, in []node) []node {
		l, scan := graphLayers{p}, in[0]
		target, picture := c.warmTarget(l, scan, in[1])
		total := meanAbsoluteError(tissueLayers(l, c.settings, scan), target)
		terms := []node{total}
		if c.settings.Kind != CUT {
			terms = append(terms, meanAbsoluteError(toScan(l, c.settings, picture), scan))
			total = graph.Add(total, terms[1])
		}
		p.minimize(total, muon(name), clock{in[2], in[3]}, networks...)
		return terms
	})
	steps := c.settings.WarmSteps
	return phase{
		name: name, steps: steps, losses: losses,
		step: func(step int, random *rand.Rand) ([]array, error) {
			scan := c.settings.drawBatch(c.scans, true, random)
			return learn.run(scan.pictures, scan.lesions, supervisedRate(step, steps), scalar(float64(step+1)))
		},
	}
}

// drawBatch joins the pictures of an adversarial step.
func (s Settings) drawBatch(examples []Example, warp bool, random *rand.Rand) batch {
	all := s.drawOne(examples, warp, random)
	for range s.adversarialBatch() - 1 {
		one := s.drawOne(examples, warp, random)
		all.pictures.Data, all.lesions.Data = append(all.pictures.Data, one.pictures.Data...), append(all.lesions.Data, one.lesions.Data...)
	}
	all.pictures.Dims[0], all.lesions.Dims[0] = s.adversarialBatch(), s.adversarialBatch()
	return all
}

// drawBoth returns the function that gives an adversarial step its scans and its targets.
func (c translation) drawBoth(phase string) func(step int) (scans, targets batch, random *rand.Rand) {
	next := drawAhead(c.store, phase, c.settings.CycleSteps, func(random *rand.Rand) [2]batch {
		scans, targets := c.drawScan(random), c.settings.drawBatch(c.tissue, false, random)
		for i := 0; c.settings.Architecture == Residual && i < c.settings.adversarialBatch(); i++ {
			keepSharedSector(scans.pictures.item(i).Data, targets.pictures.item(i).Data, c.settings.Size)
		}
		return [2]batch{scans, targets}
	})
	return func(step int) (batch, batch, *rand.Rand) {
		both, random := next(step)
		return both[0], both[1], random
	}
}

func (s Settings) adversarialBatch() int { return max(s.AdversarialBatch, 1) }

// warmTarget is what the forward generator should draw, and the picture that this stands for.
// Between grey domains both are the scan itself.
func (c translation) warmTarget(l graphLayers, scan, lesions node) (target, picture node) {
	switch {
	case c.settings.Grey:
		return scan, scan
	case c.settings.HasLesionBranch():
		target = c.palette.sketch(scan)
		return target, blend(l, target, lesions)
	}
	matte := darkMatte(scan)
	picture = blend(l, c.palette.sketch(scan), matte)
	return picture, picture
}

func (c translation) discriminatorLoss(l graphLayers, name string, genuine, fake node) node {
	judge := func(picture node, verdict float64) node {
		return adversarialLoss(c.settings.Adversarial, discriminator(l, c.settings, name, picture), verdict)
	}
	return graph.MulScalar(graph.Add(judge(genuine, 1), judge(fake, 0)), 0.5)
}

// adversarialRate is flat for the first half of the adversarial steps, and then falls to zero.
func (c translation) adversarialRate(step int) array {
	return scalar(c.settings.Rate * schedule(step, c.settings.CycleSteps, 0, 0.5))
}

// discriminatorRate follows the same course. A generator that starts nearly right outruns a discriminator that learns no faster.
func (c translation) discriminatorRate(step int) array {
	return scalar(cmp.Or(c.settings.DiscriminatorRate, c.settings.Rate) * schedule(step, c.settings.CycleSteps, 0, 0.5))
}
