package plots

import (
	"fmt"
	"image"
	"io"
	"math"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"sonolens/viewer/scan"
)

// Format is a file type for figures, named by its extension.
type Format string

// The formats.
const (
	PNG Format = "png"
	SVG Format = "svg"
	PDF Format = "pdf"
)

// The size of a saved figure.
const (
	savedPanelWidth  = 3.7 * vg.Inch
	savedPanelHeight = 2.9 * vg.Inch
	savedTextHeight  = 1.3 * vg.Inch
	savedDPI         = 200
)

// Write saves the figure at a size that suits its number of panels.
func (f Figure) Write(w io.Writer, format Format, theme Theme) error {
	width := savedPanelWidth * vg.Length(max(f.columns(), 2))
	height := savedPanelHeight*vg.Length(len(f.Panels)) + savedTextHeight
	if f.columns() == 1 {
		height += savedPanelHeight / 2
	}
	var canvas vg.CanvasWriterTo
	switch format {
	case PNG:
		raster := newRaster(width, height, savedDPI, theme)
		f.draw(draw.New(raster), &drawing{Theme: theme})
		return scan.EncodePNG(w, raster.Image(), nil)
	case SVG:
		canvas = vgsvg.New(width, height)
	case PDF:
		canvas = pdfCanvas{vgpdf.New(width, height)}
	default:
		return fmt.Errorf("figure format %q is not one of png, svg, pdf", format)
	}
	page := draw.New(canvas)
	page.SetColor(theme.Background)
	page.Fill(page.Path())
	f.draw(page, &drawing{Theme: theme})
	_, err := canvas.WriteTo(w)
	return err
}

// newRaster starts in the background's colour, which is far quicker than filling it as a shape.
func newRaster(width, height vg.Length, dpi int, theme Theme) *vgimg.Canvas {
	return vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi), vgimg.UseBackgroundColor(theme.Background))
}

// Image draws the figure on exactly size pixels, for a screen with scale of them to a logical pixel.
func (f Figure) Image(size image.Point, scale float64, theme Theme) (image.Image, Spots) {
	dpi := max(int(math.Round(vgimg.DefaultDPI*scale)), 1)
	pixel := vg.Inch / vg.Length(dpi)
	canvas := newRaster(vg.Length(max(size.X, 1))*pixel, vg.Length(max(size.Y, 1))*pixel, dpi, theme)
	d := &drawing{Theme: theme, toPixel: func(p vg.Point) image.Point {
		return image.Pt(int(p.X.Dots(float64(dpi))), size.Y-int(p.Y.Dots(float64(dpi))))
	}}
	f.draw(draw.New(canvas), d)
	return canvas.Image(), d.spots
}

// pdfCanvas writes text in Windows-1252, the encoding of the fonts that vgpdf embeds.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	encoded, _ := encoding.ReplaceUnsupported(charmap.Windows1252.NewEncoder()).String(text) // it replaces what would fail
	c.Canvas.FillString(face, at, encoded)
}
