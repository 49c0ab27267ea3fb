package ui

import (
	"fmt"
	"hash/crc32"

	"fyne.io/fyne/v2"
)

// An icon is a line drawing on a grid of 24, in the text's colour and, for what is switched on, in the accent's.
type icon struct{ off, on fyne.Resource }

func newIcon(path string) icon {
	inked := func(ink string) fyne.Resource {
		svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="%s" fill="none" stroke="%s" `+
			`stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"/></svg>`, path, ink)
		return fyne.NewStaticResource(fmt.Sprintf("%x.svg", crc32.ChecksumIEEE(svg)), svg) // Fyne caches by name
	}
	return icon{inked("#c9ced6"), inked("#35e0cd")}
}

func (i icon) when(on bool) fyne.Resource {
	if on {
		return i.on
	}
	return i.off
}

// circle is a path for one.
func circle(x, y, radius float64) string { return ellipse(x, y, radius, radius) }

func ellipse(x, y, rx, ry float64) string {
	return fmt.Sprintf("M%g %gA%g %g 0 0 0 %g %[2]gA%[3]g %[4]g 0 0 0 %[1]g %[2]gZ", x-rx, y, rx, ry, x+rx)
}

var (
	selectIcon    = newIcon("M6 3L6 18L10 14.5L13 21L15.5 20L12.5 13.5L18 13Z")
	clickIcon     = newIcon("M3 21L14 10M17 2L17 4.5M17 9.5L17 12M12 7L14.5 7M19.5 7L22 7M13.5 3.5L14.5 4.5M20.5 3.5L19.5 4.5M20.5 10.5L19.5 9.5")
	contourIcon   = newIcon("M3 12C3 5 9 2 14 4C19 5 22 8 21 14C20 20 15 19 11 21C6 22 3 17 3 12Z" + circle(12, 12, 4.5) + circle(12, 12, 0.7))
	brushIcon     = newIcon("M21 3L11 11L13 13ZM10 13C6 13 7 18 3 20C8 22 13 19 11.5 14.5")
	eraserIcon    = newIcon("M3 15L14 4L21 11L12 20L8 20ZM8.5 9.5L15.5 16.5M12 20L21 20")
	polygonIcon   = newIcon("M4 9L13 4L20 10L17 20L6 18Z" + circle(4, 9, 1.2) + circle(13, 4, 1.2) + circle(20, 10, 1.2) + circle(17, 20, 1.2) + circle(6, 18, 1.2))
	lassoIcon     = newIcon(ellipse(12, 9, 9, 5.5) + "M7 14C4 16 10 18 6 22")
	pushIcon      = newIcon("M11 2L11 5C21 6 21 18 11 19L11 22" + circle(10, 12, 4))
	pullIcon      = newIcon("M4 2C4 9 11 9 11 12C11 15 4 15 4 22M14 12L22 12M19 9L22 12L19 15")
	snapIcon      = newIcon("M4 4L9 4L9 13C9 17 15 17 15 13L15 4L20 4L20 13C20 23 4 23 4 13ZM4 8L9 8M15 8L20 8")
	caliperIcon   = newIcon("M5 19L19 5M2.5 16.5L7.5 21.5M16.5 2.5L21.5 7.5")
	ellipseIcon   = newIcon(ellipse(12, 12, 10, 6.5) + "M7 12L17 12")
	angleIcon     = newIcon("M21 20L3 20L15 4M12 20C12 17 11 15 8.5 13")
	arrowIcon     = newIcon("M20 4L4 20M4 11L4 20L13 20")
	textIcon      = newIcon("M5 7L5 4L19 4L19 7M12 4L12 20M9 20L15 20")
	calibrateIcon = newIcon("M2 8L22 8L22 16L2 16ZM7 8L7 12M12 8L12 13M17 8L17 12")
	levelsIcon    = newIcon(circle(12, 12, 9) + "M12 3L12 21M14.5 4L14.5 20M17 5L17 19M19 8L19 16")
	areaIcon      = newIcon("M6 2L6 18L22 18M2 6L18 6L18 22")
	fillIcon      = newIcon("M5 20L12 4L19 20M2 13L22 13M2 15L22 15")
	pinIcon       = newIcon("M2 5L22 5L22 19L2 19ZM12 5L12 19")
	fitIcon       = newIcon("M3 9L3 3L9 3M15 3L21 3L21 9M21 15L21 21L15 21M9 21L3 21L3 15")
	privateIcon   = newIcon(circle(12, 8, 4) + "M4 21C4 12 20 12 20 21M3 3L21 20")
	shownIcon     = newIcon("M2 12C7 3 17 3 22 12C17 21 7 21 2 12Z" + circle(12, 12, 3))
	hiddenIcon    = newIcon("M2 12C7 3 17 3 22 12C17 21 7 21 2 12ZM4 3L20 21")
	lockedIcon    = newIcon("M5 11L19 11L19 21L5 21ZM8 11L8 7C8 2 16 2 16 7L16 11")
	unlockedIcon  = newIcon("M5 11L19 11L19 21L5 21ZM8 11L8 6C8 1 16 1 16 6")
	layersIcon    = newIcon("M2 9L12 4L22 9L12 14ZM2 15L12 20L22 15")
	headerIcon    = newIcon(circle(12, 12, 9) + "M12 11L12 17M12 7L12 7.5")
)
