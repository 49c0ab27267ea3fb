// Package trust says when, and where, a translation should not be believed.
package trust

import (
	"math"
	"strings"

	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// doubtLimit was chosen on the pooled validation splits of the built-in model's studies.
const doubtLimit = 0.25

// BadDice is the Dice, between a translation's drawn lesions and the reference, under which it counts
// as bad. A missed lesion and a lesion drawn in a normal scan both score 0.
const BadDice = 0.5

// notAssessed is said in place of any count or warning, since silence would read as approval.
const notAssessed = "Not assessed: this model does not estimate its own errors."

// Assessment is the verdict on one translation.
type Assessment struct {
	inference.Signs
	// Flagged is nil if the model gives no sign to go by.
	Flagged *bool    `json:"flagged"`
	Reasons []string `json:"reasons"`
	// Dice is that of the drawn lesions, if the translation has been held against a reference.
	Dice *float64 `json:"dice"`
}

// Assess reads the signs that the network gave with a translation. It takes no time.
func Assess(translation *pipeline.Translation) Assessment {
	a := Assessment{Signs: inference.Signs{Doubt: rounded(translation.Signs.Doubt), Novelty: rounded(translation.Signs.Novelty)}, Reasons: []string{}}
	switch {
	case a.Doubt == nil && a.Novelty == nil:
		return a
	case a.unfamiliar():
		a.Reasons = []string{"this scan is unlike those that the model learned from"}
		// The network's own doubt means little here, and the less the further off the scan is.
		if least := min(doubtLimit+2*(*a.Novelty-1), 1); a.Doubt == nil || *a.Doubt < least {
			a.Doubt = rounded(&least)
		}
	case a.Doubt != nil && *a.Doubt > doubtLimit:
		a.Reasons = []string{"the model is unsure, and may have missed a lesion or drawn a wrong one"}
	}
	a.Flagged = new(len(a.Reasons) > 0)
	return a
}

// rounded drops the digits that differ from one processor to the next.
func rounded(value *float64) *float64 {
	if value == nil {
		return nil
	}
	return new(math.Round(*value*1000) / 1000)
}

// Against is Assess for a scan whose true lesions, at the frame's size, are known.
func Against(reference *mask.Mask, in *pipeline.Input, translation *pipeline.Translation) Assessment {
	a := Assess(translation)
	if a.Doubt != nil {
		scores, _ := metrics.Compare(reference, pipeline.PaleMasses(in, translation)) // both have the frame's size
		a.Dice = &scores.Dice
	}
	return a
}

func (a Assessment) unfamiliar() bool { return a.Novelty != nil && *a.Novelty > 1 }

// Warning is what the reader is told, on the translation and in exports of it. It is "" if there is nothing to tell.
func Warning(translation *pipeline.Translation) string {
	switch a := Assess(translation); {
	case a.Flagged == nil:
		return notAssessed
	case *a.Flagged:
		return "Check the translation against the scan: " + strings.Join(a.Reasons, "; ") + "."
	}
	return ""
}
