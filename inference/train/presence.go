package train

import "github.com/gomlx/gomlx/core/graph"

// presenceLogit scores whether a picture has a lesion at all, from the soft maximum of its logits.
// The Dice loss alone teaches a network to outline the likeliest place in every scan, normal ones included.
func presenceLogit[T any](l layers[T], logits T) T {
	const evenOdds, slope = 11, 0.5
	return l.affine(l.logSumExp(logits), slope, -slope*evenOdds)
}

// presenceLoss takes a picture to have a lesion once a few cells of one are in view.
func presenceLoss(logits, targets node) node {
	const fewestCells = 8
	cells := graph.ReduceAndKeep(targets, graph.ReduceSum, 2, 3)
	return crossEntropy(presenceLogit[node](graphLayers{}, logits), graph.MinScalar(graph.DivScalar(cells, fewestCells), 1))
}

// presenceMargin is positive for the pictures in which a lesion is shown. Only a network with an encoder has learned presence;
// for any other, this is about where its outline becomes large enough to count.
func presenceMargin[T any](l layers[T], s Settings, logits T) T {
	const learnedLimit, unlearnedLimit = -2, -4.25
	if s.learnsPresence() {
		return l.affine(presenceLogit(l, logits), 1, -learnedLimit)
	}
	return l.affine(presenceLogit(l, logits), 1, -unlearnedLimit)
}

// gated lowers all the logits of a picture that probably has no lesion, and leaves any other's outline whole.
func gated[T any](l layers[T], s Settings, logits T) T {
	const steepness = 40
	if !s.learnsPresence() {
		return logits
	}
	absence := l.relu(l.affine(presenceMargin(l, s, logits), -1, 0), 0)
	return l.add(logits, l.affine(absence, -steepness, 0))
}
