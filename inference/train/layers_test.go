package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"sonolens/inference"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var oneCore = Hardware{Device: inference.CPU, Threads: 1}

func testStore(t *testing.T) *store {
	t.Helper()
	s, err := newStore(1, oneCore)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.close)
	return s
}

func noise(seed uint64, dims ...int) array {
	a, random := newArray(dims...), rand.New(rand.NewPCG(seed, 0))
	for i := range a.Data {
		a.Data[i] = float32(between(random, -1, 1))
	}
	return a
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	conv := func(kernel, stride, padding int) func(graphLayers, node) node {
		return func(l graphLayers, x node) node {
			return l.conv("net/conv", x, convSpec{channels: 3, kernel: kernel, stride: stride, padding: padding, bias: true})
		}
	}
	for name, layer := range map[string]func(graphLayers, node) node{
		"1x1":           conv(1, 1, 0),
		"3x3":           conv(3, 1, 1),
		"3x3 unpadded":  conv(3, 1, 0),
		"3x3 stride 2":  conv(3, 2, 1),
		"4x4":           conv(4, 1, 1),
		"4x4 stride 2":  conv(4, 2, 1),
		"5x5 stride 3":  conv(5, 3, 0),
		"transposed":    func(l graphLayers, x node) node { return l.upConv("net/up", x, 3) },
		"normalisation": func(l graphLayers, x node) node { return l.norm("net/norm", x) },
		"batch normalisation": func(l graphLayers, x node) node {
			y, _, _ := l.normalise("net/norm", x, true)
			return y
		},
		"folding":         func(l graphLayers, x node) node { return l.unfold(l.tanh(l.fold(x, 2)), 2) },
		"leaky rectifier": func(l graphLayers, x node) node { return l.relu(x, 0.2) },
		"resampling":      func(l graphLayers, x node) node { return l.enlarge(l.double(l.halve(l.reflect(x, 2))), 2) },
		"thinning":        func(l graphLayers, x node) node { return l.thin(l.thin(l.stack(x, l.tanh(x)))) },
		"mask loss": func(l graphLayers, x node) node {
			total, _ := Settings{}.maskLoss(x, graph.Abs(graph.ConstTensor(l.graph, noise(3, x.Shape().Dimensions...).tensor())))
			return graph.MulScalar(total, 100)
		},
		"PatchNCE": func(l graphLayers, x node) node {
			rows := func(x node) node {
				return unitRows(patchesAt(x, graph.Const(l.graph, [][]float32{{7}, {0}, {47}, {20}})))
			}
			return patchNCE(rows(graph.Reshape(x, 1, 4, 6, 8)), rows(graph.ConstTensor(l.graph, noise(3, 1, 4, 6, 8).tensor())))
		},
		"by pixel": func(l graphLayers, x node) node {
			x = l.fromPixels(convolveByTiles(l.byPixel(x), l.variable("net/tiles", initial{deviation: 0.05}, 3, 2, 3, 3), 1))
			return l.add(x, l.double(l.conv("net/conv", l.halve(x), pointwise(3))))
		},
		"normalisation by pixel": func(l graphLayers, x node) node { return l.norm("net/norm", l.fromPixels(l.byPixel(x))) },
		"shared weights": func(l graphLayers, x node) node {
			spec := convSpec{channels: 2, kernel: 3, stride: 1, padding: 1}
			return l.conv("net/conv", l.tanh(l.conv("net/conv", x, spec)), spec)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := testStore(t)
			var names []string
			p := s.program(func(p *program, _ []node) []node {
				y := layer(graphLayers{p}, p.variable("net/input", initial{deviation: 1}, 2, 2, 6, 8))
				loss := graph.ReduceAllSum(graph.Mul(y, graph.ConstTensor(p.graph, noise(2, y.Shape().Dimensions...).tensor())))
				names = p.weights("net")
				outputs := []node{loss}
				for _, name := range names {
					outputs = append(outputs, autodiff.Gradient(loss, p.parameters[name])...)
				}
				return outputs
			})
			gradients := must(p.run())[1:]
			for i, name := range names {
				values := arrayOf(s.variables[name])
				for j, original := range values.Data {
					const nudge = 0.004
					if math.Abs(float64(original)) < nudge && name == "net/input" {
						continue // the rectifier has no slope at 0
					}
					lossAt := func(value float32) float64 {
						values.Data[j] = value
						s.set(name, values.tensor())
						return float64(must(p.run())[0].Data[0])
					}
					want := (lossAt(original+nudge) - lossAt(original-nudge)) / (2 * nudge)
					lossAt(original)
					if got := float64(gradients[i].Data[j]); math.Abs(got-want) > 0.005*(1+math.Abs(want)) {
						t.Fatalf("%s[%d]: gradient %v, finite difference %v", name, j, got, want)
					}
				}
			}
		})
	}
}

// A GPU's graph is the plain one, and the CPU's the one by pixel and by tiles.
func TestTheCPUsGraphEqualsAGPUs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 12 {
		batch, inputs := 1+random.IntN(8), 1+random.IntN(20)
		channels := 64/batch + 1 + random.IntN(60)
		x := noise(uint64(trial), batch, inputs, 2+2*random.IntN(30), 2+2*random.IntN(30))
		results := func(provider string) []array {
			s := testStore(t)
			s.provider = provider
			return must(s.program(func(p *program, in []node) []node {
				l, unit := graphLayers{p}, convSpec{channels: channels, kernel: 3, stride: 1, padding: 1, bias: true}
				p.step = graph.ScalarOne(p.graph, in[0].DType())
				y := l.norm("net/norm", l.conv("net/first", in[0], unit))
				y = l.add(y, l.double(l.conv("net/up", l.halve(y), pointwise(channels))))
				unit.padding, unit.bias = 0, false
				y = l.batchNormConv("net/second", l.reflect(y, 1), unit)
				loss := graph.ReduceAllSum(graph.Mul(y, graph.ConstTensor(p.graph, noise(2, y.Shape().Dimensions...).tensor())))
				by := []node{in[0], p.parameters["net/first/kernel"], p.parameters["net/norm/scale"], p.parameters["net/up/kernel"], p.parameters["net/second/kernel"]}
				return slices.Concat([]node{l.relu(y, 0.2)}, p.newValues, autodiff.Gradient(loss, by...))
			}).run(x))
		}
		want := results("cuda")
		for i, got := range results("cpu") {
			size := 1e-3 + largestDifference(want[i].Data, make([]float32, len(got.Data)))
			if difference := largestDifference(got.Data, want[i].Data); !(difference < 1e-3*size) {
				t.Errorf("with an input of %v, result %d differs by %v of %v", x.Dims, i, difference, size)
			}
		}
	}
}

func TestKeptBatchStatisticsGiveWhatTheBatchDid(t *testing.T) {
	s, x := testStore(t), noise(1, 4, 2, 6, 8)
	layer := func(p *program, in []node) []node {
		if len(in) > 1 {
			p.step = in[1]
		}
		return []node{graphLayers{p}.batchNormConv("net/conv", in[0], plain3x3(3))}
	}
	learning := must(s.program(layer).run(x, scalar(1)))[0]
	alone := must(s.program(layer).run(x.item(2)))[0]
	if difference := largestDifference(alone.Data, learning.item(2).Data); !(difference < 1e-4) {
		t.Errorf("a picture by itself differs by %v from the same in its batch", difference)
	}
}
