package synth

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAnImplantIsDarkAndLiesWhereItsShapeIs(t *testing.T) {
	const side = 96
	random := rand.New(rand.NewPCG(1, 2))
	speckled := func() []float32 {
		scan := make([]float32, side*side)
		for i := range scan {
			scan[i] = 0.4 + 0.2*random.Float32()
		}
		return scan
	}
	var drawn int
	var ratios float32
	for i, lesion := range LesionShapes(60, side, 3) {
		shape, scan := make([]float32, side*side), speckled()
		for at, level := range lesion.Gray().Pix {
			shape[at] = float32(level) / 255
		}
		before := slices.Clone(scan)
		if !Implant(scan, speckled(), shape, side, random) {
			if !lesion.Empty() || !slices.Equal(scan, before) {
				t.Errorf("shape %d of %d pixels was not drawn, or changed the scan all the same", i, lesion.Area())
			}
			continue
		}
		if !(slices.Min(scan) >= 0 && slices.Max(scan) <= 1) {
			t.Fatalf("shape %d: values run from %v to %v", i, slices.Min(scan), slices.Max(scan))
		}
		var inside, pixels float32
		for run := range lesion.Shrink(2).Runs() {
			for _, value := range scan[run.Y*side:][run.X0:run.X1] {
				inside, pixels = inside+value, pixels+1
			}
		}
		if pixels > 0 {
			drawn, ratios = drawn+1, ratios+inside/pixels/0.5
		}
	}
	if mean := ratios / float32(drawn); drawn < 40 || mean < 0.2 || mean > 0.6 {
		t.Errorf("%d lesions have %.2f of their surroundings' brightness", drawn, mean)
	}
}

func TestNothingIsImplantedWhereNoEchoReturns(t *testing.T) {
	const side = 64
	shape, dark := make([]float32, side*side), slices.Repeat([]float32{0.05}, side*side)
	for at, level := range LesionShapes(1, side, 1)[0].Gray().Pix {
		shape[at] = float32(level) / 255
	}
	if slices.Max(shape) == 0 || Implant(dark, dark, shape, side, rand.New(rand.NewPCG(1, 2))) {
		t.Error("drew a lesion that nobody could see")
	}
}
