package segmenter

import (
	"context"
	"iter"
	"math"
	"slices"

	"sonolens/segmenter/mask"
)

const autoQuantile = 0.4

// autoThreshold finds the 40th percentile of the edge map. The edge map falls as the
// gradient magnitude rises, so the same two pixels bracket it for every alpha.
type autoThreshold struct {
	footprint *mask.Mask // the pixels that count; nil for all

	sigma            float64 // what the rest was measured for
	steeper, gentler float64 // the magnitudes on either side of the percentile
	fraction         float64 // how far it lies from the steeper to the gentler
}

func (a *autoThreshold) measure(ctx context.Context, f *field) error {
	if a.sigma == f.settings.sigma || len(f.tiles) == 0 {
		return nil
	}
	if err := f.measureAll(ctx); err != nil {
		return err
	}
	last := f.plane.W*f.plane.H - 1
	if a.footprint != nil {
		last = a.footprint.Area() - 1
	}
	position, fraction := math.Modf(float64(last) * autoQuantile)
	rank := last - int(position)
	a.gentler, a.steeper = orderStatistics(a.counted(f), max(rank-1, 0), rank)
	a.sigma, a.fraction = f.settings.sigma, fraction
	return nil
}

// counted yields the magnitudes inside the footprint.
func (a *autoThreshold) counted(f *field) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		kept := make([]float64, 0, tileWidth)
		for at, magnitudes := range f.magnitudes() {
			if a.footprint != nil {
				kept = kept[:0]
				for i, magnitude := range magnitudes {
					if a.footprint.At(at.X+i, at.Y) {
						kept = append(kept, magnitude)
					}
				}
				magnitudes = kept
			}
			if !yield(magnitudes) {
				return
			}
		}
	}
}

// value interpolates from the nearer end, as NumPy does.
func (a *autoThreshold) value(alpha float64) float64 {
	low, high := edgeValue(alpha, a.steeper), edgeValue(alpha, a.gentler)
	if a.fraction < 0.5 {
		return low + float64((high-low)*a.fraction)
	}
	return high - float64((high-low)*(1-a.fraction))
}

// orderStatistics returns the values at two ranks, counted from the smallest, of numbers that
// are not negative. Their leading bits order them, so only the bins that hold the ranks are sorted.
func orderStatistics(pieces iter.Seq[[]float64], lowRank, highRank int) (low, high float64) {
	binOf := func(value float64) uint16 { return uint16(math.Float64bits(value) >> 47) }
	counts := new([1 << 16]int32)
	for piece := range pieces {
		for _, value := range piece {
			counts[binOf(value)]++
		}
	}
	locate := func(rank int) (bin uint16, before int) {
		for ; before+int(counts[bin]) <= rank; bin++ {
			before += int(counts[bin])
		}
		return bin, before
	}
	lowBin, before := locate(lowRank)
	highBin, _ := locate(highRank)
	var candidates []float64
	for piece := range pieces {
		for _, value := range piece {
			if bin := binOf(value); bin == lowBin || bin == highBin {
				candidates = append(candidates, value)
			}
		}
	}
	slices.Sort(candidates)
	return candidates[lowRank-before], candidates[highRank-before]
}
