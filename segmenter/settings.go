package segmenter

import "slices"

// Setting names one of the numbers in Params, in flags, sweeps and files.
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

	ReferenceSize Setting = "reference-size"
)

// Spec is all that is known of a setting. Its flag, slider, sweep, range check and default are made from it.
type Spec struct {
	Setting      Setting
	Title, Usage string // its name in the window, and what it does
	Default      float64
	Low, High    float64 // the valid range
	Slider       Scale
	Sweep        string // values worth sweeping, as FROM:TO:COUNT[:log]

	scales bool // with the image's side, if there is a reference size

	// Its field is a number or a count. auto is nil unless it can be found from the image.
	number func(*Params) *float64
	count  func(*Params) *int
	auto   func(*Params) *bool
}

// Scale is the useful part of a setting's range.
type Scale struct {
	Low, High, Step float64
	Logarithmic     bool
}

var specs = []Spec{
	{
		Setting: Alpha, Title: "Alpha", Usage: "higher values stop the contour at fainter edges",
		Default: 100, High: 1_000_000, Slider: Scale{1, 10_000, 1, true}, Sweep: "10:1000:10:log", scales: true,
		number: func(p *Params) *float64 { return &p.Alpha },
	},
	{
		Setting: Sigma, Title: "Sigma", Usage: "higher values blur away speckle, and corners",
		Default: 1.5, Low: 0.01, High: 30, Slider: Scale{0.3, 10, 0.1, false}, Sweep: "0.5:5:10", scales: true,
		number: func(p *Params) *float64 { return &p.Sigma },
	},
	{
		Setting: Threshold, Title: "Threshold", Usage: "edge-map value below which the balloon stops",
		Default: 0.7, High: 1, Slider: Scale{0, 1, 0.01, false}, Sweep: "0.45:0.9:10",
		number: func(p *Params) *float64 { return &p.Threshold },
		auto:   func(p *Params) *bool { return &p.AutoThreshold },
	},
	{
		Setting: Balloon, Title: "Balloon", Usage: "positive grows the contour, negative shrinks it",
		Default: 1, Low: -100, High: 100, Slider: Scale{-2, 2, 0.1, false}, Sweep: "0.8:1.7:10",
		number: func(p *Params) *float64 { return &p.Balloon },
	},
	{
		Setting: Smoothing, Title: "Smoothing", Usage: "smoothing passes per iteration",
		Default: 1, High: 10, Slider: Scale{0, 5, 1, false}, Sweep: "0:4:5",
		count: func(p *Params) *int { return &p.Smoothing },
	},
	{
		Setting: Iterations, Title: "Iterations", Usage: "the balloon moves the contour one pixel in each",
		Default: 100, High: 10_000, Slider: Scale{0, 500, 1, false}, Sweep: "25:250:10", scales: true,
		count: func(p *Params) *int { return &p.Iterations },
		auto:  func(p *Params) *bool { return &p.AutoIterations },
	},
	{
		Setting: Radius, Title: "Radius", Usage: "radius of the disk at each seed, in pixels",
		Default: 5, Low: 0.5, High: 10_000, Slider: Scale{1, 150, 1, false}, Sweep: "2:20:10", scales: true,
		number: func(p *Params) *float64 { return &p.Radius },
	},
	{
		Setting: ReferenceSize, Title: "Ref. size", Usage: "scale the settings from a square image of this side to the scan; 0 takes them in pixels",
		High: 16_384, Slider: Scale{0, 1024, 64, false}, Sweep: "128:512:4",
		count: func(p *Params) *int { return &p.ReferenceSize },
	},
}

// Settings lists every setting.
func Settings() []Setting {
	settings := make([]Setting, len(specs))
	for i, spec := range specs {
		settings[i] = spec.Setting
	}
	return settings
}

// Spec describes a setting, which must be one of Settings.
func (s Setting) Spec() Spec {
	return specs[slices.IndexFunc(specs, func(spec Spec) bool { return spec.Setting == s })]
}

func (s Setting) String() string { return string(s) }

// Title is the setting's name in the window.
func (s Setting) Title() string { return s.Spec().Title }

// HasAuto reports whether the setting can be found from the image.
func (s Spec) HasAuto() bool { return s.auto != nil }
