//go:build !amd64

package segmenter

func addPairsInVectors(_, _ []float64, _ []pair, _ float64) int { return 0 }
