package pipeline

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
	"sonolens/viewer/measure"
)

// Measure returns a measure.Length, Ellipse or Degrees, for a caliper whose kind measures.
func Measure(c annotation.Caliper, scale measure.Calibration) fmt.Stringer {
	from, to, third := c.From.Pixel(), c.To.Pixel(), c.Third.Pixel()
	switch c.Kind {
	case annotation.Ellipse:
		return measure.EllipseThrough(from, to, third, scale)
	case annotation.Angle:
		return measure.Angle(from, to, third, scale)
	}
	return measure.Distance(from, to, scale)
}

// CaliperLines draws a caliper with its value or its text.
func CaliperLines(c annotation.Caliper, scale measure.Calibration) []viewer.Line {
	from, to, third := mask.Centre(c.From.Pixel()), mask.Centre(c.To.Pixel()), mask.Centre(c.Third.Pixel())
	line := viewer.Line{Points: []r2.Vec{from, to}, Color: CaliperColor, Dots: true, Label: c.Text}
	if c.Kind.Measures() {
		line.Label = Measure(c, scale).String()
	}
	switch c.Kind {
	case annotation.Arrow:
		line.Dots, line.Arrow = false, true
	case annotation.Angle:
		line.Points = append(line.Points, third)
	case annotation.Ellipse:
		e := measure.EllipseThrough(c.From.Pixel(), c.To.Pixel(), c.Third.Pixel(), scale)
		rim := viewer.Circle(r2.Vec{}, 1)
		for i, unit := range rim {
			rim[i] = r2.Add(r2.Scale(0.5, r2.Add(from, to)), r2.Add(r2.Scale(unit.X, e.First), r2.Scale(unit.Y, e.Second)))
		}
		line.Label = fmt.Sprintf("%.1f × %.1f %s", e.LongAxis, e.ShortAxis, e.Unit)
		return []viewer.Line{{Points: rim, Color: CaliperColor}, {Points: []r2.Vec{third}, Color: CaliperColor, Dots: true}, line}
	}
	return []viewer.Line{line}
}
