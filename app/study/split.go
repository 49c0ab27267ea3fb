package study

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sonolens/app/batch"
)

// The usual splits. A table may name others.
const (
	Train      = "train"
	Validation = "val"
	Test       = "test"
	// AllSplits takes every case.
	AllSplits = "all"
)

// halves divide a study that names no splits, so that it too can be tuned on some cases and judged on others.
var halves = []string{"half-1", "half-2"}

// HasSplits reports whether any case is in one.
func (s *Study) HasSplits() bool {
	return slices.ContainsFunc(s.Cases, func(c Case) bool { return c.Split != "" })
}

// Splits lists those that the cases name, or else the two halves, and then AllSplits.
func (s *Study) Splits() []string {
	named := map[string]bool{}
	for _, c := range s.Cases {
		if c.Split != "" && c.Split != AllSplits {
			named[c.Split] = true
		}
	}
	if len(named) == 0 {
		return append(slices.Clone(halves), AllSplits)
	}
	return append(slices.Sorted(maps.Keys(named)), AllSplits)
}

// Unit names the scans that no split may part from this one: its group's, or else itself.
func (c Case) Unit() string { return cmp.Or(c.Group, c.Name) }

// In reports whether a case is in a split. It stays in its half when others are added.
func (c Case) In(split string) bool {
	if c.Split == "" && slices.Contains(halves, split) {
		return split == halves[sha256.Sum256([]byte(c.Unit()))[0]%2]
	}
	return split == AllSplits || split == c.Split
}

// Part returns the cases of a split.
func (s *Study) Part(split string) []Case {
	return s.Filter(func(c Case) bool { return c.In(split) }).Cases
}

// CheckSplits refuses a study whose splits are in doubt, or that has a patient in two. Whatever trains, tunes or scores calls it.
func (s *Study) CheckSplits() error {
	if s.splitProblem != nil {
		return s.splitProblem
	}
	first := map[string]Case{}
	for _, c := range s.Cases {
		if c.Group == "" || c.Split == "" {
			continue
		}
		if other, seen := first[c.Group]; !seen {
			first[c.Group] = c
		} else if other.Split != c.Split {
			return fmt.Errorf("%s: %s is in two splits, with %s in %s and %s in %s; move one, or if they are different people, say so in a table with the columns file and patient",
				s.Root, c.who(), other.Name, other.Split, c.Name, c.Split)
		}
	}
	return nil
}

func (c Case) who() string {
	if c.Patient == "" {
		return "patient or group " + c.Group
	}
	return "patient " + c.Patient
}

// runningNumber is a group's name that says nothing outside its own study.
var runningNumber = regexp.MustCompile(`^\d{1,4}$`)

// CheckTogether is CheckSplits for studies that one network learns from. It also refuses a patient, or a
// picture, that one of them teaches and another holds out.
func CheckTogether(studies ...*Study) error {
	type member struct {
		Case
		study *Study
	}
	taught := map[string][]member{}
	var pixels sync.Map // digests by path
	keysOf := func(c Case) []string {
		keys := slices.DeleteFunc([]string{c.Group, c.Patient}, func(name string) bool { return name == "" || runningNumber.MatchString(name) })
		if digest, _ := pixels.Load(c.Path); digest != "" {
			keys = append(keys, fmt.Sprint("\x00", digest))
		}
		return keys
	}
	for _, s := range studies {
		if err := s.CheckSplits(); err != nil || len(studies) == 1 {
			return err
		}
		batch.ForEach(context.Background(), len(s.Cases), nil, func(i int) error {
			pixels.Store(s.Cases[i].Path, pixelDigest(s.Cases[i].Path))
			return nil
		})
		for _, c := range s.Training() {
			for _, key := range keysOf(c) {
				taught[key] = append(taught[key], member{c, s})
			}
		}
	}
	for _, s := range studies {
		for _, c := range slices.Concat(s.Part(Validation), s.Part(Test)) {
			for _, key := range keysOf(c) {
				at := slices.IndexFunc(taught[key], func(m member) bool { return m.study != s })
				if at < 0 {
					continue
				}
				what := c.who()
				if key[0] == 0 {
					what = "the same picture"
				}
				return fmt.Errorf("%s is in two splits: %s would be trained on, and %s is in %s; move one", what, taught[key][at].Path, c.Path, c.Split)
			}
		}
	}
	return nil
}

// isDetached is true for a header whose pixels are in another file.
func isDetached(path string) bool {
	return slices.Contains([]string{".mhd", ".nhdr"}, strings.ToLower(filepath.Ext(path)))
}

// Training returns the cases that may be learned from, which without splits is all.
func (s *Study) Training() []Case {
	if !s.HasSplits() {
		return s.Cases
	}
	return s.Part(Train)
}

func (s *Study) firstSplit(but []string, wanted ...string) string {
	splits := s.Splits()
	for _, split := range wanted {
		if slices.Contains(splits, split) && !slices.Contains(but, split) {
			return split
		}
	}
	return AllSplits
}

// ScoringSplit is the test split if there is one, since a model may have learnt the rest, and else AllSplits.
func (s *Study) ScoringSplit() string { return s.firstSplit(nil, Test) }

// TuningSplit is the split to choose settings on, other than the test split and one that is held out.
func (s *Study) TuningSplit(heldOut string) string {
	return s.firstSplit([]string{Test, heldOut}, append([]string{Validation, Train}, s.Splits()...)...)
}

// ExploringSplit is the split to try settings on: TuningSplit, or all of a study that names no splits.
func (s *Study) ExploringSplit() string {
	if !s.HasSplits() {
		return AllSplits
	}
	return s.TuningSplit("")
}

// ReportingSplit is the split to judge tuned settings on.
func (s *Study) ReportingSplit(tunedOn string) string {
	return s.firstSplit([]string{tunedOn}, append([]string{Test, Validation}, s.Splits()...)...)
}

// CheckTuning refuses splits whose report would flatter the tuned settings.
func (s *Study) CheckTuning(tuneOn, reportOn string) error {
	reported := s.Part(reportOn)
	switch both := slices.IndexFunc(reported, func(c Case) bool { return c.In(tuneOn) }); {
	case tuneOn == Test:
		return errors.New("the test split is for reporting on; tune on another")
	case len(reported) == 0:
		return fmt.Errorf("no case is in split %q", reportOn)
	case both >= 0:
		return fmt.Errorf("cannot tune on %s and report on %s: %s is in both", tuneOn, reportOn, reported[both].Name)
	}
	return s.CheckSplits()
}

// HoldOut returns the study with the paper's split: of each class 80% train, 5% val and 15% test.
// A group stays together, and goes to the split that its classes are shortest of.
func (s *Study) HoldOut(seed uint64) *Study {
	names, shares := []string{Train, Validation, Test}, []float64{0.80, 0.05, 0.15}
	divided := s.Filter(func(Case) bool { return true })
	cases := divided.Cases
	var groups [][]*Case
	places, missing := map[string]int{}, map[string][]float64{}
	for i := range cases {
		c := &cases[i]
		key := c.Unit()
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
	slices.SortStableFunc(groups, func(a, b []*Case) int { return len(b) - len(a) })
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
	return divided
}
