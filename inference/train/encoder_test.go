package train

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"sonolens/assets/sharedtest"
	"sonolens/inference/internal/cue"
	"sonolens/inference/train/traintest"
)

func withEncoder(t *testing.T, s Settings) *Trainer {
	t.Helper()
	s.Encoder, s.Batch = Encoder{Blocks: traintest.Blocks, Frozen: 1, Rate: 1e-3}, 4
	trainer := testTrainer(t, s)
	must(0, trainer.Import(traintest.Encoder(t)))
	return trainer
}

func TestEncoderGivesTimmsFeatures(t *testing.T) {
	python, file := os.Getenv("SONOLENS_PEER_PYTHON"), os.Getenv("SONOLENS_TEST_ENCODER")
	if python == "" {
		t.Skip("SONOLENS_PEER_PYTHON does not name a Python with timm")
	}
	s := tinyOf(UNet)
	if s.Size, s.Encoder = 192, DefaultEncoder(); file == "" {
		file, s.Size, s.Encoder = filepath.Join(t.TempDir(), "encoder.safetensors"), tinySize, Encoder{Blocks: traintest.Blocks}
		must(0, os.WriteFile(file, traintest.Encoder(t), 0o600))
	}
	trainer, picture := testTrainer(t, s), noise(1, 1, 1, s.Size, s.Size)
	must(0, trainer.Import(must(os.ReadFile(file))))
	got := must(trainer.store.program(func(p *program, in []node) []node {
		return encode[node](graphLayers{p}, trainer.settings.Encoder, segmenterNet, in[0], nil, s.Size/tokenCell)[s.Encoder.Blocks-1:]
	}).run(picture))[0]

	peer := exec.CommandContext(t.Context(), python, filepath.Join(sharedtest.Root(), "scripts", "peers", "timm_encoder.py"))
	job := must(json.Marshal(map[string]any{"weights": file, "blocks": s.Encoder.Blocks, "picture": picture.Data}))
	peer.Stdin, peer.Stderr = bytes.NewReader(job), os.Stderr
	var want []float32
	must(0, json.Unmarshal(must(peer.Output()), &want))
	difference := largestDifference(got.Data, want)
	if t.Logf("%d features differ by at most %.2g", len(want), difference); len(want) != len(got.Data) || !(difference < 1e-3) {
		t.Fail()
	}
}

// Each weight is nudged along its own gradient, since one run for each of its values would take minutes.
func TestTransformerGradientsMatchFiniteDifferences(t *testing.T) {
	trainer := withEncoder(t, tinyOf(UNet))
	s, names := trainer.store, []string(nil)
	p := s.program(func(p *program, in []node) []node {
		prompts := p.variable(segmenterNet+"/maps", initial{deviation: 5}, 2, cue.Channels, 16, 16)
		y := encode[node](graphLayers{p}, trainer.settings.Encoder, segmenterNet, in[0], &prompts, 4)[1]
		loss := graph.ReduceAllSum(graph.Mul(y, graph.ConstTensor(p.graph, noise(2, y.Shape().Dimensions...).tensor())))
		names = slices.DeleteFunc(p.weights(segmenterNet), func(name string) bool { return strings.Contains(name, frozenPart) })
		outputs := []node{loss}
		for _, name := range names {
			outputs = append(outputs, autodiff.Gradient(loss, p.parameters[name])...)
		}
		return outputs
	})
	pictures := noise(1, 2, 1, tinySize, tinySize)
	gradients := must(p.run(pictures))[1:]
	for i, name := range names {
		original, squares := arrayOf(s.variables[name]), 0.0
		for _, slope := range gradients[i].Data {
			squares += float64(slope * slope)
		}
		lossAt := func(rise float64) float64 {
			moved := array{original.Dims, slices.Clone(original.Data)}
			for j, slope := range gradients[i].Data {
				moved.Data[j] += float32(rise * float64(slope) / squares)
			}
			s.set(name, moved.tensor())
			return float64(must(p.run(pictures))[0].Data[0])
		}
		const rise = 0.2
		if got := (lossAt(rise) - lossAt(-rise)) / 2; !(math.Abs(got-rise) < 0.01*rise) {
			t.Errorf("%s: the loss rose by %v, where its gradient promised %v", name, got, rise)
		}
		lossAt(0)
	}
	if len(names) != 11 {
		t.Errorf("checked %v", names)
	}
}

func TestOnlyUnfrozenBlocksLearnAndTheRunResumes(t *testing.T) {
	whole, resumed := withEncoder(t, tinyOf(UNet)), withEncoder(t, tinyOf(UNet))
	before := must(whole.Checkpoint()).Variables
	must(whole.Step())
	must(0, resumed.Resume(must(whole.Checkpoint())))
	if !reflect.DeepEqual(finish(resumed), finish(whole)) {
		t.Error("the resumed run differs")
	}
	after := must(whole.Checkpoint()).Variables
	for name, old := range before {
		if same := slices.Equal(old.Data, after[name].Data); same != strings.Contains(name, frozenPart) {
			t.Errorf("%s: unchanged is %t", name, same)
		}
	}
}

func TestExportWithAnEncoderIsCloseToTheTrainedGraph(t *testing.T) {
	const rounding = 0.05 // the encoder's weights are stored as bytes
	segmenter := withEncoder(t, tinyOf(UNet))
	finish(segmenter)
	scans, maps := noise(1, 2, 1, tinySize, tinySize), noise(2, 2, cue.Channels, tinySize/cue.Cell, tinySize/cue.Cell)
	want := must(segmenter.store.program(func(p *program, in []node) []node {
		return []node{segmenterAnswer[node](graphLayers{p}, segmenter.settings, in[0], in[1])}
	}).run(scans, maps))[0]
	if difference := largestDifference(runONNX(exported(segmenter, ToMask), scans, maps).Data, want.Data); !(difference < rounding) {
		t.Errorf("the segmenter differs by %v", difference)
	}

	s := tinySettings()
	s.WarmSteps, s.CycleSteps = 0, 0
	translator, scan := withEncoder(t, s), noise(3, 1, 1, 64, 128)
	finish(translator)
	want = must(translator.store.program(func(p *program, in []node) []node {
		return []node{translated(graphLayers{p}, translator.settings, in[0])}
	}).run(scan))[0]
	if difference := largestDifference(runONNX(exported(translator, ToTissue), scan).Data, want.Data); !(difference < rounding) {
		t.Errorf("the translator differs by %v", difference)
	}
}

func TestUnusableEncodersAreRefusedByCause(t *testing.T) {
	good := traintest.Encoder(t)
	for cause, c := range map[string]struct {
		content []byte
		blocks  int
	}{
		"damaged":             {good[:len(good)/2], 2},
		"not a safetensors":   {[]byte("<html>"), 2},
		"no tensor blocks.2.": {good, 3},
		"not a vision":        {bytes.Replace(good, []byte("pos_embed"), []byte("positions"), 1), 2},
	} {
		s := tinyOf(UNet)
		s.Encoder = Encoder{Blocks: c.blocks}
		if err := testTrainer(t, s).Import(c.content); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}
