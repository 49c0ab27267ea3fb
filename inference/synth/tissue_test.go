package synth

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// fibres is a photograph of stripes that run in the given direction.
func fibres(direction, depth float64) *frame.Frame {
	picture := image.NewGray(image.Rect(0, 0, 230, 200))
	sin, cos := math.Sincos(direction)
	for i := range picture.Pix {
		picture.Pix[i] = uint8(128 + depth*math.Sin(0.6*(float64(i/230)*cos-float64(i%230)*sin)))
	}
	return frame.New(picture)
}

func TestTextureFindsItsGrain(t *testing.T) {
	for _, direction := range []float64{0, 0.5, math.Pi / 2, 2.4} {
		if got := NewTexture(fibres(direction, 30)).grain; math.Abs(math.Remainder(got-direction, math.Pi)) > 0.05 {
			t.Errorf("fibres at %v were found at %v", direction, got)
		}
	}
}

func TestRichestTexturesDropFlatPhotographs(t *testing.T) {
	rich := NewTexture(fibres(0, 30))
	if got := RichestTextures([]Texture{NewTexture(fibres(0, 0)), rich}); len(got) != 1 || got[0].strength != rich.strength {
		t.Errorf("kept %d textures", len(got))
	}
}

func TestTissueIsPinkWithAPaleLesionUnderItsMask(t *testing.T) {
	const size = 64
	textures := []Texture{NewTexture(fibres(1, 30)), NewTexture(fibres(0, 0))}
	shape := mask.FromFunc(200, 100, func(x, y int) bool { return x >= 25 && x < 100 && y >= 25 && y < 75 })
	for seed := range uint64(20) {
		picture, lesion := Tissue(textures, shape, size, rand.New(rand.NewPCG(seed, 0)))
		if again, _ := Tissue(textures, shape, size, rand.New(rand.NewPCG(seed, 0))); !bytes.Equal(picture.Pix, again.Pix) {
			t.Fatalf("seed %d gave two pictures", seed)
		}
		about := func(want image.Rectangle) bool {
			return lesion.Bounds().In(want.Inset(-1)) && want.Inset(1).In(lesion.Bounds())
		}
		if got := lesion.Bounds(); !about(image.Rect(8, 16, 32, 48)) && !about(image.Rect(32, 16, 56, 48)) {
			t.Fatalf("seed %d: the mask covers %v", seed, got)
		}
		var fleshRed, fleshBlue, lesionBlue float64
		for i := range size * size {
			if colour := picture.RGBAAt(i%size, i/size); lesion.At(i%size, i/size) {
				lesionBlue += float64(colour.B) / float64(lesion.Area())
			} else {
				fleshRed += float64(colour.R) / float64(size*size-lesion.Area())
				fleshBlue += float64(colour.B) / float64(size*size-lesion.Area())
			}
		}
		if fleshRed < fleshBlue+40 || lesionBlue < fleshBlue+45 {
			t.Errorf("seed %d: flesh has red %.0f and blue %.0f, the lesion blue %.0f", seed, fleshRed, fleshBlue, lesionBlue)
		}
	}
}

func TestLesionsHaveStructureThatAContourInBlueCanCross(t *testing.T) {
	const size, pictures = 128, 30
	textures := []Texture{NewTexture(fibres(1, 30))}
	core := image.Rect(0, 0, size, size).Inset(size / 4)
	shape := mask.FromFunc(size, size, func(x, y int) bool { return image.Pt(x, y).In(core.Inset(-10)) })
	var cysts, mottled int
	for seed := range uint64(pictures) {
		picture, _ := Tissue(textures, shape, size, rand.New(rand.NewPCG(seed, 0)))
		level := func(channel frame.Channel) (mean, deviation float64) {
			return stat.MeanStdDev(frame.New(picture).Crop(core).Plane(channel).Pix, nil)
		}
		red, _ := level(frame.Red)
		_, greenSpread := level(frame.Green)
		blue, blueSpread := level(frame.Blue)
		if blue < 165.0/255 || blueSpread > 10.0/255 {
			t.Errorf("seed %d: blue is %.0f ± %.0f", seed, 255*blue, 255*blueSpread)
		}
		if red < blue {
			cysts++
		} else if greenSpread > 10.0/255 {
			mottled++
		}
	}
	if cysts < 3 || mottled < pictures/2 {
		t.Errorf("%d cysts and %d mottled masses among %d lesions", cysts, mottled, pictures)
	}
}
