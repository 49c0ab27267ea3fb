package edit

import (
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/study"
)

// Filter narrows a list of cases. The zero value lets them all pass.
type Filter struct {
	Text  string // words that must each be in the name, class, split, verdict or note
	State *annotation.State
}

// Select returns the indices of the cases that pass, in order.
func (f Filter) Select(cases []study.Case, summaries []annotation.Summary) []int {
	return f.SelectWith(cases, summaries, func(study.Case) string { return "" })
}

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
	return selected
}
