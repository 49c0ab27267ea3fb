package trust

import (
	"image"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// unfamiliar names the kind of image that a scan seems to be, or is "" for a grey scan from a linear probe.
func unfamiliar(scan *frame.Frame) string {
	small := scan.Resize(image.Pt(100, 100))
	gray := small.Gray(frame.Luma)
	mean := func(area image.Rectangle) float64 {
		box := mask.New(100, 100)
		box.Rectangle(area, true)
		return meanUnder(gray, box)
	}
	const black = 4
	switch {
	case coloredShare(small) > 0.01:
		return "a Doppler or colour image"
	case mean(gray.Rect) < black || mean(gray.Rect) > 200:
		return "an empty image"
	// A linear probe's skin line reaches both top corners; a fan leaves them black.
	case mean(image.Rect(0, 0, 18, 18)) < black && mean(image.Rect(82, 0, 100, 18)) < black:
		return "an echocardiogram or another fan-shaped scan"
	}
	return ""
}

func coloredShare(f *frame.Frame) float64 {
	pixels, colored := f.RGBA().Pix, 0
	for i := 0; i < len(pixels); i += 4 {
		if max(pixels[i], pixels[i+1], pixels[i+2])-min(pixels[i], pixels[i+1], pixels[i+2]) > 50 {
			colored++
		}
	}
	return float64(4*colored) / float64(len(pixels))
}
