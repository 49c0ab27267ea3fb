package train

import (
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

// drawFull is drawBatch at twice the run's size, from the scans' own pixels.
func (s Settings) drawFull(scans []Example, random *rand.Rand) batch {
	scans = slices.Clone(scans)
	for i, scan := range scans {
		if scan.full != nil {
			scans[i].planes = scan.full
		}
	}
	s.Size *= 2
	return s.drawBatch(scans, true, random)
}

// drawDetail runs the full-resolution generator on a scan of either size.
func (c translation) drawDetail(l graphLayers, scan node) node {
	return detailLayers[node](l, c.settings, scan, l.toSquare(scan, c.settings.Size))
}

// inlayMask makes the picture, at the run's size, with a true mask standing in for the lesion branch's logits.
func (c translation) inlayMask(l graphLayers, drawings, lesions node) node {
	const surest, cell = 7, 6
	picture := inlay[node](l, drawings, l.affine(l.toSquare(lesions, c.settings.Size/cell), 2*surest, -surest))
	if _, _, side, _ := dims(picture); side > c.settings.Size {
		return l.halve(picture)
	}
	return picture
}

// paintingLoss also compares neighbouring rows. Fibres and glints are a small part of the plain error, and would come out faint.
// The lesion's drawing matters most inside lesions, which are a small part of a scan.
func paintingLoss(l graphLayers, drawings, painting, lesions node) node {
	const stepWeight, marginWeight, outsideWeight, insideWeight = 2, 0.25, 0.4, 3
	difference := graph.Sub(l.tanh(drawings), graph.StopGradient(painting))
	_, _, side, _ := dims(difference)
	rows := func(from, to int) node { return graph.SliceAxis(difference, 2, graph.AxisRange(from, to)) }
	steps := graph.Sub(difference, graph.Concatenate([]node{rows(1, side), rows(side-1, side)}, 2))
	squares := graph.Add(graph.Square(difference), times(stepWeight, graph.Square(steps)))
	perChannel := func(weights ...float32) node {
		return graph.Reshape(graph.Const(l.graph, weights), 1, detailChannels, 1, 1)
	}
	weights := graph.Add(perChannel(1, 1, 1, outsideWeight, outsideWeight, outsideWeight, marginWeight),
		graph.Mul(lesions, perChannel(0, 0, 0, insideWeight, insideWeight, insideWeight, 0)))
	return graph.Sqrt(plus(1e-8, graph.ReduceAllMean(graph.Mul(squares, weights))))
}

// paintingPhase is the warm start of the full-resolution generator. Scans come at many sizes, so it learns at two.
// Most steps take the smaller, which costs a quarter.
func (c translation) paintingPhase() phase {
	const name, fullEvery = "warm", 3
	newProgram := func() *program {
		return c.store.program(func(p *program, in []node) []node {
			l, scan, lesions := graphLayers{p}, in[0], in[1]
			drawings := c.drawDetail(l, scan)
			forward := paintingLoss(l, drawings, c.palette.painting(l, scan), lesions)
			picture := graph.StopGradient(c.inlayMask(l, drawings, lesions))
			reverse := meanAbsoluteError(toScan(l, c.settings, picture), l.toSquare(scan, c.settings.Size))
			p.minimize(graph.Add(forward, reverse), muon(name), clock{in[2], in[3]}, toTissueNet, toScanNet)
			return []node{forward, reverse}
		})
	}
	small, full, steps := newProgram(), newProgram(), c.settings.WarmSteps
	return phase{
		name: name, steps: steps, losses: []string{"sketch", "reverse"},
		step: func(step int, random *rand.Rand) ([]array, error) {
			var scan batch
			learn := small
			if (step+1)%fullEvery == 0 {
				scan, learn = c.settings.drawFull(c.scans, random), full
			} else {
				scan = c.settings.drawBatch(c.scans, true, random)
			}
			return learn.run(scan.pictures, scan.lesions, supervisedRate(step, steps), scalar(float64(step+1)))
		},
	}
}
