package control

import (
	"context"
	"image"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/background"
	"sonolens/app/report/plots"
)

const (
	reach      = 9 // how near the pointer must come to a point
	ringRadius = 6
	tipPadding = 5
)

// Figure shows a figure with one pixel for each of the screen's, names the point under the
// pointer and reports clicks on it. While a new picture is drawn in the background, the last one stays.
type Figure struct {
	widget.BaseWidget
	workers *background.Workers
	picked  func(id int)

	figure  *plots.Figure
	drawn   *plots.Figure // the one that picture and spots are of
	picture image.Image
	spots   plots.Spots
	drawing bool

	raster  *canvas.Raster
	ring    *canvas.Circle
	tipBack *canvas.Rectangle
	tip     *canvas.Text
	hover   *fyne.Container
}

// NewFigure tells picked the ID of each point that is clicked.
func NewFigure(workers *background.Workers, picked func(id int)) *Figure {
	ink := theme.Color(theme.ColorNameForeground)
	v := &Figure{
		workers: workers, picked: picked,
		ring:    &canvas.Circle{StrokeColor: ink, StrokeWidth: 1.5, FillColor: color.Transparent},
		tipBack: &canvas.Rectangle{FillColor: theme.Color(theme.ColorNameButton), StrokeColor: ink, StrokeWidth: 0.5, CornerRadius: 3},
		tip:     &canvas.Text{Color: ink, TextSize: cellTextSize},
	}
	v.raster = canvas.NewRaster(v.paint)
	v.raster.ScaleMode = canvas.ImageScaleFastest
	v.raster.SetMinSize(fyne.NewSize(400, 200))
	v.hover = container.NewWithoutLayout(v.ring, v.tipBack, v.tip)
	v.hover.Hide()
	v.ExtendBaseWidget(v)
	return v
}

func (v *Figure) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(v.raster, v.hover))
}

// Display takes nil for no figure.
func (v *Figure) Display(figure *plots.Figure) {
	if v.figure = figure; figure == nil {
		v.drawn, v.picture, v.spots = nil, nil, nil
	}
	v.raster.Refresh()
}

// Spots are the points of the picture on show, in its pixels.
func (v *Figure) Spots() plots.Spots { return v.spots }

// Tip is the text beside the pointer, if any.
func (v *Figure) Tip() string {
	if !v.hover.Visible() {
		return ""
	}
	return v.tip.Text
}

// paint is called by Fyne, on the UI goroutine, with the raster's size in the screen's pixels.
func (v *Figure) paint(width, height int) image.Image {
	size := image.Pt(width, height)
	if v.figure != nil && !v.drawing && min(width, height) > 0 && (v.drawn != v.figure || v.picture.Bounds().Size() != size) {
		v.draw(size)
	}
	if v.picture == nil {
		return image.NewRGBA(image.Rect(0, 0, 1, 1))
	}
	return v.picture
}

func (v *Figure) draw(size image.Point) {
	v.drawing = true
	figure, scale := v.figure, float64(size.X)/float64(v.raster.Size().Width)
	colors := plots.Dark
	colors.Background = theme.Color(theme.ColorNameBackground)
	v.workers.Go(func(context.Context) func() {
		picture, spots := figure.Image(size, scale, colors)
		return func() {
			if v.drawing = false; v.figure != nil {
				v.drawn, v.picture, v.spots = figure, picture, spots
			}
			v.hover.Hide()
			v.raster.Refresh() // which draws again if the size or the figure has changed meanwhile
		}
	})
}

// spotAt also returns the picture's pixels to a point of the window.
func (v *Figure) spotAt(at fyne.Position) (spot plots.Spot, scale float32, found bool) {
	if v.picture == nil {
		return spot, 0, false
	}
	scale = float32(v.picture.Bounds().Dx()) / v.Size().Width
	spot, found = v.spots.Near(image.Pt(int(at.X*scale), int(at.Y*scale)), float64(reach*scale))
	return spot, scale, found
}

// Tapped waits for the figure's own picture, because the IDs of an earlier one may mean something else.
func (v *Figure) Tapped(event *fyne.PointEvent) {
	if spot, _, found := v.spotAt(event.Position); found && v.drawn == v.figure {
		v.hover.Hide()
		v.picked(spot.ID)
	}
}

func (v *Figure) MouseIn(event *desktop.MouseEvent) { v.MouseMoved(event) }

func (v *Figure) MouseOut() { v.hover.Hide() }

func (v *Figure) MouseMoved(event *desktop.MouseEvent) {
	spot, scale, found := v.spotAt(event.Position)
	if !found {
		v.hover.Hide()
		return
	}
	middle := spot.Area.Min.Add(spot.Area.Max).Div(2)
	centre := fyne.NewPos(float32(middle.X)/scale, float32(middle.Y)/scale)
	v.ring.Hidden = spot.Area.Dx() > 0 // a cell has its number there
	v.ring.Move(centre.SubtractXY(ringRadius, ringRadius))
	v.ring.Resize(fyne.NewSquareSize(2 * ringRadius))

	v.tip.Text = spot.Label
	size := v.tip.MinSize().AddWidthHeight(2*tipPadding, tipPadding)
	corner := fyne.NewPos(max(min(centre.X-size.Width/2, v.Size().Width-size.Width), 0), max(centre.Y-size.Height-2*ringRadius, 0))
	v.tipBack.Move(corner)
	v.tipBack.Resize(size)
	v.tip.Move(corner.AddXY(tipPadding, tipPadding/2))
	v.hover.Show()
	// Fyne knows the canvas only of what it has drawn, so the tip's own Refresh would do nothing the first time.
	if surface := fyne.CurrentApp().Driver().CanvasForObject(v); surface != nil {
		surface.Refresh(v.hover)
	}
}

// Cursor shows that a point can be clicked.
func (v *Figure) Cursor() desktop.Cursor {
	if v.hover.Visible() {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}
