package tee

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"sonolens/inference/synth/heart"
)

// Setting is one of the numbers that vary from picture to picture.
type Setting int

// The settings. Those before Noise move the labels too.
const (
	Rotation Setting = iota
	Tilt
	ConeAngle
	Depth
	Standoff
	Slide
	Swing
	Phase
	Contraction
	Hypertrophy
	Tenting
	Noise
	Grain
	Blur
	Shadow
	NearField
	Spots
	Surround
	Black
	White
	Clutter
	Gain
	DynamicRange
	SettingCount
)

// Range is the values from Low to High.
type Range struct{ Low, High float64 }

// Description is what users are told about a setting.
type Description struct {
	Name, Usage     string
	Default, Limits Range
}

var descriptions = [SettingCount]Description{
	Rotation:     {"rotation", "rotation about the beam, in degrees", Range{-18, 18}, Range{-45, 45}},
	Tilt:         {"tilt", "tilt out of the plane, in degrees", Range{-18, 18}, Range{-45, 45}},
	ConeAngle:    {"cone", "angle of the cone, in degrees; 0 is the view's own", Range{}, Range{30, 150}},
	Depth:        {"depth", "depth, as a multiple of the view's own", Range{0.85, 1.3}, Range{0.5, 2}},
	Standoff:     {"standoff", "gap to the heart, as a multiple of the view's own", Range{0.55, 1.45}, Range{0.2, 3}},
	Slide:        {"slide", "the probe's slide within the plane, in degrees", Range{-6, 6}, Range{-30, 30}},
	Swing:        {"swing", "the beam's swing within the plane, in degrees", Range{-6, 6}, Range{-30, 30}},
	Phase:        {"phase", "phase: 0 and 2 are end-diastole, 1 is end-systole", Range{0, heart.EndSystole}, Range{0, heart.EndDiastole}},
	Contraction:  {"contraction", "strength of the contraction; 1 is normal", Range{0.55, 1.35}, Range{0, 1.6}},
	Hypertrophy:  {"hypertrophy", "extra thickness of the LV wall, in millimetres", Range{-1.5, 6}, Range{-3, 10}},
	Tenting:      {"tenting", "tenting of the shut leaflets, in millimetres", Range{3, 14}, Range{0, 20}},
	Noise:        {"noise", "strength of the coarse mottling", Range{0.1, 0.3}, Range{0, 1}},
	Grain:        {"grain", "strength of the fine noise", Range{0.08, 0.22}, Range{0, 1}},
	Blur:         {"blur", "blur in millimetres", Range{0.5, 1.1}, Range{0, 4}},
	Shadow:       {"shadow", "darkness of a shadow along the beam", Range{0, 0.7}, Range{0, 1}},
	NearField:    {"near-field", "darkening next to the probe", Range{0, 0.6}, Range{0, 1}},
	Spots:        {"spots", "strength of bright and dark spots", Range{0, 0.4}, Range{0, 1}},
	Surround:     {"surround", "brightness around the heart; a wall has 1", Range{0.3, 0.7}, Range{0, 2}},
	Black:        {"black", "the darkest grey in the cone", Range{5, 30}, Range{0, 100}},
	White:        {"white", "the brightest grey", Range{230, 250}, Range{120, 255}},
	Clutter:      {"clutter", "haze in the cavities, in decibels above the usual", Range{-4, 4}, Range{-30, 15}},
	Gain:         {"gain", "the scanner's gain, in decibels", Range{-5, 5}, Range{-20, 20}},
	DynamicRange: {"dynamic-range", "decibels from black to white", Range{35, 56}, Range{20, 120}},
}

// angles turn the probe away from a view's own plane and beam.
var angles = []Setting{Rotation, Tilt, Slide, Swing}

// Describe returns the setting's name, meaning and ranges.
func (s Setting) Describe() Description { return descriptions[s] }

func (s Setting) String() string { return descriptions[s].Name }

// Check refuses a range that is backwards or beyond the setting's limits.
func (s Setting) Check(r Range) error {
	if s == ConeAngle && r == (Range{}) {
		return nil
	}
	if limits := descriptions[s].Limits; !(limits.Low <= r.Low && r.Low <= r.High && r.High <= limits.High) {
		return fmt.Errorf("%s %v must run from low to high, between %v and %v", s, r, limits.Low, limits.High)
	}
	return nil
}

// ParseRange reads "LO,HI", or one number for both.
func ParseRange(text string) (Range, error) {
	low, high, two := strings.Cut(text, ",")
	if !two {
		high = low
	}
	a, errLow := strconv.ParseFloat(strings.TrimSpace(low), 64)
	b, errHigh := strconv.ParseFloat(strings.TrimSpace(high), 64)
	if errLow != nil || errHigh != nil {
		return Range{}, errors.New("it must be LO,HI or one number")
	}
	return Range{a, b}, nil
}

func (r Range) String() string { return fmt.Sprintf("%v,%v", r.Low, r.High) }

func (r Range) middle() float64 { return (r.Low + r.High) / 2 }

// Params are one picture's settings.
type Params [SettingCount]float64

// Beat is the state of the heart.
func (p Params) Beat() heart.Beat {
	return heart.Beat{Phase: p[Phase], Strength: p[Contraction], Hypertrophy: p[Hypertrophy], Tenting: p[Tenting]}
}

// Ranges are what Params are drawn from.
type Ranges [SettingCount]Range

// DefaultRanges has the paper's tilts and greys, and the spread of sizes and places in CAMUS's training patients.
func DefaultRanges() (ranges Ranges) {
	for s := range ranges {
		ranges[s] = descriptions[s].Default
	}
	return ranges
}

// Validate names the first range that fails Check.
func (r Ranges) Validate() error {
	for s := range SettingCount {
		if err := s.Check(r[s]); err != nil {
			return err
		}
	}
	return nil
}

// Middle returns the middle of every range.
func (r Ranges) Middle() (p Params) {
	for s := range p {
		p[s] = r[s].middle()
	}
	return p
}

// Draw picks each setting evenly from its range, except the probe's angles:
// they are normal, and clipped at the range's ends, which lie two standard deviations out.
func (r Ranges) Draw(random *rand.Rand) (p Params) {
	for s := range SettingCount {
		share := random.Float64()
		if slices.Contains(angles, s) {
			share = 0.5 + random.NormFloat64()/4
		}
		// Rounded, so that the table of a data set holds the very value.
		p[s] = min(max(math.Round((r[s].Low+share*(r[s].High-r[s].Low))*1000)/1000, r[s].Low), r[s].High)
	}
	return p
}

// Acquire draws settings and cuts the heart. Like a sonographer, it tries again,
// ever closer to the middle of the angles' ranges, while the slice lacks one of the view's structures or has an unwanted one, or the probe lies in a vessel.
func (v View) Acquire(h *heart.Heart, ranges Ranges, size int, random *rand.Rand) (*Slice, Params, error) {
	return v.acquire(h, ranges, size, random, func(s *Slice, _ Params) bool { return len(v.Missing(s))+len(v.Unwanted(s)) == 0 })
}

func (v View) acquire(h *heart.Heart, ranges Ranges, size int, random *rand.Rand, good func(*Slice, Params) bool) (*Slice, Params, error) {
	// In some hearts the middle of the ranges is itself at fault, so each round starts wide again.
	const attempts, round, narrowing = 36, 12, 0.82
	ranges[ConeAngle] = cmp.Or(ranges[ConeAngle], v.cone())
	widest := ranges
	for attempt := 1; ; attempt++ {
		params := ranges.Draw(random)
		slice, err := v.Cut(h, params, size)
		if err != nil || attempt == attempts || !slice.startsInBlood() && good(slice, params) {
			return slice, params, err
		}
		for _, angle := range angles {
			inset := (ranges[angle].High - ranges[angle].Low) * (1 - narrowing) / 2
			ranges[angle] = Range{ranges[angle].Low + inset, ranges[angle].High - inset}
		}
		if attempt%round == 0 {
			ranges = widest
		}
	}
}
