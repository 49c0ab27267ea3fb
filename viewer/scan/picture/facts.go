package picture

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

const (
	spacingKey  = "MMPerPixel" // PNG's own field holds printing sizes, in whole pixels a metre
	aspectKey   = "PixelAspect"
	labelledKey = "Labels"
)

// Facts are what a PNG's text chunks say of it.
type Facts struct {
	Synthetic                string
	MMPerPixelX, MMPerPixelY float64
	PixelAspect              float64 // height over width, for pixels of unknown size; 0 for square
	Labelled                 bool    // the palette's indices are the numbers of labels

	isOwn bool
}

// Text gives the facts as EncodePNG takes them.
func (f Facts) Text() map[string]string {
	text := map[string]string{}
	if f.Synthetic != "" {
		text[source.SyntheticKey] = f.Synthetic
	}
	if f.MMPerPixelX > 0 {
		text[spacingKey] = fmt.Sprint(f.MMPerPixelX, f.MMPerPixelY)
	} else if f.PixelAspect > 0 && f.PixelAspect != 1 {
		text[aspectKey] = fmt.Sprint(f.PixelAspect)
	}
	if f.Labelled {
		text[labelledKey] = "palette indices"
	}
	return text
}

func (f *Facts) read(key, value string) {
	switch key {
	case source.SyntheticKey:
		f.Synthetic = value
	case spacingKey:
		_, _ = fmt.Sscan(value, &f.MMPerPixelX, &f.MMPerPixelY) // what is not a size gives none
	case "Software":
		f.isOwn = strings.Contains(value, "Sonolens")
	case aspectKey:
		aspect, _ := strconv.ParseFloat(value, 64)
		f.PixelAspect = source.Aspect(1, aspect)
	case labelledKey:
		f.Labelled = value == "palette indices"
	}
}

// pascalVOC is some of the palette in which labelme and many data sets save label numbers.
// The one of Windows, which holds plain colours, is the same up to entry 6.
var pascalVOC = map[int]color.RGBA{0: {A: 255}, 1: {R: 128, A: 255}, 2: {G: 128, A: 255}, 8: {R: 64, A: 255}}

func hasLabelPalette(model color.Model) bool {
	palette, _ := model.(color.Palette)
	for index, c := range pascalVOC {
		if index < len(palette) && color.RGBAModel.Convert(palette[index]) != c {
			return false
		}
	}
	return len(palette) > 2
}

// hasColours reports whether a palette's indices could be labels.
func hasColours(palette color.Palette) bool {
	isColour := func(c color.Color) bool {
		r, g, b, _ := c.RGBA()
		return r != g || r != b
	}
	return slices.ContainsFunc(palette, isColour)
}

func (p pages) indexFrame(img image.Image) *frame.Frame {
	if paletted, ok := img.(*image.Paletted); ok {
		return frame.New(&image.Gray{Pix: paletted.Pix, Stride: paletted.Stride, Rect: paletted.Rect})
	}
	return p.toFrame(img)
}
