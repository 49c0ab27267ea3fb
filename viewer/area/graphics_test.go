package area

import (
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"testing"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// tintedSpeckle is smeared sideways as echoes are, and reaches white.
func tintedSpeckle(random *rand.Rand, blue float64) *image.RGBA {
	coarse := image.NewGray(image.Rect(0, 0, 40, 100))
	for i := range coarse.Pix {
		coarse.Pix[i] = uint8(min(30+60*random.ExpFloat64(), 255))
	}
	picture := image.NewRGBA(image.Rect(0, 0, 400, 300))
	for i, level := range frame.New(coarse).Resize(picture.Rect.Size()).Gray(frame.Luma).Pix {
		copy(picture.Pix[4*i:], []uint8{level, level, level + uint8(blue*float64(min(level, 255-level))), 255})
	}
	return picture
}

func TestGraphicsAreFoundAndEchoesAreNot(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		picture := tintedSpeckle(random, float64(seed%2)*0.25)
		if graphics, _ := Graphics(frame.New(picture)); !graphics.Empty() {
			t.Fatalf("seed %d: %d pixels of a clean scan are taken for graphics", seed, graphics.Area())
		}
		drawn := mask.New(400, 300)
		paint := func(r image.Rectangle, ink color.RGBA) {
			draw.Draw(picture, r, image.NewUniform(ink), image.Point{}, draw.Src)
			drawn.Rectangle(r, true)
		}
		for _, ink := range []color.RGBA{{255, 255, 255, 255}, {240, 230, 40, 255}} {
			at := image.Pt(30+random.IntN(300), 30+random.IntN(200))
			paint(image.Rect(-7, 0, 8, 2).Add(at), ink)
			paint(image.Rect(0, -7, 2, 8).Add(at), ink)
		}
		bodyMark := image.Rect(355, 250, 400, 300)
		paint(bodyMark, color.RGBA{140, 120, 175, 255})

		graphics, panels := Graphics(frame.New(picture))
		if left := drawn.Clone().Subtract(graphics).Area(); left > 8 {
			t.Errorf("seed %d: %d drawn pixels are left", seed, left)
		}
		if extra := graphics.Subtract(drawn.Grow(12)).Area(); extra > 0 {
			t.Errorf("seed %d: %d pixels far from any graphics are marked", seed, extra)
		}
		if got := panels.Bounds(); !bodyMark.In(got) || !got.In(bodyMark.Inset(-5)) {
			t.Errorf("seed %d: the panels cover %v", seed, got)
		}
	}
}

func TestAPictureColouredAllOverHasNoColouredGraphics(t *testing.T) {
	picture := image.NewRGBA(image.Rect(0, 0, 120, 90))
	for i := range 120 * 90 {
		copy(picture.Pix[4*i:], []uint8{uint8(2 * (i % 120)), 90, uint8(2 * (i / 120)), 255})
	}
	if graphics, _ := Graphics(frame.New(picture)); !graphics.Empty() {
		t.Errorf("%d pixels are marked", graphics.Area())
	}
}
