package segmenter

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestVectorsRoundAsPlainCodeDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range 40 {
		radius := random.IntN(9)
		pixels, pairs := make([]float64, width+2*radius), []pair{}
		for i := range pixels {
			pixels[i] = random.Float64()
		}
		for distance := radius; distance > 0; distance-- {
			pairs = append(pairs, pair{radius - distance, radius + distance, random.Float64()})
		}
		for _, sign := range []float64{1, -1} {
			got, want := slices.Clone(pixels[:width]), slices.Clone(pixels[:width])
			addPairs(got, pixels, pairs, sign)
			addPairsPlainly(want, pixels, pairs, sign)
			if !slices.Equal(got, want) {
				t.Errorf("width %d, radius %d, sign %v: %v, want %v", width, radius, sign, got, want)
			}
		}
	}
}
