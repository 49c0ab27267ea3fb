// Package viewer turns frames, masks and measurements into the pixels of a view.
package viewer

import (
	"image"

	"gonum.org/v1/gonum/spatial/r2"
)

const (
	minZoom = 1.0 / 64
	maxZoom = 64
)

// Camera maps an image's positions to a view's pixels.
type Camera struct {
	Zoom   float64 // view pixels per image pixel
	Origin r2.Vec  // where the image's corner is in the view
}

// Fit returns the camera that shows area whole and centred in a view of the given size.
func Fit(area image.Rectangle, view r2.Vec) Camera {
	zoom := min(max(min(view.X/float64(area.Dx()), view.Y/float64(area.Dy())), minZoom), maxZoom)
	centre := r2.Scale(0.5, r2.Add(Position(area.Min), Position(area.Max)))
	return Camera{zoom, r2.Sub(r2.Scale(0.5, view), r2.Scale(zoom, centre))}
}

// Position is the top left corner of a pixel.
func Position(p image.Point) r2.Vec { return r2.Vec{X: float64(p.X), Y: float64(p.Y)} }

// ToView maps a position in the image to the view.
func (c Camera) ToView(p r2.Vec) r2.Vec { return r2.Add(c.Origin, r2.Scale(c.Zoom, p)) }

// ToImage maps a position in the view to the image.
func (c Camera) ToImage(p r2.Vec) r2.Vec { return r2.Scale(1/c.Zoom, r2.Sub(p, c.Origin)) }

// Panned returns the camera with the image moved by a distance in the view.
func (c Camera) Panned(by r2.Vec) Camera { return Camera{c.Zoom, r2.Add(c.Origin, by)} }

// Zoomed returns the camera magnified by factor, with the view's position about staying in place.
func (c Camera) Zoomed(factor float64, about r2.Vec) Camera {
	zoom := min(max(c.Zoom*factor, minZoom), maxZoom)
	return Camera{zoom, r2.Sub(about, r2.Scale(zoom, c.ToImage(about)))}
}
