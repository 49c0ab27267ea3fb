package metrics

import (
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Summary describes the defined ones among many scores. With none, its statistics are undefined.
type Summary struct {
	N              int
	Q1, Median, Q3 float64
	Mean           float64
	SD             float64 // of a sample, so undefined for one score
}

// Sorted returns the defined scores in rising order.
func Sorted(scores []float64) []float64 {
	sorted := slices.DeleteFunc(slices.Clone(scores), math.IsNaN)
	slices.Sort(sorted)
	return sorted
}

// Summarize leaves out undefined scores and describes the rest.
func Summarize(scores []float64) Summary {
	sorted := Sorted(scores)
	if len(sorted) == 0 {
		undefined := math.NaN()
		return Summary{Q1: undefined, Median: undefined, Q3: undefined, Mean: undefined, SD: undefined}
	}
	s := Summary{N: len(sorted), Q1: quantile(sorted, 0.25), Median: quantile(sorted, 0.5), Q3: quantile(sorted, 0.75)}
	s.Mean, s.SD = stat.MeanStdDev(sorted, nil)
	return s
}

// quantile interpolates as NumPy, R and spreadsheets do. Neither kind of gonum's gives the usual median.
func quantile(sorted []float64, q float64) float64 {
	rank, fraction := math.Modf(q * float64(len(sorted)-1))
	low, high := sorted[int(rank)], sorted[min(int(rank)+1, len(sorted)-1)]
	return low + (high-low)*fraction
}

// MarshalJSON writes undefined statistics as null.
func (s Summary) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]any{
		"n": s.N, "q1": Defined(s.Q1), "median": Defined(s.Median), "q3": Defined(s.Q3),
		"mean": Defined(s.Mean), "sd": Defined(s.SD),
	})
}
