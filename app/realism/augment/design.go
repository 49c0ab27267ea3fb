// Package augment measures what synthetic pictures add to a segmenter's training: U-Nets learn from shares of a
// real set, alone and with each synthetic set, and are scored on real patients whom nothing learned from.
package augment

import (
	"errors"
	"fmt"
	"slices"

	"sonolens/app/annotation"
	"sonolens/inference/train"
)

// folds is the number of U-Nets behind each entry of the table.
const folds = 3

// Design, with the pictures, decides a study's results.
type Design struct {
	// Shares are percentages of the labelled patients.
	Shares []int `json:"shares"`
	// Labelled is the most real pictures that 100% stands for; with 0 it is all that are not for the test.
	Labelled int `json:"labelled"`
	// Label and SyntheticLabel are the structure's numbers in the masks. With 0, a set's labels named "LV cavity" and "mitral valve" are joined, or else 1 is taken.
	Label          int `json:"label"`
	SyntheticLabel int `json:"synthetic_label"`
	// FilePerPatient vouches that real files without a known patient are each of a different one.
	FilePerPatient bool `json:"file_per_patient"`
	Mix            Mix  `json:"mix"`
	Training
}

// Training is how each U-Net is trained.
type Training struct {
	Size  int    `json:"size"`
	Batch int    `json:"batch"`
	Steps int    `json:"steps"`
	Seed  uint64 `json:"seed"`
}

// Mix is how a U-Net learns from real and synthetic pictures together.
type Mix string

// The mixes.
const (
	Even   Mix = "even"   // both kinds equally often
	Staged Mix = "staged" // the same for two thirds of the steps, and then the real ones alone
	Union  Mix = "union"  // every picture equally often, as in the paper
)

func (m Mix) String() string { return string(m) }

// Mixes lists every mix.
func Mixes() []Mix { return []Mix{Even, Staged, Union} }

// DefaultDesign has the paper's shares, and U-Nets small enough for a CPU. Real images alone gain little after a third of
// the steps, so a U-Net that gives half of them to synthetic images still sees enough real ones.
func DefaultDesign() Design {
	return Design{Shares: []int{0, 20, 40, 60, 80, 100}, Mix: Even, Training: Training{Size: 96, Batch: 8, Steps: 1000, Seed: 1}}
}

// settings gives a fold's U-Nets one seed, so that they start alike and differ only in their pictures.
func (t Training) settings(fold int) train.Settings {
	s := train.UNet.Defaults()
	s.Size, s.Batch, s.LesionSteps, s.Seed, s.Unmirrored = t.Size, t.Batch, t.Steps, t.Seed*folds+uint64(fold), true
	return s
}

// Validate names the first impossible setting.
func (d Design) Validate() error {
	switch {
	case len(d.Shares) == 0 || slices.Min(d.Shares) < 0 || slices.Max(d.Shares) > 100:
		return errors.New("the shares must be percentages from 0 to 100")
	case d.Labelled < 0:
		return fmt.Errorf("cannot learn from %d labelled images", d.Labelled)
	case min(d.Label, d.SyntheticLabel) < 0 || max(d.Label, d.SyntheticLabel) > annotation.MaxLabel:
		return fmt.Errorf("a label is a number from 1 to %d", annotation.MaxLabel)
	}
	return d.settings(0).Validate()
}
