package metrics

import "sonolens/segmenter/mask"

// Missed reports whether under a tenth of a lesion is shown.
func Missed(lesion, shown *mask.Mask) bool {
	return 10*lesion.Clone().Intersect(shown).Area() < lesion.Area()
}

// Masses keeps the pieces of a mask that are large enough to be taken for lesions: 0.3% of a scan of so many pixels.
func Masses(m *mask.Mask, scanPixels int) *mask.Mask {
	const leastShare = 0.003
	masses := mask.New(m.W, m.H)
	for _, piece := range m.Pieces() {
		if float64(piece.Area()) >= leastShare*float64(scanPixels) {
			masses.SetPiece(piece, true)
		}
	}
	return masses
}
