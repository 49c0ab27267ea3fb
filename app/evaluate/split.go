package evaluate

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"sonolens/app/study"
)

// AllSplits is the Protocol.Split that takes every case.
const AllSplits = "all"

const testSplit = "test"

// halves divide a study that names no splits, so that it too can be tuned on some cases and judged on others.
var halves = []string{"half-1", "half-2"}

// Splits lists the splits that a study's cases name, or else its two halves, and then AllSplits.
func Splits(s *study.Study) []string {
	var splits []string
	for _, c := range s.Cases {
		if c.Split != "" && c.Split != AllSplits && !slices.Contains(splits, c.Split) {
			splits = append(splits, c.Split)
		}
	}
	if len(splits) == 0 {
		splits = slices.Clone(halves)
	}
	slices.Sort(splits)
	return append(splits, AllSplits)
}

// inSplit keeps a group in one half, and a case in its half when others are added.
func inSplit(c study.Case, split string) bool {
	if c.Split == "" && slices.Contains(halves, split) {
		return split == halves[sha256.Sum256([]byte(cmp.Or(c.Group, c.Name)))[0]%2]
	}
	return split == AllSplits || split == c.Split
}

func firstSplit(s *study.Study, wanted ...string) string {
	splits := Splits(s)
	for _, split := range wanted {
		if slices.Contains(splits, split) {
			return split
		}
	}
	return AllSplits
}

// DefaultSplit is the test split if there is one, since a model may have learnt the rest, and else AllSplits.
func DefaultSplit(s *study.Study) string { return firstSplit(s, testSplit) }

// TuningSplit is the split to choose settings on, other than the test split and one that is held out.
func TuningSplit(s *study.Study, heldOut string) string {
	wanted := append([]string{"val", "train"}, Splits(s)...)
	return firstSplit(s, slices.DeleteFunc(wanted, func(split string) bool { return split == testSplit || split == heldOut })...)
}

// ExploringSplit is the split to try settings on: TuningSplit, or all of a study that names no splits.
func ExploringSplit(s *study.Study) string {
	if split := TuningSplit(s, ""); !slices.Contains(halves, split) {
		return split
	}
	return AllSplits
}

// heldOutSplit is the split to judge tuned settings on.
func heldOutSplit(s *study.Study, tuneOn string) string {
	wanted := append([]string{testSplit, "val"}, Splits(s)...)
	return firstSplit(s, slices.DeleteFunc(wanted, func(split string) bool { return split == tuneOn })...)
}
