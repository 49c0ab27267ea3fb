package plots

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// colourBarRoom is what a heat map leaves free at its right.
const colourBarRoom vg.Length = 52

// drawColourBar draws the scale to the right of the cells, with its values rising.
func (h HeatMap) drawColourBar(cells draw.Canvas, d *drawing) {
	const steps, gap, width = 64, 8, 11
	worst, best := h.extremes()
	if math.IsInf(worst, 0) {
		return
	}
	values := span{min(worst, best), max(worst, best)}
	left, height := cells.Max.X+gap, func(share float64) vg.Length { return cells.Min.Y + vg.Length(share)*cells.Size().Y }
	for step := range steps { // each reaches the top, so that no seam shows between two
		share := float64(step) / steps
		cells.SetColor(heat(goodness(values.low+(share+0.5/steps)*(values.high-values.low), worst, best)))
		cells.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: height(share)}, Max: vg.Point{X: left + width, Y: cells.Max.Y}}.Path())
	}
	style := textStyle(smallSize, d.Ink)
	style.YAlign = draw.YCenter
	mark := func(share float64, label string) {
		cells.StrokeLine2(draw.LineStyle{Color: d.Muted, Width: 0.5}, left+width, height(share), left+width+3, height(share))
		cells.FillText(style, vg.Point{X: left + width + 5, Y: height(share)}, label)
	}
	if worst == best {
		mark(0.5, brief(best))
		return
	}
	for _, tick := range values.ticks() {
		if share := (tick.Value - values.low) / (values.high - values.low); share >= 0 && share <= 1 {
			mark(share, tick.Label)
		}
	}
}
