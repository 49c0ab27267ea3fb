package pipeline

import (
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

// PaleMasses finds the patches that a translation paints as lesion.
func PaleMasses(in *Input, translation *Translation) *mask.Mask {
	return metrics.Masses(LesionColored(translation).Smooth(2).FillHoles(), in.Area.Dx()*in.Area.Dy())
}
