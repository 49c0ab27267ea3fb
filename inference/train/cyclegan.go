package train

import (
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/graph"
)

// generatorPhases are a CycleGAN's, but for those of its lesion branch.
func (c translation) generatorPhases() []phase {
	if c.settings.drawsDetail() {
		return []phase{c.paintingPhase(), c.cyclePhase()}
	}
	return []phase{c.warmPhase(), c.cyclePhase()}
}

// cyclePhase is the training of Barkat et al., "Image translation of Ultrasound to Pseudo Anatomical
// Display by CycleGAN": a step of the generators, then one of the discriminators.
func (c translation) cyclePhase() phase {
	const name = "cycle"
	update := adam(name, 0.5, 0.999)
	generators := c.store.program(func(p *program, in []node) []node {
		total, outputs := c.generatorLoss(graphLayers{p}, in[0], in[1], in[2], in[3])
		p.minimize(total, update, clock{in[4], in[5]}, toTissueNet, toScanNet)
		return outputs
	})
	discriminators := c.store.program(func(p *program, in []node) []node {
		tissue := c.discriminatorLoss(graphLayers{p}, tissueDiscriminatorNet, in[0], in[1])
		if c.settings.FeatureWeight > 0 {
			tissue = graph.Add(tissue, c.featureDiscriminatorLoss(graphLayers{p}, in[0], in[1]))
		}
		scan := c.discriminatorLoss(graphLayers{p}, scanDiscriminatorNet, graphLayers{p}.toSquare(in[2], c.settings.Size), in[3])
		p.minimize(graph.Add(tissue, scan), update, clock{in[4], in[5]}, tissueDiscriminatorNet, scanDiscriminatorNet)
		return []node{tissue, scan}
	})
	losses := []string{"tissue_critic", "scan_critic", "to_tissue", "to_scan", "cycle", string(c.settings.Anchor)}
	if c.settings.HasLesionBranch() {
		losses = append(losses, "sketch")
	}
	if c.settings.FeatureWeight > 0 {
		losses = append(losses, "features")
	}
	steps, draw := c.settings.CycleSteps, c.drawBoth(name)
	pooled := (c.settings.Pool + c.settings.adversarialBatch() - 1) / c.settings.adversarialBatch()
	return phase{name: name, steps: steps, losses: losses, step: func(step int, _ *rand.Rand) ([]array, error) {
		scan, tissue, random := draw(step)
		rate, count := c.adversarialRate(step), scalar(float64(step+1))
		outputs, err := generators.run(scan.pictures, scan.lesions, tissue.pictures, tissue.lesions, rate, count)
		if err != nil {
			return nil, err
		}
		fakeTissue := c.pools[ToTissue].exchange(outputs[0], pooled, random)
		fakeScan := c.pools[ToScan].exchange(outputs[1], pooled, random)
		verdicts, err := discriminators.run(tissue.pictures, fakeTissue, scan.pictures, fakeScan, c.discriminatorRate(step), count)
		return append(verdicts, outputs[2:]...), err
	}}
}

// generatorLoss returns the weighted total and, as outputs, the two fakes followed by each term.
func (c translation) generatorLoss(l graphLayers, drawn, scanLesions, tissue, tissueLesions node) (total node, outputs []node) {
	s := c.settings
	drawings, scan := c.forward(l, drawn), l.toSquare(drawn, s.Size)
	fakeTissue, fakeScan := c.join(l, drawings, scanLesions), toScan(l, s, tissue)
	total, outputs = graph.ScalarZero(l.graph, scan.DType()), []node{fakeTissue, fakeScan}
	term := func(weight float64, loss node) {
		outputs = append(outputs, loss)
		if weight != 0 {
			total = graph.Add(total, graph.MulScalar(loss, weight))
		}
	}
	// recovered is how far the generators are from giving the real pictures, from these inputs.
	recovered := func(forScan, forTissue node) node {
		return graph.Add(
			meanAbsoluteError(toScan(l, s, forScan), scan),
			meanAbsoluteError(c.join(l, c.forward(l, forTissue), tissueLesions), tissue))
	}
	term(1, adversarialLoss(s.Adversarial, discriminator(l, s, tissueDiscriminatorNet, fakeTissue), 1))
	term(1, adversarialLoss(s.Adversarial, discriminator(l, s, scanDiscriminatorNet, fakeScan), 1))
	term(s.CycleWeight, recovered(fakeTissue, fakeScan))
	term(s.AnchorWeight, recovered(anchorInputs(s.Anchor, scan, tissue)))
	if s.drawsDetail() {
		term(s.SketchWeight, paintingLoss(l, drawings, c.palette.painting(l, drawn), scanLesions))
	} else if s.HasLesionBranch() {
		// Compared at a quarter of the resolution, which leaves fine texture to the discriminator.
		coarse := func(x node) node { return l.halve(l.halve(x)) }
		term(s.SketchWeight, meanAbsoluteError(coarse(drawings), coarse(c.palette.sketch(scan))))
	}
	if s.FeatureWeight > 0 {
		term(s.FeatureWeight, adversarialLoss(s.Adversarial, featureDiscriminator(l, s, fakeTissue), 1))
	}
	return total, outputs
}

// drawScan gives a full-resolution generator its larger size. The other networks work at the run's.
func (c translation) drawScan(random *rand.Rand) batch {
	if c.settings.drawsDetail() {
		return c.settings.drawFull(c.scans, random)
	}
	return c.settings.drawBatch(c.scans, true, random)
}

// forward runs the generator that draws tissue.
func (c translation) forward(l graphLayers, scan node) node {
	if c.settings.drawsDetail() {
		return c.drawDetail(l, scan)
	}
	return tissueLayers(l, c.settings, scan)
}

// join makes one picture of the forward generator's output. With guidance, true masks
// stand in for the lesion branch, so that no loss here can teach it to hide its doubts.
func (c translation) join(l graphLayers, drawings, lesions node) node {
	if c.settings.drawsDetail() {
		return c.inlayMask(l, drawings, lesions)
	}
	if c.settings.HasLesionBranch() {
		return blend(l, drawings, lesions)
	}
	return drawings
}
