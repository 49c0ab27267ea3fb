package plots

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// roundTicks returns at most six ticks from 0 to the first that reaches top, in steps of 1, 2 or 5
// times a power of ten. gonum's default labels about three, too few to read a quartile from.
func roundTicks(top float64) plot.ConstantTicks {
	const maxSteps = 5
	step := math.Pow(10, math.Floor(math.Log10(top/maxSteps)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor*maxSteps >= top {
			step *= factor
			break
		}
	}
	var ticks plot.ConstantTicks
	for i := range int(math.Ceil(top/step)) + 1 {
		value := float64(i) * step
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 6, 64)})
	}
	return ticks
}
