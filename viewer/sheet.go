package viewer

import (
	"image"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
)

// Sheet is a view that is saved as a picture: panes side by side, each cut to an area and with the overlay drawn on it.
type Sheet struct {
	Panes    []image.Image // in the frame's coordinates; they need cover only Area
	Captions []string      // of the first panes; an empty one is left out
	Area     image.Rectangle
	Aspect   float64 // pixels that are not square are stretched along their longer side
	Overlay  Overlay
	// Warning goes in a banner under the panes. KeepsRoom leaves the banner's room even without one.
	Warning   string
	KeepsRoom bool
}

// Picture draws every part in its place, since a copy of a large scan's would take hundreds of megabytes.
func (s Sheet) Picture() *image.RGBA {
	camera := Camera{Zoom: max(1, 1/s.Aspect), Aspect: s.Aspect}.pinned(Position(s.Area.Min), r2.Vec{})
	size := mask.Pixel(r2.Add(camera.Extent(s.Area.Size()), r2.Vec{X: 0.5, Y: 0.5}))
	scale, banner := penScale(size), image.Rect(0, size.Y, len(s.Panes)*size.X, size.Y)
	if s.Warning != "" || s.KeepsRoom {
		banner.Max.Y += bannerHeight(scale)
	}
	picture := image.NewRGBA(image.Rectangle{Max: banner.Max})
	for i, pane := range s.Panes {
		view := partOf(picture, image.Rect(i*size.X, 0, (i+1)*size.X, size.Y))
		project(view, pane, camera)
		s.Overlay.Draw(view, camera, scale)
		if i < len(s.Captions) && s.Captions[i] != "" {
			pen{view, scale}.text(r2.Vec{X: 4 * scale, Y: 13 * scale}, s.Captions[i], SyntheticColor)
		}
	}
	if !banner.Empty() {
		pen{partOf(picture, banner), scale}.banner(s.Warning)
	}
	return picture
}

// partOf shares a picture's pixels, with its origin at the part's corner.
func partOf(picture *image.RGBA, part image.Rectangle) *image.RGBA {
	return &image.RGBA{Pix: picture.Pix[picture.PixOffset(part.Min.X, part.Min.Y):], Stride: picture.Stride, Rect: image.Rectangle{Max: part.Size()}}
}
