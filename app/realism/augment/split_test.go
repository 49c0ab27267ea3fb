package augment

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/realism/imageset"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
)

// madeUp has patients of one to four pictures, a few of which are also another patient's.
func madeUp(random *rand.Rand, withTestSplit bool) *source {
	s := &source{Set: &imageset.Set{Study: &study.Study{}}}
	for patient := range 20 + random.IntN(40) {
		for range 1 + random.IntN(4) {
			n := len(s.samples)
			made := &sample{Picture: imageset.Picture{Case: &study.Case{Name: fmt.Sprint(n), Group: fmt.Sprint("p", patient)}}}
			if made.pixels[0], made.pixels[1] = byte(n), byte(n>>8); n > 0 && random.IntN(20) == 0 {
				made.pixels = s.samples[random.IntN(n)].pixels
			}
			if withTestSplit && (n == 0 || random.IntN(15) == 0) {
				made.Split = "test"
			}
			s.samples = append(s.samples, made)
		}
	}
	return s
}

func meet(a, b []*sample) bool {
	return slices.ContainsFunc(a, func(x *sample) bool {
		return slices.ContainsFunc(b, func(y *sample) bool { return x.Group == y.Group || x.pixels == y.pixels })
	})
}

func TestNoPatientOrPictureIsOnTwoSidesAndSharesNest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 100 {
		d := Design{Labelled: random.IntN(2) * 25, Training: Training{Seed: uint64(trial)}}
		s, err := d.divide(madeUp(random, trial%2 == 0))
		apptest.Check(t, err)
		if taken := len(slices.Concat(s.pool...)); len(s.test) == 0 || d.Labelled > 0 && taken > d.Labelled {
			t.Fatalf("trial %d has %d to learn from and %d to test", trial, taken, len(s.test))
		}
		for fold := range folds {
			var smaller []*sample
			for _, share := range []int{1, 20, 60, 100} {
				training, validation := s.training(share, fold), s.validation(fold)
				if len(training) == 0 || !slices.Equal(training[:len(smaller)], smaller) || meet(training, validation) || meet(training, s.test) || meet(validation, s.test) {
					t.Fatalf("trial %d, fold %d, share %d leaks or does not nest", trial, fold, share)
				}
				smaller = training
			}
		}
	}
}

func TestTheFixedMaskIsWhatMostOfThePoolCovers(t *testing.T) {
	covering := func(columns int) *sample {
		return &sample{truth: mask.FromFunc(8, 8, func(x, _ int) bool { return x < columns }), area: image.Rect(0, 0, 8, 8)}
	}
	p := plan{split: split{pool: []patient{{covering(1), covering(4)}, {covering(8)}}, test: []*sample{covering(4), covering(6)}}}
	if got := p.fixedMask().Mean; got != (100+80)/2 {
		t.Errorf("got %v", got)
	}
}

func TestTheIntervalGrowsWithTheLuckOfTraining(t *testing.T) {
	patients := []string{"a", "b", "c", "d"}
	e := estimate([folds][]float64{{1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}}, patients)
	if reach := 4.3027 / math.Sqrt(3); math.Abs(e.Mean-2) > 1e-9 || math.Abs(e.High-2-reach) > 1e-3 || math.Abs(2-e.Low-reach) > 1e-3 {
		t.Errorf("with like patients: %+v", e)
	}
	if e = estimate([folds][]float64{{0, 0, 4, 4}, {0, 0, 4, 4}, {0, 0, 4, 4}}, patients); e.Low > 1 || e.High < 3 {
		t.Errorf("with like folds: %+v", e)
	}
}
