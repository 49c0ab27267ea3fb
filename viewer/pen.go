package viewer

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
)

// halo goes under every line and letter, so that they read on speckle and on pale tissue alike.
var halo = color.NRGBA{A: 150}

// A pen draws over a view whose origin is 0,0. Sizes are multiplied by scale, for dense screens.
type pen struct {
	view  *image.RGBA
	scale float64
}

func (p pen) paint(m *mask.Mask, c color.NRGBA) {
	blank, tinted := make([]uint8, 4*m.W), make([]uint8, 4*m.W)
	over(tinted, c)
	for run := range m.Runs() {
		// Most of a fill lies on an empty overlay, where a copy does.
		if pixels := p.view.Pix[run.Y*p.view.Stride:][4*run.X0 : 4*run.X1]; bytes.Equal(pixels, blank[:len(pixels)]) {
			copy(pixels, tinted)
		} else {
			over(pixels, c)
		}
	}
}

// over lays a colour on a row of premultiplied pixels.
func over(pixels []uint8, c color.NRGBA) {
	r, g, b, a := c.RGBA()
	keep := 0xffff - a
	for ; len(pixels) >= 4; pixels = pixels[4:] {
		pixels[0] = uint8((uint32(pixels[0])*keep>>8 + r) >> 8)
		pixels[1] = uint8((uint32(pixels[1])*keep>>8 + g) >> 8)
		pixels[2] = uint8((uint32(pixels[2])*keep>>8 + b) >> 8)
		pixels[3] = uint8((uint32(pixels[3])*keep>>8 + a) >> 8)
	}
}

// line draws a smooth line with round ends through points; one point gives a dot.
func (p pen) line(points []r2.Vec, width float64, c color.NRGBA) {
	for _, pass := range []struct {
		width float64
		color color.NRGBA
	}{{width + 2, halo}, {width, c}} {
		for i := min(1, len(points)-1); i >= 0 && i < len(points); i++ {
			p.segment(points[max(i-1, 0)], points[i], pass.width*p.scale/2, pass.color)
		}
	}
}

func (p pen) segment(a, b r2.Vec, radius float64, c color.NRGBA) {
	along, reach, size := r2.Sub(b, a), radius+1, p.view.Rect.Size()
	length2 := max(r2.Norm2(along), 1e-9)
	for y := max(int(min(a.Y, b.Y)-reach), 0); y < min(int(max(a.Y, b.Y)+reach)+1, size.Y); y++ {
		left, right := a.X, b.X
		if math.Abs(along.Y) > 1 { // only the part of a slanted line that is near this row
			xAt := func(y float64) float64 { return a.X + along.X*min(max((y-a.Y)/along.Y, 0), 1) }
			left, right = xAt(float64(y)-reach), xAt(float64(y)+1+reach)
		}
		for x := max(int(min(left, right)-reach), 0); x < min(int(max(left, right)+reach)+1, size.X); x++ {
			offset := r2.Sub(mask.Centre(image.Pt(x, y)), a)
			nearest := r2.Scale(min(max(r2.Dot(offset, along)/length2, 0), 1), along)
			if cover := radius + 0.5 - math.Sqrt(r2.Norm2(r2.Sub(offset, nearest))); cover > 0 {
				over(p.view.Pix[y*p.view.Stride+4*x:][:4], WithAlpha(c, min(cover, 1)*float64(c.A)/255))
			}
		}
	}
}

// WithAlpha returns c with an opacity from 0 to 1.
func WithAlpha(c color.Color, opacity float64) color.NRGBA {
	faded := color.NRGBAModel.Convert(c).(color.NRGBA)
	faded.A = uint8(255*opacity + 0.5)
	return faded
}

var labelFont = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(gomedium.TTF) // it is built in
	return parsed
})

func labelFace(scale float64) font.Face {
	face, _ := opentype.NewFace(labelFont(), &opentype.FaceOptions{Size: 12 * scale, DPI: 72}) // never fails
	return face
}

// text writes on a dark plate whose left edge is centred on at, moved as needed to stay in view.
func (p pen) text(at r2.Vec, text string, c color.NRGBA) {
	face := labelFace(p.scale)
	padding := int(3 * p.scale)
	size := image.Pt(font.MeasureString(face, text).Ceil()+2*padding, int(18*p.scale))
	corner := mask.Pixel(at).Sub(image.Pt(0, size.Y/2))
	if !corner.In(p.view.Rect.Inset(-2 * size.Y)) {
		return
	}
	if corner.X+size.X > p.view.Rect.Dx() {
		corner.Y -= size.Y // pushed back from the edge, it would cover what it labels
	}
	corner = image.Pt(max(min(corner.X, p.view.Rect.Dx()-size.X), 0), max(min(corner.Y, p.view.Rect.Dy()-size.Y), 0))
	plate := image.Rectangle{Max: size}.Add(corner).Intersect(p.view.Rect)
	for y := plate.Min.Y; y < plate.Max.Y; y++ {
		over(p.view.Pix[y*p.view.Stride:][4*plate.Min.X:4*plate.Max.X], halo)
	}
	writer := font.Drawer{Dst: p.view, Src: image.NewUniform(c), Face: face, Dot: fixed.P(corner.X+padding, corner.Y+int(13.5*p.scale))}
	writer.DrawString(text)
}
