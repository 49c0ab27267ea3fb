// Package viewport shows one or two pictures under one camera, with an overlay, and reports the pointer.
package viewport

import (
	"image"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/session"
	"sonolens/viewer"
)

const (
	gap = 2
	// stackingGain is how much larger the pictures must come out for one to go above the other.
	stackingGain = 1.25
	// crispZoom is the magnification from which pixels are shown as squares.
	crispZoom = 4
)

// Subject is what a viewport shows.
type Subject interface {
	Panes() []session.Pane
	Area() image.Rectangle // the part of them that Fit shows
	Aspect() float64       // of their pixels
	Overlay() viewer.Overlay
}

// Pointed is a subject that the pointer acts on. On any other, every button pans.
type Pointed interface {
	Press(session.Pointer)
	Move(session.Pointer)
	Release()
	Leave()
}

// Viewport is the panes and their camera, whose view pixels are Fyne's units.
type Viewport struct {
	Content *fyne.Container
	// Panning makes the left button pan, as the middle one always does.
	Panning bool
	// OnMoved, if set, is called when the camera has.
	OnMoved func()

	subject     Subject
	pointed     Pointed // nil unless the subject is
	area        image.Rectangle
	panes       [2]*pane
	size        image.Point // of the pictures
	camera      viewer.Camera
	fitted      bool // the camera follows the window's size until the user moves it
	brushRadius float64
	hovered     *pane
	pointer     r2.Vec

	overlay      *image.RGBA // drawn once and shown on both panes
	overlayFresh bool
	density      float64 // screen pixels to a unit
}

// New returns an empty viewport.
func New(subject Subject) *Viewport {
	v := &Viewport{subject: subject, camera: viewer.Camera{Zoom: 1}, fitted: true, density: 1}
	v.pointed, _ = subject.(Pointed)
	v.panes = [2]*pane{newPane(v), newPane(v)}
	v.Content = container.New(sideBySide{v}, v.panes[0], v.panes[1])
	return v
}

type sideBySide struct{ v *Viewport }

func (sideBySide) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(150, 150) }

func (l sideBySide) Layout(panes []fyne.CanvasObject, size fyne.Size) {
	var offset fyne.Position // of the second pane
	if panes[1].Visible() {
		beside, above := fyne.NewSize(float32(int(size.Width-gap)/2), size.Height), fyne.NewSize(size.Width, float32(int(size.Height-gap)/2))
		if size, offset = beside, fyne.NewPos(beside.Width+gap, 0); l.v.zoomIn(above) > stackingGain*l.v.zoomIn(beside) {
			size, offset = above, fyne.NewPos(0, above.Height+gap)
		}
	}
	if size == panes[0].Size() && size == panes[1].Size() {
		return
	}
	shift := r2.Scale(0.5, r2.Sub(vec(fyne.Position{X: size.Width, Y: size.Height}), l.v.viewSize()))
	panes[1].Move(offset)
	for _, pane := range panes {
		pane.Resize(size)
	}
	if l.v.fitted {
		l.v.Fit()
	} else {
		l.v.setCamera(l.v.camera.Panned(shift))
	}
}

// zoomIn is the zoom that would fit the scan in a pane of some size.
func (v *Viewport) zoomIn(size fyne.Size) float64 {
	if v.area.Empty() {
		return 1
	}
	return viewer.Fit(v.area, v.subject.Aspect(), r2.Vec{X: float64(size.Width), Y: float64(size.Height)}).Zoom
}

func vec(p fyne.Position) r2.Vec      { return r2.Vec{X: float64(p.X), Y: float64(p.Y)} }
func position(v r2.Vec) fyne.Position { return fyne.NewPos(float32(v.X), float32(v.Y)) }

func (v *Viewport) viewSize() r2.Vec {
	size := v.panes[0].Size()
	return r2.Vec{X: float64(size.Width), Y: float64(size.Height)}
}

// Show is ShowPictures for a subject that may be another than the last.
func (v *Viewport) Show(subject Subject) {
	if subject != v.subject {
		v.subject, v.size = subject, image.Point{}
		v.pointed, _ = subject.(Pointed)
	}
	v.ShowPictures()
}

// ShowPictures takes the subject's panes afresh.
func (v *Viewport) ShowPictures() {
	contents := v.subject.Panes()
	if contents == nil { // a case is loading; keeping the layout spares a flicker
		v.panes[0].show(session.Pane{})
		v.panes[1].show(session.Pane{})
		return
	}
	if two := len(contents) == 2; two != v.panes[1].Visible() {
		v.panes[1].Hidden = !two
		v.Content.Layout.Layout(v.Content.Objects, v.Content.Size())
	}
	for i, content := range contents {
		v.panes[i].show(content)
		if content.Picture != nil && (content.Picture.Rect.Max != v.size || v.subject.Aspect() != v.camera.Aspect || v.subject.Area() != v.area) {
			v.size, v.area = content.Picture.Rect.Max, v.subject.Area()
			v.Content.Layout.Layout(v.Content.Objects, v.Content.Size())
			v.Fit()
		}
	}
}

// ShowOverlay has the overlay drawn again for the next frame, however often it is called before then.
func (v *Viewport) ShowOverlay() {
	v.overlayFresh = false
	for _, p := range v.panes {
		p.overlay.Refresh()
	}
}

// drawOverlay is called by the painter with a pane's size in screen pixels.
func (v *Viewport) drawOverlay(width, height int) image.Image {
	if bounds := image.Rect(0, 0, width, height); v.overlay == nil || v.overlay.Rect != bounds {
		v.overlay, v.overlayFresh = image.NewRGBA(bounds), false
	}
	if !v.overlayFresh && width > 0 {
		clear(v.overlay.Pix)
		v.density = float64(width) / v.viewSize().X
		v.subject.Overlay().Draw(v.overlay, v.camera.Denser(v.density), v.density)
		v.overlayFresh = true
	}
	return v.overlay
}

// Fit shows the scan, and keeps doing so as the window changes.
func (v *Viewport) Fit() {
	if v.size != (image.Point{}) {
		v.setCamera(viewer.Fit(v.area, v.subject.Aspect(), v.viewSize()))
	}
	v.fitted = true
}

// ActualSize shows one image pixel on each screen pixel.
func (v *Viewport) ActualSize() {
	v.Zoom(1 / (v.density * v.camera.Zoom))
	origin := r2.Scale(v.density, v.camera.Origin)
	v.setCamera(v.camera.Panned(r2.Scale(1/v.density, r2.Sub(r2.Vec{X: math.Round(origin.X), Y: math.Round(origin.Y)}, origin))))
}

// Magnification is the screen's pixels across one of the image's.
func (v *Viewport) Magnification() float64 {
	if surface := fyne.CurrentApp().Driver().CanvasForObject(v.Content); surface != nil {
		pixels, _ := surface.PixelCoordinateForPosition(fyne.NewPos(1000, 0))
		return v.camera.Zoom * float64(pixels) / 1000
	}
	return v.camera.Zoom
}

// Zoom magnifies about the middle of the view.
func (v *Viewport) Zoom(factor float64) {
	v.setCamera(v.camera.Zoomed(factor, r2.Scale(0.5, v.viewSize())))
}

func (v *Viewport) setCamera(camera viewer.Camera) {
	v.camera, v.fitted = camera, false
	for _, p := range v.panes {
		p.place()
	}
	v.ShowOverlay()
	if v.showCursors(); v.OnMoved != nil {
		v.OnMoved()
	}
}

// SetBrush shows a circle of this radius, in the image's pixels, at the pointer; 0 shows none.
func (v *Viewport) SetBrush(radius float64) {
	if radius != v.brushRadius {
		v.brushRadius = radius
		v.showCursors()
	}
}

func (v *Viewport) showCursors() {
	for _, p := range v.panes {
		p.showCursor()
	}
}

// Locate returns where a position in the image is in the window, on the first pane.
func (v *Viewport) Locate(inImage r2.Vec) fyne.Position {
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(v.panes[0]).Add(position(v.camera.ToView(inImage)))
}
