package synthesis

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

func cavityOf(s *tee.Slice) *mask.Mask {
	return mask.FromFunc(s.Cone.Size, s.Cone.Size, func(x, y int) bool {
		part := heart.Part(s.Labels.GrayAt(x, y).Y)
		return part == heart.LV || part == heart.MitralValve
	})
}

// fit finds the LV cavity's edge in a picture: the steepest rise of the mean grey in rings around its label.
// It returns how far outside the label that lies, and the odds that a pixel just outside it is brighter than one just inside.
func fit(s *tee.Slice, picture *image.Gray) (offsetMM, separation float64) {
	const reach, band = 8, 4 // pixels
	size := s.Cone.Size
	cavity := cavityOf(s)
	cone := mask.FromFunc(size, size, func(x, y int) bool { first, end := s.Cone.Span(y); return first <= x && x < end })
	grown := func(by int) *mask.Mask {
		if by < 0 {
			return cavity.Clone().Shrink(-by)
		}
		return cavity.Clone().Grow(by)
	}
	ring := func(from, to int) (greys []float64) {
		for run := range grown(to).Subtract(grown(from)).Intersect(cone).Runs() {
			for x := run.X0; x < run.X1; x++ {
				greys = append(greys, float64(picture.GrayAt(x, run.Y).Y))
			}
		}
		return greys
	}
	steepest := math.Inf(-1)
	for at := -reach; at <= reach; at++ {
		if rise := stat.Mean(ring(at, at+2), nil) - stat.Mean(ring(at-2, at), nil); rise > steepest {
			steepest, offsetMM = rise, float64(at)*s.MMPerPixel
		}
	}
	inside, outside := ring(-band, 0), ring(0, band)
	slices.Sort(inside)
	for _, grey := range outside {
		darker, _ := slices.BinarySearch(inside, grey)
		notBrighter, _ := slices.BinarySearch(inside, grey+0.5)
		separation += float64(darker+notBrighter) / float64(2*len(inside)*len(outside))
	}
	return offsetMM, separation
}

// logFit returns the mean distance from the label's edge to the picture's, and the mean separation.
func logFit(tb testing.TB, hearts []*heart.Heart, view, model string, count int) (distance, separation float64) {
	tb.Helper()
	var generator Generator
	if model != "" {
		translator, err := inference.OpenTranslator(inference.Options{Model: filepath.Join(sharedtest.Root(), "assets", "optional", model+".onnx"), Device: inference.CPU})
		if err != nil {
			tb.Fatal(err)
		}
		defer func() { _ = translator.Close() }()
		generator = translator
	}
	ranges := tee.DefaultRanges()
	ranges[tee.ConeAngle] = ConeFor(generator)
	views, _ := ChooseViews(tee.Views(), []string{view})
	random := rand.New(rand.NewPCG(1, 1))
	var worst, labelled, erased float64
	for i := range count {
		s, params, err := views[0].Acquire(hearts[i%len(hearts)], ranges, DefaultJob().Size, random)
		if err != nil {
			tb.Fatal(err)
		}
		picture, err := Render(s, params, RendererFor(generator), generator, random)
		if err != nil {
			tb.Fatal(err)
		}
		black, all := countErased(s, picture)
		erased, labelled = erased+black, labelled+all
		offset, odds := fit(s, picture)
		distance, separation, worst = distance+math.Abs(offset)/float64(count), separation+odds/float64(count), max(worst, math.Abs(offset))
	}
	tb.Logf("%s, cone %v, model %q: edge %.2f mm off (worst %.2f), separation %.3f, %.1f%% of labels on black",
		view, ranges[tee.ConeAngle], model, distance, worst, separation, 100*erased/labelled)
	return distance, separation
}

var optionalModels = []string{"", "echo-cyclegan", "echo-cut"}

func TestLabelsFitTheGeneratorsPictures(t *testing.T) {
	hearts := []*heart.Heart{mustMake(t, mustOpen(t, ""), 1)}
	for _, model := range optionalModels {
		if distance, separation := logFit(t, hearts, "a4c", model, 8); distance > 2 || separation < 0.6 {
			t.Errorf("the labels do not fit %q", model)
		}
	}
}

// BenchmarkLabelFit gives the figures on the generators' cards, from hearts that they never saw.
func BenchmarkLabelFit(b *testing.B) {
	atlas := mustOpen(b, sharedtest.Path(b, "heart"))
	var hearts []*heart.Heart
	for seed := range 10 {
		hearts = append(hearts, mustMake(b, atlas, 1+seed))
	}
	for b.Loop() {
		logRealFit(b)
		for _, model := range optionalModels {
			logFit(b, hearts, "a4c", model, 50)
			logFit(b, hearts, "me-4ch", model, 50)
		}
	}
}

// logRealFit measures cardiologists' labels on real frames, whose pixel size is not known.
func logRealFit(b *testing.B) {
	const count = 50
	camus := sharedtest.Path(b, "camus")
	var distance, separation float64
	for i := range count {
		read := func(folder string) *image.Gray {
			f, err := scan.ReadFrame(filepath.Join(camus, folder, fmt.Sprintf("patient%04d_4CH_%s.png", 1+i/2, []string{"ED", "ES"}[i%2])), 0)
			if err != nil {
				b.Fatal(err)
			}
			return f.Gray(frame.Luma)
		}
		labels := read("labels")
		for i, label := range labels.Pix {
			if label == 1 {
				labels.Pix[i] = uint8(heart.LV)
			}
		}
		offset, odds := fit(&tee.Slice{Cone: tee.Cone{Size: labels.Rect.Dx(), Degrees: 62}, MMPerPixel: 1, Labels: labels}, read("images"))
		distance, separation = distance+math.Abs(offset)/count, separation+odds/count
	}
	b.Logf("CAMUS: edge %.2f pixels off, separation %.3f", distance, separation)
}

func TestFitSeesAnEdgeThatHasMoved(t *testing.T) {
	s := everyView(t, mustMake(t, mustOpen(t, ""), 0))[1]
	wider := cavityOf(s).Grow(4).Inverse().Gray()
	if offset, separation := fit(s, wider); math.Abs(offset/s.MMPerPixel-4) > 1 || separation > 0.55 {
		t.Errorf("a cavity 4 pixels wider is %.1f off, with separation %.2f", offset/s.MMPerPixel, separation)
	}
}
