package ui

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// readingRoom is dark whatever the system prefers, since scans are read in dim light, and compact.
type readingRoom struct{ fyne.Theme }

var themeColors = map[fyne.ThemeColorName]color.Color{
	theme.ColorNameBackground:      color.NRGBA{R: 0x17, G: 0x19, B: 0x1d, A: 0xff},
	theme.ColorNameButton:          color.NRGBA{R: 0x29, G: 0x2d, B: 0x34, A: 0xff},
	theme.ColorNameInputBackground: color.NRGBA{R: 0x22, G: 0x25, B: 0x2b, A: 0xff},
	theme.ColorNameInputBorder:     color.NRGBA{R: 0x4a, G: 0x50, B: 0x5a, A: 0xff},
	// For their keys, menus keep only the low byte of each 16-bit channel, after scaling the alpha.
	// That is readable only if the colour is premultiplied and not quite opaque.
	theme.ColorNameForeground:          color.RGBA{R: 0xda, G: 0xde, B: 0xe3, A: 0xee},
	theme.ColorNamePrimary:             color.NRGBA{R: 0x35, G: 0xc2, B: 0xb3, A: 0xff},
	theme.ColorNameForegroundOnPrimary: color.NRGBA{R: 0x08, G: 0x1c, B: 0x1a, A: 0xff},
	theme.ColorNameSelection:           color.NRGBA{R: 0x35, G: 0xc2, B: 0xb3, A: 0x40},
	theme.ColorNameFocus:               color.NRGBA{R: 0x35, G: 0xc2, B: 0xb3, A: 0x30},
	theme.ColorNameDisabled:            color.NRGBA{R: 0x8a, G: 0x91, B: 0x9b, A: 0xff},
	theme.ColorNameSeparator:           color.NRGBA{R: 0x2c, G: 0x30, B: 0x37, A: 0xff},
}

var themeSizes = map[fyne.ThemeSizeName]float32{
	theme.SizeNameText:           13,
	theme.SizeNameSubHeadingText: 17,
	theme.SizeNamePadding:        3,
	theme.SizeNameInnerPadding:   6,
	theme.SizeNameInlineIcon:     17,
}

func (t readingRoom) Color(name fyne.ThemeColorName, _ fyne.ThemeVariant) color.Color {
	if c, ok := themeColors[name]; ok {
		return c
	}
	return t.Theme.Color(name, theme.VariantDark)
}

func (t readingRoom) Size(name fyne.ThemeSizeName) float32 {
	if size, ok := themeSizes[name]; ok {
		return size
	}
	return t.Theme.Size(name)
}
