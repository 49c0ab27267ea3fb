package segmenter

// pair is the two pixels at one distance on either side of another, as indices for the first value of a row, with their weight.
type pair struct {
	before, after int
	weight        float64
}

// addPairs adds to each value of dst, in order, every pair's (after + sign × before) × weight.
// No pair's indices may lie outside those of the first pair.
func addPairs(dst, pixels []float64, pairs []pair, sign float64) {
	if len(dst) == 0 || len(pairs) == 0 {
		return
	}
	_, _ = pixels[pairs[0].before], pixels[pairs[0].after+len(dst)-1]
	done := addPairsInVectors(dst, pixels, pairs, sign)
	addPairsPlainly(dst[done:], pixels[done:], pairs, sign)
}

func addPairsPlainly(dst, pixels []float64, pairs []pair, sign float64) {
	for _, p := range pairs {
		before, after := pixels[p.before:][:len(dst)], pixels[p.after:][:len(dst)]
		for x := range dst {
			dst[x] += float64((after[x] + float64(sign*before[x])) * p.weight)
		}
	}
}
