package synth

import (
	"math"
	"math/rand/v2"
	"slices"

	"sonolens/inference/internal/smooth"
)

// Implant draws a lesion into a real scan, as ultrasound would show it. The scan, another scan that lends its speckle,
// and the lesion's shape are squares of the given side, with values from 0 to 1. It reports false, and draws nothing, if the lesion would be too small or in the dark.
func Implant(scan, donor, shape []float32, side int, random *rand.Rand) bool {
	const smallestRadius, darkest = 0.012, 0.16
	l := implant{extent: measureExtent(shape, side), side: side, noise: newClouds(random), random: random}
	if !(l.radius >= smallestRadius*float64(side)) {
		return false
	}
	// Large lesions are more often of the kind that infiltrates.
	l.ragged = random.Float64() < min(0.15+2.5*l.radius/float64(side), 0.7)
	cover, rim := l.margin(shape)
	if surroundings(scan, shape, rim) < darkest {
		return false
	}
	l.pushAside(scan)
	speckle := speckleOf(donor, side, l.between(0.012, 0.055))
	inside := l.interior(scan, speckle, shape, rim)
	l.brightenRim(scan, speckle, cover, rim)
	for i, share := range cover {
		scan[i] += share * (inside[i] - scan[i])
	}
	l.attenuate(scan, shape)
	return true
}

// extent is the centre and half-axes of the ellipse with a shape's moments, and the radius of the disk with its area, in pixels.
type extent struct{ x, y, halfWidth, halfDepth, radius float64 }

func measureExtent(shape []float32, side int) extent {
	var area, sumX, sumY, sumXX, sumYY float64
	for i, share := range shape {
		if weight, x, y := float64(share), float64(i%side), float64(i/side); weight > 0 {
			area, sumX, sumY, sumXX, sumYY = area+weight, sumX+weight*x, sumY+weight*y, sumXX+weight*x*x, sumYY+weight*y*y
		}
	}
	x, y := sumX/area, sumY/area
	return extent{x, y, 2 * math.Sqrt(sumXX/area-x*x+0.1), 2 * math.Sqrt(sumYY/area-y*y+0.1), math.Sqrt(area / math.Pi)}
}

type implant struct {
	extent
	side   int
	ragged bool // like a carcinoma; else smooth, like a cyst or a fibroadenoma
	noise  clouds
	random *rand.Rand
}

func (l implant) between(low, high float64) float64 { return low + (high-low)*l.random.Float64() }

func (l implant) chance(share float64) bool { return l.random.Float64() < share }

// cloud is one of several unrelated noises at a pixel, with features of the given size in pixels.
func (l implant) cloud(which, pixel int, size float64) float64 {
	return l.noise.at(which, float64(pixel%l.side)/size, float64(pixel/l.side)/size)
}

func blurred(values []float32, side int, sigma float64) []float32 {
	values = slices.Clone(values)
	smooth.Square(values, side, sigma)
	return values
}

// speckleOf is a scan's grain, at a share of its side, as changes of brightness around 0 that have the same contrast everywhere.
func speckleOf(scan []float32, side int, grain float64) []float32 {
	const contrast, strongest = 0.13, 0.35 // the limit keeps fibres out
	speckle, spread := blurred(scan, side, grain*float64(side)), make([]float32, len(scan))
	for i, level := range speckle {
		speckle[i] = scan[i] - level
		spread[i] = max(speckle[i], -speckle[i])
	}
	smooth.Square(spread, side, 0.04*float64(side))
	for i, change := range speckle {
		speckle[i] = min(max(contrast*change/(spread[i]+0.002), -strongest), strongest)
	}
	return speckle
}

// pushAside bends the layers around the lesion, and leaves the skin where it is. An infiltrating lesion hardly does.
func (l implant) pushAside(scan []float32) {
	push, before, last := l.between(0, 0.9), slices.Clone(scan), float64(l.side-1)
	if l.ragged {
		push *= 0.3
	}
	for i := range scan {
		x, y := float64(i%l.side), float64(i/l.side)
		u, v := (x-l.x)/l.halfWidth, (y-l.y)/l.halfDepth
		inwards := (1 - math.Sqrt(1-push/max(u*u+v*v, 1))) * min(y/(0.12*last), 1)
		x, y = min(max(x-0.5*inwards*(x-l.x), 0), last-1e-6), min(max(y-inwards*(y-l.y), 0), last-1e-6)
		corner, across, down := before[int(y)*l.side+int(x):], float32(x-math.Floor(x)), float32(y-math.Floor(y))
		upper, lower := corner[0]+across*(corner[1]-corner[0]), corner[l.side]+across*(corner[l.side+1]-corner[l.side])
		scan[i] = upper + down*(lower-upper)
	}
}

// margin returns how much of each pixel the lesion covers, and a broad ramp that is a half on the shape's outline.
// The margin is sharp in places and indistinct in others, most of all at the sides, which lie along the beam.
func (l implant) margin(shape []float32) (cover, rim []float32) {
	scale := float64(l.side)
	reach := 0.008*scale + 0.13*l.radius
	roughness, softness := l.between(0, 0.11), l.between(0.03, 0.11)
	if l.ragged {
		roughness, softness = l.between(0.1, 0.33), l.between(0.05, 0.18)
	}
	// People trace a smooth lesion at its edge, and a ragged one well outside what is dark.
	outline := 0.47 + 0.3*roughness
	if l.ragged {
		outline = 0.6 + 0.3*roughness
	}
	lobe := 0.02*scale + l.between(0.15, 0.4)*l.radius
	cover, rim = make([]float32, len(shape)), blurred(shape, l.side, reach)
	for i, level := range rim {
		if level < 0.02 {
			continue
		}
		u, v := (float64(i%l.side)-l.x)/l.halfWidth, (float64(i/l.side)-l.y)/l.halfDepth
		width := softness * (0.6 + u*u/(u*u+v*v+0.01)) * math.Exp(0.7*l.cloud(0, i, l.radius))
		bumps := roughness * (l.cloud(1, i, lobe) + 0.6*l.cloud(2, i, lobe/2.5))
		cover[i] = float32(rise((float64(level)-outline+bumps)/width)) * min(8*(level-0.02), 1)
	}
	smooth.Square(cover, l.side, l.between(0.002, 0.006)*scale) // the beam has a width
	return cover, rim
}

// surroundings is the mean brightness just outside a shape.
func surroundings(scan, shape, rim []float32) float64 {
	var total, weights float32
	for i, level := range rim {
		weight := level * (1 - shape[i])
		total, weights = total+weight*scan[i], weights+weight
	}
	return float64(total / max(weights, 1e-6))
}

// interior is darker than the tissue around, by much for fluid and by less for a solid mass.
func (l implant) interior(scan, speckle, shape, rim []float32) []float32 {
	ratio := l.between(0.18, 0.64)
	if !l.ragged && l.chance(0.35) {
		ratio = l.between(0.02, 0.2)
	}
	level, contrast, unevenness := ratio*surroundings(scan, shape, rim), l.between(0.7, 1.8)/math.Sqrt(ratio+0.2), l.between(0.05, 0.45)
	if l.ragged {
		unevenness += l.between(0, 0.45)
	}
	fading, patch, patches := l.between(-0.15, 0.5), 0.03*float64(l.side)+0.3*l.radius, l.chance(0.3)
	// A lesion thinner than the beam, or one that infiltrates, lets the tissue's own structure show.
	showing := min(max(l.between(-1, 1), 0), 1)
	inside := make([]float32, len(scan))
	for i := range inside {
		if rim[i] < 0.02 {
			continue
		}
		depth := (float64(i/l.side) - l.y) / l.halfDepth
		coarse, fine := l.cloud(3, i, patch), l.cloud(4, i, patch/3)
		echo := level * math.Exp(unevenness*(coarse+0.6*fine)-fading*min(max(depth, -1), 1)) * (1 + contrast*float64(speckle[i]))
		echo += showing * (ratio*float64(scan[i]) - echo)
		if patches { // septa, calcifications and solid parts
			echo += 0.8 * rise(6*(coarse+fine-1.3)) * max(float64(scan[i])-echo, 0)
		}
		inside[i] = float32(min(max(echo, 0), 1))
	}
	return inside
}

// brightenRim gives a smooth lesion a thin capsule where it faces the beam, and a ragged one a broad halo.
func (l implant) brightenRim(scan, speckle, cover, rim []float32) {
	strength := max(l.between(-0.25, 0.5), 0)
	band := blurred(cover, l.side, float64(l.side)*l.between(0.006, 0.015))
	if l.ragged {
		band = blurred(rim, l.side, 0.15*l.radius)
	}
	for i, level := range band {
		if level < 0.01 {
			continue
		}
		u, v := (float64(i%l.side)-l.x)/l.halfWidth, (float64(i/l.side)-l.y)/l.halfDepth
		facing := v * v / (u*u + v*v + 0.01)
		if l.ragged {
			facing = rise(-3 * v)
		}
		share := float32(min(strength*facing*math.Exp(0.6*l.cloud(5, i, 0.5*l.radius)), 1)) * min(3.5*level, 1)
		scan[i] += share * max(0.85*(1+0.7*speckle[i])-scan[i], 0) * min(4*scan[i], 1)
		scan[i] = min(scan[i], 1)
	}
}

// attenuate casts the lesion's shadow or enhancement, which begins within it, and the thin shadows of a smooth lesion's edges.
func (l implant) attenuate(scan, shape []float32) {
	var gain, edges, streaks float64
	switch shadows := l.chance(0.15) || l.ragged && l.chance(0.5); {
	case shadows:
		gain, streaks = -l.between(0.3, 2.4), l.between(0.1, 0.7)
	case l.chance(0.7):
		gain, streaks = l.between(0.1, 0.8), l.between(0, 0.4)
	}
	if !l.ragged {
		edges = max(l.between(-0.5, 0.8), 0)
	}
	recovery := 1 - l.between(0, 2)/float64(l.side) // the beam fills in again
	path, across := make([]float32, len(scan)), make([]float32, l.side)
	for i := range path {
		across[i%l.side] = across[i%l.side]*float32(recovery) + shape[i]/float32(2*l.halfDepth)
		path[i] = across[i%l.side]
	}
	smooth.Square(path, l.side, 0.006*float64(l.side)+0.06*l.radius)
	for x := range l.side {
		column := gain * math.Exp(streaks*l.cloud(6, x, 0.02*float64(l.side)+0.25*l.radius))
		edge := edges * ridge((math.Abs(float64(x)-l.x)-l.halfWidth)/(0.012*float64(l.side)+0.08*l.halfWidth))
		for i := x; i < len(scan); i += l.side {
			below := min(max((float64(i/l.side)-l.y)/l.halfDepth, 0), 1)
			if change := column*float64(min(path[i], 1.2)) - edge*below; change > 0.005 {
				brighter := scan[i] * float32(math.Exp(change))
				scan[i] = brighter / (1 + brighter - scan[i]) // compressed, as a scanner does near white
			} else if change < -0.005 {
				scan[i] *= float32(math.Exp(change))
			}
		}
	}
}
