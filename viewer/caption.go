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

func bannerHeight(scale float64) int { return int((bannerLines*16 + 6) * scale) }

// banner fills the view with a warning, which may be empty. The letters shrink until it fits.
func (p pen) banner(warning string) {
	if warning == "" {
		draw.Draw(p.view, p.view.Rect, image.Black, image.Point{}, draw.Src)
		return
	}
	draw.Draw(p.view, p.view.Rect, image.NewUniform(WarningColor), image.Point{}, draw.Src)
	size, scale := p.view.Rect.Size(), p.scale
	margin := int(3 * scale)
	for ; ; scale *= 0.9 {
		face := labelFace(scale)
		lines, pitch := wrap(warning, face, size.X-4*margin), int(16*scale)
		if len(lines)*pitch > size.Y-2*margin && scale > 0.3 {
			continue
		}
		for i, line := range lines {
			writer := font.Drawer{Dst: p.view, Src: image.White, Face: face, Dot: fixed.P(2*margin, margin+i*pitch+int(12*scale))}
			writer.DrawString(line)
		}
		return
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
