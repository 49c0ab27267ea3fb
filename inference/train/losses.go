package train

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
)

func meanAbsoluteError(a, b node) node { return graph.ReduceAllMean(graph.Abs(graph.Sub(a, b))) }

// crossEntropy compares logits with targets from 0 to 1.
func crossEntropy(logits, targets node) node {
	softplus := withGradient([]node{logits},
		func(in []node) node { return graph.Softplus(in[0]) },
		func(incoming node) []node { return []node{graph.Mul(incoming, graph.Sigmoid(logits))} })
	return graph.ReduceAllMean(graph.Sub(softplus, graph.Mul(logits, targets)))
}

// adversarialLoss is how far a discriminator's scores are from a verdict: 1 for real, 0 for fake.
// In the logarithmic form a generator maximises log D, as is usual, since log(1-D) has no slope while it is losing.
func adversarialLoss(form Adversarial, scores node, verdict float64) node {
	if form == Logarithmic {
		return crossEntropy(scores, graph.Scalar(scores.Graph(), scores.DType(), verdict))
	}
	return graph.ReduceAllMean(graph.Square(graph.AddScalar(scores, -verdict)))
}

// diceLoss is one minus the soft Dice of each picture and class, averaged, so that a small lesion
// weighs as much as a large one. The added cells let a scan without lesions score well.
func diceLoss(probabilities, targets node) node {
	const addedCells = 10
	total := func(x node) node { return graph.ReduceSum(x, 2, 3) }
	shared := graph.MulScalar(total(graph.Mul(probabilities, targets)), 2)
	dice := graph.Div(graph.AddScalar(shared, addedCells), graph.AddScalar(total(graph.Add(probabilities, targets)), addedCells))
	return graph.OneMinus(graph.ReduceAllMean(dice))
}

// maskLosses names the terms of maskLoss.
func (s Settings) maskLosses() []string {
	if s.learnsPresence() {
		return []string{"cross_entropy", "dice_loss", "presence"}
	}
	return []string{"cross_entropy", "dice_loss"}
}

// maskLoss returns the weighted total, and its terms.
func (s Settings) maskLoss(logits, targets node) (total node, terms []node) {
	const entropyWeight, presenceWeight = 2, 0.25
	entropy, dice := crossEntropy(logits, targets), diceLoss(graph.Sigmoid(logits), targets)
	total, terms = graph.Add(graph.MulScalar(entropy, entropyWeight), dice), []node{entropy, dice}
	if s.learnsPresence() {
		presence := presenceLoss(logits, targets)
		total, terms = graph.Add(total, graph.MulScalar(presence, presenceWeight)), append(terms, presence)
	}
	return total, terms
}

// luma has the weights of ITU-R BT.601. A grey picture is its own.
func luma(rgb node) node {
	if _, channels, _, _ := dims(rgb); channels == 1 {
		return rgb
	}
	weights := graph.Reshape(graph.Const(rgb.Graph(), []float32{0.299, 0.587, 0.114}), 1, 3, 1, 1)
	return graph.ReduceAndKeep(graph.Mul(rgb, weights), graph.ReduceSum, 1)
}

// anchorInputs gives each picture the channels of the other domain, negated for the opposite loss.
func anchorInputs(anchor Anchor, scan, tissue node) (colourScan, greyTissue node) {
	if anchor == Opposite {
		scan, tissue = graph.Neg(scan), graph.Neg(tissue)
	}
	_, channels, _, _ := dims(tissue)
	return graph.Concatenate(slices.Repeat([]node{scan}, channels), 1), luma(tissue)
}
