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

// blur is Gaussian, with each sigma as a share of the picture's side.
func blur(x node, across, down float64) node {
	for _, sigma := range []float64{across, down} {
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
// It is only a training target, which holds the generator to this scan's structure. Healthy tissue
// loses most of what is broad, such as fading with depth, but its blue keeps every edge as steep
// as the scan has it: a lesion that is missed must stay visible, and still stop a contour.
func (p palette) sketch(scan node) node {
	echo := graph.MulScalar(graph.AddScalar(scan, 1), 0.5)
	fine, medium, broad := blur(echo, 0.0025, 0.0025), blur(echo, 0.01, 0.01), blur(echo, 0.08, 0.08)
	fibres := blur(echo, 0.006, 0.002)
	over := func(weight float64, finer, coarser node) node {
		return graph.MulScalar(graph.Sub(finer, coarser), weight)
	}
	sum := func(shift float64, terms ...node) node {
		total := graph.AddScalar(terms[0], shift)
		for _, term := range terms[1:] {
			total = graph.Add(total, term)
		}
		return total
	}
	colour := func(c rgb) node { return graph.Reshape(graph.Const(scan.Graph(), c[:]), 1, tissueChannels, 1, 1) }
	shaded := func(base, depth rgb, tone node) node {
		return graph.Mul(colour(base), graph.AddScalar(graph.Mul(graph.Tanh(tone), colour(depth)), 1))
	}

	// Flesh gets redder as it darkens, and glints along the sharpest echoes.
	healthy := shaded(p.healthy, rgb{0.32, 0.58, 0.56}, sum(-0.1, over(8, fibres, medium), over(7.5, medium, broad), graph.MulScalar(broad, 0.4)))
	glint := graph.MulScalar(graph.Sigmoid(sum(-5, over(60, fine, fibres), over(25, fine, medium))), 0.7)
	healthy = graph.Add(healthy, graph.Mul(graph.Sub(colour(rgb{0.96, 0.91, 0.9}), healthy), glint))
	// A lesion shows its echoes in red and green, since contours must cross it in blue. Fluid comes out greyer than solid parts.
	inner := blur(echo, 0.023, 0.023)
	lesion := shaded(p.lesion, rgb{0.1, 0.11, 0.025}, sum(-0.6, over(9, fine, inner), graph.MulScalar(inner, 5)))
	return graph.AddScalar(graph.MulScalar(graph.Concatenate([]node{healthy, lesion}, 1), 2), -1)
}

// darkMatte stands in for a mask when training without guidance: dark areas count as lesion.
func darkMatte(scan node) node {
	const darkLevel, steepness = -0.65, 15
	return graph.Sigmoid(graph.MulScalar(graph.AddScalar(blur(scan, 0.012, 0.012), -darkLevel), -steepness))
}
