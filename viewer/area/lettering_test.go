package area

import (
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"sonolens/assets/sharedtest"
	"sonolens/viewer/scan"
)

func TestLetteringCoversNamesOnEchoes(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for round, ink := range []color.Color{color.White, color.Gray{215}, color.RGBA{255, 255, 0, 255}, color.RGBA{80, 255, 80, 255}} {
		for _, lossy := range []bool{false, true} {
			s := newScreen(random, 0, within(image.Rect(0, 0, 800, 600)))
			if found := Lettering(s.frame(t, lossy)); !found.Empty() {
				t.Errorf("round %d: %d pixels of speckle pass for text", round, found.Area())
			}
			s.ink = ink
			for i, name := range []string{"DOE", "Jane Doe 1970-01-01", "ID 4711", "LEE, TILL"} {
				s.write(random.IntN(600), 20+140*i+random.IntN(100), name)
			}
			found := Lettering(s.frame(t, lossy))
			var textArea float64
			for _, text := range s.texts {
				if textArea += pixels(text); float64(found.Crop(text).Area()) < 0.95*pixels(text) {
					t.Errorf("ink %v, lossy %v: %d pixels of %v are marked", ink, lossy, found.Crop(text).Area(), text)
				}
			}
			if float64(found.Area()) > 3*textArea {
				t.Errorf("ink %v, lossy %v: %d pixels are marked for %g of text", ink, lossy, found.Area(), textArea)
			}
		}
	}
}

// The boxes were read off the pictures by a model.
func TestLetteringOnRealScans(t *testing.T) {
	for name, c := range map[string]struct{ text, tissue image.Rectangle }{
		"ybrFull-RLE":      {image.Rect(116, 375, 148, 387), image.Rect(90, 60, 480, 360)},
		"gdcm-US-ALOKA-16": {image.Rect(260, 39, 335, 58), image.Rect(60, 110, 620, 400)},
		"US1_UNCR":         {image.Rect(250, 363, 358, 372), image.Rect(75, 115, 560, 330)},
	} {
		f, err := scan.ReadFrame(sharedtest.Path(t, "dicom/"+name+".dcm"), 0)
		if err != nil {
			t.Fatal(err)
		}
		found := Lettering(f)
		if text, tissue := found.Crop(c.text).Area(), found.Crop(c.tissue).Area(); float64(text) != pixels(c.text) || tissue > 0 {
			t.Errorf("%s: %d of %g text pixels and %d of tissue are marked", name, text, pixels(c.text), tissue)
		}
	}
}
