package train

import (
	"math"
	"math/rand/v2"
)

// strained stretches and bends a view further, and keeps its top edge where it was.
func (v view) strained(random *rand.Rand) view {
	const moreBending = 1.5
	wider, deeper := math.Exp(between(random, -0.25, 0.25)), math.Exp(between(random, -0.15, 0.15))
	v.y0 += v.yy * (deeper - 1) / 2
	v.xx, v.yy = v.xx*wider, v.yy*deeper
	v.slide.height, v.heave.height = moreBending*v.slide.height, moreBending*v.heave.height
	return v
}

// mix makes a new scan out of a view of one, since a network soon knows a few hundred by heart.
// A picture that is to be prompted is not spliced, which could cut its lesion away.
func (t teacher) mix(one batch, v view, maySplice bool, random *rand.Rand) {
	const spliceShare, blendShare, shadowShare = 0.5, 0.3, 0.25
	another := func(from []Example, v view) batch {
		other := batch{newArray(one.pictures.Dims...), newArray(one.lesions.Dims...)}
		t.show(other, from[random.IntN(len(from))], v, random)
		return other
	}
	if maySplice && random.Float64() < spliceShare {
		one.splice(another(t.scans, t.farView(random)), random)
	}
	if len(t.healthy) > 0 && random.Float64() < blendShare {
		// Healthy echoes laid over a lesion make it faint, and faint ones are easily missed.
		share := float32(between(random, 0.1, 0.5))
		for i, value := range another(t.healthy, v).pictures.Data {
			one.pictures.Data[i] = lerp(one.pictures.Data[i], value, share)
		}
	}
	if random.Float64() < shadowShare {
		castShadow(one.pictures, random)
	}
}

// splice takes the columns to the right of a soft seam from another picture, so that each lesion keeps
// the shadow or enhancement under it. Of a few seams it uses the one that cuts the least lesion.
func (b batch) splice(other batch, random *rand.Rand) {
	const tries = 4
	side := b.lesions.Dims[3]
	least, seam := float32(math.Inf(1)), 0
	for range tries {
		column, cut := side/6+random.IntN(side*2/3), float32(0)
		for at := column; at < len(b.lesions.Data); at += side {
			cut += b.lesions.Data[at] + other.lesions.Data[at]
		}
		if cut < least {
			least, seam = cut, column
		}
	}
	middle, width := centreOf(seam, side), between(random, 0.03, 0.15)
	join := func(left, right array) {
		side := left.Dims[3]
		for x := range side {
			share := float32(ramp((centreOf(x, side)-middle)/width + 0.5))
			for at := x; at < len(left.Data); at += side {
				left.Data[at] = lerp(left.Data[at], right.Data[at], share)
			}
		}
	}
	join(b.pictures, other.pictures)
	join(b.lesions, other.lesions)
}

// castShadow darkens a band of columns from some depth down. It teaches that a dark patch need not be a lesion.
func castShadow(picture array, random *rand.Rand) {
	const onset = 0.25
	side := picture.Dims[3]
	middle, width := random.Float64(), between(random, 0.03, 0.2)
	top, strength := between(random, -0.1, 0.7), between(random, 0.3, 0.8)
	for x := range side {
		across := (centreOf(x, side) - middle) / width
		darkest := strength * math.Exp(-across*across)
		for y := range side {
			picture.Data[y*side+x] *= float32(1 - darkest*ramp((centreOf(y, side)-top)/onset))
		}
	}
}

// centreOf is where a pixel's centre lies along a side, from 0 to 1.
func centreOf(pixel, side int) float64 { return (float64(pixel) + 0.5) / float64(side) }

func ramp(x float64) float64 { return min(max(x, 0), 1) }
