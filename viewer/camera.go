// Package viewer turns frames, masks and measurements into the pixels of a view.
package viewer

import (
	"cmp"
	"image"

	"gonum.org/v1/gonum/spatial/r2"
)

const (
	minZoom = 1.0 / 64
	maxZoom = 64
)

// Camera maps an image's positions to a view's pixels.
type Camera struct {
	Zoom   float64 // view pixels across an image pixel
	Aspect float64 // an image pixel's height over its width; 0 is square
	Origin r2.Vec  // where the image's corner is in the view
}

// Fit returns the camera that shows area whole and centred in a view of the given size.
func Fit(area image.Rectangle, aspect float64, view r2.Vec) Camera {
	c := Camera{Zoom: 1, Aspect: aspect}
	size := c.Extent(area.Size())
	c.Zoom = min(max(min(view.X/size.X, view.Y/size.Y), minZoom), maxZoom)
	return c.pinned(r2.Scale(0.5, r2.Add(Position(area.Min), Position(area.Max))), r2.Scale(0.5, view))
}

// Position is the top left corner of a pixel.
func Position(p image.Point) r2.Vec { return r2.Vec{X: float64(p.X), Y: float64(p.Y)} }

// Extent is the size in the view of so many pixels of the image.
func (c Camera) Extent(size image.Point) r2.Vec { return c.stretch(Position(size)) }

func (c Camera) stretch(v r2.Vec) r2.Vec {
	return r2.Vec{X: v.X * c.Zoom, Y: v.Y * c.Zoom * cmp.Or(c.Aspect, 1)}
}

// ToView maps a position in the image to the view.
func (c Camera) ToView(p r2.Vec) r2.Vec { return r2.Add(c.Origin, c.stretch(p)) }

// ToImage maps a position in the view to the image.
func (c Camera) ToImage(p r2.Vec) r2.Vec {
	offset, pixel := r2.Sub(p, c.Origin), c.Extent(image.Pt(1, 1))
	return r2.Vec{X: offset.X / pixel.X, Y: offset.Y / pixel.Y}
}

// Panned returns the camera with the image moved by a distance in the view.
func (c Camera) Panned(by r2.Vec) Camera {
	c.Origin = r2.Add(c.Origin, by)
	return c
}

// Zoomed returns the camera magnified by factor, with the view's position about staying in place.
func (c Camera) Zoomed(factor float64, about r2.Vec) Camera {
	under := c.ToImage(about)
	c.Zoom = min(max(c.Zoom*factor, minZoom), maxZoom)
	return c.pinned(under, about)
}

// Denser returns the camera for the same view with density pixels in place of each one.
func (c Camera) Denser(density float64) Camera {
	return Camera{c.Zoom * density, c.Aspect, r2.Scale(density, c.Origin)}
}

func (c Camera) pinned(inImage, inView r2.Vec) Camera {
	c.Origin = r2.Sub(inView, c.stretch(inImage))
	return c
}
