package training

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/inference"
	"sonolens/inference/train"
	"sonolens/inference/train/traintest"
	"sonolens/segmenter/mask"
)

func TestValidationCountsAsEvaluationDoes(t *testing.T) {
	boxes := func(all ...image.Rectangle) *mask.Mask {
		m := mask.New(100, 100)
		for _, box := range all {
			m.Rectangle(box, true)
		}
		return m
	}
	large, small := image.Rect(0, 0, 30, 10), image.Rect(50, 50, 60, 60)
	var v Validation
	v.add(train.Outlines{Truth: boxes(large, small), Found: boxes(small), Clicked: boxes(large)})
	v.add(train.Outlines{Truth: boxes(large), Found: boxes(large), Clicked: boxes()})
	v.add(train.Outlines{Truth: boxes(), Found: boxes(small)})
	v.add(train.Outlines{Truth: boxes(), Found: boxes(image.Rect(0, 0, 5, 5))})
	v.Study = "s"
	if got, want := v.String(), "s: Dice 0.700, from a click 0.500, 1 of 3 lesions missed, 1 of 2 normal scans marked"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestSeveralStudiesTrainAnEncoderAndAreValidatedApart(t *testing.T) {
	job := NewJob(train.UNet, Compact)
	s := &job.Settings
	s.Size, s.LesionSteps, s.Batch, s.Prompts, s.GraphicsHidden = 64, 5, 2, true, true
	s.Encoder = train.Encoder{Blocks: traintest.Blocks, Frozen: 1, Rate: 1e-4}
	job.Scans, job.MoreScans, job.PromptedScans = noisyStudy(t), []string{noisyStudy(t)}, []string{noisyStudy(t)}
	job.Weights, job.Output, job.SaveEvery, job.Threads = filepath.Join(t.TempDir(), "model.safetensors"), t.TempDir(), 2, 1
	job.Warn, job.OnStep = func(message string) { t.Error(message) }, func(train.Record, int) {}
	must(0, os.WriteFile(job.Weights, traintest.Encoder(t), 0o600))

	result := must(job.Run(t.Context()))
	log := must(must(Reopen(job.Output)).ReadValidations())
	var steps []int
	for _, row := range log.Rows {
		if row.Study == AllStudies {
			steps = append(steps, row.Step)
		}
		if want := map[bool]int{false: 1, true: 2}[row.Study == AllStudies]; row.Scans != want {
			t.Errorf("%s was validated on %d scans", row.Study, row.Scans)
		}
	}
	if result.Scans != 6 || !slices.Equal(steps, []int{2, 4, 5}) || len(result.Best) != 3 || result.Best[0].Step != log.Best {
		t.Errorf("validated at steps %v; the result is %+v", steps, result)
	}
	if model := must(inference.Describe(result.Model)); !model.GraphicsHidden {
		t.Error("the model does not ask for graphics to be filled in")
	}

	job.MoreScans = nil
	if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "other pictures") {
		t.Errorf("resuming on fewer studies gave %v", err)
	}
}
