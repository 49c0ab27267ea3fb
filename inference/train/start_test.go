package train

import (
	"bytes"
	"strings"
	"testing"

	"sonolens/inference"
	"sonolens/inference/internal/cue"
)

func TestAModelGivesBackTheWeightsItWasWrittenWith(t *testing.T) {
	normalised := tinyOf(UNet)
	normalised.BatchNorm = true
	for name, fresh := range map[string]func() *Trainer{
		"segmenter":  func() *Trainer { return testTrainer(t, normalised) },
		"encoder":    func() *Trainer { return withEncoder(t, tinyOf(UNet)) },
		"translator": func() *Trainer { return testTrainer(t, tinySettings()) },
	} {
		trained, started := fresh(), fresh()
		finish(trained)
		direction := trained.settings.Kind.Directions()[0]
		model := exported(trained, direction)
		must(0, started.StartFrom(must(ModelWeights(model))))
		inputs := []array{noise(1, 1, 1, tinySize, tinySize)}
		if direction == ToMask {
			inputs = append(inputs, noise(2, 1, cue.Channels, tinySize/cue.Cell, tinySize/cue.Cell))
		}
		if difference := largestDifference(runONNX(exported(started, direction), inputs...).Data, runONNX(model, inputs...).Data); !(difference < 1e-4) {
			t.Errorf("%s: the answers differ by %v", name, difference)
		}
		must(started.Step())
		if _, err := ModelWeights(bytes.Replace(model, []byte(networksKey), bytes.ToUpper([]byte(networksKey)), 1)); err == nil {
			t.Errorf("%s: took a model that records no settings", name)
		}
	}
}

func TestASegmenterStartsFromALesionBranchOfAnotherSize(t *testing.T) {
	s := tinySettings()
	s.WarmSteps, s.CycleSteps = 0, 0
	translator, segmenter := withEncoder(t, s), withEncoder(t, tinyOf(UNet))
	finish(translator)
	must(0, segmenter.StartFrom(must(translator.Checkpoint()).Weights()))
	for _, part := range []string{"/head/kernel", tunedPart + "blocks.1.mlp.fc1.weight"} {
		theirs, ours := arrayOf(translator.store.variables[lesionNet+part]), arrayOf(segmenter.store.variables[segmenterNet+part])
		if largestDifference(theirs.Data, ours.Data) != 0 {
			t.Errorf("%s was not taken over", part)
		}
	}
	finish(segmenter)
}

func TestTrainingNeverFallsBackFromTheDeviceAskedFor(t *testing.T) {
	for _, device := range []inference.Device{inference.GPU, inference.CUDA, "webgpu"} {
		trainer, err := New(tinyOf(UNet), diskScans(), nil, Hardware{Device: device})
		if err == nil {
			if t.Cleanup(trainer.Close); trainer.Device() != "cuda" || device == "webgpu" {
				t.Errorf("%s: trains on %s", device, trainer.Device())
			}
		} else if !strings.Contains(err.Error(), "cannot train on") {
			t.Errorf("%s: %v", device, err)
		}
	}
}

func TestATrainedEncoderSurvivesARunThatOnlyCarriesIt(t *testing.T) {
	s := tinySettings()
	s.WarmSteps, s.CycleSteps = 0, 0
	first := withEncoder(t, s)
	finish(first)
	s.LesionSteps = 0
	second, third := withEncoder(t, s), withEncoder(t, s)
	must(0, second.StartFrom(must(first.Checkpoint()).Weights()))
	must(0, third.StartFrom(must(second.Checkpoint()).Weights()))
	const name = lesionNet + tunedPart + "blocks.1.mlp.fc1.weight"
	if largestDifference(arrayOf(first.store.variables[name]).Data, arrayOf(third.store.variables[name]).Data) != 0 {
		t.Error("the encoder is back at its pretrained weights")
	}
}
