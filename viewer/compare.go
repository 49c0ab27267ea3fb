package viewer

import (
	"image"
	"slices"
)

// Comparison is a way to show a scan with its translation.
type Comparison string

// The comparisons.
const (
	SideBySide      Comparison = "side by side"
	Wipe            Comparison = "wipe"
	Blend           Comparison = "blend"
	Magnify         Comparison = "lens"
	Flicker         Comparison = "flicker"
	ScanOnly        Comparison = "scan"
	TranslationOnly Comparison = "translation"
)

// Comparisons lists every comparison.
func Comparisons() []Comparison {
	return []Comparison{SideBySide, Wipe, Blend, Magnify, Flicker, ScanOnly, TranslationOnly}
}

func (c Comparison) String() string { return string(c) }

// Panes returns the picture of each pane. amount, from 0 to 1, is the translation's share
// of a wipe or blend; a flicker shows the translation when it is over a half.
// A translation that is not there yet is nil, and so is the pane that would show it alone.
func (c Comparison) Panes(scan, translation *image.RGBA, amount float64) []*image.RGBA {
	switch {
	case c == SideBySide:
		return []*image.RGBA{scan, translation}
	case c == TranslationOnly:
		return []*image.RGBA{translation}
	case translation == nil:
	case c == Wipe:
		return []*image.RGBA{wipe(scan, translation, WipeColumn(scan.Rect.Dx(), amount))}
	case c == Blend:
		return []*image.RGBA{blend(scan, translation, amount)}
	case c == Flicker && amount > 0.5:
		return []*image.RGBA{translation}
	}
	return []*image.RGBA{scan}
}

// WipeColumn is the first column that a wipe takes from the translation.
func WipeColumn(width int, amount float64) int {
	return min(max(int((1-amount)*float64(width)+0.5), 0), width)
}

func wipe(scan, translation *image.RGBA, column int) *image.RGBA {
	mixed := &image.RGBA{Pix: slices.Clone(scan.Pix), Stride: scan.Stride, Rect: scan.Rect}
	for row := 0; row < len(mixed.Pix); row += mixed.Stride {
		copy(mixed.Pix[row+4*column:row+mixed.Stride], translation.Pix[row+4*column:])
	}
	return mixed
}

func blend(scan, translation *image.RGBA, amount float64) *image.RGBA {
	mixed := image.NewRGBA(scan.Rect)
	weight := uint32(256*min(max(amount, 0), 1) + 0.5)
	for i, value := range scan.Pix {
		mixed.Pix[i] = uint8((uint32(value)*(256-weight) + uint32(translation.Pix[i])*weight + 128) >> 8)
	}
	return mixed
}
