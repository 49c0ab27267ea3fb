package segmenter

import (
	"cmp"
	"fmt"
	"math"
)

// The limits that Params.Validate enforces.
const (
	MaxRadius     = 10_000
	MaxAlpha      = 1_000_000
	MinSigma      = 0.01
	MaxSigma      = 30
	MaxBalloon    = 100
	MaxSmoothing  = 10
	MaxIterations = 10_000
)

// Params are the settings of the edge map and of the evolution. Lengths are in pixels.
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
}

// DefaultParams returns the settings of Barkat et al.'s segmentation tool, with 100 iterations.
func DefaultParams() Params {
	return Params{Radius: 5, Alpha: 100, Sigma: 1.5, Threshold: 0.7, Balloon: 1, Smoothing: 1, Iterations: 100}
}

// Validate names the first setting that is out of its range.
func (p Params) Validate() error {
	return cmp.Or(
		checkRange("radius", p.Radius, 0.5, MaxRadius),
		checkRange("alpha", p.Alpha, 0, MaxAlpha),
		checkRange("sigma", p.Sigma, MinSigma, MaxSigma),
		checkRange("threshold", p.Threshold, 0, 1),
		checkRange("balloon", p.Balloon, -MaxBalloon, MaxBalloon),
		checkRange("smoothing", p.Smoothing, 0, MaxSmoothing),
		checkRange("iterations", p.Iterations, 0, MaxIterations),
	)
}

func checkRange[T int | float64](name string, value, low, high T) error {
	if value >= low && value <= high { // false for NaN
		return nil
	}
	return fmt.Errorf("%s must be from %.10g to %.10g, not %v", name, float64(low), float64(high), value)
}

// edgeValue is the inverse Gaussian gradient of one pixel.
//
// Here and elsewhere, float64(a*b) keeps the compiler from fusing a multiply
// and an add, which would round differently from one processor to the next.
func edgeValue(alpha, magnitude float64) float64 {
	return 1 / math.Sqrt(1+float64(alpha*magnitude))
}
