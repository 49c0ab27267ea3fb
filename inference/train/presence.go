package train

import (
	"github.com/gomlx/gomlx/core/graph"

	"sonolens/inference/internal/cue"
)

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
	limit := -4.25
	if s.learnsPresence() && s.Prompts {
		limit = 2 // every prompt has taught it that a lesion is there
	} else if s.learnsPresence() {
		limit = -2
	}
	return l.affine(presenceLogit(l, logits), 1, -limit)
}

// gated lowers all the logits of a picture that probably has no lesion, and leaves any other's outline whole.
// A picture with a prompt, whose maps may be nil, has one.
func gated[T any](l layers[T], s Settings, logits T, maps *T) T {
	const steepness = 40
	if !s.learnsPresence() {
		return logits
	}
	margin := presenceMargin(l, s, logits)
	if maps != nil {
		const gain, blank = 1000, 20 // the soft maximum of blank maps is the logarithm of their size
		asked := l.add(l.channels(*maps, 0, 1), l.channels(*maps, cue.Channels-1, cue.Channels))
		margin = l.add(margin, l.relu(l.affine(l.logSumExp(l.affine(asked, gain, 0)), 1, -blank), 0))
	}
	return l.add(logits, l.affine(l.relu(l.affine(margin, -1, 0), 0), -steepness, 0))
}
