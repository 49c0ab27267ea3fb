package training

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/inference/train"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(path, text string) { must(0, os.WriteFile(path, []byte(text), 0o600)) }

// noisyStudy has scans a to d. Only a and b are for training, and only their masks are in the top half.
func noisyStudy(t *testing.T) string {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	for i, name := range []string{"a", "b", "c", "d"} {
		picture := image.NewGray(image.Rect(0, 0, 70, 60))
		for p := range picture.Pix {
			picture.Pix[p] = uint8(random.Uint32())
		}
		lesion := mask.FromFunc(70, 60, func(x, y int) bool { return x/20 == 1 && y/20 == i/2*2 })
		must(0, output.Write(filepath.Join(folder, name+".png"), pipeline.PNG(picture, "a test")))
		must(0, output.Write(filepath.Join(folder, name+"_mask.png"), pipeline.PNG(lesion.Gray(), "a test")))
	}
	write(filepath.Join(folder, "split.csv"), "file,split\na.png,train\nb.png,train\nc.png,val\nd.png,test\n")
	return folder
}

func makeTissue(t *testing.T, study string) string {
	job := TissueJob{
		Photographs: study, Masks: study, Output: t.TempDir(), Count: 4, Size: 64,
		Warn: func(message string) { t.Error(message) }, Progress: func(int, int) {},
	}
	must(0, job.Run(t.Context()))
	return job.Output
}

func tinyJob(t *testing.T) Job {
	settings := train.DefaultSettings()
	settings.Size, settings.LesionSteps, settings.WarmSteps, settings.CycleSteps = 64, 3, 2, 0
	study := noisyStudy(t)
	return Job{
		Settings: settings, Scans: study, Tissue: makeTissue(t, study), Output: t.TempDir(),
		Title: "Tiny", Hardware: train.Hardware{Threads: 1}, SaveEvery: 100,
		Warn: func(message string) { t.Error(message) }, OnStep: func(train.Record, int) {},
	}
}

func TestTissueTakesShapesFromTheTrainingSplitOnly(t *testing.T) {
	folder := makeTissue(t, noisyStudy(t))
	for i := 1; i <= 4; i++ {
		lesion := must(scan.ReadMask(filepath.Join(folder, fmt.Sprintf("tissue-%04d_mask.png", i))))
		if lesion.Empty() || lesion.Bounds().Max.Y > lesion.H/2 {
			t.Errorf("lesion %d covers %v", i, lesion.Bounds())
		}
	}
}

func TestStoppedRunResumesToTheSameFiles(t *testing.T) {
	whole := tinyJob(t)
	result := must(whole.Run(t.Context()))
	if result.Scans != 2 || result.Tissue != 4 || result.Steps != 5 {
		t.Errorf("result is %+v", result)
	}

	stopped := whole
	stopped.Output = t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	stopped.OnStep = func(record train.Record, _ int) {
		if record.Step == 2 {
			cancel()
		}
	}
	if _, err := stopped.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	// A killed run leaves rows past its checkpoint, the last one cut short.
	write(stopped.path(lossFile), string(must(os.ReadFile(stopped.path(lossFile))))+"3,lesions,dice,0.5\n1")
	if got := must(stopped.Run(t.Context())).ResumedAt; got != 2 {
		t.Errorf("resumed at %d", got)
	}
	for _, name := range []string{lossFile, modelFiles[train.ToTissue], modelFiles[train.ToScan], filepath.Join(sheetFolder, "0000005.png")} {
		if !bytes.Equal(must(os.ReadFile(whole.path(name))), must(os.ReadFile(stopped.path(name)))) {
			t.Errorf("%s differs", name)
		}
	}

	translator := must(inference.OpenTranslator(inference.Options{Model: result.Model, Device: inference.CPU}))
	defer func() { _ = translator.Close() }()
	picture := must(scan.ReadFrame(filepath.Join(whole.Scans, "d.png"), 0))
	if translation := must(translator.Translate(picture)); !translation.IsColor() || translation.Size() != picture.Size() {
		t.Errorf("the translation is %v", translation.Size())
	}
}

func TestUnusableScansAreLeftOutWithAWarning(t *testing.T) {
	job := tinyJob(t)
	must(0, os.Remove(filepath.Join(job.Scans, "split.csv")))
	must(0, os.Remove(filepath.Join(job.Scans, "a_mask.png")))
	must(0, os.Truncate(filepath.Join(job.Scans, "d.png"), 100))
	var warnings string
	job.Warn = func(message string) { warnings += message + "\n" }
	scans := must(job.readScans(t.Context()))
	if len(scans.examples) != 2 || !strings.Contains(warnings, "no mask") || !strings.Contains(warnings, "d.png") {
		t.Errorf("kept %d scans, and warned: %s", len(scans.examples), warnings)
	}
}

func TestBadJobsNameTheirCause(t *testing.T) {
	for want, spoil := range map[string]func(*Job){
		"not a multiple":  func(job *Job) { job.Settings.Size = 100 },
		"neither":         func(job *Job) { job.Settings.Anchor = "both" },
		"tissue pictures": func(job *Job) { job.Tissue = "" },
		"other files":     func(job *Job) { job.Output = job.Scans },
		"nowhere":         func(job *Job) { job.From = []string{filepath.Join(job.Scans, "nowhere")} },
		"marked train":    func(job *Job) { write(filepath.Join(job.Scans, "split.csv"), "file,split\na.png,test\n") },
		"no masks": func(job *Job) {
			must(0, errors.Join(os.Remove(filepath.Join(job.Scans, "a_mask.png")), os.Remove(filepath.Join(job.Scans, "b_mask.png"))))
		},
		"other settings": func(job *Job) {
			must(0, job.writeRecipe())
			job.Settings.Seed++
		},
		"damaged": func(job *Job) {
			must(0, job.writeRecipe())
			write(job.path(checkpointFile), "not gob")
		},
	} {
		job := tinyJob(t)
		spoil(&job)
		if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestASecondRunCannotShareTheFolder(t *testing.T) {
	first := tinyJob(t)
	first.Settings.LesionSteps, first.Settings.WarmSteps = 1, 0
	second := first
	var refusal error
	first.OnStep = func(train.Record, int) { _, refusal = second.Run(t.Context()) }
	must(first.Run(t.Context()))
	if refusal == nil || !strings.Contains(refusal.Error(), "another window or command") {
		t.Errorf("the second run gave %v", refusal)
	}
	if result := must(second.Run(t.Context())); result.ResumedAt != 1 {
		t.Errorf("afterwards it gave %+v", result)
	}
}

func TestAGeneratorOfFixedSizeIsResumedAndStartedFromAsItIs(t *testing.T) {
	old := tinyJob(t)
	old.Settings.FullResolution = false
	must(0, old.writeRecipe())
	old.Settings.FullResolution = true // as the same command gives it today
	model := must(old.Run(t.Context())).Model
	next, fresh := old, old
	next.Output, next.From, fresh.Output = t.TempDir(), []string{model}, t.TempDir()
	size := image.Pt(90, 70)
	for path, want := range map[string]image.Point{
		model: {64, 64}, must(next.Run(t.Context())).Model: {64, 64}, must(fresh.Run(t.Context())).Model: size,
	} {
		if got := must(inference.Read(inference.Options{Model: path})).WorkingSize(size); got != want {
			t.Errorf("%s draws at %v, want %v", path, got, want)
		}
	}
}
