// Package tee images a heart as an echocardiography probe would: it finds a
// standard view's plane, labels the slice, and draws a picture of it.
package tee

import (
	"cmp"
	_ "embed" // for the standard views
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/inference/synth/heart"
)

// View says how to find a plane in any heart, and what it must show. docs/synthesis.md explains the fields.
type View struct {
	Name        string             `toml:"name"`
	Title       string             `toml:"title"`
	Number      int                `toml:"number"` // in the 2013 ASE/SCA guideline, or 0
	Probe       string             `toml:"probe"`
	Through     []Point            `toml:"through"`
	Across      []Point            `toml:"across"`
	From        Point              `toml:"from"` // the probe, if it does not lie against the heart
	Aim         Point              `toml:"aim"`
	LeftToRight []Point            `toml:"left_to_right"`
	DepthMM     float64            `toml:"depth_mm"`
	GapMM       float64            `toml:"gap_mm"` // from the probe to the heart, if not the window's own
	Cone        [2]float64         `toml:"cone"`   // the range of its angle, if not a TEE probe's
	Shows       []heart.Part       `toml:"shows"`
	LeastMM2    map[string]float64 `toml:"least_mm2"` // by the key of a structure in Shows
	Hides       []heart.Part       `toml:"hides"`
}

// A probe's window is a landmark, and the tissue between it and the heart in millimetres.
type window struct {
	landmark string
	gap      float64
}

var windows = map[string]window{"oesophagus": {heart.Oesophagus, 3}, "stomach": {heart.Stomach, 14}, "apex": {heart.Chest, 12}}

//go:embed views.toml
var standardViews string

// Views returns the standard views. The list is shared, and must not be changed.
var Views = sync.OnceValue(func() []View {
	views, err := ParseViews(standardViews)
	if err != nil {
		panic(err)
	}
	return views
})

// A name becomes part of file names.
var viewName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,39}$`)

// AllViews is the name that stands for every view.
const AllViews = "all"

// ParseViews reads the [[view]] tables of a TOML file.
func ParseViews(text string) ([]View, error) {
	var file struct {
		Views []View `toml:"view"`
	}
	keys, err := toml.Decode(text, &file)
	switch {
	case err != nil:
		return nil, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	case len(keys.Undecoded()) > 0:
		return nil, fmt.Errorf("%s is not a key of a [[view]]", keys.Undecoded()[0])
	case len(file.Views) == 0:
		return nil, errors.New("it has no [[view]]")
	}
	seen := map[string]bool{}
	for i := range file.Views {
		v := &file.Views[i]
		v.Probe = strings.ToLower(v.Probe)
		if err := v.validate(); err != nil {
			return nil, fmt.Errorf("view %q: %w", v.Name, err)
		}
		if seen[v.Name] {
			return nil, fmt.Errorf("two views are called %q", v.Name)
		}
		if seen[v.Name] = true; v.Title == "" {
			v.Title = v.Name
		}
	}
	return file.Views, nil
}

func (v *View) validate() error {
	const shallowest, deepest = 20, 300
	switch {
	case !viewName.MatchString(v.Name) || v.Name == AllViews:
		return fmt.Errorf("name must be up to 40 small letters, digits and hyphens, and not %q", AllViews)
	case windows[v.Probe] == window{}:
		return fmt.Errorf("probe %q is not oesophagus, stomach or apex", v.Probe)
	case (len(v.Through) != 3 || len(v.Across) != 0) && (len(v.Through) != 1 || len(v.Across) != 2):
		return errors.New("its plane needs three points in through, or one in through and two in across")
	case v.Aim == nil:
		return errors.New("aim needs a point")
	case len(v.LeftToRight) != 2:
		return errors.New("left_to_right needs two points")
	case !(v.DepthMM >= shallowest && v.DepthMM <= deepest):
		return fmt.Errorf("depth_mm %v is not from %d to %d", v.DepthMM, shallowest, deepest)
	case !(v.GapMM >= 0 && v.GapMM < v.DepthMM):
		return fmt.Errorf("gap_mm %v is not from 0 to depth_mm", v.GapMM)
	case ConeAngle.Check(v.cone()) != nil:
		return ConeAngle.Check(v.cone())
	case slices.ContainsFunc(v.Hides, func(p heart.Part) bool { return slices.Contains(v.Shows, p) }):
		return errors.New("a structure is in both shows and hides")
	case len(v.Shows) == 0:
		return errors.New("shows needs at least one structure")
	}
	for _, key := range slices.Sorted(maps.Keys(v.LeastMM2)) {
		if !slices.ContainsFunc(v.Shows, func(p heart.Part) bool { return p.Key() == key }) {
			return fmt.Errorf("least_mm2 names %q, which is not in shows", key)
		}
		if area := v.LeastMM2[key]; !(area > 0) || math.IsInf(area, 0) {
			return fmt.Errorf("least_mm2 of %s is %v, and not a positive number", key, area)
		}
	}
	return nil
}

// cone is the range of the cone's angle when the user has chosen none.
func (v View) cone() Range { return cmp.Or(Range{v.Cone[0], v.Cone[1]}, Range{84, 96}) }

// Point is a weighted mean of landmarks, written like "mv" or "2 apex + mv".
type Point []term

type term struct {
	weight   float64
	landmark string
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Point) UnmarshalText(text []byte) error {
	*p = nil
	for part := range strings.SplitSeq(strings.ToLower(string(text)), "+") {
		words := strings.Fields(strings.ReplaceAll(part, "*", " "))
		if len(words) == 1 {
			words = []string{"1", words[0]}
		}
		if len(words) != 2 {
			return fmt.Errorf(`%q is not a point like "mv" or "2 apex + mv"`, text)
		}
		weight, err := strconv.ParseFloat(words[0], 64)
		if err != nil || !(weight > 0) || math.IsInf(weight, 0) {
			return fmt.Errorf("weight %q is not a positive number", words[0])
		}
		if names := heart.LandmarkNames(); !slices.Contains(names, words[1]) {
			return fmt.Errorf("%q is none of the landmarks %s", words[1], strings.Join(names, ", "))
		}
		*p = append(*p, term{weight, words[1]})
	}
	return nil
}

// In finds the point in a heart.
func (p Point) In(h *heart.Heart) (r3.Vec, error) {
	var sum r3.Vec
	total := 0.0
	for _, t := range p {
		place, err := h.Landmark(t.landmark)
		if err != nil {
			return r3.Vec{}, err
		}
		sum, total = r3.Add(sum, r3.Scale(t.weight, place)), total+t.weight
	}
	return r3.Scale(1/total, sum), nil
}
