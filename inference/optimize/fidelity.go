package optimize

import (
	"math"

	"sonolens/viewer/frame"
)

// equalPSNR stands for the infinite PSNR of equal pictures, which JSON cannot hold.
const equalPSNR = 100

// Fidelity says how near some pictures are to those expected, in 8 bits.
type Fidelity struct {
	Pictures          int     `json:"checked_on"`
	MeanPSNR          float64 `json:"psnr_db"`
	WorstPSNR         float64 `json:"worst_psnr_db"`
	LargestDifference int     `json:"largest_difference"` // in grey levels
}

// Compare takes pictures in pairs. One of another size has a PSNR of 0.
func Compare(expected, pictures []*frame.Frame) Fidelity {
	f := Fidelity{Pictures: len(pictures), WorstPSNR: equalPSNR}
	for i, picture := range pictures {
		psnr := 0.0
		if picture.Size() == expected[i].Size() {
			squares, levels := 0, expected[i].RGBA().Pix
			for at, level := range picture.RGBA().Pix {
				difference := int(level) - int(levels[at])
				squares, f.LargestDifference = squares+difference*difference, max(f.LargestDifference, difference, -difference)
			}
			values := float64(len(levels) / 4 * 3) // both are opaque
			psnr = min(10*math.Log10(math.MaxUint8*math.MaxUint8*values/float64(squares)), equalPSNR)
		}
		f.MeanPSNR, f.WorstPSNR = f.MeanPSNR+psnr/float64(len(pictures)), min(f.WorstPSNR, psnr)
	}
	return f
}
