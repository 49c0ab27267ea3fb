package augment

import (
	"image"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// fixedMask is the Dice of never looking at the picture: of what most of the pool's masks cover, laid over every test scan.
// Standard views put a structure in much the same place, so this can be high.
func (p *plan) fixedMask() metrics.Estimate {
	const side = 256
	pool, votes := slices.Concat(p.pool...), make([]int, side*side)
	for _, s := range pool {
		for run := range s.truth.Crop(s.area).Resize(image.Pt(side, side)).Runs() {
			for x := run.X0; x < run.X1; x++ {
				votes[run.Y*side+x]++
			}
		}
	}
	usual := mask.FromFunc(side, side, func(x, y int) bool { return 2*votes[y*side+x] > len(pool) })
	dice := make([]float64, len(p.test))
	for i, s := range p.test {
		compared, _ := metrics.Compare(s.truth, usual.Resize(s.area.Size()).Place(s.truth.Size(), s.area.Min)) // the sizes are equal
		dice[i] = 100 * compared.Dice
	}
	return metrics.Bootstrap(dice, p.testPatients())
}
