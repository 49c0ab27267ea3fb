package train

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

// A painting is the full-resolution generator's training target: fixed filters draw the scan's own echoes as wet tissue.
// Its colours are those of `synth tissue`, from 0 to 255. Every part of a lesion has about the same blue, which healthy
// tissue reaches only in glints: contours run on that channel, and lesions are told by it.
var (
	fatColour, glandColour, muscleColour = rgb{200, 128, 84}, rgb{198, 122, 110}, rgb{138, 50, 50}
	silentColour, glintColour            = rgb{58, 40, 44}, rgb{255, 244, 240}
	solidColour, shadedColour            = rgb{228, 202, 175}, rgb{188, 179, 172}
	fluidColour, calciumColour           = rgb{138, 152, 172}, rgb{255, 253, 205}

	// The mean colours of those pictures. For other targets, a painting's colours are scaled by theirs.
	usualPalette = palette{healthy: rgb{0.66, 0.37, 0.33}, lesion: rgb{0.8, 0.725, 0.672}}
)

func times(weight float64, x node) node { return graph.MulScalar(x, weight) }

func plus(shift float64, terms ...node) node {
	total := graph.AddScalar(terms[0], shift)
	for _, term := range terms[1:] {
		total = graph.Add(total, term)
	}
	return total
}

// rising goes from 0 to 1, and squashed from -1 to 1, as the sum passes 0.
func rising(shift float64, terms ...node) node { return graph.Sigmoid(plus(shift, terms...)) }
func squashed(terms ...node) node              { return graph.Tanh(plus(0, terms...)) }

// contrastOf is how far a finer picture is above a coarser one, for the brightness there.
func contrastOf(finer, coarser node, share, floor float64) node {
	return graph.Tanh(graph.Div(graph.Sub(finer, coarser), plus(floor, times(share, coarser))))
}

// bell is a Gaussian kernel with these sigmas in pixels, along and across a direction in degrees from the level.
type bell struct{ along, across, direction float64 }

const bellRadius, bellSide = 8, 2*8 + 1

func (b bell) kernel() []float32 {
	sin, cos := math.Sincos(b.direction * math.Pi / 180)
	kernel, total := make([]float32, bellSide*bellSide), float32(0)
	for i := range kernel {
		x, y := float64(i%bellSide-bellRadius), float64(i/bellSide-bellRadius)
		// The far tail would be subnormal numbers, which are slow.
		if distance := math.Hypot((x*cos+y*sin)/b.along, (y*cos-x*sin)/b.across); distance < 4 {
			kernel[i] = float32(math.Exp(-distance * distance / 2))
			total += kernel[i]
		}
	}
	for i := range kernel {
		kernel[i] /= total
	}
	return kernel
}

// smoothed returns a channel for each bell.
func (l graphLayers) smoothed(x node, bells ...bell) node {
	kernels := array{Dims: []int{len(bells), 1, bellSide, bellSide}}
	for _, b := range bells {
		kernels.Data = append(kernels.Data, b.kernel()...)
	}
	return correlate(l.reflect(x, bellRadius), graph.ConstTensor(x.Graph(), kernels.tensor()), 1, 0)
}

// broadly blurs at a quarter of the resolution, by sigmas in 512ths of the picture's side.
func (l graphLayers) broadly(x node, across, down float64) node {
	return l.enlarge(blur(l.halve(l.halve(x)), across/512, down/512), 4)
}

// stepAlong is the central difference along an axis: 2 for down, 3 for across.
func stepAlong(x node, axis int) node {
	length := x.Shape().Dimensions[axis]
	part := func(from, to int) node { return graph.SliceAxis(x, axis, graph.AxisRange(from, to)) }
	next := graph.Concatenate([]node{part(1, length), part(length-1, length)}, axis)
	previous := graph.Concatenate([]node{part(0, 1), part(0, length-1)}, axis)
	return times(0.5, graph.Sub(next, previous))
}

// echoes is a scan taken apart by scale. Brightnesses run from 0 to 1, and the rest from -1 to 1.
type echoes struct {
	l graphLayers

	sharp, soft, near, broad node // brightness, blurred more and more
	mean                     node // the whole scan's, and never 0
	grain, fibres            node // speckle, and what of it lines up; as strong in dark places as in bright ones
	strands, lobes           node // contrast over a few pixels, and over a few millimetres
	upwards, sideways        node // the slopes of a surface whose height is all of these
	depth                    node // from the top to the bottom
	silent                   node // 1 where nothing came back but noise
}

func takeApart(l graphLayers, scan node) echoes {
	e := echoes{l: l}
	echo := l.affine(scan, 0.5, 0.5)
	directions := []float64{-45, -21, 0, 21, 45}
	bells := []bell{{1.1, 1.1, 0}, {2.5, 2.5, 0}, {5, 1.6, 0}}
	for _, shape := range []bell{{along: 5.5, across: 0.7}, {along: 6, across: 2.6}} {
		for _, shape.direction = range directions {
			bells = append(bells, shape)
		}
	}
	blurs := l.smoothed(echo, bells...)
	layered, count := l.channels(blurs, 2, 3), len(directions)
	e.sharp, e.soft = l.channels(blurs, 0, 1), l.channels(blurs, 1, 2)
	e.near, e.broad, e.mean = l.broadly(echo, 8, 5), l.broadly(echo, 36, 36), plus(0.05, meanOverPicture(echo))

	// Speckle is smoothed along the direction in which most of it survives, which leaves fibres.
	lines := graph.Sub(l.channels(blurs, 3, 3+count), l.channels(blurs, 3+count, 3+2*count))
	energy := plus(0.002, times(1e4, l.broadly(graph.Square(lines), 8, 6)))
	votes := graph.Mul(energy, graph.Square(energy))
	total := func(x node) node { return graph.ReduceAndKeep(x, graph.ReduceSum, 1) }
	fibres := graph.Div(total(graph.Mul(lines, votes)), total(votes))
	levelled := func(x node, floor float64) node {
		return graph.Tanh(graph.Div(x, plus(floor, times(1.2, graph.Sqrt(l.broadly(graph.Square(x), 10, 10))))))
	}
	e.fibres, e.grain = levelled(fibres, 0.009), levelled(graph.Sub(echo, e.sharp), 0.015)

	e.strands, e.lobes = contrastOf(layered, l.broadly(echo, 16, 12), 0.3, 0.05), contrastOf(e.near, e.broad, 0.45, 0.05)
	_, _, side, _ := dims(scan)
	height := plus(0, times(0.6, e.fibres), times(0.08, e.grain), times(1.3, e.strands), times(7*float64(side)/512, e.lobes))
	e.upwards, e.sideways = stepAlong(height, 2), stepAlong(height, 3)
	structure := graph.Sqrt(l.broadly(graph.Square(graph.Sub(layered, e.near)), 12, 12))
	e.depth = graph.ConstTensor(scan.Graph(), depths(side).tensor())
	e.silent = rising(8, times(2.5, e.depth), times(-45, e.near), times(-750, structure))
	return e
}

// paint mixes and shades colours, from 0 to 1.
type paint struct{ node }

func pigment(like node, c rgb, scale float32) node {
	for i := range c {
		c[i] *= scale
	}
	return graph.Reshape(graph.Const(like.Graph(), c[:]), 1, tissueChannels, 1, 1)
}

func (p paint) towards(c rgb, share node) paint {
	return paint{towards(p.node, pigment(share, c, 1.0/math.MaxUint8), share)}
}

// shaded brightens each channel by its own share of the amount.
func (p paint) shaded(amount node, shares rgb) paint {
	return paint{graph.Mul(p.node, plus(1, graph.Mul(amount, pigment(amount, shares, 1))))}
}

// healthy is fat where echoes are weak near the skin, muscle where they are weak further down, and gland where they are strong.
// It is lit from above. Whatever is nearly black stays dark, so that a lesion that was missed is still seen, and still stops a contour.
func (e echoes) healthy() paint {
	l := e.l
	usual := plus(-0.025, times(0.5, l.broadly(e.near, 90, 40)), times(0.5, e.mean))
	gland := rising(-0.3, graph.Div(graph.Sub(e.near, usual), plus(0.014, times(0.18, e.mean))))
	tone := squashed(times(0.7, e.fibres), times(0.38, e.strands), times(0.42, e.lobes), times(0.6, e.upwards))
	crease := rising(-2.6, times(-1.2, e.fibres), times(-1.6, e.strands), times(-2.6, e.lobes))
	glint := graph.Sigmoid(times(11, plus(-0.72, times(0.75, squashed(times(1.5, e.upwards))), times(-1.1, graph.Abs(e.sideways)),
		times(0.25, e.fibres), times(0.3, e.grain), times(0.12, e.strands), times(0.1, e.lobes))))
	return paint{pigment(e.depth, fatColour, 1.0/math.MaxUint8)}.
		towards(muscleColour, rising(1.2, times(5, e.depth), e.lobes)).towards(glandColour, gland).
		shaded(tone, rgb{0.22, 0.4, 0.3}).shaded(crease, rgb{-0.42, -0.62, -0.5}).
		shaded(rising(2.5, times(-11, graph.Div(e.near, e.mean))), rgb{-0.35, -0.5, -0.35}).
		towards(glintColour, times(0.9, glint)).towards(silentColour, e.silent)
}

// lesion is cream where there are echoes. Without them it is fluid if the tissue below is enhanced, and else a grey that claims nothing.
func (e echoes) lesion() paint {
	l := e.l
	coarse := blur(l.halve(l.halve(e.near)), 12.0/512, 6.0/512)
	_, _, side, _ := dims(coarse)
	rows := graph.ReduceAndKeep(coarse, graph.ReduceMean, 3)
	usual := graph.Max(plus(0, times(0, rows), times(1.25, plus(-0.05, e.mean))), times(1.1, rows))
	enhanced := graph.Sigmoid(times(8, graph.Div(graph.Sub(coarse, usual), e.mean)))
	below := resampleRows(graph.Transpose(enhanced, 2, 3), side, func(from, to, _ int) float64 { return weightIf(from >= to, 1/float64(side)) })
	fluid := l.enlarge(rising(-3, times(50, below)), 4)

	solid := rising(-2.1, times(13, graph.Div(e.soft, e.mean)), times(-1.4, fluid))
	structure := squashed(times(9, graph.Sub(e.sharp, e.near)), times(5, graph.Sub(e.near, l.broadly(e.near, 8, 9))),
		graph.Mul(solid, plus(0.25, times(0.12, e.fibres), times(0.2, e.strands), times(0.3, e.upwards))))
	calcified := rising(-4.5, times(50, graph.Sub(e.sharp, e.soft)))
	return paint{pigment(fluid, shadedColour, 1.0/math.MaxUint8)}.towards(fluidColour, fluid).towards(solidColour, solid).
		shaded(structure, rgb{0.12, 0.16, 0.06}).towards(calciumColour, calcified)
}

// painting is what the full-resolution generator should draw, from -1 to 1.
// Its margin is positive on the dark side of an edge, which is the lesion's.
func (p palette) painting(l graphLayers, scan node) node {
	e := takeApart(l, scan)
	matched := func(drawn paint, usual, wanted rgb) node {
		for i := range wanted {
			wanted[i] /= usual[i]
		}
		return plus(-1, graph.Mul(drawn.node, pigment(scan, wanted, 2)))
	}
	margin := graph.Neg(contrastOf(e.soft, l.broadly(e.near, 9, 9), 0.22, 0.045))
	layers := []node{matched(e.healthy(), usualPalette.healthy, p.healthy), matched(e.lesion(), usualPalette.lesion, p.lesion), margin}
	return graph.ClipScalar(graph.Concatenate(layers, 1), -0.98, 0.98)
}
