package augment

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"sonolens/app/study"
)

// testShare is the part of the patients that is held out of a study without a test split: the paper's 27 of 182 images.
const testShare = 0.15

// patient is real pictures that are never parted.
type patient []*sample

// split says which real patients do what. The nth of pool is in fold n mod folds, and a share is the start of pool.
type split struct {
	pool []patient
	test []*sample
}

// patientsOf groups pictures by patient, and joins patients who have a picture in common.
func patientsOf(samples []*sample) []patient {
	joinedTo := map[string]string{}
	resolve := func(name string) string {
		for joinedTo[name] != "" {
			name = joinedTo[name]
		}
		return name
	}
	owners := map[[sha256.Size]byte]string{}
	for _, s := range samples {
		if owner, seen := owners[s.pixels]; !seen {
			owners[s.pixels] = s.Unit()
		} else if first, second := resolve(owner), resolve(s.Unit()); first != second {
			joinedTo[second] = first
		}
	}
	var patients []patient
	places := map[string]int{}
	for _, s := range samples {
		name := resolve(s.Unit())
		if _, known := places[name]; !known {
			places[name], patients = len(patients), append(patients, nil)
		}
		patients[places[name]] = append(patients[places[name]], s)
		first := patients[places[name]][0]
		s.patient = cmp.Or(first.GroupAlias, first.Alias)
	}
	return patients
}

func (s *sample) isTest() bool { return s.In(study.Test) }

// divide keeps a study's own test split. A patient who shares a picture with it is never learned from.
func (d Design) divide(realSource *source) (split, error) {
	if i := slices.IndexFunc(realSource.samples, func(s *sample) bool { return s.Group == "" }); i >= 0 && !d.FilePerPatient {
		return split{}, fmt.Errorf("the patient of %s is not known: put a table with the columns file and patient in %s, or say that there is one file per patient",
			realSource.samples[i].Name, realSource.Root)
	}
	patients := patientsOf(realSource.samples)
	count := len(patients)
	rand.New(rand.NewPCG(d.Seed, 0)).Shuffle(count, func(i, j int) { patients[i], patients[j] = patients[j], patients[i] })
	var s split
	if s.test = slices.DeleteFunc(slices.Clone(realSource.samples), func(s *sample) bool { return !s.isTest() }); len(s.test) > 0 {
		patients = slices.DeleteFunc(patients, func(p patient) bool { return slices.ContainsFunc(p, (*sample).isTest) })
	} else {
		held := min(max(int(math.Round(testShare*float64(count))), 2), count)
		s.test, patients = slices.Concat(patients[:held]...), patients[held:]
	}
	taken := 0
	for _, p := range patients {
		if d.Labelled == 0 || taken+len(p) <= d.Labelled {
			s.pool, taken = append(s.pool, p), taken+len(p)
		}
	}
	if len(s.pool) < folds {
		return split{}, fmt.Errorf("%d folds need as many patients, and %s has %d of its %d for them, after the test and the limit on labelled images",
			folds, realSource.Root, len(s.pool), count)
	}
	return s, nil
}

// share is the patients behind a percentage. Any but 0 has two, so that each fold has someone to learn from.
func (s split) share(percent int) []patient {
	if percent == 0 {
		return nil
	}
	return s.pool[:max(int(math.Round(float64(percent*len(s.pool))/100)), 2)]
}

func (s split) training(percent, fold int) []*sample {
	return gather(s.share(percent), func(n int) bool { return n%folds != fold })
}

// validation is the same for every share, so that their scores can be compared. It chooses nothing.
func (s split) validation(fold int) []*sample {
	return gather(s.pool, func(n int) bool { return n%folds == fold })
}

func gather(patients []patient, wanted func(n int) bool) []*sample {
	var samples []*sample
	for n, p := range patients {
		if wanted(n) {
			samples = append(samples, p...)
		}
	}
	return samples
}
