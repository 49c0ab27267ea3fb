package realism

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"sonolens/viewer/frame"
)

func normalRows(random *rand.Rand, count, length int, mean, sd float64) [][]float64 {
	rows := make([][]float64, count)
	for i := range rows {
		for range length {
			rows[i] = append(rows[i], mean+sd*random.NormFloat64())
		}
	}
	return rows
}

func mapped(rows [][]float64, scale, shift float64) (result [][]float64) {
	for _, row := range rows {
		row = floats.ScaleTo(make([]float64, len(row)), scale, row)
		floats.AddConst(shift, row)
		result = append(result, row)
	}
	return result
}

func singly(rows [][]float64) (groups []Group) {
	for _, row := range rows {
		groups = append(groups, Group{row})
	}
	return groups
}

func TestFrechetHasItsClosedFormsAtAnyShape(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		length := 1 + random.IntN(30)
		a, b := normalRows(random, 2+random.IntN(40), length, 0, 1), normalRows(random, 2+random.IntN(40), length, 1, 2)
		for name, pair := range map[string][2]float64{
			"to itself":    {Frechet(a, a), 0},
			"shifted":      {Frechet(a, mapped(a, 1, 3)), 9 * float64(length)},
			"swapped":      {Frechet(a, b), Frechet(b, a)},
			"scaled":       {Frechet(mapped(a, 3, 0), mapped(b, 3, 0)), 9 * Frechet(a, b)},
			"standardised": {StandardFrechet(mapped(a, 7, 2), mapped(b, 7, 2)), StandardFrechet(a, b)},
		} {
			if !scalar.EqualWithinAbsOrRel(pair[0], pair[1], 1e-9, 1e-9) {
				t.Errorf("%s, for %d and %d rows of %d: %v", name, len(a), len(b), length, pair)
			}
		}
	}
	// Means 1 and 5, variances 2 and 18.
	if got := Frechet([][]float64{{0}, {2}}, [][]float64{{2}, {8}}); math.Abs(got-24) > 1e-12 {
		t.Errorf("got %v, want 16 + 2 + 18 − 12", got)
	}
}

func TestKernelIsUnbiasedAndSeesAShift(t *testing.T) {
	if got := Kernel([][]float64{{0}, {1}}, [][]float64{{1}, {2}}); got != 1+27-2*(1+1+8+27)/4.0 {
		t.Errorf("got %v", got)
	}
	random := rand.New(rand.NewPCG(2, 2))
	a, b := normalRows(random, 1200, 4, 0, 1), normalRows(random, 1100, 4, 0, 1)
	if same, shifted := Kernel(a, b), Kernel(a, mapped(b, 1, 1)); math.Abs(same) > 0.05 || shifted < 3 {
		t.Errorf("%v between like sets, %v between shifted ones", same, shifted)
	}
}

func TestTheIntervalHoldsTheMeanDistanceAndTheFloorIsThatOfLikeSets(t *testing.T) {
	const trials = 100
	random := rand.New(rand.NewPCG(3, 3))
	var all []Comparison
	var mean, floor, like float64
	for range trials {
		a := normalRows(random, 60, 4, 0, 1)
		c, err := Compare(t.Context(), Frechet, singly(a), singly(normalRows(random, 40, 4, 0.7, 1.3)))
		if err != nil || c.MatchedSize != 30 || c.Matched.Value <= c.Floor.Value {
			t.Fatal(c, err)
		}
		all, mean, floor = append(all, c), mean+c.Whole.Value/trials, floor+c.Floor.Value/trials
		like += Frechet(a[:30], normalRows(random, 30, 4, 0, 1)) / trials
	}
	missed := slices.DeleteFunc(all, func(c Comparison) bool { return c.Whole.Low < mean && mean < c.Whole.High })
	if len(missed) > 12 || math.Abs(floor/like-1) > 0.15 {
		t.Errorf("%d of %d intervals miss; the floor is %v, and like sets are %v apart", len(missed), trials, floor, like)
	}
}

func TestRepeatedPicturesOfAPatientDoNotNarrowTheInterval(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	a, b := singly(normalRows(random, 40, 3, 0, 1)), singly(normalRows(random, 40, 3, 1, 1))
	once, _ := Compare(t.Context(), Frechet, a, b)
	for i := range a {
		a[i], b[i] = slices.Repeat(a[i], 9), slices.Repeat(b[i], 9)
	}
	often, _ := Compare(t.Context(), Frechet, a, b)
	if ratio := (often.Whole.High - often.Whole.Low) / (once.Whole.High - once.Whole.Low); math.Abs(ratio-1) > 0.05 {
		t.Errorf("%v became %v", once.Whole, often.Whole)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Compare(ctx, Frechet, a, b); err == nil {
		t.Error("it was not cancelled")
	}
}

func TestRadiomicFeaturesOfStripesAndOfNothing(t *testing.T) {
	stripes := image.NewGray(image.Rect(0, 0, RadiomicSide, RadiomicSide))
	for i := range stripes.Pix {
		stripes.Pix[i] = uint8(i % 2 * 16) // levels 0 and 2, in columns
	}
	side := float64(RadiomicSide)
	want := []float64{
		1, 1, 0, 1, math.Ln2,
		3, 0.4, 0.5, -0.5, math.Ln2,
		(1 + 1/side/side) / 2, (1 + side*side) / 2, 0.5, 1, (1 + 1/side) / 2,
	}
	if got := Radiomic(frame.New(stripes)); len(got) != RadiomicFeatures || !floats.EqualApprox(got[:len(want)], want, 1e-12) {
		t.Errorf("got %v, want %v", got[:len(want)], want)
	}
	blank := Radiomic(frame.New(image.NewGray(image.Rect(0, 0, 1, 3))))
	if rows := [][]float64{blank, blank, blank}; floats.HasNaN(blank) || StandardFrechet(rows, rows) > 1e-9 {
		t.Errorf("a blank picture has %v", blank)
	}
}
