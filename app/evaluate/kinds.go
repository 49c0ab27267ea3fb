package evaluate

import (
	"math"
	"strconv"

	"sonolens/segmenter/metrics"
)

// Method is the picture that MorphGAC runs on.
type Method int

// The methods. The last two are controls: what the translation has to beat.
const (
	Translation Method = iota
	Scan
	Blank
	methodCount
)

// Title names the method for people.
func (m Method) Title() string {
	return [...]string{"Translation", "Raw scan (control)", "Blank (control)"}[m]
}

// String names the method in files.
func (m Method) String() string { return [...]string{"translation", "scan", "blank"}[m] }

// Reference is the mask that a contour is scored against.
type Reference int

// The references.
const (
	Traced      Reference = iota // the union of the case's own masks
	Resegmented                  // MorphGAC on the raw scan, from the same clicks and settings
	referenceCount
)

// References lists both references.
func References() []Reference { return []Reference{Traced, Resegmented} }

// Title names the reference for people.
func (r Reference) Title() string { return [...]string{"traced masks", "re-segmented scan"}[r] }

// String names the reference in files.
func (r Reference) String() string { return [...]string{"traced", "resegmented"}[r] }

// applies is false for the raw scan's contour against itself.
func (r Reference) applies(m Method) bool { return r != Resegmented || m != Scan }

// Metric is one of the paper's three scores.
type Metric int

// The metrics.
const (
	Dice Metric = iota
	CenterError
	AreaIndex
)

// Metrics lists every metric.
func Metrics() []Metric { return []Metric{Dice, CenterError, AreaIndex} }

// Title names the metric for people.
func (m Metric) Title() string { return [...]string{"Dice", "Centre error [%]", "Area index [%]"}[m] }

// String names the metric in files.
func (m Metric) String() string { return [...]string{"dice", "center_error_pct", "area_index_pct"}[m] }

// Of picks the metric from a comparison's scores.
func (m Metric) Of(s metrics.Scores) float64 {
	return [...]float64{s.Dice, s.CenterErrorPct, s.AreaIndexPct}[m]
}

// Rounded writes a score for people, with the paper's two decimals.
func Rounded(score float64) string {
	if math.IsNaN(score) {
		return "–"
	}
	return strconv.FormatFloat(score, 'f', 2, 64)
}

// Status says whether a case was scored, and if not, why.
type Status string

// The statuses.
const (
	Scored Status = "scored"
	Normal Status = "normal"  // its masks are empty or its class is normal, so there is nowhere to click
	NoMask Status = "no mask" // nothing to score against
	Failed Status = "failed"  // unreadable, or the translation failed
)
