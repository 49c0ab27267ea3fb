package viewport

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/session"
	"sonolens/viewer"
)

const (
	captionMargin  = 6
	captionPadding = 5
	scaleBarHeight = 32
	// linkRadius is that of the mark which shows the pointer's place on the other pane.
	linkRadius = 5
)

// pane is one picture. Being Scrollable makes Fyne clip it.
type pane struct {
	widget.BaseWidget
	viewport *Viewport
	content  session.Pane
	held     held

	ground, plate *canvas.Rectangle
	banner        *canvas.Rectangle
	warning       *widget.Label
	picture       *canvas.Image
	overlay       *canvas.Raster
	caption       *canvas.Text
	absence       *widget.Label
	cursor        *canvas.Circle
}

func newPane(v *Viewport) *pane {
	p := &pane{
		viewport: v,
		ground:   canvas.NewRectangle(color.Black),
		plate:    &canvas.Rectangle{FillColor: color.NRGBA{A: 0xb0}, CornerRadius: 3},
		banner:   canvas.NewRectangle(viewer.WarningColor),
		warning:  &widget.Label{Wrapping: fyne.TextWrapWord, SizeName: theme.SizeNameCaptionText},
		picture:  &canvas.Image{ScaleMode: canvas.ImageScaleFastest},
		overlay:  &canvas.Raster{Generator: v.drawOverlay, ScaleMode: canvas.ImageScalePixels},
		caption:  &canvas.Text{TextSize: 12, TextStyle: fyne.TextStyle{Bold: true}},
		absence:  &widget.Label{Alignment: fyne.TextAlignCenter, Wrapping: fyne.TextWrapWord},
		cursor:   &canvas.Circle{StrokeColor: color.White, StrokeWidth: 1.5},
	}
	for _, object := range []fyne.CanvasObject{p.plate, p.banner, p.picture, p.overlay, p.cursor} {
		object.Hide()
	}
	p.ExtendBaseWidget(p)
	return p
}

func (p *pane) CreateRenderer() fyne.WidgetRenderer { return paneRenderer{p} }

func (p *pane) show(content session.Pane) {
	old := p.content
	p.content = content
	if content.Picture != old.Picture {
		if p.picture.Image = nil; content.Picture != nil {
			p.picture.Image = content.Picture
		}
		p.picture.Hidden, p.overlay.Hidden = content.Picture == nil, content.Picture == nil
		p.picture.Refresh()
		canvas.Refresh(p.ground) // a hidden picture asks for no repaint
	}
	if content.Absence != old.Absence {
		p.absence.SetText(content.Absence)
	}
	if content.Warning != old.Warning {
		p.warning.SetText(content.Warning)
		p.placeBanner()
	}
	if content.Caption != old.Caption || content.Synthetic != old.Synthetic {
		if p.caption.Color = theme.Color(theme.ColorNameForeground); content.Synthetic {
			p.caption.Color = viewer.SyntheticColor
		}
		p.caption.Text, p.plate.Hidden = content.Caption, content.Caption == ""
		p.caption.Move(fyne.NewPos(captionMargin+captionPadding, captionMargin+captionPadding/2))
		p.caption.Resize(p.caption.MinSize())
		p.plate.Move(fyne.NewSquareOffsetPos(captionMargin))
		p.plate.Resize(p.caption.MinSize().AddWidthHeight(2*captionPadding, captionPadding))
		p.caption.Refresh()
	}
}

// placeBanner puts the warning across the foot of the pane, since lesions lie high. In a pane that is alone it spares the scale bar.
func (p *pane) placeBanner() {
	size := fyne.NewSize(p.Size().Width, 0)
	p.warning.Resize(size) // wrapped text knows its height only once it has its width
	size.Height = p.warning.MinSize().Height
	top := p.Size().Height - size.Height
	if !p.viewport.panes[1].Visible() {
		top -= scaleBarHeight
	}
	for _, object := range []fyne.CanvasObject{p.banner, p.warning} {
		object.Move(fyne.NewPos(0, top))
		object.Resize(size)
	}
	p.banner.Hidden = p.content.Warning == ""
	canvas.Refresh(p.ground)
}

// place lays the picture under the camera. It keeps its own size in memory: the GPU does the scaling.
func (p *pane) place() {
	camera := p.viewport.camera
	size := camera.Extent(p.viewport.size)
	if p.picture.ScaleMode = canvas.ImageScaleFastest; camera.Zoom >= crispZoom {
		p.picture.ScaleMode = canvas.ImageScalePixels
	}
	p.picture.Move(position(camera.Origin))
	p.picture.Resize(fyne.NewSize(float32(size.X), float32(size.Y)))
}

func (p *pane) showCursor() {
	v := p.viewport
	radius := float32(max(v.brushRadius*v.camera.Zoom, 2))
	if v.brushRadius == 0 {
		radius = linkRadius
	}
	if v.hovered == nil || v.hovered == p && v.brushRadius == 0 || p.content.Picture == nil {
		p.cursor.Hide()
		return
	}
	p.cursor.Resize(fyne.NewSquareSize(2 * radius))
	p.cursor.Move(position(v.pointer).SubtractXY(radius, radius))
	p.cursor.Show()
}

type paneRenderer struct{ *pane }

func (r paneRenderer) Layout(size fyne.Size) {
	r.ground.Resize(size)
	r.overlay.Resize(size)
	r.placeBanner()
	r.absence.Move(fyne.NewPos(size.Width/10, size.Height*0.4))
	r.absence.Resize(fyne.NewSize(size.Width*0.8, size.Height/2))
}

func (r paneRenderer) MinSize() fyne.Size { return fyne.NewSquareSize(1) }

func (r paneRenderer) Objects() []fyne.CanvasObject {
	return []fyne.CanvasObject{r.ground, r.picture, r.overlay, r.absence, r.cursor, r.plate, r.caption, r.banner, r.warning}
}

// Refresh leaves the pictures alone, because refreshing one uploads it again.
func (r paneRenderer) Refresh() { canvas.Refresh(r.ground) }

func (paneRenderer) Destroy() {}
