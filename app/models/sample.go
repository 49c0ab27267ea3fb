package models

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"

	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference/optimize"
	"sonolens/viewer/frame"
)

// sampler draws scans from a study. It never takes a test scan, nor two of one group, nor the same pixels twice.
type sampler struct {
	cases  []study.Case
	groups map[string]bool
	pixels map[[sha256.Size]byte]bool
	unread error // the last scan that was passed over
}

func newSampler(s *study.Study) *sampler {
	cases := slices.DeleteFunc(slices.Clone(s.Cases), func(c study.Case) bool { return c.In(study.Test) })
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return &sampler{cases: cases, groups: map[string]bool{}, pixels: map[[sha256.Size]byte]bool{}}
}

// take returns the first frames of up to count cases that are wanted.
func (s *sampler) take(ctx context.Context, count int, wanted func(study.Case) bool) (scans []*frame.Frame) {
	for _, c := range s.cases {
		if len(scans) == count || ctx.Err() != nil {
			break
		}
		if !wanted(c) || s.groups[c.Group] {
			continue
		}
		in, err := pipeline.LoadInput(c, 0)
		if err != nil {
			s.unread = err
		} else if digest := pipeline.PixelDigest(in.Prepared); !s.pixels[digest] {
			s.pixels[digest], s.groups[c.Group] = true, c.Group != ""
			scans = append(scans, in.Prepared)
		}
	}
	return scans
}

// sample returns scans to calibrate on and others to check with: from the validation split, if there is one.
func sample(ctx context.Context, from *study.Study) (calibration, check []*frame.Frame, err error) {
	const calibrated, checked = optimize.MostCalibrated, 8
	if err := from.CheckSplits(); err != nil {
		return nil, nil, err
	}
	s := newSampler(from)
	check = s.take(ctx, checked, func(c study.Case) bool { return c.In(study.Validation) })
	calibration = s.take(ctx, calibrated+checked-len(check), func(c study.Case) bool { return !c.In(study.Validation) })
	if len(check) == 0 || len(calibration) == 0 {
		all := slices.Concat(calibration, check)
		held := (len(all) + 2) / 3
		calibration, check = all[held:], all[:held]
	}
	if len(calibration) == 0 {
		err = s.tooFew(from, "two different scans, one to calibrate on and one to check with")
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return calibration, check, err
}

func (s *sampler) tooFew(from *study.Study, needed string) error {
	err := fmt.Errorf("%s needs, outside any test split, %s", from.Root, needed)
	if s.unread != nil {
		err = fmt.Errorf("%w (%w)", err, s.unread)
	}
	return err
}
