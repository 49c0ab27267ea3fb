package training

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"

	"sonolens/app/study"
)

func hasSplit(cases []study.Case) bool {
	return slices.ContainsFunc(cases, func(c study.Case) bool { return c.Split != "" })
}

// divide lists the training and validation cases. Without a split, every case is for training.
func divide(folder string, cases []study.Case) (training, validation []study.Case, err error) {
	if !hasSplit(cases) {
		return cases, nil, nil
	}
	for _, c := range cases {
		switch c.Split {
		case "train", "training":
			training = append(training, c)
		case "val", "valid", "validation":
			validation = append(validation, c)
		}
	}
	if len(training) == 0 {
		return nil, nil, fmt.Errorf("%s has a split, but no case in it is marked train", folder)
	}
	return training, validation, nil
}

// holdOut returns the cases with the paper's split: of each class 80% train, 5% val and 15% test.
// A group stays together, and goes to the split that its classes are shortest of.
func holdOut(cases []study.Case, seed uint64) []study.Case {
	names, shares := []string{"train", "val", "test"}, []float64{0.80, 0.05, 0.15}
	cases = slices.Clone(cases)
	var groups [][]*study.Case
	places, missing := map[string]int{}, map[string][]float64{}
	for i := range cases {
		c := &cases[i]
		key := cmp.Or(c.Group, c.Path)
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], c)
		if missing[c.Class] == nil {
			missing[c.Class] = make([]float64, len(shares))
		}
		for split, share := range shares {
			missing[c.Class][split] += share
		}
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	// Large groups go first, so that small ones can even out the shares.
	slices.SortStableFunc(groups, func(a, b []*study.Case) int { return len(b) - len(a) })
	for _, group := range groups {
		room := make([]float64, len(shares))
		for _, c := range group {
			for split := range room {
				room[split] += missing[c.Class][split]
			}
		}
		split := slices.Index(room, slices.Max(room))
		for _, c := range group {
			c.Split = names[split]
			missing[c.Class][split]--
		}
	}
	return cases
}

// writeSplit writes a table that a study reads as its own split when it is put in the study's folder.
func writeSplit(w io.Writer, cases []study.Case) error {
	rows := [][]string{{"file", "split"}}
	for _, c := range cases {
		rows = append(rows, []string{"./" + c.Name, c.Split}) // no spreadsheet takes that for a formula or a number
	}
	return csv.NewWriter(w).WriteAll(rows)
}
