package evaluate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"sonolens/app"
	"sonolens/app/study"
	"sonolens/inference"
)

// Result is a finished evaluation. It is not changed afterwards, so goroutines may share it.
type Result struct {
	Protocol Protocol
	Cases    []Case // those of the split, in the study's order
	// Model made the translations. If it is nil only the controls ran, and TranslatorErr says why.
	Model         *inference.Model
	TranslatorErr error

	study       *study.Study // without the figures of earlier evaluations
	otherSplits int          // cases left out
}

func newResult(s *study.Study, protocol Protocol) *Result {
	r := &Result{Protocol: protocol, study: &study.Study{Root: s.Root}}
	for index, c := range s.Cases {
		if isSavedFigure(c.Path) {
			continue
		}
		r.study.Cases = append(r.study.Cases, c)
		if protocol.Split == AllSplits || protocol.Split == c.Split {
			r.Cases = append(r.Cases, Case{Case: c, Index: index})
		} else {
			r.otherSplits++
		}
	}
	return r
}

// Methods lists the methods that ran.
func (r *Result) Methods() []Method {
	if r.Model == nil {
		return []Method{Scan, Blank}
	}
	return []Method{Translation, Scan, Blank}
}

// MethodsAgainst lists the methods that were scored against a reference.
func (r *Result) MethodsAgainst(reference Reference) []Method {
	return slices.DeleteFunc(r.Methods(), func(m Method) bool { return !reference.applies(m) })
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

// WorstFirst returns every case: the scored ones by the first method's rising Dice, then the others.
func (r *Result) WorstFirst(reference Reference) []*Case {
	method := r.MethodsAgainst(reference)[0]
	cases := r.With(Scored)
	slices.SortStableFunc(cases, func(a, b *Case) int {
		return cmp.Compare(a.Score(reference, method, Dice), b.Score(reference, method, Dice))
	})
	return slices.Concat(cases, r.With(Failed), r.With(NoMask), r.With(Normal))
}

// Census counts the cases by what became of them.
func (r *Result) Census() string {
	scored := r.With(Scored)
	census := fmt.Sprintf("Split %s: %d of %d cases scored", r.Protocol.Split, len(scored), len(r.Cases))
	add := func(count int, what string) {
		if count > 0 {
			census += fmt.Sprintf(", %d %s", count, what)
		}
	}
	add(len(r.With(Normal)), "normal (no lesion to click)")
	add(len(r.With(NoMask)), "without a mask")
	add(len(r.With(Failed)), "failed")
	add(r.otherSplits, "more outside the split")
	census += "."
	vanished := slices.DeleteFunc(scored, func(c *Case) bool { return !math.IsNaN(c.Score(Resegmented, Blank, Dice)) })
	if len(vanished) > 0 {
		census += fmt.Sprintf(" In %d the contour vanished on the raw scan, leaving no re-segmented reference.", len(vanished))
	}
	return census
}

// Statement is the protocol, the model and the census in one paragraph. It goes with every table and figure.
func (r *Result) Statement() string {
	model := "No translation ran."
	if r.Model != nil {
		model = fmt.Sprintf("Translation (%s) by model %s, SHA-256 %.12s.", r.Protocol.TranslationChannel, r.Model.Name, r.Model.SHA256)
	}
	return strings.Join([]string{r.Protocol.String(), model, r.Census()}, " ")
}

// Warning says why only the controls ran, and is empty if the translation ran too.
func (r *Result) Warning() string {
	if r.TranslatorErr == nil {
		return ""
	}
	return "Only the controls ran, because there is no translation: " + r.TranslatorErr.Error()
}

// MarshalJSON writes the protocol, the census and Table 1, and names the cases that were not scored.
func (r *Result) MarshalJSON() ([]byte, error) {
	unscored := []map[string]any{}
	for _, c := range r.Cases {
		if c.Status != Scored {
			unscored = append(unscored, map[string]any{"case": c.Name, "status": c.Status, "note": c.Note})
		}
	}
	table := []map[string]any{}
	for _, reference := range References() {
		for _, row := range r.Table(reference) {
			for i, method := range r.MethodsAgainst(reference) {
				table = append(table, map[string]any{
					"reference": reference.String(), "metric": row.Metric.String(), "class": row.Class,
					"method": method.String(), "summary": row.Summaries[i],
				})
			}
		}
	}
	return json.Marshal(map[string]any{
		"version": app.Version, "protocol": r.Protocol, "model": r.Model, "warning": r.Warning(),
		"cases": len(r.Cases), "scored": len(r.Cases) - len(unscored), "outside_split": r.otherSplits,
		"not_scored": unscored, "table": table,
	})
}
