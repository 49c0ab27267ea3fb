package evaluate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/trust"
)

// Result is a finished evaluation. It is not changed afterwards, so goroutines may share it.
type Result struct {
	Recipe
	Cases []Case // those of the split, in the study's order

	label      string   // set by OfLabel
	openJob    *openJob // nil if it was read from a folder
	tabulating sync.Once
	tabulated  []Cell
}

// ClearJournal removes the run's journal, once its results are safe elsewhere.
func (r *Result) ClearJournal() { r.openJob.clearJournal() }

// Record returns what it takes to run the evaluation again.
func (r *Result) Record() Record { return Record{r.Recipe, batch.Digest(r.Cases...)} }

// MethodsAgainst lists the methods that were scored against a reference. There is always one.
func (r *Result) MethodsAgainst(reference Reference) []outline.MethodName {
	return slices.DeleteFunc(slices.Clone(r.Protocol.Methods), func(m outline.MethodName) bool { return !reference.applies(m) })
}

// Metrics lists those worth showing: distances in millimetres if any case is calibrated, and in pixels unless all are.
func (r *Result) Metrics() []Metric {
	scored := r.With(Scored)
	calibrated := countFunc(scored, func(c *Case) bool { return c.ImageMM2 > 0 })
	return slices.DeleteFunc(Metrics(), func(m Metric) bool {
		if m.InMillimetres() {
			return calibrated == 0
		}
		return m.isDistance() && calibrated > 0 && calibrated == len(scored)
	})
}

func countFunc[T any](items []T, counts func(T) bool) (count int) {
	for _, item := range items {
		if counts(item) {
			count++
		}
	}
	return count
}

// With returns the cases that have a status.
func (r *Result) With(status Status) []*Case {
	var cases []*Case
	for i := range r.Cases {
		if r.Cases[i].Status == status {
			cases = append(cases, &r.Cases[i])
		}
	}
	return cases
}

// HasScores reports whether any method was scored on any case.
func (r *Result) HasScores() bool {
	return slices.ContainsFunc(r.Cases, func(c Case) bool { return len(c.Comparisons) > 0 })
}

// WorstFirst returns every case: those that the method was scored on from its worst to its best, then the others.
func (r *Result) WorstFirst(reference Reference, method outline.MethodName, metric Metric) []*Case {
	var compared, others []*Case
	for _, c := range r.With(Scored) {
		if c.Comparison(reference, method) != nil {
			compared = append(compared, c)
		} else {
			others = append(others, c)
		}
	}
	slices.SortStableFunc(compared, func(a, b *Case) int {
		return cmp.Compare(metric.Badness(b.Score(reference, method, metric)), metric.Badness(a.Score(reference, method, metric)))
	})
	return slices.Concat(compared, others, r.With(Failed), r.With(NoMask), r.With(Normal))
}

// Failures says what was wrong with each case that failed.
func (r *Result) Failures() (notes []string) {
	for _, c := range r.With(Failed) {
		notes = append(notes, c.Note)
	}
	return notes
}

// census counts cases by what became of them.
type census map[Status]int

func (c census) total() int { return c[Scored] + c[Normal] + c[NoMask] + c[Failed] }

func (c census) describe(b *openJob) string {
	text := fmt.Sprintf("Split %s: %d of %d cases scored", b.Protocol.Split, c[Scored], len(b.cases))
	add := func(count int, what string) {
		if count > 0 {
			text += fmt.Sprintf(", %d %s", count, what)
		}
	}
	add(c[Normal], "normal (no lesion to outline)")
	add(c[NoMask], "without a mask")
	add(c[Failed], "failed")
	add(b.otherSplits, "more outside the split")
	if b.unaccepted > 0 {
		text += "; " + edit.LeftOutMessage(b.unaccepted)
	}
	return text + "."
}

// Census counts the cases by what became of them.
func (r *Result) Census() string {
	counts, scored := census{}, r.With(Scored)
	for _, c := range r.Cases {
		counts[c.Status]++
	}
	text := counts.describe(r.openJob)
	add := func(format string, method outline.MethodName, counts func(*Case) bool) {
		if count := countFunc(scored, counts); count > 0 {
			text += fmt.Sprintf(format, method.Title(), count)
		}
	}
	if count := countFunc(scored, func(c *Case) bool { return c.Slices > 0 }); count > 0 {
		text += fmt.Sprintf(" Volumes, scored in 3-D: %d.", count)
	}
	if count := countFunc(scored, func(c *Case) bool { return c.Slices == 0 && c.Frames > 0 }); count > 0 {
		text += fmt.Sprintf(" Cines, scored as the mean over their annotated frames: %d.", count)
	}
	for _, method := range r.Protocol.Methods {
		add(" %s: no mask for %d.", method, func(c *Case) bool { return c.Comparison(Traced, method) == nil })
		add(" %s: empty in %d.", method, func(c *Case) bool {
			return c.Comparison(Traced, method) != nil && c.Comparison(Traced, method).AreaPct == 0
		})
	}
	if count := countFunc(scored, func(c *Case) bool { return c.Origin == annotation.ModelLabelled || c.Origin == annotation.Carried }); count > 0 {
		text += fmt.Sprintf(" In %d the reference is a model's or a carried mask that nobody changed, which flatters methods like the one that made it.", count)
	}
	add(" %s: no re-segmented reference in %d, where its contour vanished.", outline.Scan, func(c *Case) bool {
		against := func(reference Reference) bool {
			return slices.ContainsFunc(c.Comparisons, func(comparison Comparison) bool { return comparison.Reference == reference })
		}
		return len(r.Protocol.references()) > 1 && against(Traced) && !against(Resegmented)
	})
	return text
}

// Statement is the protocol, the models and the census in one paragraph. It goes with every table and figure.
func (r *Result) Statement() string {
	return strings.Join([]string{r.Protocol.String() + r.statingLabels(), r.sources(), r.Census()}, " ")
}

// Warning says why the translation that was asked for did not run, and is empty if it did.
func (r *Result) Warning() string {
	if r.openJob.translatorErr == nil {
		return ""
	}
	return "Only the controls ran, because there is no translation: " + r.openJob.translatorErr.Error()
}

// MarshalJSON writes the record, the census and the tables, and names the cases that were not scored.
func (r *Result) MarshalJSON() ([]byte, error) {
	type unscored struct {
		Case   string `json:"case"`
		Status Status `json:"status"`
		Note   string `json:"note"`
	}
	summary := struct {
		Record
		Warning      string         `json:"warning"`
		Cases        int            `json:"cases"`
		Scored       int            `json:"scored"`
		OutsideSplit int            `json:"outside_split"`
		NotScored    []unscored     `json:"not_scored"`
		Table        []Cell         `json:"table"`
		Labels       []Cell         `json:"label_table,omitempty"`
		Paired       []*Pairing     `json:"paired"`
		Detections   []Detection    `json:"detection"`
		Trust        *trust.Summary `json:"trust,omitempty"`
	}{r.Record(), r.Warning(), len(r.Cases), len(r.With(Scored)), r.openJob.otherSplits, []unscored{}, r.cells(), r.labelCells(), r.pairings(), r.Detections(), r.Trust()}
	for _, c := range r.Cases {
		if c.Status != Scored {
			summary.NotScored = append(summary.NotScored, unscored{c.Name, c.Status, c.Note})
		}
	}
	return json.Marshal(summary)
}
