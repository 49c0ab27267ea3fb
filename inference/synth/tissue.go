package synth

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/disintegration/imaging"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// tint is red, green and blue, from 0 to 255.
type tint [3]float64

var glintTint = tint{255, 244, 240}

func (t tint) towards(other tint, share float64) tint {
	for i := range t {
		t[i] += (other[i] - t[i]) * min(max(share, 0), 1)
	}
	return t
}

// shaded brightens or darkens each channel by its own share of the amount.
func (t tint) shaded(amount float64, shares tint) tint {
	for i := range t {
		t[i] *= 1 + amount*shares[i]
	}
	return t
}

// rise goes smoothly from 0 to 1 as x passes 0.
func rise(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// ridge is 1 where x is 0, and falls away on both sides.
func ridge(x float64) float64 { return math.Exp(-x * x) }

// Tissue draws a square picture of a cut through fat, gland and muscle, with a pale lesion in about the given shape,
// which may be empty. It returns the picture and its mask. There must be at least one texture.
func Tissue(textures []Texture, shape *mask.Mask, size int, random *rand.Rand) (*image.RGBA, *mask.Mask) {
	outline := image.Image(shape.Gray())
	if random.IntN(2) == 0 {
		outline = imaging.FlipH(outline)
	}
	outline = imaging.Resize(outline, size, size, imaging.Linear)
	// Each rises from 0 outside the lesion to 1 inside: within its margin, its rim, and its surroundings.
	margin := frame.New(imaging.Blur(outline, float64(size)/160)).Plane(frame.Luma).Pix
	rim, bulge := lowPass(frame.New(outline), 36).Pix, lowPass(frame.New(outline), 9).Pix
	centre := shape.Bounds().Min.Add(shape.Bounds().Max).Y
	lesionDepth := float64(centre) / float64(2*shape.Size().Y)

	flesh, lesion := newFlesh(textures, random), newLesionSurface(textures, random)
	place := func(i int) (u, v float64) { return float64(i%size) / float64(size), float64(i/size) / float64(size) }
	surface := make([]relief, size*size)
	for i := range surface {
		u, v := place(i)
		surface[i] = flesh.reliefAt(u, v-0.45*bulge[i]*(v-lesionDepth)) // the layers bend around the lesion
	}
	// slope is the rise over a 512th of the picture, towards the next pixel.
	slope := func(i, next int) float64 {
		return (surface[next].height() - surface[i].height()) * float64(size) / 512
	}

	picture, covered := image.NewRGBA(image.Rect(0, 0, size, size)), make([]bool, size*size)
	for i := range size * size {
		u, v := place(i)
		below, beside := i+size, min(i+1, i/size*size+size-1)
		if below >= len(surface) {
			below = i
		}
		// The flesh is darker where it meets the lesion.
		colour := flesh.lit(surface[i], slope(i, below), slope(i, beside)).shaded(-min(1.4*rim[i], 1), tint{0.35, 0.5, 0.4})
		if margin[i] > 0 {
			cover := lesion.cover(u, v, margin[i])
			colour, covered[i] = colour.towards(lesion.at(u, v, rim[i]), cover), cover > 0.5
		}
		for channel, value := range colour {
			picture.Pix[4*i+channel] = uint8(min(value, math.MaxUint8))
		}
		picture.Pix[4*i+3] = math.MaxUint8
	}
	return picture, mask.FromFunc(size, size, func(x, y int) bool { return covered[y*size+x] })
}
