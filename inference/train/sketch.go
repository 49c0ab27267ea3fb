package train

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

// rgb is a colour, with values from 0 to 1.
type rgb [tissueChannels]float32

// palette is the mean colour of the tissue pictures outside and inside their lesions.
type palette struct{ healthy, lesion rgb }

// measurePalette takes lesions to be cream if no picture marks one.
func measurePalette(tissue []Example) palette {
	var sums [2][tissueChannels]float64
	var counts [2]float64
	for _, example := range tissue {
		for i, share := range example.lesions.Pix {
			inside := share >> 7
			counts[inside]++
			for channel, plane := range example.planes {
				sums[inside][channel] += float64(plane.Pix[i]) / math.MaxUint8
			}
		}
	}
	p := palette{lesion: rgb{0.84, 0.81, 0.75}}
	for inside, colour := range []*rgb{&p.healthy, &p.lesion} {
		for channel, sum := range sums[inside] {
			if counts[inside] > 0 {
				colour[channel] = float32(sum / counts[inside])
			}
		}
	}
	return p
}

// blur is Gaussian, with sigma as a share of the picture's side.
func blur(x node, sigma float64) node {
	for range 2 {
		batch, channels, height, width := dims(x)
		bell := func(from, to int) float64 {
			distance := float64(from-to) / (sigma * float64(width))
			if math.Abs(distance) > 4 {
				return 0 // the far tail would be subnormal numbers, which are slow
			}
			return math.Exp(-distance * distance / 2)
		}
		totals := make([]float64, width)
		for i := range width * width {
			totals[i%width] += bell(i/width, i%width)
		}
		rows := mix(x, width, width, func(from, to int) float64 { return bell(from, to) / totals[to] })
		x = graph.Transpose(graph.Reshape(rows, batch, channels, height, width), 2, 3)
	}
	return x
}

// sketch is a rough drawing of a scan's own layers, as healthy tissue and as lesion, in six channels.
// It is only a training target, which holds the generator to this scan's structure. Echoes are
// judged against their surroundings, so that shadows and fading with depth mostly drop out.
func (p palette) sketch(scan node) node {
	echo := graph.MulScalar(graph.AddScalar(scan, 1), 0.5)
	fine, medium, broad := blur(echo, 0.0025), blur(echo, 0.01), blur(echo, 0.08)
	grain := graph.Div(graph.Sub(fine, medium), graph.AddScalar(graph.MulScalar(medium, 0.4), 0.08))
	strata := graph.Div(graph.Sub(medium, broad), graph.AddScalar(broad, 0.15))
	weighed := func(ofGrain, ofStrata, shift float64) node {
		return graph.AddScalar(graph.Add(graph.MulScalar(grain, ofGrain), graph.MulScalar(strata, ofStrata)), shift)
	}
	colour := func(c rgb) node { return graph.Reshape(graph.Const(scan.Graph(), c[:]), 1, tissueChannels, 1, 1) }
	shaded := func(base, depth rgb, tone node) node {
		return graph.Mul(colour(base), graph.AddScalar(graph.Mul(graph.Tanh(tone), colour(depth)), 1))
	}

	// Flesh gets redder as it darkens, and glints along the sharpest echoes.
	healthy := shaded(p.healthy, rgb{0.19, 0.32, 0.31}, graph.Add(weighed(1.5, 1.9, -0.2), graph.MulScalar(broad, 0.5)))
	glint := graph.MulScalar(graph.Sigmoid(weighed(11, 1.5, -5)), 0.75)
	healthy = graph.Add(healthy, graph.Mul(graph.Sub(colour(rgb{0.96, 0.91, 0.9}), healthy), glint))
	// Lesions vary little in blue, the channel that contours are run on.
	lesion := shaded(p.lesion, rgb{0.045, 0.06, 0.035}, weighed(2.2, 0.7, 0.2))
	return graph.AddScalar(graph.MulScalar(graph.Concatenate([]node{healthy, lesion}, 1), 2), -1)
}

// darkMatte stands in for a mask when training without guidance: dark areas count as lesion.
func darkMatte(scan node) node {
	const darkLevel, steepness = -0.65, 15
	return graph.Sigmoid(graph.MulScalar(graph.AddScalar(blur(scan, 0.012), -darkLevel), -steepness))
}
