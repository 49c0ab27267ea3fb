package viewer

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
)

// Overlay is what is drawn over the pictures, in the image's coordinates.
type Overlay struct {
	Shapes     []Shape
	Lines      []Line
	MMPerPixel float64 // across, for the scale bar; 0 for none
	Lens       *Lens
}

// Shape is a mask with its colours; a transparent one is left out.
type Shape struct {
	Mask          *mask.Mask
	Fill, Outline color.NRGBA
}

// Line is a path with an optional label at its end.
type Line struct {
	Points []r2.Vec
	Color  color.NRGBA
	Dots   bool // marks each point
	Arrow  bool // it has a head at its start
	Label  string
}

// Lens shows another picture of the same scene, magnified, around a position.
type Lens struct {
	Picture *image.RGBA
	Centre  r2.Vec
}

const (
	lensRadius = 110
	lensPower  = 2
)

var white = color.NRGBA{R: 255, G: 255, B: 255, A: 255}

// Draw lays the overlay on view at the view's own resolution, so its cost does not grow with the image.
// scale is the number of view pixels to a point, which sets the size of lines and text.
func (o Overlay) Draw(view *image.RGBA, camera Camera, scale float64) {
	p := pen{view, scale}
	for _, shape := range o.Shapes {
		p.shape(shape, camera)
	}
	for _, line := range o.Lines {
		p.path(line, camera)
	}
	if o.Lens != nil {
		o.drawLens(p, camera)
	}
	if o.MMPerPixel > 0 {
		p.scaleBar(o.MMPerPixel / camera.Zoom)
	}
}

func (p pen) shape(shape Shape, camera Camera) {
	nearest := func(corner image.Point) image.Point {
		return mask.Pixel(r2.Add(camera.ToView(Position(corner)), r2.Vec{X: 0.5, Y: 0.5}))
	}
	inView := func(r image.Rectangle) image.Rectangle {
		return image.Rectangle{Min: nearest(r.Min), Max: nearest(r.Max)}
	}
	// Only the shape's own part of the view is worked on, with room for its halo.
	part := inView(shape.Mask.Bounds()).Inset(-1).Intersect(p.view.Rect)
	if part.Empty() {
		return
	}
	p.view = partOf(p.view, part)
	shown := mask.New(part.Dx(), part.Dy())
	for run := range shape.Mask.Runs() {
		shown.Rectangle(inView(image.Rect(run.X0, run.Y, run.X1, run.Y+1)).Sub(part.Min), true)
	}
	if shape.Fill.A > 0 {
		p.paint(shown, shape.Fill)
	}
	if shape.Outline.A > 0 {
		width := max(int(1.5*p.scale+0.5), 1)
		p.paint(shown.Grow(1).Subtract(shown), halo)
		p.paint(shown.Clone().Subtract(shown.Shrink(width)), shape.Outline)
	}
}

func (p pen) path(line Line, camera Camera) {
	points := make([]r2.Vec, len(line.Points))
	for i, point := range line.Points {
		points[i] = camera.ToView(point)
	}
	p.line(points, 1.5, line.Color)
	if line.Arrow && points[0] != points[1] {
		shaft := r2.Add(points[0], r2.Scale(12*p.scale, r2.Unit(r2.Sub(points[1], points[0]))))
		p.line([]r2.Vec{r2.Rotate(shaft, 0.45, points[0]), points[0], r2.Rotate(shaft, -0.45, points[0])}, 1.5, line.Color)
	}
	for i := 0; line.Dots && i < len(points); i++ {
		p.line(points[i:i+1], 7, line.Color)
	}
	if line.Label != "" {
		p.text(r2.Add(points[len(points)-1], r2.Vec{X: 9 * p.scale}), line.Label, line.Color)
	}
}

func (o Overlay) drawLens(p pen, camera Camera) {
	radius := int(lensRadius * p.scale)
	middle := r2.Vec{X: float64(radius), Y: float64(radius)}
	corner := mask.Pixel(r2.Sub(camera.ToView(o.Lens.Centre), middle))
	inside := camera.Panned(r2.Scale(-1, Position(corner))).Zoomed(lensPower, middle)
	glass := Project(o.Lens.Picture, inside, image.Pt(2*radius, 2*radius))
	Overlay{Shapes: o.Shapes, Lines: o.Lines}.Draw(glass, inside, p.scale)

	disk := mask.New(2*radius, 2*radius)
	disk.Disk(middle, float64(radius), true)
	for run := range disk.Runs() {
		row := image.Rect(run.X0, run.Y, run.X1, run.Y+1)
		draw.Draw(p.view, row.Add(corner), glass, row.Min, draw.Src)
	}
	p.line(Circle(r2.Add(Position(corner), middle), float64(radius)), 1.5, white)
}

// Project returns what a view of the given size sees of a picture, on black.
func Project(picture *image.RGBA, camera Camera, size image.Point) *image.RGBA {
	view := image.NewRGBA(image.Rectangle{Max: size})
	project(view, picture, camera)
	return view
}

func project(view *image.RGBA, picture image.Image, camera Camera) {
	draw.Draw(view, view.Rect, image.Black, image.Point{}, draw.Src)
	pixel := camera.Extent(image.Pt(1, 1))
	if pixel == (r2.Vec{X: 1, Y: 1}) && camera.Origin == Position(mask.Pixel(camera.Origin)) {
		draw.Draw(view, picture.Bounds().Add(mask.Pixel(camera.Origin)), picture, picture.Bounds().Min, draw.Src)
		return
	}
	toView := f64.Aff3{pixel.X, 0, camera.Origin.X, 0, pixel.Y, camera.Origin.Y}
	draw.ApproxBiLinear.Transform(view, toView, picture, picture.Bounds(), draw.Src, nil)
}

func (p pen) scaleBar(mmPerViewPixel float64) {
	mm := roundDown(120 * p.scale * mmPerViewPixel)
	start := r2.Vec{X: 14 * p.scale, Y: float64(p.view.Rect.Dy()) - 16*p.scale}
	end, tick := r2.Add(start, r2.Vec{X: mm / mmPerViewPixel}), r2.Vec{Y: -5 * p.scale}
	p.line([]r2.Vec{r2.Add(start, tick), start, end, r2.Add(end, tick)}, 1.5, white)
	p.text(r2.Add(end, r2.Vec{X: 6 * p.scale, Y: -3 * p.scale}), fmt.Sprintf("%.4g mm", mm), white)
}

// roundDown returns the largest of 1, 2 or 5 times a power of ten that is not above length.
func roundDown(length float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(length)))
	for _, step := range []float64{5, 2} {
		if step*power <= length {
			return step * power
		}
	}
	return power
}

// penScale keeps lines and letters in proportion on a large picture.
func penScale(size image.Point) float64 { return max(1, float64(size.Y)/700) }

// Circle is a closed path around a centre.
func Circle(centre r2.Vec, radius float64) []r2.Vec {
	points := make([]r2.Vec, 73)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(points)-1))
		points[i] = r2.Add(centre, r2.Scale(radius, r2.Vec{X: cos, Y: sin}))
	}
	return points
}
