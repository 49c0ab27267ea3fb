package segmenter

import (
	"context"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomPlane has flat boxes, whose exact ties are the hard cases, under noise that may be absent.
func randomPlane(random *rand.Rand, size image.Point) *frame.Plane {
	plane := &frame.Plane{W: size.X, H: size.Y, Pix: make([]float64, size.X*size.Y)}
	for range random.IntN(6) {
		corner := randomPoint(random, size)
		box := image.Rectangle{Min: corner, Max: corner.Add(randomPoint(random, size))}
		level, noise := random.IntN(200), pick(random, 1, 1, 3, 56)
		for i := range plane.Pix {
			if image.Pt(i%size.X, i/size.X).In(box) {
				plane.Pix[i] = float64(level+random.IntN(noise)) / 255
			}
		}
	}
	if noise := pick(random, 0, 0.02, 0.2); noise > 0 {
		for i := range plane.Pix {
			plane.Pix[i] = (1-noise)*plane.Pix[i] + noise*random.Float64()
		}
	}
	return plane
}

func randomPoint(random *rand.Rand, size image.Point) image.Point {
	return image.Pt(random.IntN(size.X), random.IntN(size.Y))
}

func randomParams(random *rand.Rand) Params {
	return Params{
		Radius:        pick(random, 0.5, 1, math.Sqrt2, 2.5, 5, 13, 40, 500),
		Alpha:         pick(random, 0.0, 10, 100, 100, 1000, Alpha.Spec().High),
		Sigma:         pick(random, Sigma.Spec().Low, 0.3, 0.8, 1.5, 1.5, 5),
		Threshold:     pick(random, 0, 0.3, 0.7, 0.9, 1),
		AutoThreshold: random.IntN(3) == 0,
		Balloon:       pick(random, -2, -1, 0, 0.8, 1, 1, 1.2),
		Smoothing:     pick(random, 0, 1, 1, 2, 3),
		Iterations:    pick(random, 0, 1, 2, 3, 4, 7, 12, 25),
	}
}

func TestRandomCasesMatchThePlainReference(t *testing.T) {
	for seed := range uint64(160) {
		random := rand.New(rand.NewPCG(seed, 1))
		size := image.Pt(pick(random, 1, 2, 3, 9, 40, 63, 64, 65, 127, 128, 129, 193), pick(random, 1, 2, 3, 15, 16, 17, 33))
		if seed%4 == 0 { // rows are grouped by 64 too, after a row of border
			size = image.Pt(pick(random, 2, 20, 66), pick(random, 62, 63, 64, 65, 126, 130))
		}
		plane := randomPlane(random, size)
		segmenter, params := New(plane), randomParams(random)
		// One Segmenter serves several settings, so that a stale cache shows.
		for range 3 {
			sigma := pick(random, params.Sigma, randomParams(random).Sigma)
			params = randomParams(random)
			params.Sigma = sigma
			if problem := compareWithReference(t.Context(), random, segmenter, plane, params); problem != nil {
				t.Fatalf("seed %d, size %v, %+v: %v", seed, size, params, problem)
			}
		}
	}
}

func compareWithReference(ctx context.Context, random *rand.Rand, segmenter *Segmenter, plane *frame.Plane, params Params) error {
	size := image.Pt(plane.W, plane.H)
	edges := referenceEdgeMap(plane, params)
	gate := referenceGate(edges, nil, params)
	var got *mask.Mask
	var err error
	want := mask.New(size.X, size.Y)
	if random.IntN(3) == 0 {
		density := random.Float64()
		start := mask.FromFunc(size.X, size.Y, func(int, int) bool { return random.Float64() < density })
		got, err = segmenter.Evolve(ctx, start, params)
		want = referenceEvolve(edges, gate, start, params) // afterwards, so that a changed start shows
	} else {
		seeds := []image.Point{randomPoint(random, size), pick(random, image.Point{}, size.Sub(image.Pt(1, 1)))}[:pick(random, 1, 1, 2)]
		got, err = segmenter.Segment(ctx, seeds, params)
		for _, seed := range seeds {
			want.Union(referenceEvolve(edges, gate, referenceDisk(size, seed, params.Radius), params))
		}
	}
	switch {
	case err != nil:
		return err
	case !got.Equal(want):
		return errors.New("the masks differ")
	case random.IntN(2) == 0: // leave some tiles uncomputed for the next call
		return nil
	case !slices.Equal(segmenter.EdgeMap(params).Pix, edges.values):
		return errors.New("the edge maps differ")
	case !segmenter.Gate(params).Equal(gate):
		return errors.New("the gates differ")
	}
	return nil
}

func TestStoppingEarlyGivesTheFullCountsMask(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		params := randomParams(random)
		params.Iterations, params.Smoothing = 120+random.IntN(4), pick(random, 0, 1, 2, int(Smoothing.Spec().High))
		plane := randomPlane(random, image.Pt(16, 12))
		if problem := compareWithReference(t.Context(), random, New(plane), plane, params); problem != nil {
			t.Fatalf("seed %d, %+v: %v", seed, params, problem)
		}
	}
}

func TestStagesAreTheMasksOfSeparateRuns(t *testing.T) {
	counts := []int{0, 1, 2, 2, 7, 30, 61, 62}
	for seed := range uint64(40) {
		random, size := rand.New(rand.NewPCG(seed, 4)), image.Pt(70, 35)
		plane, params := randomPlane(random, size), randomParams(random)
		seeds := []image.Point{randomPoint(random, size), randomPoint(random, size)}
		stages, err := New(plane).Stages(t.Context(), seeds, params, counts)
		if err != nil {
			t.Fatal(err)
		}
		for i, stage := range stages {
			params.Iterations = counts[i]
			if alone, err := New(plane).Segment(t.Context(), seeds, params); err != nil || !stage.Equal(alone) {
				t.Fatalf("seed %d, %+v: the stage differs (%v)", seed, params, err)
			}
		}
	}
}

func TestDisk(t *testing.T) {
	size := image.Pt(70, 30)
	for _, centre := range []image.Point{{0, 0}, {63, 15}, {-4, 33}, {200, 5}} {
		for _, radius := range []float64{math.NaN(), -1, 0, 1, math.Sqrt(5), 5, math.Sqrt(50), 13, 1e3, 1e300, math.Inf(1)} {
			if !Disk(size, centre, radius).Equal(referenceDisk(size, centre, radius)) {
				t.Errorf("centre %v, radius %v: wrong pixels", centre, radius)
			}
		}
	}
}

func TestRestrictChoosesThePixelsOfTheAutomaticThreshold(t *testing.T) {
	random, size := rand.New(rand.NewPCG(3, 3)), image.Pt(100, 40)
	footprint := Disk(size, image.Pt(70, 20), 14)
	plane := &frame.Plane{W: size.X, H: size.Y, Pix: make([]float64, size.X*size.Y)}
	for run := range footprint.Runs() {
		for x := run.X0; x < run.X1; x++ {
			plane.Pix[run.Y*size.X+x] = random.Float64()
		}
	}
	params := DefaultParams()
	params.AutoThreshold = true
	segmenter := New(plane)
	if !segmenter.Gate(params).Empty() {
		t.Fatal("the black surround should switch the balloon off")
	}
	segmenter.Restrict(footprint)
	if gate := segmenter.Gate(params); gate.Empty() || !gate.Equal(referenceGate(referenceEdgeMap(plane, params), footprint, params)) {
		t.Error("the restricted gate is wrong")
	}
	segmenter.Restrict(mask.New(3, 3))
	if !segmenter.Gate(params).Empty() {
		t.Error("an empty footprint should count every pixel")
	}
}

func TestBadInputGetsAClearError(t *testing.T) {
	segmenter := New(&frame.Plane{W: 4, H: 3, Pix: make([]float64, 12)})
	for want, spoil := range map[string]func(*Params){
		"radius must be from 0.5 to 10000, not 0":       func(p *Params) { p.Radius = 0 },
		"alpha must be from 0 to 1000000, not NaN":      func(p *Params) { p.Alpha = math.NaN() },
		"sigma must be from 0.01 to 30, not +Inf":       func(p *Params) { p.Sigma = math.Inf(1) },
		"threshold must be from 0 to 1, not 1.5":        func(p *Params) { p.Threshold = 1.5 },
		"balloon must be from -100 to 100, not -101":    func(p *Params) { p.Balloon = -101 },
		"smoothing must be from 0 to 10, not -1":        func(p *Params) { p.Smoothing = -1 },
		"iterations must be from 0 to 10000, not 10001": func(p *Params) { p.Iterations = 10001 },
	} {
		params := DefaultParams()
		spoil(&params)
		if _, err := segmenter.Segment(t.Context(), []image.Point{{1, 1}}, params); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
		if !segmenter.Gate(params).Empty() || slices.Max(segmenter.EdgeMap(params).Pix) != 0 {
			t.Errorf("%s: the gate and the edge map should be blank", want)
		}
	}
	if _, err := segmenter.Segment(t.Context(), []image.Point{{4, 0}}, DefaultParams()); err == nil || !strings.Contains(err.Error(), "seed 4,0") {
		t.Errorf("a seed outside the image gave %v", err)
	}
	if _, err := segmenter.Evolve(t.Context(), mask.New(3, 4), DefaultParams()); err == nil {
		t.Error("a mask of another size was evolved")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := segmenter.Segment(cancelled, []image.Point{{1, 1}}, DefaultParams()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

func TestMemoryFollowsTheContourOn4K(t *testing.T) {
	plane := &frame.Plane{W: 3840, H: 2160, Pix: make([]float64, 3840*2160)}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	found, err := New(plane).Segment(t.Context(), []image.Point{{2000, 1000}}, DefaultParams())
	runtime.ReadMemStats(&after)
	if err != nil || found.Area() < 200*200 {
		t.Fatalf("the balloon did not grow: %v", err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 3<<20 {
		t.Errorf("allocated %d bytes; the mask itself is 1 MB, the image 66 MB", used)
	}
}
