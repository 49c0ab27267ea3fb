package segmenter

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// addPairsInVectors does addPairs for the first values, with the same roundings, and returns how many those are.
func addPairsInVectors(dst, pixels []float64, pairs []pair, sign float64) int {
	count := len(dst) &^ 7
	if !cpu.X86.HasAVX || count == 0 {
		return 0
	}
	const pairsAtOnce = 16 // down the columns, each pixel of a pair is on another page of memory
	for some := range slices.Chunk(pairs, pairsAtOnce) {
		addPairsAVX(dst[:count], pixels, some, sign)
	}
	return count
}

// addPairsAVX needs at least one pair, and a positive multiple of eight values.
//
//go:noescape
func addPairsAVX(dst, pixels []float64, pairs []pair, sign float64)
