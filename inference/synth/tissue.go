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

var (
	fleshTint  = tint{158, 96, 90}
	fasciaTint = tint{200, 152, 140}
	lesionTint = tint{222, 203, 186}
	glintTint  = tint{246, 232, 230}
)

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

// Tissue draws a square picture of cut meat in layers, with a pale lesion in the given shape,
// which may be empty. It returns the picture and its mask. There must be at least one texture.
func Tissue(textures []Texture, shape *mask.Mask, size int, random *rand.Rand) (*image.RGBA, *mask.Mask) {
	outline := image.Image(shape.Gray())
	if random.IntN(2) == 0 {
		outline = imaging.FlipH(outline)
	}
	outline = imaging.Blur(imaging.Resize(outline, size, size, imaging.Linear), float64(size)/320)
	cover := frame.New(outline).Plane(frame.Luma).Pix
	bulge := lowPass(frame.New(outline), 28).Pix

	flesh, lesion := newFlesh(textures, size, random), newLesionSurface(textures, size, random)
	light := clouds(size, 3, random)
	// Some pictures fade with depth, as scans do.
	fading := max(0.6*random.Float64()-0.4, 0)

	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	for i := range size * size {
		u, v := float64(i%size)/float64(size), float64(i/size)/float64(size)
		// The flesh is darker where it meets the lesion.
		colour := flesh.at(i, u, v, -0.7*bulge[i])
		if cover[i] > 0 {
			colour = colour.towards(lesion.at(i, u, v, bulge[i]), cover[i])
		}
		for channel, value := range colour {
			picture.Pix[4*i+channel] = uint8(min(value*(1+0.05*light[i]-fading*v*v), math.MaxUint8))
		}
		picture.Pix[4*i+3] = math.MaxUint8
	}
	return picture, mask.FromFunc(size, size, func(x, y int) bool { return cover[y*size+x] > 0.5 })
}

// fleshLayer is a band of muscle, cut from one photograph.
type fleshLayer struct {
	swatch
	top, bottom float64
	tone        float64
	fascia      float64 // how strongly a pale sheet marks its top
}

type flesh struct {
	layers       []fleshLayer
	sag, marbled []float64
}

func newFlesh(textures []Texture, size int, random *rand.Rand) flesh {
	f := flesh{sag: clouds(size, 5, random), marbled: clouds(size, 12, random)}
	for top := -0.2 * random.Float64(); top < 1.1; {
		bottom := top + 0.12 + 0.35*random.Float64()
		f.layers = append(f.layers, fleshLayer{newSwatch(textures, random), top, bottom, random.Float64() - 0.5, random.Float64()})
		top = bottom
	}
	return f
}

func (f flesh) at(i int, u, v, shade float64) tint {
	v += 0.06 * f.sag[i]
	layer := f.layers[0]
	for _, next := range f.layers {
		if v >= next.top {
			layer = next
		}
	}
	relief := layer.at(u-0.5, v-(layer.top+layer.bottom)/2)
	// Layers fade to one tone where they meet, so that no seam shows.
	inside := min(math.Abs(v-layer.top), math.Abs(layer.bottom-v))
	tone := math.Tanh(layer.tone*min(inside/0.04, 1) + 0.42*relief + 0.55*f.marbled[i] + shade)
	sheet := (v - layer.top - 0.006*relief) / 0.012
	return fleshTint.shaded(tone, tint{0.27, 0.48, 0.46}).
		towards(fasciaTint, layer.fascia*math.Exp(-sheet*sheet)*(0.6+0.5*f.marbled[i])).
		towards(glintTint, 0.2*(relief-1.7))
}

type lesionSurface struct {
	swatch
	lobes []float64
}

func newLesionSurface(textures []Texture, size int, random *rand.Rand) lesionSurface {
	surface := lesionSurface{newSwatch(textures, random), clouds(size, 18, random)}
	if random.IntN(2) == 0 {
		surface.cos, surface.sin = -surface.sin, surface.cos // its grain need not follow the flesh's
	}
	return surface
}

// at varies least in blue: contours are run on that channel, and must be able to cross the lesion.
func (s lesionSurface) at(i int, u, v, bulge float64) tint {
	relief := 2 * math.Tanh(s.swatch.at(u-0.5, v-0.5)/2)
	return lesionTint.shaded(relief, tint{0.034, 0.038, 0.014}).
		shaded(s.lobes[i], tint{0.05, 0.06, 0.02}).
		shaded(bulge-0.9, tint{0.04, 0.08, 0.05})
}
