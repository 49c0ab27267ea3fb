package evaluate

import (
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"sonolens/app/outline"
	"sonolens/segmenter"
	"sonolens/viewer/frame"
)

// texture has blotches of two sizes, and a dark disk in its middle.
func texture(seed uint64) *frame.Frame {
	random, size := rand.New(rand.NewPCG(seed, 7)), image.Pt(240, 200)
	noise := func(side int) *image.Gray {
		small := image.NewGray(image.Rect(0, 0, side, side))
		for i := range small.Pix {
			small.Pix[i] = uint8(random.IntN(110))
		}
		return frame.New(small).Resize(size).Gray(frame.Luma)
	}
	picture, fine, lesion := noise(14), noise(120), segmenter.Disk(size, image.Pt(120, 100), 25)
	for i := range picture.Pix {
		if picture.Pix[i] += 30 + fine.Pix[i]; lesion.At(i%size.X, i/size.X) {
			picture.Pix[i] = 60
		}
	}
	return frame.New(picture)
}

func TestCropsOfOnePictureAreAlignedExactly(t *testing.T) {
	random, whole := rand.New(rand.NewPCG(8, 8)), texture(1)
	crop := func() image.Rectangle {
		return image.Rect(random.IntN(40), random.IntN(30), 240-random.IntN(40), 200-random.IntN(30))
	}
	for range 15 {
		a, b := crop(), crop()
		if shift, correlation := newPyramid(whole.Crop(a)).align(newPyramid(whole.Crop(b))); shift != b.Min.Sub(a.Min) || correlation < 0.999999 {
			t.Errorf("%v and %v: shift %v, correlation %v", a, b, shift, correlation)
		}
	}
	blank := newPyramid(frame.New(image.NewGray(image.Rect(0, 0, 1, 70))))
	if _, correlation := blank.align(newPyramid(whole)); correlation > 0 {
		t.Errorf("a blank strip matches by %v", correlation)
	}
}

func TestRepeatabilityComparesDuplicatesWhereTheyOverlap(t *testing.T) {
	root := t.TempDir()
	traced := func(radius float64) *frame.Frame {
		return frame.New(segmenter.Disk(image.Pt(240, 200), image.Pt(120, 100), radius).Gray())
	}
	save := func(name string, scan *frame.Frame, area image.Rectangle, radius float64) {
		writePNG(t, filepath.Join(root, name+".png"), scan.Crop(area).Image)
		writePNG(t, filepath.Join(root, name+"_mask.png"), traced(radius).Crop(area).Image)
	}
	save("a", texture(1), image.Rect(0, 0, 200, 180), 25)
	save("b", texture(1), image.Rect(31, 17, 240, 200), 20)
	save("other view", texture(2), image.Rect(0, 0, 200, 180), 25)
	save("alone", texture(1), image.Rect(0, 0, 200, 180), 25)
	job := newJob(t, root)
	_, err := job.Repeatability(t.Context())
	wantError(t, err, "no two scans")

	writeFile(t, filepath.Join(root, "groups.csv"), []byte("file,group\na,1\nb,1\nother view,1\nalone,2\n"))
	result := must(newJob(t, root).Repeatability(t.Context()))
	if len(result.Twins) != 3 || len(result.sameView()) != 1 {
		t.Fatalf("%+v", result.Twins)
	}
	twins := result.sameView()[0]
	if want := 2 * 400.0 / (400 + 625); math.Abs(twins.dice(tracer)-want) > 0.01 || twins.dice(outline.Translation) < 0.99 {
		t.Errorf("the tracings should agree by %.2f and the contours wholly: %+v", want, twins)
	}
}
