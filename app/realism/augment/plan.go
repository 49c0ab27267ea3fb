package augment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sonolens/app"
	"sonolens/app/batch"
	"sonolens/app/realism/imageset"
	"sonolens/inference/realism"
	"sonolens/inference/train"
)

// Job is a study to start, or to go on with if Output holds some of it.
type Job struct {
	Design
	// Real and Synthetic are folders of labelled pictures, and Output is the study's own.
	Real      string
	Synthetic []string
	Output    string
	Exclude   imageset.Exclusion
	// Quiz, if set, is the folder of a quiz on the same synthetic sets.
	Quiz string
	// AllPlots saves the plot in every format and theme.
	AllPlots bool

	train.Hardware
	// Shard, unless it is zero, is the part of the U-Nets to train. The run then ends with batch.ErrShardDone.
	Shard batch.Shard
	// Merge trains nothing, and fails unless the shards have trained every U-Net.
	Merge bool

	// Warn and Progress are required, and are called on Run's goroutine.
	Warn     func(message string)
	Progress func(Progress)
}

// Progress is where a run is.
type Progress struct {
	Done, Total int // U-Nets
	// Name and Step are those of the U-Net in training.
	Name string
	Step int
}

// plan is a job with its pictures found and divided.
type plan struct {
	Job
	split
	real      *source
	synthetic []*source
	excluded  int // real scans of the generators' patients
}

// cell is one U-Net of the study.
type cell struct {
	synthetic   *source // nil for real pictures alone
	share, fold int
	mix         Mix // empty unless it learns from both kinds
}

func (p *plan) cell(synthetic *source, share, fold int) cell {
	if synthetic == nil || share == 0 {
		return cell{synthetic, share, fold, ""}
	}
	return cell{synthetic, share, fold, p.Mix}
}

// name is that of the cell's files.
func (c cell) name() string {
	name := fmt.Sprint("real-", c.share)
	if c.synthetic != nil {
		name += "+" + c.synthetic.Name
	}
	if c.mix != "" {
		name += "-" + c.mix.String()
	}
	return fmt.Sprint(name, "-fold-", c.fold+1)
}

func (job Job) plan(ctx context.Context) (*plan, error) {
	if err := job.Validate(); err != nil {
		return nil, err
	}
	if job.Real == "" || len(job.Synthetic) == 0 || job.Output == "" {
		return nil, errors.New("a study needs a real set, a synthetic one, and a folder for its results")
	}
	job.Shares = slices.Compact(slices.Sorted(slices.Values(job.Shares)))
	sets, err := imageset.OpenAll(append([]string{job.Real}, job.Synthetic...), job.Warn)
	if err != nil {
		return nil, err
	}
	if unknown := job.Exclude.Unaccounted(sets[1:]); len(unknown) > 0 {
		return nil, fmt.Errorf("%s was made by %s: exclude the patients whom that learned from, or %q if %s has none of them",
			unknown[0].Name, unknown[0].Generator, imageset.Nobody, sets[0].Name)
	}
	realSet, excluded, err := job.Exclude.Apply(sets[0], sets[1:])
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(sets[0].CheckSplits(), sets[0].SaveKey()); err != nil {
		return nil, err
	}
	p := &plan{Job: job, excluded: len(excluded)}
	if p.real, err = findLabelled(ctx, realSet, job.Label, job.Warn); err != nil {
		return nil, err
	}
	if p.split, err = job.divide(p.real); err != nil {
		return nil, err
	}
	for _, set := range sets[1:] {
		synthetic, err := findLabelled(ctx, set, job.SyntheticLabel, job.Warn)
		if err != nil {
			return nil, err
		}
		if len(synthetic.samples) < realism.FewestGroups {
			return nil, fmt.Errorf("a study needs at least %d synthetic images, and %s has %d", realism.FewestGroups, set.Root, len(synthetic.samples))
		}
		p.synthetic = append(p.synthetic, synthetic)
	}
	return p, p.checkCopies()
}

// checkCopies refuses a synthetic set that holds a real picture, which could be one of the test's.
func (p *plan) checkCopies() error {
	names := map[string]string{}
	for _, s := range p.real.samples {
		names[string(s.pixels[:])] = s.Path
	}
	for _, synthetic := range p.synthetic {
		for _, s := range synthetic.samples {
			if original, found := names[string(s.pixels[:])]; found {
				return fmt.Errorf("%s is given as synthetic, but is the same picture as %s", s.Path, original)
			}
		}
	}
	return nil
}

// sources are the table's rows: nil for real pictures alone, and then each synthetic set.
func (p *plan) sources() []*source { return append([]*source{nil}, p.synthetic...) }

// cells lists the U-Nets in the order of their training.
func (p *plan) cells() []cell {
	var cells []cell
	for _, share := range p.Shares {
		for _, synthetic := range p.sources() {
			for fold := range folds {
				if share > 0 || synthetic != nil {
					cells = append(cells, p.cell(synthetic, share, fold))
				}
			}
		}
	}
	return cells
}

// trainingSamples are the pictures that a U-Net learns from.
func (p *plan) trainingSamples(c cell) (realSamples, synthetic []*sample) {
	if c.synthetic != nil {
		synthetic = c.synthetic.samples
	}
	return p.training(c.share, c.fold), synthetic
}

// stamp follows all that decides a U-Net's scores, and nothing else, so that a study can gain shares and sets.
func (p *plan) stamp(c cell) string {
	realSamples, synthetic := p.trainingSamples(c)
	facts := []any{app.Version, p.Training, c.mix}
	for _, samples := range [][]*sample{realSamples, synthetic, p.validation(c.fold), p.test} {
		var digests strings.Builder
		for _, s := range samples {
			digests.WriteString(s.digest)
		}
		facts = append(facts, digests.String())
	}
	return batch.Digest(facts...)
}
