package lettering

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/lucasb-eyer/go-colorful"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"

	"sonolens/segmenter/mask"
)

// SmallestSize is the font size, in pixels, below which nothing can be read.
const SmallestSize = 9

// Word is where one word has been written.
type Word struct {
	Box, Ink *mask.Mask
	Whole    bool // none of it is outside the picture
}

// Write puts a line of words somewhere on a picture, in any direction and in an ink that can be read there.
// size is the font's, in pixels.
func Write(picture *image.RGBA, fonts []Font, size float64, random *rand.Rand) []Word {
	f := fonts[random.IntN(len(fonts))]
	texts := make([]string, 1+random.IntN(3))
	for i := range texts {
		texts[i] = f.word(random)
	}
	zoom := 1.0 // the picture may have been enlarged since
	if random.IntN(5) == 0 {
		zoom = between(random, 1, min(size/SmallestSize, 3))
	}
	l := f.set(texts, size/zoom, between(random, 0.25, 0.9))
	if random.IntN(4) == 0 {
		l.sharpen()
	}
	at := placeLine(l.Rect, picture.Rect.Size(), zoom, random)
	words := make([]Word, len(texts))
	covered := mask.New(picture.Rect.Dx(), picture.Rect.Dy())
	for i, box := range l.words {
		words[i] = Word{mask.New(covered.W, covered.H), mask.New(covered.W, covered.H), true}
		corners := at.corners(box.Inset(-1))
		for _, corner := range corners {
			words[i].Whole = words[i].Whole && mask.Pixel(corner).In(picture.Rect)
		}
		words[i].Box.Polygon(corners, true)
		covered.Union(words[i].Box)
	}
	ink := legibleInk(picture, covered, random)
	var shadows []r2.Vec
	if luma(ink) > 128 && random.IntN(4) == 0 { // a drop shadow, or an outline
		shadows = []r2.Vec{{X: -1, Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}, {X: 1, Y: -1}}[:1+3*random.IntN(2)]
	}
	for _, word := range words {
		for run := range word.Box.Runs() {
			for x := run.X0; x < run.X1; x++ {
				from := at.inLine(x, run.Y)
				for _, shadow := range shadows {
					blend(picture, x, run.Y, color.RGBA{}, l.inkAt(from.X+shadow.X, from.Y+shadow.Y))
				}
				share := l.inkAt(from.X, from.Y)
				blend(picture, x, run.Y, ink, share)
				word.Ink.Set(x, run.Y, share > 0.25)
			}
		}
	}
	return words
}

func between(random *rand.Rand, low, high float64) float64 {
	return low + (high-low)*random.Float64()
}

// Spread picks a number whose logarithm is uniform, so that small ones are as common as they are in practice.
func Spread(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

// placement takes a line's middle pixel to a pixel of the picture, and turns and stretches it about that.
type placement struct{ from, to, along, down r2.Vec }

func placeLine(bounds image.Rectangle, size image.Point, zoom float64, random *rand.Rand) placement {
	angle, stretch := 0.0, 1.0
	switch choice := random.IntN(8); choice {
	case 0, 1:
		angle = math.Pi / 2 * float64(1+random.IntN(3))
	case 2:
		angle = between(random, 0, 2*math.Pi)
	}
	if random.IntN(5) == 0 {
		stretch = between(random, 0.8, 1.3)
	}
	sin, cos := math.Sincos(angle)
	middle := bounds.Min.Add(bounds.Size().Div(2))
	return placement{
		from: r2.Vec{X: float64(middle.X), Y: float64(middle.Y)}, to: r2.Vec{X: float64(random.IntN(size.X)), Y: float64(random.IntN(size.Y))},
		along: r2.Scale(zoom*stretch, r2.Vec{X: cos, Y: sin}), down: r2.Scale(zoom, r2.Vec{X: -sin, Y: cos}),
	}
}

func (p placement) inLine(x, y int) r2.Vec {
	away := r2.Sub(r2.Vec{X: float64(x), Y: float64(y)}, p.to)
	return r2.Add(p.from, r2.Vec{X: r2.Dot(away, p.along) / r2.Norm2(p.along), Y: r2.Dot(away, p.down) / r2.Norm2(p.down)})
}

// corners are those of a box of the line's pixels, as a mask's polygon takes them.
func (p placement) corners(box image.Rectangle) (corners []r2.Vec) {
	half := r2.Vec{X: 0.5, Y: 0.5}
	for _, c := range []image.Point{box.Min, {box.Max.X, box.Min.Y}, box.Max, {box.Min.X, box.Max.Y}} {
		away := r2.Sub(r2.Vec{X: float64(c.X), Y: float64(c.Y)}, r2.Add(p.from, half))
		corners = append(corners, r2.Add(r2.Add(p.to, half), r2.Add(r2.Scale(away.X, p.along), r2.Scale(away.Y, p.down))))
	}
	return corners
}

func luma(c color.RGBA) float64 { return float64(color.GrayModel.Convert(c).(color.Gray).Y) }

// legibleInk is white, black, a grey or a colour that stands out from the ground under the words.
func legibleInk(picture *image.RGBA, under *mask.Mask, random *rand.Rand) color.RGBA {
	const leastContrast, leastDeviations, tries = 30, 1.5, 50
	var levels []float64
	for run := range under.Runs() {
		for x := run.X0; x < run.X1; x++ {
			levels = append(levels, luma(picture.RGBAAt(x, run.Y)))
		}
	}
	mean, deviation := stat.PopMeanStdDev(levels, nil)
	grey := func(level int) color.RGBA { return color.RGBA{uint8(level), uint8(level), uint8(level), 255} }
	for range tries {
		ink := grey(random.IntN(256))
		switch choice := random.IntN(12); {
		case choice < 3:
			ink = grey(255)
		case choice < 6:
			ink = anyColour(random)
		case choice < 7:
			ink = grey(0)
		}
		if math.Abs(luma(ink)-mean) >= max(leastContrast, leastDeviations*deviation) {
			return ink
		}
	}
	if mean < 128 {
		return grey(255)
	}
	return grey(0)
}

func anyColour(random *rand.Rand) color.RGBA {
	r, g, b := colorful.Hsv(between(random, 0, 360), min(between(random, 0.3, 1.3), 1), min(between(random, 0.6, 1.3), 1)).RGB255()
	return color.RGBA{r, g, b, 255}
}

func blend(picture *image.RGBA, x, y int, ink color.RGBA, share float64) {
	pixel := picture.Pix[picture.PixOffset(x, y):]
	for channel, level := range [3]uint8{ink.R, ink.G, ink.B} {
		pixel[channel] = uint8(float64(pixel[channel])*(1-share) + float64(level)*share + 0.5)
	}
}
