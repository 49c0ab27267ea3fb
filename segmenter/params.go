package segmenter

import (
	"fmt"
	"image"
	"math"
	"strconv"
	"strings"
)

// Params are the settings of the edge map and of the evolution. Lengths are in pixels, unless there is a ReferenceSize.
// Each has a row in the table of settings.go.
type Params struct {
	// Radius is that of the disk that each seed starts as.
	Radius float64 `json:"radius"`
	// Alpha is how steeply the edge map falls at an edge.
	Alpha float64 `json:"alpha"`
	// Sigma is the standard deviation of the Gaussian under the gradient.
	Sigma float64 `json:"sigma"`
	// Threshold gates the balloon, which acts where the edge map exceeds Threshold/|Balloon|.
	Threshold float64 `json:"threshold"`
	// AutoThreshold replaces Threshold by the edge map's 40th percentile.
	AutoThreshold bool `json:"auto_threshold"`
	// Balloon inflates the contour if positive and deflates it if negative.
	Balloon float64 `json:"balloon"`
	// Smoothing is the number of curvature steps in each iteration.
	Smoothing  int `json:"smoothing"`
	Iterations int `json:"iterations"`
	// AutoIterations replaces Iterations by as many as each contour needs to settle.
	AutoIterations bool `json:"auto_iterations,omitempty"`
	// ReferenceSize, unless 0, is the side of the square image that the other settings are meant for.
	ReferenceSize int `json:"reference_size,omitempty"`
}

// InPixels returns the settings that do on an image of the given size what p does at its reference size.
// Alpha grows with the lengths, since a larger image's gradients are gentler.
func (p Params) InPixels(size image.Point) Params {
	if p.ReferenceSize == 0 {
		return p
	}
	scaled, factor := p.With(ReferenceSize, 0), math.Sqrt(float64(size.X*size.Y))/float64(p.ReferenceSize)
	for _, spec := range specs {
		if spec.scales {
			value := min(max(factor*p.Get(spec.Setting), spec.Low), spec.High)
			scaled = scaled.With(spec.Setting, value).WithAuto(spec.Setting, p.IsAuto(spec.Setting))
		}
	}
	return scaled
}

// DefaultParams returns the settings of Barkat et al.'s segmentation tool, with 100 iterations.
func DefaultParams() (p Params) {
	for _, spec := range specs {
		p = p.With(spec.Setting, spec.Default)
	}
	return p
}

// Validate names the first setting that is out of its range.
func (p Params) Validate() error {
	for _, spec := range specs {
		if value := p.Get(spec.Setting); !(value >= spec.Low && value <= spec.High) { // also for NaN
			return fmt.Errorf("%s must be from %.10g to %.10g, not %v", spec.Setting, spec.Low, spec.High, value)
		}
	}
	return nil
}

// Get returns one setting.
func (p Params) Get(s Setting) float64 {
	spec := s.Spec()
	if spec.count != nil {
		return float64(*spec.count(&p))
	}
	return *spec.number(&p)
}

// With returns p with one setting changed, and no longer automatic. A count is rounded.
func (p Params) With(s Setting, value float64) Params {
	if spec := s.Spec(); spec.count != nil {
		*spec.count(&p) = int(math.Round(min(max(value, math.MinInt32), math.MaxInt32)))
	} else {
		*spec.number(&p) = value
	}
	return p.WithAuto(s, false)
}

// IsAuto reports whether a setting is left to be found from the image.
func (p Params) IsAuto(s Setting) bool { return s.Spec().HasAuto() && *s.Spec().auto(&p) }

// WithAuto returns p with a setting made automatic or not, if it can be.
func (p Params) WithAuto(s Setting, auto bool) Params {
	if spec := s.Spec(); spec.HasAuto() {
		*spec.auto(&p) = auto
	}
	return p
}

const autoText = "auto"

// Text writes one setting as WithText reads it.
func (p Params) Text(s Setting) string {
	if p.IsAuto(s) {
		return autoText
	}
	return strconv.FormatFloat(p.Get(s), 'f', -1, 64)
}

// WithText is With for a setting as a user types it.
func (p Params) WithText(s Setting, text string) (Params, error) {
	spec, form := s.Spec(), "a number"
	if spec.count != nil {
		form = "a whole number"
	}
	if spec.HasAuto() {
		if text == autoText {
			return p.WithAuto(s, true), nil
		}
		form += " or " + autoText
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || spec.count != nil && value != math.Round(value) {
		return p, fmt.Errorf("%s must be %s", s, form)
	}
	p = p.With(s, value)
	return p, p.Validate()
}

// Describe states some of the settings, as in "alpha 100, sigma 1.5".
func (p Params) Describe(settings ...Setting) string {
	var parts []string
	for _, s := range settings {
		if s != ReferenceSize || p.ReferenceSize != 0 || len(settings) == 1 {
			parts = append(parts, s.String()+" "+p.Text(s))
		}
	}
	return strings.Join(parts, ", ")
}

func (p Params) String() string { return p.Describe(Settings()...) }
