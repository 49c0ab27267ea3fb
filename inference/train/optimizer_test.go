package train

import (
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/graph"
)

func TestOneStepDoesNotSaturateAWideLastLayer(t *testing.T) {
	p := testStore(t).program(func(p *program, in []node) []node {
		y := graphLayers{p}.conv("net/head", graph.Abs(in[0]), convSpec{channels: 3, kernel: 7, stride: 1})
		level := graph.ReduceAllMean(y)
		p.minimize(level, muon("test"), clock{in[1], in[2]}, "net")
		return []node{level}
	})
	level := func() float64 {
		return float64(must(p.run(noise(1, 1, 64, 8, 8), supervisedRate(0, 1), scalar(1)))[0].Data[0])
	}
	if before, after := level(), level(); after >= before || math.Abs(after-before) > 0.5 {
		t.Errorf("the output went from %v to %v", before, after)
	}
}
