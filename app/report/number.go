package report

import (
	"fmt"
	"math"
	"strconv"

	"sonolens/segmenter/metrics"
)

// Rounded writes a score for people, with the paper's two decimals.
func Rounded(score float64) string {
	if math.IsNaN(score) {
		return "–"
	}
	return strconv.FormatFloat(score, 'f', 2, 64)
}

// Interval writes a mean with its confidence interval, each number in format.
func Interval(e metrics.Estimate, format string) string {
	if math.IsNaN(e.Mean) {
		return "–"
	}
	if math.IsNaN(e.Low) {
		return fmt.Sprintf(format, e.Mean)
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+")", e.Mean, e.Low, e.High)
}

// PValue writes a p-value.
func PValue(p float64) string {
	switch {
	case math.IsNaN(p):
		return "–"
	case p < 0.001:
		return "< 0.001"
	}
	return strconv.FormatFloat(p, 'f', 3, 64)
}

// NumberCells are empty for undefined scores.
func NumberCells(scores ...float64) []string {
	cells := make([]string, len(scores))
	for i, score := range scores {
		if !math.IsNaN(score) {
			cells[i] = strconv.FormatFloat(score, 'f', -1, 64)
		}
	}
	return cells
}
