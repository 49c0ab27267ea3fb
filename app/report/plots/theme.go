package plots

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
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
	Orange    = rgb(0xe69f00)
	SkyBlue   = rgb(0x56b4e9)
	Green     = rgb(0x009e73)
	Purple    = rgb(0xcc79a7)
	Blue      = rgb(0x0072b2)
	Vermilion = rgb(0xd55e00)
	Grey      = rgb(0x999999)
)

const (
	titleSize vg.Length = 11
	labelSize vg.Length = 9.5
	smallSize vg.Length = 8.5
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// tint is for a fill. A translucent one would do, but vgpdf draws those too dark.
func (t Theme) tint(c color.NRGBA) color.NRGBA { return mix(c, t.Background) }

// dot is for a mark that stands out on tint.
func (t Theme) dot(c color.NRGBA) color.NRGBA { return mix(c, t.Ink) }

func mix(a color.NRGBA, other color.Color) color.NRGBA {
	b := color.NRGBAModel.Convert(other).(color.NRGBA)
	mean := func(x, y uint8) uint8 { return uint8((int(x) + int(y)) / 2) }
	return color.NRGBA{R: mean(a.R, b.R), G: mean(a.G, b.G), B: mean(a.B, b.B), A: 255}
}

func (t Theme) grid(vertical bool) *plotter.Grid {
	grid := &plotter.Grid{Horizontal: draw.LineStyle{Color: t.Grid, Width: 0.5}}
	if vertical {
		grid.Vertical = grid.Horizontal
	}
	return grid
}

func textStyle(size vg.Length, ink color.Color) text.Style {
	return text.Style{Color: ink, Font: sans(size), Handler: plot.DefaultTextHandler, YAlign: text.YTop}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

// newPlot returns empty axes in the theme's colours.
func (t Theme) newPlot(title, xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text, p.Title.Padding = title, 4
	p.Title.TextStyle.Font, p.Title.TextStyle.Color = sans(titleSize), t.Ink
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color = t.Muted, t.Muted
		axis.Tick.Length, axis.Label.Padding = 3, 3
		axis.Label.TextStyle.Font, axis.Label.TextStyle.Color = sans(labelSize), t.Ink
		axis.Tick.Label.Font, axis.Tick.Label.Color = sans(labelSize), t.Ink
	}
	return p
}
