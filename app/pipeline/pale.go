package pipeline

import (
	"math"

	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/frame"
)

// lesionBlue lies between the blue of the translations' tissue and that of their lesions.
const lesionBlue = 155

// LesionColored is the pixels that a translation paints as lesion.
func LesionColored(translation *Translation) *mask.Mask {
	blue := translation.Picture.Gray(frame.Blue)
	size := translation.Picture.Size()
	return mask.FromFunc(size.X, size.Y, func(x, y int) bool { return blue.Pix[y*size.X+x] >= lesionBlue })
}

// PaleMasses finds the patches that a translation paints as lesion. Glints are as pale, but they are lines, under a fiftieth of the scan thick.
func PaleMasses(in *Input, translation *Translation) *mask.Mask {
	area := in.Area.Dx() * in.Area.Dy()
	glintRadius := int(math.Sqrt(float64(area)) / 100)
	return metrics.Masses(LesionColored(translation).Smooth(2).Shrink(glintRadius).Grow(glintRadius).FillHoles(), area)
}
