package measure

import (
	"fmt"
	"image"
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/spatial/r2"
)

// Degrees is an angle from 0 to 180.
type Degrees float64

func (d Degrees) String() string { return fmt.Sprintf("%.1f°", float64(d)) }

// between is the step from one pixel to another, in the units of a pixel's size.
func between(from, to image.Point, size r2.Vec) r2.Vec {
	return r2.Vec{X: float64(to.X-from.X) * size.X, Y: float64(to.Y-from.Y) * size.Y}
}

// Angle measures at a vertex as it is in the body, whatever the shape of the pixels.
func Angle(from, vertex, to image.Point, calibration Calibration) Degrees {
	size, _ := calibration.scale(from, vertex, to)
	a, b := between(vertex, from, size), between(vertex, to, size)
	return Degrees(math.Abs(math.Atan2(r2.Cross(a, b), r2.Dot(a, b))) * 180 / math.Pi)
}

// Ellipse is the size of one.
type Ellipse struct {
	Unit      string  `json:"unit"`
	LongAxis  float64 `json:"long_axis"`
	ShortAxis float64 `json:"short_axis"`
	Area      float64 `json:"area"`
	Perimeter float64 `json:"perimeter"`

	// First and Second are its half axes in pixels, the first being the one that was given.
	First, Second r2.Vec `json:"-"`
}

func (e Ellipse) String() string {
	return fmt.Sprintf("%.1f × %.1f %s, %.1f %[3]s², perimeter %.1[5]f %[3]s", e.LongAxis, e.ShortAxis, e.Unit, e.Area, e.Perimeter)
}

// EllipseThrough measures the ellipse that has an axis from one pixel to another, and reaches as far from that axis as a third.
func EllipseThrough(from, to, third image.Point, calibration Calibration) Ellipse {
	size, unit := calibration.scale(from, to, third)
	first := r2.Scale(0.5, between(from, to, size))
	if first == (r2.Vec{}) {
		return Ellipse{Unit: unit}
	}
	across := r2.Unit(r2.Vec{X: -first.Y, Y: first.X})
	second := r2.Scale(r2.Dot(across, between(from, third, size)), across)
	a, b := max(r2.Norm(first), r2.Norm(second)), min(r2.Norm(first), r2.Norm(second))
	inPixels := func(v r2.Vec) r2.Vec { return r2.Vec{X: v.X / size.X, Y: v.Y / size.Y} }
	return Ellipse{unit, 2 * a, 2 * b, math.Pi * a * b, 4 * a * mathext.CompleteE(1-b*b/(a*a)), inPixels(first), inPixels(second)}
}
