package augment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/realism/distance"
	"sonolens/app/realism/imageset"
	"sonolens/app/realism/quiz"
	"sonolens/app/report"
	"sonolens/segmenter/metrics"
)

// Standing is how one synthetic set does in the three evaluations.
type Standing struct {
	Name     string          `json:"name"`
	Distance distance.Result `json:"distance"`
	// Caught is everyone's accuracy on it in the quiz; nil without answers.
	Caught *quiz.Percent `json:"quiz_accuracy,omitempty"`
	// Delta is the mean over the shares; nil if there is none but 0.
	Delta *metrics.Estimate `json:"mean_delta,omitempty"`
}

// readQuiz returns the accuracy on each synthetic set, or nil without answers.
func (p *plan) readQuiz() (map[string]quiz.Percent, error) {
	if p.Quiz == "" {
		return nil, nil
	}
	results, err := quiz.ReadResults(p.Quiz)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(p.synthetic, func(s *source) bool { return slices.Contains(results.Sets, s.Name) }) {
		return nil, fmt.Errorf("the quiz %s is of %s, and of none of this study's sets", p.Quiz, strings.Join(results.Sets, ", "))
	}
	if results.Everyone == nil {
		return nil, nil
	}
	return results.Everyone.Caught, nil
}

func (p *plan) standings(ctx context.Context, done map[cell]scores) ([]Standing, error) {
	caught, err := p.readQuiz()
	if err != nil {
		return nil, err
	}
	var sets []*imageset.Set
	for _, s := range p.synthetic {
		sets = append(sets, s.Set)
	}
	distances, err := distance.Job{Warn: func(string) {}}.Measure(ctx, p.real.Set, sets) // findLabelled has warned
	if err != nil {
		return nil, err
	}
	mixed := slices.DeleteFunc(slices.Clone(p.Shares), func(share int) bool { return share == 0 })
	standings := make([]Standing, len(sets))
	for i, s := range p.synthetic {
		standings[i] = Standing{Name: s.Name, Distance: distances[i]}
		if accuracy, asked := caught[s.Name]; asked {
			standings[i].Caught = &accuracy
		}
		if len(mixed) > 0 {
			standings[i].Delta = new(estimate(p.gains(done, s, mixed...), p.testPatients()))
		}
	}
	return standings, nil
}

// criterion is one way to rank the sets. Its score is lower for a better one, and not known for every set.
type criterion struct {
	name, heading string
	measure       func(Standing) (score float64, text string, known bool)
}

var (
	byDistance = criterion{"Distance", "Radiomic distance at equal n", func(s Standing) (float64, string, bool) {
		return s.Distance.Frechet.Matched.Value, distance.Format(s.Distance.Frechet.Matched), true
	}}
	byQuiz = criterion{"The quiz", "Caught in the quiz, %", func(s Standing) (float64, string, bool) {
		if s.Caught == nil {
			return 0, "", false
		}
		return s.Caught.Value, s.Caught.String(), true
	}}
	byDelta = criterion{"the gain", "Mean Δ", func(s Standing) (float64, string, bool) {
		if s.Delta == nil {
			return 0, "", false
		}
		return -s.Delta.Mean, formatDelta(*s.Delta), true
	}}
)

// order is negative if a is the better, and 0 if they tie or either is not known.
func (c criterion) order(a, b Standing) int {
	first, _, knowsFirst := c.measure(a)
	second, _, knowsSecond := c.measure(b)
	if !knowsFirst || !knowsSecond {
		return 0
	}
	return cmp.Compare(first, second)
}

func (c criterion) cells(s Standing, all []Standing) []string {
	_, text, known := c.measure(s)
	if !known {
		return []string{missing, missing}
	}
	rank := 1
	for _, other := range all {
		if c.order(other, s) < 0 {
			rank++
		}
	}
	return []string{text, strconv.Itoa(rank)}
}

func (r *Result) rankingTable() report.Table {
	criteria := []criterion{byDistance, byDelta}
	if slices.ContainsFunc(r.Ranking, func(s Standing) bool { return s.Caught != nil }) {
		criteria = slices.Insert(criteria, 1, byQuiz)
	}
	table := report.Table{Title: "The synthetic sets, ranked from 1 for the best", Lines: [][]string{{"Set"}}}
	for _, c := range criteria {
		table.Lines[0] = append(table.Lines[0], c.heading, "Rank")
	}
	for _, s := range r.Ranking {
		line := []string{s.Name}
		for _, c := range criteria {
			line = append(line, c.cells(s, r.Ranking)...)
		}
		table.Lines = append(table.Lines, line)
	}
	return table
}

// agreement says how often a criterion puts two sets in the order of their deltas, or is empty if it orders none.
func (r *Result) agreement(c criterion) string {
	same, pairs := 0, 0
	for i, a := range r.Ranking {
		for _, b := range r.Ranking[:i] {
			if product := c.order(a, b) * byDelta.order(a, b); product != 0 {
				same, pairs = same+max(product, 0), pairs+1
			}
		}
	}
	if pairs == 0 {
		return ""
	}
	return fmt.Sprintf("%s orders %d of %d pairs of sets as %s does.", c.name, same, pairs, byDelta.name)
}
