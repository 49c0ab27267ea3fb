package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"testing"
)

func TestColourPNGsReadBackAsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		whole := image.NewRGBA(image.Rect(0, 0, 40, 40))
		for i := range whole.Pix {
			if whole.Pix[i] = uint8(random.IntN(256)); i%4 == 3 {
				whole.Pix[i] = 255
			}
		}
		part := whole.SubImage(image.Rect(random.IntN(20), random.IntN(20), 20+random.IntN(20), 20+random.IntN(20)))
		var file bytes.Buffer
		if err := EncodePNG(&file, part, map[string]string{"Key": "text"}); err != nil {
			t.Fatal(err)
		}
		read, err := png.Decode(&file)
		if err != nil || read.Bounds().Size() != part.Bounds().Size() {
			t.Fatalf("%v: %v", part.Bounds(), err)
		}
		for i := range read.Bounds().Dx() * read.Bounds().Dy() {
			at := image.Pt(i%read.Bounds().Dx(), i/read.Bounds().Dx())
			if from := at.Add(part.Bounds().Min); read.At(at.X, at.Y).(color.RGBA) != whole.RGBAAt(from.X, from.Y) {
				t.Fatalf("%v of %v differs", at, part.Bounds())
			}
		}
	}
}
