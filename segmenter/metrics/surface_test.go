package metrics

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"

	"sonolens/segmenter/mask"
)

// randomMask has a few boxes, some of them solid and some of them specks.
func randomMask(random *rand.Rand, size image.Point) *mask.Mask {
	m := mask.New(size.X, size.Y)
	for range 1 + random.IntN(3) {
		area := image.Rect(random.IntN(size.X), random.IntN(size.Y), random.IntN(size.X), random.IntN(size.Y)).Inset(-1)
		density := []float64{1, 1, 0.9, 0.1}[random.IntN(4)]
		m.Union(mask.FromFunc(size.X, size.Y, func(x, y int) bool { return image.Pt(x, y).In(area) && random.Float64() < density }))
	}
	m.Set(random.IntN(size.X), random.IntN(size.Y), true)
	return m
}

func plainDistances(from, to *mask.Mask, pixel r2.Vec) []float64 {
	boundary := func(m *mask.Mask) (points []r2.Vec) {
		for i := range m.W * m.H {
			x, y := i%m.W, i/m.W
			if inner := m.At(x-1, y) && m.At(x+1, y) && m.At(x, y-1) && m.At(x, y+1); m.At(x, y) && !inner {
				points = append(points, r2.Vec{X: float64(x) * pixel.X, Y: float64(y) * pixel.Y})
			}
		}
		return points
	}
	var distances []float64
	targets := boundary(to)
	for _, p := range boundary(from) {
		least := math.Inf(1)
		for _, q := range targets {
			least = min(least, r2.Norm2(r2.Sub(p, q)))
		}
		distances = append(distances, math.Sqrt(least))
	}
	return Sorted(distances)
}

func TestDistancesMatchExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 150 {
		size, pixel := image.Pt(1+random.IntN(135), 1+random.IntN(20)), r2.Vec{X: 0.1 + random.Float64(), Y: 0.1 + random.Float64()}
		a, b := randomMask(random, size), randomMask(random, size)
		there, back := plainDistances(a, b, pixel), plainDistances(b, a, pixel)
		want := Distances{max(quantile(there, 0.95), quantile(back, 0.95)), stat.Mean(slices.Concat(there, back), nil)}
		got := BoundaryOf(a).Distances(BoundaryOf(b), pixel)
		if !scalar.EqualWithinAbs(got.HD95, want.HD95, 1e-9) || !scalar.EqualWithinAbs(got.Mean, want.Mean, 1e-9) {
			t.Fatalf("%v: got %v, want %v", size, got, want)
		}
	}
	if got := BoundaryOf(mask.New(80, 60)).Distances(BoundaryOf(box(image.Rect(1, 1, 5, 5))), r2.Vec{X: 1, Y: 1}); !math.IsNaN(got.HD95) || !math.IsNaN(got.Mean) {
		t.Errorf("from an empty mask: %v", got)
	}
}
