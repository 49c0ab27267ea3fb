package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
)

func literal(values []float32, dims ...int) array { return array{Dims: dims, Data: values} }

func largestDifference(a, b []float32) float64 {
	if len(a) != len(b) {
		return math.Inf(1)
	}
	largest := 0.0
	for i := range a {
		largest = max(largest, math.Abs(float64(a[i]-b[i])))
	}
	return largest
}

func TestLossesOnLiterals(t *testing.T) {
	ln3 := float32(math.Log(3)) // the logit of 3/4
	a, b := literal([]float32{0, ln3}, 1, 1, 1, 2), literal([]float32{1, 0}, 1, 1, 1, 2)
	grey, colour := literal([]float32{0.5}, 1, 1, 1, 1), literal([]float32{1, 0, -1}, 1, 3, 1, 1)
	adversarial := func(form Adversarial, verdict float64) func(a, _ node) node {
		return func(a, _ node) node { return adversarialLoss(form, a, verdict) }
	}
	anchor := func(kind Anchor) func(scan, tissue node) node {
		return func(scan, tissue node) node {
			colourScan, greyTissue := anchorInputs(kind, scan, tissue)
			return graph.Concatenate([]node{colourScan, greyTissue}, 1)
		}
	}
	ln := func(x float64) float32 { return float32(math.Log(x)) }
	for name, c := range map[string]struct {
		loss func(a, b node) node
		a, b array
		want []float32
	}{
		"absolute error":      {meanAbsoluteError, a, b, []float32{(1 + ln3) / 2}},
		"cross-entropy":       {crossEntropy, a, b, []float32{-(ln(0.5) + ln(0.25)) / 2}},
		"huge logits":         {crossEntropy, literal([]float32{-200, 200}, 1, 1, 1, 2), b, []float32{200}},
		"least squares, real": {adversarial(LeastSquares, 1), a, b, []float32{(1 + (ln3-1)*(ln3-1)) / 2}},
		"least squares, fake": {adversarial(LeastSquares, 0), a, b, []float32{ln3 * ln3 / 2}},
		"log, real":           {adversarial(Logarithmic, 1), a, b, []float32{-(ln(0.5) + ln(0.75)) / 2}},
		"log, fake":           {adversarial(Logarithmic, 0), a, b, []float32{-(ln(0.5) + ln(0.25)) / 2}},
		"dice, per picture": {diceLoss, literal([]float32{1, 1, 0, 0}, 2, 1, 1, 2), literal([]float32{1, 0, 0, 0}, 2, 1, 1, 2),
			[]float32{(1 - 12.0/13) / 2}},
		"identity inputs": {anchor(Identity), grey, colour, []float32{0.5, 0.5, 0.5, 0.185}},
		"opposite inputs": {anchor(Opposite), grey, colour, []float32{-0.5, -0.5, -0.5, -0.185}},
	} {
		p := testStore(t).program(func(_ *program, in []node) []node { return []node{c.loss(in[0], in[1])} })
		if got := must(p.run(c.a, c.b))[0].Data; !(largestDifference(got, c.want) < 1e-5) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAdamMatchesItsDefinition(t *testing.T) {
	const rate, beta1, beta2 = 0.1, 0.5, 0.9
	s := testStore(t)
	p := s.program(func(p *program, in []node) []node {
		loss := graph.ReduceAllSum(graph.Square(p.variable("net/w", initial{mean: 1}, 1)))
		p.minimize(loss, adam("test", beta1, beta2), clock{in[0], in[1]}, "net")
		return nil
	})
	want, mean, square := 1.0, 0.0, 0.0
	for step := 1.0; step <= 5; step++ {
		must(p.run(scalar(rate), scalar(step)))
		mean, square = beta1*mean+(1-beta1)*2*want, beta2*square+(1-beta2)*4*want*want
		want -= rate * mean / (1 - math.Pow(beta1, step)) / math.Sqrt(square/(1-math.Pow(beta2, step)))
		if got := arrayOf(s.variables["net/w"]).Data[0]; math.Abs(float64(got)-want) > 1e-5 {
			t.Fatalf("step %v: weight %v, want %v", step, got, want)
		}
	}
}

func TestOrthogonalizeEvensSingularValues(t *testing.T) {
	p := testStore(t).program(func(_ *program, in []node) []node { return []node{orthogonalize(in[0], false)} })
	got := must(p.run(literal([]float32{50, 0, 0, 0, 0, -1}, 2, 3)))[0].Data
	if largestDifference(got, []float32{1, 0, 0, 0, 0, -1}) > 0.35 {
		t.Errorf("got %v", got)
	}
}

func TestOrthogonalizeByTheGramMatrixGivesTheSame(t *testing.T) {
	const rows, columns = 48, 432
	p := testStore(t).program(func(_ *program, in []node) []node {
		return []node{orthogonalize(in[0], true), orthogonalize(in[0], false)}
	})
	for _, rest := range []float32{1, 1e-2, 1e-3, 0} { // the smaller, the nearer to rank 1
		x, row := noise(1, rows, columns), noise(2, columns).Data
		for i := range x.Data {
			x.Data[i] = rest*x.Data[i] + row[i%columns]*row[i/columns]
		}
		got := must(p.run(x))
		if difference := largestDifference(got[0].Data, got[1].Data); !(difference < 2e-3) {
			t.Errorf("with %v beside rank 1, they differ by %v", rest, difference)
		}
	}
}

func TestPoolShowsEachFakeAtMostOnceWhenFull(t *testing.T) {
	const capacity, fakes = 5, 400
	var p pool
	random, old := rand.New(rand.NewPCG(1, 1)), 0
	var shown []float32
	for i := range fakes {
		got := p.exchange(scalar(float64(i)), capacity, random).Data[0]
		if got != float32(i) {
			old++
		}
		if i >= capacity {
			shown = append(shown, got)
		}
	}
	slices.Sort(shown)
	if len(p) != capacity || len(slices.Compact(shown)) != fakes-capacity || old < fakes*4/10 || old > fakes*6/10 {
		t.Errorf("pool holds %d, and showed %d old fakes of %d", len(p), old, fakes)
	}
}
