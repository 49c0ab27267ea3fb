package edit

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/study"
)

// Filter narrows a list of cases. The zero value lets them all pass.
type Filter struct {
	Text  string // words that must each be in the name, class, split, verdict or note
	State *annotation.State
	// LeastCertainFirst puts the pre-labels that the model is least sure of at the top.
	LeastCertainFirst bool
}

// Select returns the indices of the cases that pass, in order.
func (f Filter) Select(cases []study.Case, summaries []annotation.Summary) []int {
	return f.SelectWith(cases, summaries, func(study.Case) string { return "" })
}

// Sort puts cases in the filter's order, if it has one. Those without a pre-label come last.
func (f Filter) Sort(indices []int, summaries []annotation.Summary) {
	if !f.LeastCertainFirst {
		return
	}
	certainty := func(i int) float64 {
		if first := summaries[i].Frames[0]; first.Certainty != nil {
			return *first.Certainty
		}
		return math.Inf(1)
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(certainty(a), certainty(b)) })
}

// LeastCertain lists the cases that are still to do, in the order in which checking them gains most.
func LeastCertain() Filter { return Filter{State: new(annotation.ToDo), LeastCertainFirst: true} }

// SelectWith is Select that also searches some further words of each case.
func (f Filter) SelectWith(cases []study.Case, summaries []annotation.Summary, more func(study.Case) string) []int {
	var selected []int
	words := strings.Fields(strings.ToLower(f.Text))
	for i, summary := range summaries {
		if f.State != nil && summary.State != *f.State {
			continue
		}
		if c := cases[i]; len(words) > 0 {
			text := strings.ToLower(strings.Join([]string{c.Name, c.Class, c.Split, string(summary.Verdict), summary.Note, more(c)}, " "))
			if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
				continue
			}
		}
		selected = append(selected, i)
	}
	f.Sort(selected, summaries)
	return selected
}
