package evaluation

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"sonolens/app/plots"
)

// figureView shows a figure with one pixel for each of the screen's. While a new size
// is being drawn in the background, the last picture is stretched over it.
type figureView struct {
	raster     *canvas.Raster
	background *background
	figure     *plots.Figure
	picture    image.Image // of figure; nil until it has been drawn
	drawing    bool
}

func newFigureView(background *background) *figureView {
	v := &figureView{background: background}
	v.raster = canvas.NewRaster(v.paint)
	v.raster.ScaleMode = canvas.ImageScaleFastest
	v.raster.SetMinSize(fyne.NewSize(640, 240))
	return v
}

func (v *figureView) show(figure *plots.Figure) {
	v.figure, v.picture = figure, nil
	v.raster.Refresh()
}

// paint is called by Fyne, on the UI goroutine, with the raster's size in the screen's pixels.
func (v *figureView) paint(width, height int) image.Image {
	size := image.Pt(width, height)
	if v.figure != nil && !v.drawing && min(width, height) > 0 && (v.picture == nil || v.picture.Bounds().Size() != size) {
		v.draw(size)
	}
	if v.picture == nil {
		return image.NewRGBA(image.Rect(0, 0, 1, 1))
	}
	return v.picture
}

func (v *figureView) draw(size image.Point) {
	v.drawing = true
	figure, scale := v.figure, float64(size.X)/float64(v.raster.Size().Width)
	colors := plots.Dark
	colors.Background = theme.Color(theme.ColorNameBackground)
	v.background.start(v.background.ctx, func() func() {
		picture := figure.Image(size, scale, colors)
		return func() {
			if v.drawing = false; figure == v.figure {
				v.picture = picture
			}
			v.raster.Refresh() // which draws again if the size or the figure has changed meanwhile
		}
	})
}
