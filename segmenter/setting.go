package segmenter

import (
	"math"
	"strconv"
	"strings"
)

// Setting names one of the numbers in Params.
type Setting string

// The settings.
const (
	Alpha      Setting = "alpha"
	Sigma      Setting = "sigma"
	Threshold  Setting = "threshold"
	Balloon    Setting = "balloon"
	Smoothing  Setting = "smoothing"
	Iterations Setting = "iterations"
	Radius     Setting = "radius"
)

// Settings lists every setting.
func Settings() []Setting {
	return []Setting{Alpha, Sigma, Threshold, Balloon, Smoothing, Iterations, Radius}
}

func (s Setting) String() string { return string(s) }

// Get returns one setting.
func (p Params) Get(s Setting) float64 {
	switch s {
	case Smoothing:
		return float64(p.Smoothing)
	case Iterations:
		return float64(p.Iterations)
	}
	return *p.fractional(s)
}

// With returns p with one setting changed. A count is rounded, and a threshold ends the automatic one.
func (p Params) With(s Setting, value float64) Params {
	count := int(math.Round(min(max(value, math.MinInt32), math.MaxInt32)))
	switch s {
	case Smoothing:
		p.Smoothing = count
	case Iterations:
		p.Iterations = count
	default:
		*p.fractional(s) = value
	}
	p.AutoThreshold = p.AutoThreshold && s != Threshold
	return p
}

func (p *Params) fractional(s Setting) *float64 {
	return map[Setting]*float64{Alpha: &p.Alpha, Sigma: &p.Sigma, Threshold: &p.Threshold, Balloon: &p.Balloon, Radius: &p.Radius}[s]
}

// Describe states some of the settings, as in "alpha 100, sigma 1.5".
func (p Params) Describe(settings ...Setting) string {
	parts := make([]string, len(settings))
	for i, s := range settings {
		value := strconv.FormatFloat(p.Get(s), 'f', -1, 64)
		if s == Threshold && p.AutoThreshold {
			value = "auto"
		}
		parts[i] = s.String() + " " + value
	}
	return strings.Join(parts, ", ")
}

func (p Params) String() string { return p.Describe(Settings()...) }
