package train

import (
	"fmt"
	"math/rand/v2"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
)

// PatchNCE's settings in Park et al., "Contrastive Learning for Unpaired Image-to-Image Translation" (2020).
const (
	nceLayers      = 5
	ncePatches     = 256
	nceWidth       = 256
	nceTemperature = 0.07
)

// contrastPhase is CUT: a step of the generator and its projection heads, then one of the discriminator.
func (c translation) contrastPhase() phase {
	const name = "contrast"
	update := adam(name, 0.5, 0.999)
	generator := c.store.program(func(p *program, in []node) []node {
		total, outputs := c.contrastLoss(graphLayers{p}, in[0], in[1], in[4:])
		p.minimize(total, update, clock{in[2], in[3]}, toTissueNet, projectionNet)
		return outputs
	})
	discriminator := c.store.program(func(p *program, in []node) []node {
		loss := c.discriminatorLoss(graphLayers{p}, tissueDiscriminatorNet, in[0], in[1])
		p.minimize(loss, update, clock{in[2], in[3]}, tissueDiscriminatorNet)
		return []node{loss}
	})
	steps, draw := c.settings.CycleSteps, c.drawBoth(name)
	return phase{
		name: name, steps: steps, losses: []string{"critic", "adversarial", "nce", "identity_nce"},
		step: func(step int, _ *rand.Rand) ([]array, error) {
			scan, target, random := draw(step)
			rate, count := c.adversarialRate(step), scalar(float64(step+1))
			outputs, err := generator.run(append([]array{scan.pictures, target.pictures, rate, count}, drawPlaces(c.settings, random)...)...)
			if err != nil {
				return nil, err
			}
			verdict, err := discriminator.run(target.pictures, outputs[0], c.discriminatorRate(step), count)
			return append(verdict, outputs[1:]...), err
		},
	}
}

// drawPlaces picks the patches to compare in each tapped layer, for the scan and then for the target picture.
func drawPlaces(s Settings, random *rand.Rand) []array {
	shrinks := [nceLayers]int{1, 2, 4, 8, 16}
	if s.Architecture == ResNet {
		shrinks = [nceLayers]int{1, 1, 2, 4, 4}
	}
	places := make([]array, 2*nceLayers)
	for i := range places {
		side := s.Size / shrinks[i%nceLayers]
		each := min(ncePatches, side*side)
		places[i] = newArray(s.adversarialBatch()*each, 1)
		for picture := range s.adversarialBatch() {
			for j, place := range random.Perm(side * side)[:each] {
				places[i].Data[picture*each+j] = float32(picture*side*side + place)
			}
		}
	}
	return places
}

// contrastLoss returns the weighted total and, as outputs, the fake followed by each term.
func (c translation) contrastLoss(l graphLayers, scan, target node, places []node) (total node, outputs []node) {
	s := c.settings
	draw := func(x node) (picture node, features []node) {
		picture = tissueLayers(tappedLayers{l, &features}, s, x)
		return picture, features
	}
	contrast := func(x node, places []node) (picture, loss node) {
		picture, keys := draw(x)
		_, queries := draw(luma(picture))
		loss = graph.ScalarZero(l.graph, x.DType())
		for i, at := range places {
			head := fmt.Sprint(projectionNet, "/layer", i)
			loss = graph.Add(loss, patchNCE(project(l, head, queries[i], at), graph.StopGradient(project(l, head, keys[i], at))))
		}
		return picture, graph.DivScalar(loss, nceLayers)
	}
	fake, source := contrast(scan, places[:nceLayers])
	_, identity := contrast(luma(target), places[nceLayers:])
	adversarial := adversarialLoss(s.Adversarial, discriminator(l, s, tissueDiscriminatorNet, fake), 1)
	total = graph.Add(adversarial, graph.MulScalar(graph.Add(source, identity), s.NCEWeight/2))
	return total, []node{fake, adversarial, source, identity}
}

// tappedLayers collects what a generator's encoder taps.
type tappedLayers struct {
	graphLayers
	features *[]node
}

func (l tappedLayers) tap(x node) node {
	*l.features = append(*l.features, x)
	return x
}

// project takes the features at some places through a two-layer head, to a row of length 1 for each place.
func project(l graphLayers, name string, features, places node) node {
	dense := func(name string, x node) node {
		inputs := x.Shape().Dimensions[1]
		weights := l.variable(name+"/weights", kernelStart(inputs, 1), inputs, nceWidth)
		// With no bias, a one-channel patch would keep nothing but its sign.
		return graph.Add(graph.MatMul(x, weights), l.variable(name+"/bias", initial{deviation: 0.1}, 1, nceWidth))
	}
	return unitRows(dense(name+"/second", l.relu(dense(name+"/first", patchesAt(features, places)), 0)))
}

// patchesAt has a row of channels for each place, which counts pixels row by row, and on through the batch.
func patchesAt(features, places node) node {
	batch, channels, _, _ := dims(features)
	rows := graph.Reshape(graph.Transpose(graph.Reshape(features, batch, channels, -1), 1, 2), -1, channels)
	return graph.Gather(rows, graph.ConvertDType(places, dtypes.Int32))
}

func unitRows(x node) node {
	return graph.Div(x, graph.Sqrt(graph.AddScalar(graph.ReduceAndKeep(graph.Mul(x, x), graph.ReduceSum, 1), 1e-14)))
}

// patchNCE is the cross-entropy of telling each query's own key from the other keys. Rows have length 1.
// The other keys are those of the whole batch.
func patchNCE(queries, keys node) node {
	// No similarity is above 1, so this shift keeps the exponentials in range.
	logit := func(similarity node) node { return graph.DivScalar(graph.AddScalar(similarity, -1), nceTemperature) }
	all := graph.Log(graph.ReduceSum(graph.Exp(logit(timesTransposed(queries, keys))), 1))
	return graph.ReduceAllMean(graph.Sub(all, logit(graph.ReduceSum(graph.Mul(queries, keys), 1))))
}
