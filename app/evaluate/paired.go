package evaluate

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"sonolens/app/outline"
	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/segmenter/metrics"
)

// Side is one method's scores in one run.
type Side struct {
	Label  string             `json:"label"`
	Method outline.MethodName `json:"method"`
	Result *Result            `json:"-"`
}

// Side returns one method's scores under its own title.
func (r *Result) Side(method outline.MethodName) Side { return Side{method.Title(), method, r} }

// Pairing compares two sides case by case.
type Pairing struct {
	First     Side      `json:"first"`
	Second    Side      `json:"second"`
	Reference Reference `json:"reference"`
	Metric    Metric    `json:"metric"`
	// Difference is the first side's score minus the second's.
	Difference metrics.Estimate `json:"difference"`
	P          Score            `json:"p"`
	// Unpaired counts the cases that have a score on one side only.
	Unpaired int `json:"unpaired"`
	// Differences says how the protocols of two saved runs differ.
	Differences []string `json:"protocol_differences,omitempty"`
}

// Pair matches the sides' cases by name, and tests their difference.
func Pair(first, second Side, reference Reference, metric Metric) *Pairing {
	p := &Pairing{First: first, Second: second, Reference: reference, Metric: metric}
	cases := first.Result.With(Scored)
	differences, groups := make([]float64, len(cases)), make([]string, len(cases))
	for i, point := range p.points(cases, p.secondScores()) {
		differences[i], groups[i] = point.Y-point.X, cases[i].Group
	}
	p.Difference, p.P = metrics.Bootstrap(differences, groups), Score(metrics.PairedP(differences, groups))
	for _, side := range []Side{first, second} {
		defined := countFunc(side.Result.With(Scored), func(c *Case) bool { return !math.IsNaN(c.Score(reference, side.Method, metric)) })
		p.Unpaired += defined - p.Difference.N
	}
	return p
}

func (p *Pairing) secondScores() map[string]float64 {
	scores := map[string]float64{}
	for _, c := range p.Second.Result.With(Scored) {
		scores[c.Name] = c.Score(p.Reference, p.Second.Method, p.Metric)
	}
	return scores
}

// points has the first side's score in Y and the second's in X.
func (p *Pairing) points(cases []*Case, seconds map[string]float64) []plots.Point {
	points := make([]plots.Point, len(cases))
	for i, c := range cases {
		second, paired := seconds[c.Name]
		if !paired {
			second = math.NaN()
		}
		points[i] = plots.Point{ID: c.Index, Name: c.Name, X: second, Y: c.Score(p.Reference, p.First.Method, p.Metric)}
	}
	return points
}

// pairings tests the first method against each of the others, by each metric.
func (r *Result) pairings() []*Pairing {
	pairings := []*Pairing{}
	methods := r.MethodsAgainst(Traced)
	for _, metric := range r.Metrics() {
		for _, other := range methods[1:] {
			pairings = append(pairings, Pair(r.Side(methods[0]), r.Side(other), Traced, metric))
		}
	}
	return pairings
}

func (p *Pairing) String() string {
	text := fmt.Sprintf("%s minus %s, in mean %s with its 95%% interval: %s; paired p %s; %d cases in %d groups.",
		p.First.Label, p.Second.Label, p.First.Result.titleOf(p.Metric), report.Interval(p.Difference, "%+.3f"), report.PValue(float64(p.P)), p.Difference.N, p.Difference.Groups)
	if p.Unpaired > 0 {
		text += fmt.Sprintf(" %d more have a score on one side only.", p.Unpaired)
	}
	if len(p.Differences) > 0 {
		text += " The runs' protocols differ: " + strings.Join(p.Differences, "; ") + "."
	}
	return text
}

// Verdict gives each method's mean over all classes, and tests the first against the others and against further sides.
func (r *Result) Verdict(reference Reference, metric Metric, further ...Side) report.Table {
	var sides []Side
	for _, method := range r.MethodsAgainst(reference) {
		sides = append(sides, r.Side(method))
	}
	table := report.Table{
		Title: fmt.Sprintf("%s against the %s", r.titleOf(metric), reference.Title()),
		Lines: [][]string{{"Method", "n", "Median", "Mean (95% interval)", "Difference", "Paired p"}},
	}
	for i, side := range append(sides, further...) {
		all := class{cases: side.Result.With(Scored)}
		summary := metrics.Summarize(all.scores(reference, side.Method, metric))
		cells := []string{side.Label, strconv.Itoa(summary.N), report.Rounded(summary.Median), report.Interval(all.estimate(reference, side.Method, metric), "%.2f"), "", ""}
		if i > 0 {
			paired := Pair(sides[0], side, reference, metric)
			cells[4], cells[5] = report.Interval(paired.Difference, "%+.2f"), report.PValue(float64(paired.P))
		}
		table.Lines = append(table.Lines, cells)
	}
	if len(table.Lines) == 2 { // there is nothing to test against
		table.Lines[0], table.Lines[1] = table.Lines[0][:4], table.Lines[1][:4]
	}
	return table
}
