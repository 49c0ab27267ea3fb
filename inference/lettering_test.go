package inference_test

import (
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/goregular"

	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/inference/synth/lettering"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// unseenFonts are in none of the packages that the network learned from.
func unseenFonts(t testing.TB) (fonts []lettering.Font) {
	for _, content := range [][]byte{goregular.TTF, gobold.TTF, gomono.TTF} {
		font, err := lettering.ParseFont(content)
		if err != nil {
			t.Fatal(err)
		}
		fonts = append(fonts, font)
	}
	return fonts
}

func findLettering(t testing.TB, f *frame.Frame) *mask.Mask {
	t.Helper()
	found, err := inference.FindLettering(f)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

type letteringScore struct {
	words, removed int
	changed        []float64 // of each clean scan, in percent
}

// add writes lines on a scan. A word is removed if no more than a twentieth of its ink is left.
func (s *letteringScore) add(t testing.TB, clean *frame.Frame, fonts []lettering.Font, random *rand.Rand) {
	const lines, largest = 10, 90
	s.changed = append(s.changed, 100*float64(findLettering(t, clean).Area())/float64(clean.Size().X*clean.Size().Y))
	picture := lettering.Canvas(clean)
	var words []lettering.Word
	for range lines {
		size := min(lettering.Spread(random, lettering.SmallestSize, largest), lettering.Spread(random, lettering.SmallestSize, largest))
		words = append(words, lettering.Write(picture, fonts, size, random)...)
	}
	found := findLettering(t, lettering.Compressed(picture, random))
	for _, word := range words {
		if ink := word.Ink.Area(); word.Whole && ink > 0 {
			if s.words++; 20*word.Ink.Subtract(found).Area() <= ink {
				s.removed++
			}
		}
	}
}

func scoreLettering(t testing.TB, paths []string, fonts []lettering.Font) (removed, changed float64, s letteringScore) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range paths {
		clean, err := scan.ReadFrame(path, 0)
		if err != nil {
			t.Fatal(err)
		}
		s.add(t, clean, fonts, random)
		changed += s.changed[len(s.changed)-1] / float64(len(paths))
	}
	return 100 * float64(s.removed) / float64(s.words), changed, s
}

func TestLetteringOnUnseenScansAndFonts(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "breast-tcia"), "case???.png"))
	if removed, changed, s := scoreLettering(t, paths[:24], unseenFonts(t)); removed < 98.5 || changed > 0.5 {
		t.Errorf("%.2f%% of %d words are removed, and %.2f%% of a clean scan is changed", removed, s.words, changed)
	}
}

func TestLetteringIsFoundAcrossTilesAndAtAnySize(t *testing.T) {
	random, fonts := rand.New(rand.NewPCG(3, 4)), unseenFonts(t)
	for _, size := range []image.Point{{1, 1}, {17, 3}, {2100, 150}} {
		blank := frame.New(image.NewGray(image.Rectangle{Max: size}))
		if !findLettering(t, blank).Empty() {
			t.Errorf("a blank picture of %v has text", size)
		}
	}
	for _, size := range []float64{12, 30, 80, 150} {
		picture := lettering.Canvas(frame.New(image.NewGray(image.Rect(0, 0, 1500, 900))))
		var words []lettering.Word
		for len(words) < 3 {
			words = append(words, slices.DeleteFunc(lettering.Write(picture, fonts, size, random), func(w lettering.Word) bool { return !w.Whole })...)
		}
		found := findLettering(t, frame.New(picture))
		for _, word := range words {
			if ink := word.Ink.Area(); 20*word.Ink.Subtract(found).Area() > ink {
				t.Errorf("the word of size %g in %v is left", size, word.Box.Bounds())
			}
		}
	}
}

// The boxes were read off the pictures by a model. The last one's tissue is full of power Doppler.
func TestLetteringOnScannersScreens(t *testing.T) {
	for name, c := range map[string]struct{ text, tissue image.Rectangle }{
		"ybrFull-RLE":      {image.Rect(116, 375, 148, 387), image.Rect(90, 140, 480, 360)},
		"gdcm-US-ALOKA-16": {image.Rect(254, 37, 326, 47), image.Rect(60, 110, 620, 400)},
		"US1_UNCR":         {image.Rect(250, 363, 298, 372), image.Rect(75, 115, 560, 330)},
	} {
		f, err := scan.ReadFrame(sharedtest.Path(t, "dicom/"+name+".dcm"), 0)
		if err != nil {
			t.Fatal(err)
		}
		found := findLettering(t, f)
		if left, tissue := found.Inverse().Crop(c.text).Area(), found.Crop(c.tissue).Area(); left > 0 || 20*tissue > c.tissue.Dx()*c.tissue.Dy() {
			t.Errorf("%s: %d pixels of text are left, and %d of tissue are marked", name, left, tissue)
		}
	}
}

// BenchmarkLettering gives the figures on the network's card, for a folder of clean scans and one of fonts.
func BenchmarkLettering(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("SONOLENS_CLEAN_SCANS"), "*.*g"))
	fonts, err := lettering.ReadFonts(os.Getenv("SONOLENS_FONTS"))
	if len(paths) == 0 || err != nil {
		b.Skip("set SONOLENS_CLEAN_SCANS and SONOLENS_FONTS")
	}
	removed, changed, s := scoreLettering(b, paths, fonts)
	f, _ := scan.ReadFrame(paths[0], 0) // it has just been read
	f = f.Resize(image.Pt(640, 480))
	for b.Loop() {
		findLettering(b, f)
	}
	b.ReportMetric(float64(s.words), "words")
	b.ReportMetric(removed, "%removed")
	b.ReportMetric(changed, "%changed")
	b.ReportMetric(float64(len(slices.DeleteFunc(s.changed, func(share float64) bool { return share < 0.5 }))), "scans-over-0.5%")
}
