package synth

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/disintegration/imaging"

	"sonolens/viewer/frame"
)

// textureSide is the side of the square that is kept of a photograph.
const textureSide = 200

// Texture is the fibres and glints of a photograph of meat, without its colour and lighting.
type Texture struct {
	relief   []float32 // local contrast, in standard deviations
	strength float64   // that deviation, as a share of the brightness
	grain    float64   // the direction of the fibres, in radians
}

// NewTexture takes the texture of the largest central square of a photograph.
func NewTexture(photograph *frame.Frame) Texture {
	square := imaging.Fill(photograph.Gray(frame.Luma), textureSide, textureSide, imaging.Center, imaging.Linear)
	fine := frame.New(imaging.Blur(square, 0.6)) // a camera's noise is not texture
	light := lowPass(fine, textureSide/14).Pix
	t := Texture{relief: make([]float32, len(light))}
	for i, level := range fine.Plane(frame.Luma).Pix {
		contrast := (level - light[i]) / (light[i] + 0.05)
		t.relief[i] = float32(contrast)
		t.strength += contrast * contrast / float64(len(light))
	}
	t.strength = math.Sqrt(t.strength)
	for i := range t.relief {
		t.relief[i] /= float32(max(t.strength, 0.01))
	}
	t.grain = grainDirection(t.relief)
	return t
}

// lowPass keeps of a square picture only what a grid of cells×cells can hold.
func lowPass(picture *frame.Frame, cells int) *frame.Plane {
	coarse := imaging.Resize(picture.Image, cells, cells, imaging.Linear)
	return frame.New(imaging.Resize(coarse, picture.Size().X, picture.Size().Y, imaging.BSpline)).Plane(frame.Luma)
}

// grainDirection is the direction of least change, from the structure tensor.
func grainDirection(relief []float32) float64 {
	var xx, xy, yy float64
	for y := 1; y < textureSide-1; y++ {
		for x := 1; x < textureSide-1; x++ {
			i := y*textureSide + x
			dx, dy := float64(relief[i+1]-relief[i-1]), float64(relief[i+textureSide]-relief[i-textureSide])
			xx, xy, yy = xx+dx*dx, xy+dx*dy, yy+dy*dy
		}
	}
	return math.Atan2(2*xy, xx-yy)/2 + math.Pi/2
}

// RichestTextures returns the half with the most to show; the rest tend to be out of focus.
func RichestTextures(textures []Texture) []Texture {
	sorted := slices.Clone(textures)
	slices.SortStableFunc(sorted, func(a, b Texture) int { return cmp.Compare(b.strength, a.strength) })
	return sorted[:(len(sorted)+1)/2]
}

// swatch is a texture laid on a picture with its fibres roughly level, as they lie in a scan.
type swatch struct {
	relief   []float32
	cos, sin float64 // of the rotation, times the scale
}

func newSwatch(textures []Texture, random *rand.Rand) swatch {
	t := textures[random.IntN(len(textures))]
	sin, cos := math.Sincos(t.grain + 0.2*random.NormFloat64() + math.Pi*float64(random.IntN(2)))
	scale := textureSide * (1 + 0.35*random.Float64())
	return swatch{t.relief, cos * scale, sin * scale}
}

// at takes an offset from the swatch's centre, in picture widths. The texture is mirrored beyond its edges.
func (s swatch) at(u, v float64) float64 {
	const last = textureSide - 1
	locate := func(offset float64) (int, float64) {
		position := math.Abs(math.Remainder(last/2.0+offset, 2*last))
		whole := min(int(position), last-1)
		return whole, position - float64(whole)
	}
	x, across := locate(u*s.cos - v*s.sin)
	y, down := locate(u*s.sin + v*s.cos)
	row := func(y int) float64 {
		return float64(s.relief[y*textureSide+x])*(1-across) + float64(s.relief[y*textureSide+x+1])*across
	}
	return row(y)*(1-down) + row(y+1)*down
}

// cloudSide is the period of clouds.
const cloudSide = 64

// clouds is smooth noise without end, mostly from -1 to 1, with about one feature to a unit of length.
type clouds []float64

func newClouds(random *rand.Rand) clouds {
	c := make(clouds, cloudSide*cloudSide)
	for i := range c {
		c[i] = 0.7 * random.NormFloat64()
	}
	return c
}

// at reads one of several unrelated clouds.
func (c clouds) at(which int, x, y float64) float64 {
	locate := func(position float64) (int, float64) {
		whole := math.Floor(position)
		part := position - whole
		return int(whole), part * part * (3 - 2*part)
	}
	column, across := locate(x + 17.3*float64(which))
	row, down := locate(y + 29.6*float64(which))
	along := func(row int) float64 {
		row, column := row&(cloudSide-1), column+11*(row/cloudSide) // shifted, so that no repeat shows
		return c[row*cloudSide+column&(cloudSide-1)]*(1-across) + c[row*cloudSide+(column+1)&(cloudSide-1)]*across
	}
	return along(row)*(1-down) + along(row+1)*down
}
