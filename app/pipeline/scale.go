package pipeline

import (
	"cmp"
	"image"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
	"sonolens/viewer/measure"
	"sonolens/viewer/scan"
)

// Scale returns the case's calibration: a manual one, else its table's, else the file's own.
// The first two give a pixel's width, and its shape stays the file's. Where there is none, it gives that shape alone.
func (s *Source) Scale(setup annotation.Setup) measure.Calibration {
	chosen := s.chosenScale(setup)
	return func(points ...image.Point) (float64, float64, bool) {
		aspect := s.PixelAspect
		mmX, mmY, ok := s.Calibration(points...)
		if ok && chosen == 0 {
			return mmX, mmY, true
		} else if ok {
			aspect = mmY / mmX
		}
		width := cmp.Or(chosen, 1)
		return width, width * aspect, chosen > 0
	}
}

func (s *Source) chosenScale(setup annotation.Setup) float64 {
	return cmp.Or(setup.MMPerPixel, s.Case.MMPerPixel)
}

// PixelSize is the one scale that holds for all of the masks, such as that of their pane, or 0 if there is none.
func (s *Source) PixelSize(setup annotation.Setup, masks ...*mask.Mask) (mmX, mmY float64) {
	scale := s.Scale(setup)
	if mmX, mmY, ok := scale(); ok {
		return mmX, mmY
	}
	var corners []image.Point
	for _, m := range masks {
		if box := m.Bounds(); !box.Empty() {
			corners = append(corners, box.Min, box.Max.Sub(image.Pt(1, 1)))
		}
	}
	if mmX, mmY, ok := scale(corners...); ok {
		return mmX, mmY
	}
	return 0, 0
}

// Clip describes frames that are made from the case's and keep its geometry. The caller says how many, and makes them.
func (s *Source) Clip(setup annotation.Setup) scan.Clip {
	clip := scan.Clip{FrameRate: s.FrameRate, Regions: s.Regions, PixelAspect: s.PixelAspect, Loss: s.Loss, Synthetic: s.Synthetic}
	if s.chosenScale(setup) > 0 {
		mmX, mmY := s.PixelSize(setup)
		clip.Regions = []scan.Region{{Bounds: s.bounds(), MMPerPixelX: mmX, MMPerPixelY: mmY}}
	}
	return clip
}
