package training

import (
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/study"
	"sonolens/inference/train"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

func TestMain(m *testing.M) {
	home := must(os.MkdirTemp("", "home"))
	defer func() { _ = os.RemoveAll(home) }()
	must(0, os.Setenv(app.HomeVariable, home))
	m.Run()
}

func TestOnlyAPersonsMasksReplaceTheSuppliedOnes(t *testing.T) {
	folder := noisyStudy(t)
	must(0, os.Remove(filepath.Join(folder, "c_mask.png")))
	must(0, os.Remove(filepath.Join(folder, "d_mask.png")))
	cases, size, drawnAt := must(study.Open(folder)).Cases, image.Pt(70, 60), image.Rect(40, 30, 50, 45)
	r := must(newReader(Reading{}, true, func(string) {}))
	drawn := mask.New(size.X, size.Y)
	drawn.Rectangle(drawnAt, true)
	for i, origin := range []annotation.Origin{annotation.ByHand, annotation.ModelLabelled, annotation.ModelLabelled, annotation.ModelLabelled} {
		record := must(r.store.Load(cases[i], size))
		record.Frames = map[int]annotation.Frame{0: {Layers: annotation.Layers{1: drawn}, Origin: origin}}
		if i == 2 {
			record.State = annotation.Done
		}
		must(r.store.Save(cases[i], record))
	}
	area := image.Rect(10, 5, 65, 55)
	must(r.store.SaveSetup(cases[0], annotation.Setup{}.WithArea(area)))

	got := must(readCases(t.Context(), r, must(r.labelled(folder, cases)), func(picture *frame.Frame, lesions *mask.Mask) [2]image.Rectangle {
		return [2]image.Rectangle{picture.Bounds(), lesions.Bounds()}
	}))
	whole := image.Rectangle{Max: size}
	want := [][2]image.Rectangle{{area.Sub(area.Min), drawnAt.Sub(area.Min)}, {whole, image.Rect(20, 0, 40, 20)}, {whole, drawnAt}}
	if !slices.Equal(got, want) {
		t.Errorf("pictures and lesions are %v, want %v", got, want)
	}
}

func TestPatchesCoverTheScan(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := image.Pt(100+random.IntN(1200), 100+random.IntN(900))
		covered, side := mask.New(size.X, size.Y), min(450, size.X, size.Y)
		for _, patch := range patches(size, 450) {
			if covered.Rectangle(patch, true); patch.Size() != image.Pt(side, side) || !patch.In(image.Rectangle{Max: size}) {
				t.Fatalf("%v has the patch %v", size, patch)
			}
		}
		if covered.Area() != size.X*size.Y {
			t.Fatalf("%v is not covered", size)
		}
	}
}

func TestAHeldOutSplitIsSavedForTheStudyToRead(t *testing.T) {
	job := NewJob(train.UNet, Compact)
	job.Scans, job.Output, job.Reading.HoldOut = noisyStudy(t), t.TempDir(), true
	job.Settings.Size, job.Settings.LesionSteps, job.Threads = 64, 2, 1
	job.Warn, job.OnStep = func(message string) { t.Error(message) }, func(train.Record, int) {}
	must(0, os.Remove(filepath.Join(job.Scans, splitFile)))
	for _, ending := range []string{".png", "_mask.png"} {
		must(0, os.Rename(filepath.Join(job.Scans, "a"+ending), filepath.Join(job.Scans, "=a"+ending)))
	}
	result := must(job.Run(t.Context()))

	write(filepath.Join(job.Scans, splitFile), string(must(os.ReadFile(job.path(splitFile)))))
	var splits []string
	for _, c := range must(study.Open(job.Scans)).Cases {
		splits = append(splits, c.Split)
	}
	if slices.Sort(splits); result.Scans != 3 || !slices.Equal(splits, []string{"test", "train", "train", "train"}) {
		t.Errorf("learned from %d scans of %q", result.Scans, splits)
	}
}
