package synth

import (
	"math"
	"math/rand/v2"

	"sonolens/segmenter/mask"
)

// LesionShapes makes up outlines of lesions, for those who have no masks to borrow shapes from. Every sixth is empty.
func LesionShapes(count, side int, seed uint64) []*mask.Mask {
	random, shapes := rand.New(rand.NewPCG(seed, 0x54a9e)), make([]*mask.Mask, count)
	for i := range shapes {
		class := []ScanClass{BenignScan, MalignantScan, BenignScan, MalignantScan, BenignScan, NormalScan}[i%6]
		lesion, scale := newPhantomLesion(random, class, ScanWidthMM), math.Exp(1.9*random.Float64()-1)
		lesion.halfWidth, lesion.halfDepth = scale*lesion.halfWidth, scale*lesion.halfDepth
		lesion.x, lesion.y = lesion.x+ScanWidthMM*(random.Float64()-0.5)/4, lesion.halfDepth+ScanWidthMM*(0.08+0.25*random.Float64())
		shapes[i] = mask.FromFunc(side, side, func(x, y int) bool {
			_, _, inside := lesion.at(ScanWidthMM*float64(x)/float64(side), ScanWidthMM*float64(y)/float64(side), 0)
			return inside && class != NormalScan
		})
	}
	return shapes
}
