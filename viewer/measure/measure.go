// Package measure gives distances and the sizes of lesions, in millimetres where the scale is known.
package measure

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
)

// Calibration gives the size of a pixel where all the points are, if one scale covers them.
// Otherwise it gives zeros, or the pixel's shape with a width of 1.
type Calibration func(points ...image.Point) (mmX, mmY float64, ok bool)

// scale is the size of a pixel and its unit, which is the pixel's width without a calibration.
func (c Calibration) scale(points ...image.Point) (r2.Vec, string) {
	if x, y, ok := c(points...); ok {
		return r2.Vec{X: x, Y: y}, "mm"
	} else if x > 0 {
		return r2.Vec{X: x, Y: y}, "px"
	}
	return r2.Vec{X: 1, Y: 1}, "px"
}

// Aspect is the height over the width of a pixel in the middle of area. It is 1 if that
// is unknown, within 2% of square, or too far from it to be a scan's.
func (c Calibration) Aspect(area image.Rectangle) float64 {
	size, _ := c.scale(area.Min.Add(area.Max).Div(2))
	if ratio := max(size.X, size.Y) / min(size.X, size.Y); ratio < 1.02 || ratio > 10 {
		return 1
	}
	return size.Y / size.X
}

// Length is a distance in "mm" or "px".
type Length struct {
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

func (l Length) String() string { return fmt.Sprintf("%.1f %s", l.Value, l.Unit) }

// Distance measures from one pixel to another.
func Distance(from, to image.Point, calibration Calibration) Length {
	size, unit := calibration.scale(from, to)
	return Length{math.Hypot(float64(to.X-from.X)*size.X, float64(to.Y-from.Y)*size.Y), unit}
}

// Lesion is the size of one connected piece of a mask.
type Lesion struct {
	Unit         string  `json:"unit"`
	Area         float64 `json:"area"`
	LongAxis     float64 `json:"long_axis"`      // the greatest distance across it
	ShortAxis    float64 `json:"short_axis"`     // its extent at right angles to that
	DepthToWidth float64 `json:"depth_to_width"` // above 1, it is taller than wide
}

func (l Lesion) String() string {
	decimals := 1
	if l.Area >= 1000 {
		decimals = 0
	}
	return fmt.Sprintf("%.1f × %.1f %s, %.*f %s², depth/width %.2f", l.LongAxis, l.ShortAxis, l.Unit, decimals, l.Area, l.Unit, l.DepthToWidth)
}

// Piece measures one piece to the outer edges of its pixels.
func Piece(piece mask.Piece, calibration Calibration) Lesion {
	bounds := piece.Bounds()
	size, unit := calibration.scale(bounds.Min, bounds.Max.Sub(image.Pt(1, 1)))
	var corners []r2.Vec
	for _, run := range piece {
		for _, corner := range []image.Point{{run.X0, run.Y}, {run.X1, run.Y}, {run.X0, run.Y + 1}, {run.X1, run.Y + 1}} {
			corners = append(corners, r2.Vec{X: float64(corner.X) * size.X, Y: float64(corner.Y) * size.Y})
		}
	}
	hull := convexHull(corners)
	var long r2.Vec
	for i, a := range hull {
		for _, b := range hull[:i] {
			if across := r2.Sub(a, b); r2.Norm2(across) > r2.Norm2(long) {
				long = across
			}
		}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, corner := range hull {
		side := r2.Cross(r2.Unit(long), corner)
		low, high = min(low, side), max(high, side)
	}
	return Lesion{
		Unit:         unit,
		Area:         float64(piece.Area()) * size.X * size.Y,
		LongAxis:     r2.Norm(long),
		ShortAxis:    high - low,
		DepthToWidth: float64(bounds.Dy()) * size.Y / (float64(bounds.Dx()) * size.X),
	}
}

// convexHull is Andrew's monotone chain. It reorders points.
func convexHull(points []r2.Vec) []r2.Vec {
	slices.SortFunc(points, func(a, b r2.Vec) int { return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X)) })
	var hull []r2.Vec
	for range 2 {
		start := len(hull)
		for _, point := range points {
			for n := len(hull); n >= start+2 && r2.Cross(r2.Sub(hull[n-1], hull[n-2]), r2.Sub(point, hull[n-2])) <= 0; n-- {
				hull = hull[:n-1]
			}
			hull = append(hull, point)
		}
		hull = hull[:len(hull)-1]
		slices.Reverse(points)
	}
	return hull
}
