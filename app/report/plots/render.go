package plots

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"io"
	"math"
	"slices"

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

// Formats lists them all.
func Formats() []Format { return []Format{PNG, SVG, PDF} }

// The size of a saved figure, unless its Page has one.
const (
	savedPanelWidth   = 3.7 * vg.Inch
	savedPanelHeight  = 2.9 * vg.Inch
	savedLegendHeight = 0.5 * vg.Inch
	savedDPI          = 200
)

// PrintDPI is the resolution that journals usually ask for.
const PrintDPI = 300

// The limits of a Page.
const (
	leastSide, mostSide = 30, 2000
	leastDPI, mostDPI   = 50, 2400
	mostPixels          = 150e6
)

// Page is how a figure is saved. What is 0 is chosen for it. Text has the same size on any page.
type Page struct {
	Width, Height float64 // in millimetres
	DPI           int     // of a PNG
	Dark          bool
}

// Validate checks the limits.
func (p Page) Validate() error {
	for _, side := range []float64{p.Width, p.Height} {
		if side != 0 && !(side >= leastSide && side <= mostSide) {
			return fmt.Errorf("a figure's side must be from %d to %d mm, not %v", leastSide, mostSide, side)
		}
	}
	if p.DPI != 0 && (p.DPI < leastDPI || p.DPI > mostDPI) {
		return fmt.Errorf("the resolution must be from %d to %d DPI, not %d", leastDPI, mostDPI, p.DPI)
	}
	return nil
}

func (f Figure) size(page Page) (width, height vg.Length) {
	width = cmp.Or(vg.Length(page.Width)*vg.Millimeter, savedPanelWidth*vg.Length(max(f.columns(), 2)))
	panel := min(savedPanelHeight, max(width/vg.Length(max(f.columns(), 1))*0.8, savedPanelHeight*0.7))
	if f.columns() == 1 && width >= 2*savedPanelWidth {
		panel *= 1.5
	}
	return width, cmp.Or(vg.Length(page.Height)*vg.Millimeter, panel*vg.Length(len(f.Panels))+savedLegendHeight)
}

// Write saves the figure.
func (f Figure) Write(w io.Writer, format Format, page Page) error {
	width, height := f.size(page)
	d := &drawing{Theme: Light}
	if page.Dark {
		d.Theme = Dark
	}
	var canvas vg.CanvasWriterTo
	switch format {
	case PNG:
		return f.writePNG(w, d, width, height, cmp.Or(page.DPI, savedDPI))
	case SVG:
		canvas = vgsvg.New(width, height)
	case PDF:
		canvas = pdfCanvas{vgpdf.New(width, height)}
	default:
		return fmt.Errorf("figure format %q is not one of png, svg, pdf", format)
	}
	sheet := draw.New(canvas)
	sheet.SetColor(d.Background)
	sheet.Fill(sheet.Path())
	if err := f.draw(sheet, d); err != nil {
		return err
	}
	_, err := canvas.WriteTo(w)
	return err
}

// writePNG records the resolution, by which a layout program gives the picture its size.
func (f Figure) writePNG(w io.Writer, d *drawing, width, height vg.Length, dpi int) error {
	const header = 33 // the signature and IHDR
	if pixels := width.Dots(float64(dpi)) * height.Dots(float64(dpi)); pixels > mostPixels {
		return fmt.Errorf("%.0f megapixels are past the limit of %.0f; lower the resolution, or save a PDF", pixels/1e6, mostPixels/1e6)
	}
	raster := newRaster(width, height, dpi, d.Theme)
	var data bytes.Buffer
	if err := cmp.Or(f.draw(draw.New(raster), d), scan.EncodePNG(&data, raster.Image(), nil)); err != nil {
		return err
	}
	put, perMetre := binary.BigEndian.AppendUint32, uint32(math.Round(float64(dpi)/0.0254))
	body := append(put(put([]byte("pHYs"), perMetre), perMetre), 1)
	chunk := put(append(put(nil, uint32(len(body)-4)), body...), crc32.ChecksumIEEE(body))
	_, err := w.Write(slices.Insert(data.Bytes(), header, chunk...))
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
	_ = f.draw(draw.New(canvas), d) // a window that is too small shows the legend alone
	return canvas.Image(), d.spots
}

// pdfCanvas writes text in Windows-1252, the encoding of the fonts that vgpdf embeds.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	encoded, _ := encoding.ReplaceUnsupported(charmap.Windows1252.NewEncoder()).String(text) // it replaces what would fail
	c.Canvas.FillString(face, at, encoded)
}
