package train

import (
	"math/rand/v2"
	"strings"

	"github.com/gomlx/gomlx/core/graph"
)

// segmentPhase trains a segmenter, which with Settings.Prompts also learns to follow clicks and boxes.
func (t *Trainer) segmentPhase(scans []Example) phase {
	const name = "segment"
	corrected := (t.settings.Batch + 3) / 4
	learn := t.store.program(func(p *program, in []node) []node {
		c := clock{in[3], in[4]}
		p.step = c.step
		logits := segmenterLogits[node](graphLayers{p}, t.settings, segmenterNet, in[0], in[1])
		total, terms := t.settings.maskLoss(logits, in[2])
		p.minimize(total, t.settings.maskOptimizer(name), c, segmenterNet)
		if t.settings.exportedSegmenter() == averagedNet {
			p.follow(segmenterNet, averagedNet, c.step)
		}
		return terms
	})
	guess := t.store.program(func(p *program, in []node) []node {
		return []node{segmenterLogits[node](graphLayers{p}, t.settings, segmenterNet, in[0], in[1])}
	})
	teacher, steps := newTeacher(t.settings, scans), t.settings.LesionSteps
	teacher.classes = t.classes()
	next := drawAhead(t.store, name, steps, func(random *rand.Rand) lesson { return teacher.draw(t.settings.Batch, corrected, random) })
	return phase{
		name: name, steps: steps, losses: t.settings.maskLosses(),
		step: func(step int, _ *rand.Rand) ([]array, error) {
			drawn, random := next(step)
			if t.settings.Prompts {
				logits, err := guess.run(drawn.pictures.first(corrected), drawn.maps.first(corrected))
				if err != nil {
					return nil, err
				}
				drawn.correct(logits[0], random)
			}
			return learn.run(drawn.pictures, drawn.maps, drawn.lesions, supervisedRate(step, steps), scalar(float64(step+1)))
		},
	}
}

// follow keeps one network's weights a running average of another's, over the last twentieth of the steps so far.
func (p *program) follow(network, averaged string, step node) {
	const lengths = 20
	share := graph.MinScalar(graph.Div(graph.Scalar(p.graph, step.DType(), lengths), step), 1)
	for _, name := range p.weights(network) {
		weight, averageName := p.parameters[name], averaged+strings.TrimPrefix(name, network)
		old := p.variable(averageName, initial{}, weight.Shape().Dimensions...)
		p.assign(averageName, graph.ReshapeWithShape(towards(p.flat(old), p.flat(weight), share), weight.Shape()))
	}
}
