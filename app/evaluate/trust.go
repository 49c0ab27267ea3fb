package evaluate

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/app/trust"
)

func (p Protocol) scoresTranslation() bool { return slices.Contains(p.Methods, outline.Translation) }

// Trust sums up the warnings that the translations came with. It is nil if none was scored.
func (r *Result) Trust() *trust.Summary {
	if !r.Protocol.scoresTranslation() {
		return nil
	}
	var assessments []trust.Assessment
	for _, c := range r.Cases {
		if c.Trust != nil {
			assessments = append(assessments, *c.Trust)
		}
	}
	return new(trust.Summarize(assessments))
}

func (r *Result) assessed() bool {
	return slices.ContainsFunc(r.Cases, func(c Case) bool { return c.Trust != nil })
}

func (r *Result) trustTable() report.Table {
	table := report.Table{Title: "Trust", Lines: [][]string{{"Warnings on the translations"}}}
	if summary := r.Trust(); summary != nil {
		table.Lines = append(table.Lines, []string{summary.String()})
	}
	return table
}

func (r *Result) flaggedTable() report.Table {
	table := report.Table{Title: "Flagged translations", Lines: [][]string{{"Case", "Doubt", "Dice of the drawn lesions", "Why"}}}
	for _, c := range r.Cases {
		if a := c.Trust; a != nil && *a.Flagged {
			table.Lines = append(table.Lines, []string{c.Name, report.Rounded(*a.Doubt), report.Rounded(*a.Dice), strings.Join(a.Reasons, "; ")})
		}
	}
	return table
}

// trustCells are a case's doubt, novelty and flag.
func trustCells(a *trust.Assessment) []string {
	if a == nil {
		return make([]string, 3)
	}
	number := func(value *float64) float64 {
		if value == nil {
			return math.NaN()
		}
		return *value
	}
	return append(report.NumberCells(number(a.Doubt), number(a.Novelty)), strconv.FormatBool(*a.Flagged))
}
