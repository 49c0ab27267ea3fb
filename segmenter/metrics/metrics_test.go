package metrics

import (
	"encoding/json"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"sonolens/segmenter/mask"
)

func box(area image.Rectangle) *mask.Mask {
	return mask.FromFunc(80, 60, func(x, y int) bool { return image.Pt(x, y).In(area) })
}

func TestCompare(t *testing.T) {
	square, empty := box(image.Rect(60, 10, 70, 20)), mask.New(80, 60)
	for _, test := range []struct {
		name             string
		reference, found *mask.Mask
		want             string
	}{
		{"same", square, square, `{"dice":1,"center_error_pct":0,"area_index_pct":0,"iou":1,"precision":1,"recall":1}`},
		{"shifted", square, box(image.Rect(63, 14, 73, 24)), `{"dice":0.42,"center_error_pct":5,"area_index_pct":0,"iou":0.26582278481012656,"precision":0.42,"recall":0.42}`},
		{"larger", square, box(image.Rect(55, 5, 75, 25)), `{"dice":0.4,"center_error_pct":0,"area_index_pct":6.25,"iou":0.25,"precision":0.25,"recall":1}`},
		{"nothing found", box(image.Rect(0, 0, 8, 6)), empty, `{"dice":0,"center_error_pct":null,"area_index_pct":1,"iou":0,"precision":null,"recall":0}`},
		{"no lesion", empty, box(image.Rect(0, 0, 8, 6)), `{"dice":0,"center_error_pct":null,"area_index_pct":1,"iou":0,"precision":0,"recall":null}`},
		{"both empty", empty, empty, `{"dice":1,"center_error_pct":null,"area_index_pct":0,"iou":1,"precision":null,"recall":null}`},
	} {
		scores, err := Compare(test.reference, test.found)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(scores); err != nil || string(got) != test.want {
			t.Errorf("%s: got %s, %v; want %s", test.name, got, err, test.want)
		}
	}
	if _, err := Compare(square, mask.New(60, 80)); err == nil {
		t.Error("masks of different sizes were compared")
	}
}

func TestDeepestPointMatchesExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		holes := math.Pow(random.Float64(), 6)
		m := mask.FromFunc(1+random.IntN(70), 1+random.IntN(16), func(int, int) bool { return random.Float64() > holes })
		var want image.Point
		greatest := 0
		for i := range m.W * m.H {
			at := image.Pt(i%m.W, i/m.W)
			if depth := squaredDepth(m, at); depth > greatest {
				want, greatest = at, depth
			}
		}
		if got, ok := DeepestPoint(m); got != want || ok == m.Empty() {
			t.Fatalf("%d×%d: got %v, %v; want %v", m.W, m.H, got, ok, want)
		}
	}
}

func squaredDepth(m *mask.Mask, at image.Point) int {
	nearest := math.MaxInt
	for y := -1; y <= m.H; y++ {
		for x := at.X - m.H; x <= at.X+m.H; x++ {
			if !m.At(x, y) {
				nearest = min(nearest, (x-at.X)*(x-at.X)+(y-at.Y)*(y-at.Y))
			}
		}
	}
	return nearest
}

func TestSummarize(t *testing.T) {
	for want, scores := range map[string][]float64{
		`{"mean":4,"median":3,"n":4,"q1":1.75,"q3":5.25,"sd":3.559026084010437}`: {9, 1, math.NaN(), 4, 2},
		`{"mean":7,"median":7,"n":1,"q1":7,"q3":7,"sd":null}`:                    {7},
		`{"mean":null,"median":null,"n":0,"q1":null,"q3":null,"sd":null}`:        {math.NaN()},
	} {
		if got, err := json.Marshal(Summarize(scores)); err != nil || string(got) != want {
			t.Errorf("%v: got %s, %v; want %s", scores, got, err, want)
		}
	}
}
