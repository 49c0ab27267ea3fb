package plots

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// span is a range of values. The zero span holds 0.
type span struct{ low, high float64 }

// hold widens the span to the values that are not NaN.
func (s *span) hold(values ...float64) {
	for _, value := range values {
		if !math.IsNaN(value) {
			s.low, s.high = min(s.low, value), max(s.high, value)
		}
	}
}

// ticks cover the span in about five steps of 1, 2 or 5 times a power of ten.
// gonum's default labels about three, too few to read a quartile from.
func (s span) ticks() plot.ConstantTicks {
	const maxSteps = 5
	if s.high == s.low {
		s.high++
	}
	step := math.Pow(10, math.Floor(math.Log10((s.high-s.low)/maxSteps)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor*maxSteps >= s.high-s.low {
			step *= factor
			break
		}
	}
	var ticks plot.ConstantTicks
	for i := int(math.Floor(s.low / step)); i <= int(math.Ceil(s.high/step)); i++ {
		value := float64(i) * step
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 6, 64)})
	}
	return ticks
}

// scale makes an axis run from the span's first tick to its last.
func (s span) scale(axis *plot.Axis) {
	ticks := s.ticks()
	axis.Min, axis.Max, axis.Tick.Marker = ticks[0].Value, ticks[len(ticks)-1].Value, ticks
}

// nameSlots gives an axis one slot of width 1 for each name, and labels every nth.
func nameSlots(axis *plot.Axis, names []string, every int) {
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += every {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: names[i]})
	}
	axis.Min, axis.Max = -0.5, float64(len(names))-0.5
	axis.Tick.Marker, axis.Tick.Length, axis.Width = ticks, 0, 0
}
