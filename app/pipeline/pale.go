package pipeline

import (
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const (
	// lesionBlue lies between the blue of the translations' tissue and that of their lesions.
	lesionBlue = 155
	// leastLesion is the share of the scan area under which a pale patch is taken for a glint.
	leastLesion = 0.003
)

// LesionColored is the pixels that a translation paints as lesion.
func LesionColored(translation *Translation) *mask.Mask {
	blue := translation.Picture.Gray(frame.Blue)
	size := translation.Picture.Size()
	return mask.FromFunc(size.X, size.Y, func(x, y int) bool { return blue.Pix[y*size.X+x] >= lesionBlue })
}

// PaleMasses finds the patches that a translation paints as lesion.
func PaleMasses(in *Input, translation *Translation) *mask.Mask {
	pale := LesionColored(translation)
	masses := mask.New(pale.W, pale.H)
	for _, piece := range pale.Smooth(2).FillHoles().Pieces() {
		if float64(piece.Area()) >= leastLesion*float64(in.Area.Dx()*in.Area.Dy()) {
			masses.SetPiece(piece, true)
		}
	}
	return masses
}
