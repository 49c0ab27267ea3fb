package lettering

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"

	"github.com/disintegration/imaging"
	"github.com/lucasb-eyer/go-colorful"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// LargestSize is the largest font size that is learned. Larger text is found in a reduced picture.
const LargestSize = 44

// Sample makes a square to learn from, and marks the boxes of its words. The scans must have no text of their own.
func Sample(scans []*frame.Frame, fonts []Font, side int, random *rand.Rand) (*frame.Frame, *mask.Mask) {
	var picture *image.RGBA
	if random.IntN(7) == 0 {
		picture = noise(side, random)
	} else {
		picture = cutOut(scans[random.IntN(len(scans))], side, random)
	}
	regrade(picture, random)
	if random.IntN(6) == 0 {
		addFlow(picture, random)
	}
	for random.IntN(3) == 0 {
		addGraphic(picture, random)
	}
	boxes := mask.New(side, side)
	for range random.IntN(4) {
		// Small text is the hardest, and the commonest.
		size := min(Spread(random, SmallestSize, LargestSize), Spread(random, SmallestSize, 2*LargestSize))
		for _, word := range Write(picture, fonts, size, random) {
			boxes.Union(word.Box)
		}
	}
	return Compressed(picture, random), boxes
}

// Compressed is a picture as it was or, one time in three, as it comes back from JPEG.
func Compressed(picture *image.RGBA, random *rand.Rand) *frame.Frame {
	if random.IntN(3) > 0 {
		return frame.New(picture)
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 60 + random.IntN(36)}) // in memory, neither can fail
	decoded, _ := jpeg.Decode(&file)
	return frame.New(decoded)
}

// Canvas is a copy of a frame to write on.
func Canvas(f *frame.Frame) *image.RGBA {
	rgba := *f.RGBA()
	rgba.Pix = bytes.Clone(rgba.Pix)
	return &rgba
}

// cutOut takes a square of a scan, half the time at another scale, and at times on its side.
func cutOut(scan *frame.Frame, side int, random *rand.Rand) *image.RGBA {
	size, cut := scan.Size(), side
	if random.IntN(2) == 0 {
		cut = int(float64(side) * Spread(random, 0.4, 4))
	}
	cut = min(cut, size.X, size.Y)
	corner := image.Pt(random.IntN(size.X-cut+1), random.IntN(size.Y-cut+1))
	square := scan.Crop(image.Rectangle{Max: image.Pt(cut, cut)}.Add(corner)).Resize(image.Pt(side, side))
	if random.IntN(6) == 0 {
		square = frame.New(imaging.Transpose(square.EightBit()))
	}
	return Canvas(square)
}

// noise stands for speckle of every grain and harshness, down to none.
func noise(side int, random *rand.Rand) *image.RGBA {
	grain := Spread(random, 0.7, 4)
	grains := image.NewGray(image.Rect(0, 0, int(float64(side)/grain/between(random, 1, 2.5)), int(float64(side)/grain)))
	level, deviation := between(random, 0, 180), Spread(random, 2, 150)*float64(min(random.IntN(8), 1))
	for i := range grains.Pix {
		grains.Pix[i] = uint8(min(max(level+deviation*random.NormFloat64(), 0), 255))
	}
	filter := []imaging.ResampleFilter{imaging.Linear, imaging.CatmullRom, imaging.Lanczos}[random.IntN(3)]
	speckle := imaging.Resize(grains, side, side, filter)
	if random.IntN(4) == 0 {
		speckle = imaging.Transpose(speckle)
	}
	return Canvas(frame.New(speckle))
}

// regrade changes gain and contrast, and at times tints the picture, as scanners' maps do.
func regrade(picture *image.RGBA, random *rand.Rand) {
	gain, gamma, black := Spread(random, 0.7, 1.7), Spread(random, 0.7, 1.5), max(between(random, -60, 30), 0)
	tinted := random.IntN(8) == 0
	for channel := range 3 {
		var table [256]uint8
		tint := 1.0
		if tinted {
			tint = between(random, 0.55, 1.1)
		}
		for level := range table {
			table[level] = uint8(min(black+255*tint*gain*math.Pow(float64(level)/255, gamma), 255))
		}
		for i := channel; i < len(picture.Pix); i += 4 {
			picture.Pix[i] = table[picture.Pix[i]]
		}
	}
}

// addFlow draws colour or power Doppler: flecks and patches with ragged rims, whose colour changes towards their middles.
func addFlow(picture *image.RGBA, random *rand.Rand) {
	side, grain := picture.Rect.Dx(), Spread(random, 2.5, 14)
	field := func(grain float64) []uint8 {
		grains := image.NewGray(image.Rect(0, 0, int(float64(side)/grain/between(random, 1, 1.8))+1, int(float64(side)/grain)+1))
		for i := range grains.Pix {
			grains.Pix[i] = uint8(random.IntN(256))
		}
		return imaging.Resize(grains, side, side, imaging.CatmullRom).Pix
	}
	fine, coarse, towards := field(grain), field(3*grain), field(2*grain)
	if random.IntN(3) == 0 { // vessels, which branch along the field's middle level
		for i, level := range fine {
			fine[i] = uint8(max(255-4*max(int(level)-128, 128-int(level)), 0))
		}
	}
	threshold, rise, darkest := between(random, 130, 200), Spread(random, 15, 90), between(random, 0.25, 0.9)
	hues := [][2]float64{{0, between(random, 15, 60)}, {230, between(random, 180, 220)}} // at the rim and in the middle
	isPower := random.IntN(2) == 0
	for i := 0; i < len(picture.Pix); i += 4 {
		if strength := (0.6*float64(fine[i]) + 0.4*float64(coarse[i]) - threshold) / rise; strength > 0 {
			hue := hues[0]
			if strength = min(strength, 1); !isPower && towards[i] > 128 {
				hue = hues[1]
			}
			picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2] = colorful.Hsv(hue[0]+strength*(hue[1]-hue[0]), 0.95, min(darkest+strength, 1)).RGB255()
		}
	}
}

// addGraphic draws something sharp that is not text: a surround, a cyst, a box, a line, a scale or a blot.
func addGraphic(picture *image.RGBA, random *rand.Rand) {
	side := float64(picture.Rect.Dx())
	point := func() r2.Vec {
		return r2.Vec{X: between(random, -0.2, 1.2) * side, Y: between(random, -0.2, 1.2) * side}
	}
	shape, a, b := mask.New(picture.Rect.Dx(), picture.Rect.Dy()), point(), point()
	box := image.Rectangle{Min: mask.Pixel(a), Max: mask.Pixel(b)}.Canon()
	level := uint8(random.IntN(256))
	ink := color.RGBA{level, level, level, 255}
	if random.IntN(3) == 0 {
		ink = anyColour(random)
	}
	switch random.IntN(9) {
	case 0, 1:
		shape.Rectangle(box.Inset(-int(side)/4), true)
		shape, ink = shape.Inverse(), color.RGBA{}
	case 2:
		shape.Stroke(a, b, between(random, 0.1, 0.4)*side, true)
		ink = color.RGBA{}
	case 3:
		shape.Disk(a, Spread(random, 3, side/2), true)
	case 4:
		shape.Rectangle(box, true)
	case 5:
		shape.Rectangle(box.Inset(-8), true)
		shape.Rectangle(box.Inset(-7+random.IntN(2)), false)
	case 6:
		shape.Stroke(a, b, between(random, 0.5, 1.5), true)
	case 7:
		tick := image.Rect(0, 0, 2+random.IntN(8), 1+random.IntN(2))
		for y, step := 0, 12+random.IntN(30); y < shape.H; y += step {
			shape.Rectangle(tick.Add(image.Pt(box.Min.X, y)), true)
		}
	case 8:
		for range 1 + random.IntN(6) {
			shape.Stroke(a, r2.Add(a, r2.Scale(0.15, r2.Sub(point(), a))), between(random, 2, 6), true)
		}
		ink = anyColour(random)
	}
	for run := range shape.Runs() {
		for x := run.X0; x < run.X1; x++ {
			blend(picture, x, run.Y, ink, 1)
		}
	}
}
