package evaluate

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"sonolens/app"
	"sonolens/app/pipeline"
	"sonolens/app/realism/distance"
	"sonolens/app/study"
	"sonolens/app/training"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// These measure how much of a scan its translation shows, in luma and at the scan's own size. See hospitals_test.go for their variables.

// view is a scan's area as the network saw it, its translation, and the lesions that were both traced and drawn.
type view struct {
	scan, picture *frame.Frame
	drawn, found  *mask.Mask
	seen          *mask.Mask
}

// views translates every so many scans of the three hospitals.
func views(tb testing.TB, translator *inference.Translator, every int) (all []view) {
	tb.Setenv(app.HomeVariable, tb.TempDir())
	var cases []study.Case
	for _, name := range []string{"busi", "bus-uclm", thirdHospital()} {
		s := must(study.Open(sharedtest.Path(tb, name)))
		if name == "breast-tcia" {
			cases = append(cases, s.Cases...)
		} else {
			cases = append(cases, s.Part(cmp.Or(os.Getenv("SONOLENS_SPLIT"), "val"))...)
		}
	}
	for i := 0; i < len(cases); i += every {
		in := must(pipeline.LoadInput(cases[i], 0))
		translation, echoes := must(pipeline.Translate(translator, in)), in.Echoes()
		size := in.Frame.Size()
		traced := mask.New(size.X, size.Y)
		for _, path := range cases[i].MaskPaths {
			traced.Union(must(scan.ReadMask(path)))
		}
		drawn := pipeline.PaleMasses(in, translation).Crop(in.Area)
		seen := cmp.Or(echoes.Seen, mask.New(drawn.W, drawn.H).Inverse())
		all = append(all, view{echoes.Frame, translation.Picture.Crop(in.Area), drawn, traced.Crop(in.Area).Intersect(drawn), seen})
	}
	return all
}

// blurred is Gaussian, with nothing beyond the edges.
func blurred(values []float64, width int, sigma float64) []float64 {
	radius := int(3*sigma + 0.5)
	for _, step := range []int{1, width} {
		sums := make([]float64, len(values))
		for offset := -radius; offset <= radius; offset++ {
			weight, line := math.Exp(-float64(offset*offset)/(2*sigma*sigma)), len(values)
			if step == 1 {
				line = width
			}
			shift := offset * step
			for start := 0; start < len(values) && max(shift, -shift) < line; start += line {
				floats.AddScaled(sums[start+max(-shift, 0):start+line-max(shift, 0)], weight, values[start+max(shift, 0):start+line-max(-shift, 0)])
			}
		}
		values = sums
	}
	return values
}

// band is what lies between two Gaussians' sigmas, in grey levels, and 0 outside the mask. The blurs take in nothing from outside it.
func band(f *frame.Frame, within *mask.Mask, finer, coarser float64) []float64 {
	inside, luma := frame.New(within.Gray()).Plane(frame.Luma).Pix, f.Plane(frame.Luma).Pix
	floats.Mul(luma, inside)
	smooth := func(sigma float64) []float64 {
		if sigma == 0 {
			return luma
		}
		return floats.DivTo(make([]float64, len(luma)), blurred(luma, within.W, sigma), blurred(inside, within.W, sigma))
	}
	fine, coarse, values := smooth(finer), smooth(coarser), make([]float64, len(luma))
	for i := range values {
		if inside[i] > 0 {
			values[i] = 255 * (fine[i] - coarse[i])
		}
	}
	return values
}

// coherence is that of the structure tensor over 3 pixels: 0 for a pattern without direction, and 1 for parallel lines.
func coherence(values []float64, width int) float64 {
	xx, xy, yy := make([]float64, len(values)), make([]float64, len(values)), make([]float64, len(values))
	for i := width + 1; i < len(values)-width-1; i++ {
		dx, dy := values[i+1]-values[i-1], values[i+width]-values[i-width]
		xx[i], xy[i], yy[i] = dx*dx, dx*dy, dy*dy
	}
	xx, xy, yy = blurred(xx, width, 3), blurred(xy, width, 3), blurred(yy, width, 3)
	directed := 0.0
	for i := range values {
		directed += math.Hypot(xx[i]-yy[i], 2*xy[i])
	}
	return directed / (floats.Sum(xx) + floats.Sum(yy))
}

// detail holds medians over scans. Contrasts are shares of the scan's.
type detail struct {
	fineContrast, coherence, scanCoherence float64
	innerCorrelation, innerContrast        float64
	silentContrast                         float64 // in grey levels, where the scan is black
	lesions                                int
}

func median(values []float64) float64 { return metrics.Summarize(values).Median }

func measureDetail(all []view) detail {
	const fewestPixels, rim, black = 500, 4, 8.0 / 255
	var fine, directed, scanDirected, correlation, inner, silent []float64
	for _, v := range all {
		flesh := v.seen.Shrink(rim).Subtract(v.drawn.Grow(rim))
		ours, theirs := band(v.picture, flesh, 0, 1.5), band(v.scan, flesh, 0, 1.5)
		fine = append(fine, floats.Norm(ours, 2)/floats.Norm(theirs, 2))
		directed, scanDirected = append(directed, coherence(ours, flesh.W)), append(scanDirected, coherence(theirs, flesh.W))

		luma := v.scan.Plane(frame.Luma)
		dark := mask.FromFunc(flesh.W, flesh.H, func(x, y int) bool { return luma.Pix[y*flesh.W+x] < black }).Smooth(4).Shrink(8).Intersect(flesh)
		if dark.Area() >= fewestPixels {
			silent = append(silent, floats.Norm(band(v.picture, dark, 0, 1.5), 2)/math.Sqrt(float64(dark.Area())))
		}
		if core := v.found.Shrink(rim); core.Area() >= fewestPixels {
			box := core.Bounds()
			ours, theirs = band(v.picture.Crop(box), core.Crop(box), 2, 8), band(v.scan.Crop(box), core.Crop(box), 2, 8)
			correlation, inner = append(correlation, stat.Correlation(ours, theirs, nil)), append(inner, floats.Norm(ours, 2)/floats.Norm(theirs, 2))
		}
	}
	return detail{median(fine), median(directed), median(scanDirected), median(correlation), median(inner), median(silent), len(inner)}
}

// flicker holds medians over cines of the mean change from frame to frame, in grey levels, once the probe's movement is undone.
type flicker struct {
	scan, picture float64
	broad         float64 // the picture's, in blocks of 16 pixels
}

// measureFlicker makes a cine of each scan: the probe slides by a pixel a frame, and each frame has noise of its own.
func measureFlicker(translator *inference.Translator, all []view, noise float64) flicker {
	const frames, block = 4, 16
	random := rand.New(rand.NewPCG(1, 1))
	change := func(a, b *frame.Frame) float64 {
		first := a.Plane(frame.Luma).Pix
		return 255 * floats.Distance(first, b.Plane(frame.Luma).Pix, 1) / float64(len(first))
	}
	var scans, pictures, broad []float64
	for _, v := range all {
		size := v.scan.Size()
		var lastScan, lastPicture *frame.Frame
		for i := range frames {
			moved := v.scan.Crop(image.Rect(i, 0, size.X-frames+i, size.Y)).Gray(frame.Luma)
			for p, level := range moved.Pix {
				moved.Pix[p] = uint8(min(max(float64(level)+noise*random.NormFloat64(), 0), 255) + 0.5)
			}
			same := image.Rect(frames-i, 0, size.X-frames-i, size.Y)
			nextScan, nextPicture := frame.New(moved).Crop(same), must(translator.Translate(frame.New(moved))).Crop(same)
			if blocks := same.Size().Div(block); i > 0 {
				scans, pictures = append(scans, change(lastScan, nextScan)), append(pictures, change(lastPicture, nextPicture))
				broad = append(broad, change(lastPicture.Resize(blocks), nextPicture.Resize(blocks)))
			}
			lastScan, lastPicture = nextScan, nextPicture
		}
	}
	return flicker{median(scans), median(pictures), median(broad)}
}

func openCandidate(tb testing.TB) *inference.Translator {
	options := candidate()
	options.Lanes = 1
	translator := must(inference.OpenTranslator(options))
	tb.Cleanup(func() { _ = translator.Close() })
	return translator
}

func TestBuiltInTranslatorShowsTheScansDetailAndDoesNotFlicker(t *testing.T) {
	translator := openCandidate(t)
	all := views(t, translator, 8)
	d := measureDetail(all)
	if !(d.fineContrast >= 0.6 && d.coherence > d.scanCoherence && d.innerCorrelation >= 0.7 && d.innerContrast >= 0.6 && d.silentContrast < 1.5) {
		t.Errorf("%+v", d)
	}
	if f := measureFlicker(translator, all[:4], 2); !(f.picture < 1.5*f.scan && f.broad < 1) {
		t.Errorf("%+v", f)
	}
}

func BenchmarkPictureDetail(b *testing.B) {
	translator := openCandidate(b)
	all := views(b, translator, 1)
	var some []view
	for i := 0; i < len(all); i += 12 {
		some = append(some, all[i])
	}
	d, still, noisy := measureDetail(all), measureFlicker(translator, some, 0), measureFlicker(translator, some, 2)
	printTable([][]string{
		{"Measure", "Median"},
		{fmt.Sprintf("Contrast of fine detail, in %d scans", len(all)), fmt.Sprintf("%.0f%%", 100*d.fineContrast)},
		{"Its coherence; the scan's", fmt.Sprintf("%.2f; %.2f", d.coherence, d.scanCoherence)},
		{"Fine detail where the scan is black, in grey levels", fmt.Sprintf("%.1f", d.silentContrast)},
		{fmt.Sprintf("Inside %d lesions: correlation; contrast", d.lesions), fmt.Sprintf("%.2f; %.0f%%", d.innerCorrelation, 100*d.innerContrast)},
		{fmt.Sprintf("Change between frames in %d cines, probe sliding; in blocks", len(some)), fmt.Sprintf("%.1f; %.1f", still.picture, still.broad)},
		{"The same with noise; in blocks; the scan's own", fmt.Sprintf("%.1f; %.1f; %.1f", noisy.picture, noisy.broad, noisy.scan)},
	})
}

// BenchmarkPictureTime is a whole translation of a usual scan, and of a large frame, on all cores.
func BenchmarkPictureTime(b *testing.B) {
	translator := openCandidate(b)
	picture := must(scan.ReadFrame(sharedtest.Path(b, "awkward/plain.png"), 0))
	for _, size := range []image.Point{{560, 470}, {800, 600}, {1920, 1080}} {
		b.Run(fmt.Sprintf("%dx%d", size.X, size.Y), func(b *testing.B) {
			resized := picture.Resize(size)
			must(translator.Translate(resized))
			for b.Loop() {
				must(translator.Translate(resized))
			}
		})
	}
}

// tinted is the control: the scan's grey levels, from dark red to pale pink.
func tinted(grey *frame.Frame) *frame.Frame {
	picture := image.NewRGBA(grey.Bounds())
	for i, level := range grey.Plane(frame.Luma).Pix {
		picture.SetRGBA(i%picture.Rect.Dx(), i/picture.Rect.Dx(), color.RGBA{uint8(110 + 140*level), uint8(40 + 190*level), uint8(40 + 170*level), 255})
	}
	return frame.New(picture)
}

// BenchmarkPictureDistance needs SONOLENS_DINOV2 to name timm's safetensors file. Its tissue pictures are not those of training.
func BenchmarkPictureDistance(b *testing.B) {
	weights := os.Getenv("SONOLENS_DINOV2")
	if weights == "" {
		b.Skip("SONOLENS_DINOV2 names no file")
	}
	translations, controls, tissue := b.TempDir(), b.TempDir(), b.TempDir()
	for i, v := range views(b, openCandidate(b), 1) {
		name := fmt.Sprint(i, ".png")
		must(0, imaging.Save(v.picture.Image, filepath.Join(translations, name), imaging.PNGCompressionLevel(png.NoCompression)))
		must(0, imaging.Save(tinted(v.scan).Image, filepath.Join(controls, name), imaging.PNGCompressionLevel(png.NoCompression)))
	}
	warn := func(message string) { b.Log(message) }
	must(0, training.TissueJob{
		Photographs: sharedtest.Path(b, "poultry"), Masks: sharedtest.Path(b, "busi"), Output: tissue,
		Count: 400, Size: 256, Seed: 2, Warn: warn, Progress: func(int, int) {},
	}.Run(b.Context()))
	results := must(distance.Job{
		Real: tissue, Others: []string{translations, controls}, Area: pipeline.AreaChoice{Whole: true},
		Network: inference.Options{Model: weights, Device: inference.CPU}, Warn: warn,
	}.Run(b.Context()))
	lines := [][]string{{"Images", "Fréchet distance to the tissue pictures"}}
	for i, name := range []string{"Translations", "Tinted scans"} {
		lines = append(lines, []string{fmt.Sprintf("%s (%d)", name, results[i].Other.Images), fmt.Sprintf("%.0f", results[i].Distance)})
	}
	printTable(lines)
}
