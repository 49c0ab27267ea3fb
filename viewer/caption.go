package viewer

import (
	"image"
	"image/color"
	"image/draw"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/math/fixed"
)

// The colours that mark what a network made, and a warning about it.
var (
	SyntheticColor = color.NRGBA{R: 0xff, G: 0xc1, B: 0x4d, A: 0xff}
	WarningColor   = color.NRGBA{R: 0x7a, G: 0x22, B: 0x14, A: 0xff}
)

// bannerLines is the room that a banner has whatever it says, so that a video's frames have one size.
const bannerLines = 2

// WithBanner returns a picture above a banner with a warning, which may be empty. The letters shrink until it fits.
func WithBanner(picture *image.RGBA, warning string) *image.RGBA {
	size := picture.Rect.Size()
	scale := penScale(size)
	height := int((bannerLines*16 + 6) * scale)
	framed := image.NewRGBA(image.Rect(0, 0, size.X, size.Y+height))
	draw.Draw(framed, framed.Rect, image.Black, image.Point{}, draw.Src)
	draw.Draw(framed, picture.Rect, picture, image.Point{}, draw.Src)
	if warning == "" {
		return framed
	}
	draw.Draw(framed, image.Rect(0, size.Y, size.X, size.Y+height), image.NewUniform(WarningColor), image.Point{}, draw.Src)
	margin := int(3 * scale)
	for ; ; scale *= 0.9 {
		face := labelFace(scale)
		lines, pitch := wrap(warning, face, size.X-4*margin), int(16*scale)
		if len(lines)*pitch > height-2*margin && scale > 0.3 {
			continue
		}
		for i, line := range lines {
			writer := font.Drawer{Dst: framed, Src: image.White, Face: face, Dot: fixed.P(2*margin, size.Y+margin+i*pitch+int(12*scale))}
			writer.DrawString(line)
		}
		return framed
	}
}

func wrap(text string, face font.Face, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && font.MeasureString(face, lines[last]+" "+word).Ceil() <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
