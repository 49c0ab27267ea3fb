package plots

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Theme is the colours of everything in a figure but its data.
type Theme struct{ Background, Ink, Muted, Grid color.Color }

// The themes for paper and for the window.
var (
	Light = Theme{Background: color.White, Ink: rgb(0x1a1a1a), Muted: rgb(0x555555), Grid: rgb(0xe2e2e2)}
	Dark  = Theme{Background: rgb(0x171718), Ink: rgb(0xf0f0f0), Muted: rgb(0xb0b0b4), Grid: rgb(0x343438)}
)

// Colours for data, from Okabe and Ito's palette, that stay apart under the common kinds of colour blindness.
var (
	Orange  = rgb(0xe69f00)
	SkyBlue = rgb(0x56b4e9)
	Grey    = rgb(0x999999)
)

const (
	titleSize vg.Length = 11
	labelSize vg.Length = 9.5
	smallSize vg.Length = 8.5
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// tint mixes c with the background. A translucent fill would do, but vgpdf draws those too dark.
func (t Theme) tint(c color.NRGBA) color.NRGBA {
	background := color.NRGBAModel.Convert(t.Background).(color.NRGBA)
	mix := func(over, under uint8) uint8 { return uint8((2*int(over) + int(under)) / 3) }
	return color.NRGBA{R: mix(c.R, background.R), G: mix(c.G, background.G), B: mix(c.B, background.B), A: 255}
}

func textStyle(size vg.Length, ink color.Color) text.Style {
	return text.Style{Color: ink, Font: sans(size), Handler: plot.DefaultTextHandler, YAlign: text.YTop}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// newPlot returns empty axes in the theme's colours.
func (t Theme) newPlot(title string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.Title.Padding = title, 4
	p.Title.TextStyle.Font, p.Title.TextStyle.Color = sans(titleSize), t.Ink
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color = t.Muted, t.Muted
		axis.Tick.Length = 3
		axis.Tick.Label.Font, axis.Tick.Label.Color = sans(labelSize), t.Ink
	}
	return p
}
