package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"sonolens/app/annotation"
	"sonolens/segmenter"
)

// MaxCells is how many combinations of settings one sweep may have.
const MaxCells = 10_000

// Axis is the values that a sweep gives one setting, rising.
type Axis struct {
	Setting segmenter.Setting `json:"setting"`
	Values  []float64         `json:"values"`
}

// UsualAxes is ten alphas by ten sigmas.
func UsualAxes() (axes []Axis) {
	for _, setting := range []segmenter.Setting{segmenter.Alpha, segmenter.Sigma} {
		axis, _ := NewAxis(setting, setting.Spec().Sweep) // which are sound
		axes = append(axes, axis)
	}
	return axes
}

// ParseAxis reads "SETTING=VALUES", or "SETTING" for its usual values.
func ParseAxis(text string) (Axis, error) {
	name, values, given := strings.Cut(text, "=")
	setting, err := annotation.Parse(name, segmenter.Settings())
	if err != nil {
		return Axis{}, err
	}
	if !given {
		values = setting.Spec().Sweep
	}
	return NewAxis(setting, values)
}

// NewAxis reads a list such as "1,2,4", or COUNT values as "FROM:TO:COUNT", evenly spaced or with ":log" by equal factors.
func NewAxis(setting segmenter.Setting, text string) (Axis, error) {
	var values []float64
	var err error
	if strings.Contains(text, ":") {
		values, err = parseRange(text)
	} else {
		values, err = parseNumbers(strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }))
	}
	if err != nil {
		return Axis{}, fmt.Errorf("the values of %s must be a list such as 1,2,4 or a range FROM:TO:COUNT[:log]: %w", setting, err)
	}
	for i, value := range values {
		values[i] = segmenter.Params{}.With(setting, value).Get(setting) // a count is whole
	}
	slices.Sort(values)
	return Axis{setting, slices.Compact(values)}, nil
}

func parseNumbers(fields []string) ([]float64, error) {
	if len(fields) == 0 {
		return nil, errors.New("there are none")
	}
	numbers := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		if numbers[i], err = strconv.ParseFloat(strings.TrimSpace(field), 64); err != nil || math.IsNaN(numbers[i]) || math.IsInf(numbers[i], 0) {
			return nil, fmt.Errorf("%q is not a number", field)
		}
	}
	return numbers, nil
}

func parseRange(text string) ([]float64, error) {
	text, logarithmic := strings.CutSuffix(strings.TrimSpace(text), ":log")
	numbers, err := parseNumbers(strings.Split(text, ":"))
	switch {
	case err != nil:
		return nil, err
	case len(numbers) != 3 || numbers[2] != math.Round(numbers[2]) || numbers[2] < 2 || numbers[2] > MaxCells:
		return nil, fmt.Errorf("COUNT must be from 2 to %d", MaxCells)
	case logarithmic && min(numbers[0], numbers[1]) <= 0:
		return nil, errors.New("a log range must lie above 0")
	}
	// Few figures make a setting easy to type, and 0.7 is not 0.7000000000000001.
	values, figures := make([]float64, int(numbers[2])), 6
	if logarithmic {
		figures = 3
		floats.LogSpan(values, numbers[0], numbers[1])
	} else {
		floats.Span(values, numbers[0], numbers[1])
	}
	for i, value := range values {
		if values[i], _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', figures, 64), 64); math.Abs(value) < 1e-12 {
			values[i] = 0
		}
	}
	return values, nil
}

// Plan is what a sweep varies, and what it judges by. Its cells are numbered with the first axis changing fastest.
type Plan struct {
	Axes   []Axis `json:"axes"`
	Metric Metric `json:"metric"`
	// ReportOn is the split that Tune judges the best cell on.
	ReportOn string `json:"report_on,omitempty"`
}

func (p Plan) cells() int {
	count := 1
	for _, axis := range p.Axes {
		count = min(count*len(axis.Values), MaxCells+1)
	}
	return count
}

func (p Plan) settings() (settings []segmenter.Setting) {
	for _, axis := range p.Axes {
		settings = append(settings, axis.Setting)
	}
	return settings
}

func (p Plan) validate(base segmenter.Params) error {
	if len(p.Axes) == 0 || p.cells() == 0 || p.cells() > MaxCells {
		return fmt.Errorf("a sweep must vary a setting, and have from 1 to %d combinations", MaxCells)
	}
	for i, axis := range p.Axes {
		if !slices.Contains(segmenter.Settings(), axis.Setting) {
			return fmt.Errorf("%q is not a setting", axis.Setting)
		}
		if slices.Contains(p.settings()[:i], axis.Setting) {
			return fmt.Errorf("%s can be varied only once", axis.Setting)
		}
		for _, value := range axis.Values {
			if err := base.With(axis.Setting, value).Validate(); err != nil {
				return err
			}
		}
	}
	return nil
}

// params are base with one cell's values.
func (p Plan) params(base segmenter.Params, cell int) segmenter.Params {
	for _, axis := range p.Axes {
		base, cell = base.With(axis.Setting, axis.Values[cell%len(axis.Values)]), cell/len(axis.Values)
	}
	return base
}

// evolution is the cells that differ only in their iterations, which one run of the contour serves.
type evolution struct {
	params        segmenter.Params
	cells, counts []int
}

// evolutions orders the cells so that each sigma's gradients, and then each alpha's edge map, are made once.
func (p Plan) evolutions(base segmenter.Params) []evolution {
	var evolutions []evolution
	places := map[segmenter.Params]int{}
	for cell := range p.cells() {
		params := p.params(base, cell)
		shared := params.With(segmenter.Iterations, 0).WithAuto(segmenter.Iterations, params.AutoIterations)
		if _, known := places[shared]; !known {
			places[shared], evolutions = len(evolutions), append(evolutions, evolution{params: shared})
		}
		e := &evolutions[places[shared]]
		e.cells, e.counts = append(e.cells, cell), append(e.counts, params.Iterations)
	}
	slices.SortStableFunc(evolutions, func(a, b evolution) int {
		x, y := a.params, b.params
		return cmp.Or(cmp.Compare(x.Sigma, y.Sigma), cmp.Compare(x.Alpha, y.Alpha), cmp.Compare(x.Threshold, y.Threshold), cmp.Compare(x.Balloon, y.Balloon))
	})
	return evolutions
}
