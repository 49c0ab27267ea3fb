package segmenter

import "golang.org/x/sys/cpu"

// addPairsInVectors does addPairs for the first values, with the same roundings, and returns how many those are.
func addPairsInVectors(dst, pixels []float64, pairs []pair, sign float64) int {
	count := len(dst) &^ 7
	if !cpu.X86.HasAVX || count == 0 {
		return 0
	}
	addPairsAVX(dst[:count], pixels, pairs, sign)
	return count
}

// addPairsAVX needs at least one pair, and a positive multiple of eight values.
//
//go:noescape
func addPairsAVX(dst, pixels []float64, pairs []pair, sign float64)
