package plots

import (
	"image"
	"math"
	"strconv"

	"gonum.org/v1/plot/vg"
)

// Spot is where a Point lies in a drawn picture.
type Spot struct {
	ID    int
	Label string
	Area  image.Rectangle // empty for a dot
}

// Spots are the places of all the points in a picture.
type Spots []Spot

// Near returns the spot that is nearest to a pixel, unless none is within reach.
func (spots Spots) Near(pixel image.Point, reach float64) (nearest Spot, found bool) {
	for _, spot := range spots {
		dx := max(spot.Area.Min.X-pixel.X, pixel.X-spot.Area.Max.X, 0)
		dy := max(spot.Area.Min.Y-pixel.Y, pixel.Y-spot.Area.Max.Y, 0)
		if distance := math.Hypot(float64(dx), float64(dy)); distance <= reach {
			nearest, found, reach = spot, true, distance
		}
	}
	return nearest, found
}

// drawing is one rendering of a figure.
type drawing struct {
	Theme
	toPixel func(vg.Point) image.Point // nil for a file, which has no spots
	spots   Spots
}

// mark records that a point was drawn between two corners.
func (d *drawing) mark(point Point, detail string, from, to vg.Point) {
	if d.toPixel != nil {
		area := image.Rectangle{Min: d.toPixel(from), Max: d.toPixel(to)}.Canon()
		d.spots = append(d.spots, Spot{ID: point.ID, Label: point.Name + ": " + detail, Area: area})
	}
}

// brief writes a value with two decimals, or fewer if it is large.
func brief(value float64) string {
	decimals := 2
	for limit := 10.0; decimals > 0 && math.Abs(value) >= limit; limit *= 10 {
		decimals--
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}
