package train

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sonolens/inference"
	"sonolens/inference/internal/cue"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

func tinyOf(kind Kind) Settings {
	s := kind.Defaults()
	if s.Size, s.Guided = tinySize, false; kind == UNet {
		s.LesionSteps, s.Prompts = 4, true
	} else {
		s.WarmSteps, s.CycleSteps = 0, 4
	}
	return s
}

func TestEveryKindResumesExactly(t *testing.T) {
	for _, kind := range []Kind{CUT, UNet} {
		whole, resumed := testTrainer(t, tinyOf(kind)), testTrainer(t, tinyOf(kind))
		must(whole.Step())
		must(0, resumed.Resume(must(whole.Checkpoint())))
		direction := kind.Directions()[0]
		if !reflect.DeepEqual(finish(resumed), finish(whole)) || !bytes.Equal(exported(resumed, direction), exported(whole, direction)) {
			t.Errorf("%s: the resumed run differs", kind)
		}
	}
}

func TestGreyTargetsStartFromTheIdentity(t *testing.T) {
	grey := disks(NewTissue, color.RGBA{60, 60, 60, 255}, color.RGBA{200, 200, 200, 255})
	for _, kind := range []Kind{CycleGAN, CUT} {
		s := tinyOf(kind)
		s.Rigid, s.WarmSteps, s.CycleSteps = true, 60, 1
		trainer := must(New(s, diskScans(), grey, oneCore))
		t.Cleanup(trainer.Close)
		finish(trainer)
		scan := s.drawOne(diskScans(), false, rand.New(rand.NewPCG(1, 1))).pictures
		drawn := runONNX(exported(trainer, ToTissue), scan)
		if !slices.Equal(drawn.Dims, scan.Dims) {
			t.Fatalf("%s: the output has shape %v", kind, drawn.Dims)
		}
		if wrong := drawn.above(-0.4).Subtract(scan.above(-0.4)).Area() + scan.above(-0.4).Subtract(drawn.above(-0.4)).Area(); wrong > 80 {
			t.Errorf("%s: %d pixels are on the wrong side of the disk's rim", kind, wrong)
		}
	}
	if _, err := New(tinySettings(), diskScans(), grey, oneCore); err == nil || !strings.Contains(err.Error(), "grey") {
		t.Errorf("guidance with grey targets gave %v", err)
	}
}

func TestRigidPicturesAreLeftAsTheyAre(t *testing.T) {
	one := diskScans()[:1]
	draw := func(seed uint64) batch {
		return Settings{Size: tinySize, Rigid: true}.drawOne(one, true, rand.New(rand.NewPCG(seed, 0)))
	}
	for seed := range uint64(10) {
		if got := draw(seed); !reflect.DeepEqual(got, draw(99)) || got.lesions.above(0.5).Bounds().Max.X > tinySize/2 {
			t.Fatalf("seed %d changed the picture", seed)
		}
	}
}

func TestSimulatedClicksAreOnTheRightSide(t *testing.T) {
	const count = 8
	teacher, negatives := newTeacher(tinyOf(UNet), diskScans()), 0
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		drawn := teacher.draw(count, count, random)
		drawn.correct(noise(seed, drawn.lesions.first(2).Dims...), random)
		for i, cues := range drawn.cues {
			truth := drawn.lesions.item(i).above(0.5)
			for j, click := range slices.Concat(cues.Positive, cues.Negative) {
				if truth.At(int(click.X*float64(truth.W)), int(click.Y*float64(truth.H))) != (j < len(cues.Positive)) {
					t.Fatalf("seed %d: click %d of %+v is on the wrong side", seed, j, cues)
				}
			}
			if negatives += len(cues.Negative); !truth.Empty() && slices.Max(drawn.maps.item(i).Data) < 0.4 {
				t.Fatalf("seed %d: the maps do not show %+v", seed, cues)
			}
		}
	}
	if negatives == 0 {
		t.Error("no mistake was ever corrected by a negative click")
	}
}

func TestSegmenterExportEqualsTheTrainedGraph(t *testing.T) {
	s := tinyOf(UNet)
	s.BatchNorm, s.Mix = true, true
	trainer := testTrainer(t, s)
	finish(trainer)
	scans, maps := noise(1, 2, 1, tinySize, tinySize), noise(2, 2, cue.Channels, tinySize/cue.Cell, tinySize/cue.Cell)
	want := must(trainer.store.program(func(p *program, in []node) []node {
		return []node{segmenterLogits[node](graphLayers{p}, trainer.settings, averagedNet, in[0], in[1])}
	}).run(scans, maps))[0]
	if got := runONNX(exported(trainer, ToMask), scans, maps); !(largestDifference(got.Data, want.Data) < 1e-3) {
		t.Errorf("shapes %v and %v differ by %v", got.Dims, want.Dims, largestDifference(got.Data, want.Data))
	}
}

func TestPlainSegmenterFindsANewDisk(t *testing.T) {
	s := tinyOf(UNet)
	s.Prompts, s.LesionSteps = false, 40
	trainer := testTrainer(t, s)
	finish(trainer)
	path := filepath.Join(t.TempDir(), "segmenter.onnx")
	must(0, os.WriteFile(path, exported(trainer, ToMask), 0o600))
	assistant := must(inference.OpenAssistant(inference.Options{Model: path, Device: inference.CPU}))
	defer func() { _ = assistant.Close() }()

	disk := mask.New(200, 150)
	disk.Disk(mask.Centre(image.Pt(130, 70)), 32, true)
	scan := disk.Inverse().Gray()
	for i, value := range scan.Pix {
		scan.Pix[i] = 10 + value/2
	}
	found := must(assistant.Predict(frame.New(scan), inference.Prompt{}))
	if dice := 2 * float64(found.Clone().Intersect(disk).Area()) / float64(found.Area()+disk.Area()); dice < 0.85 {
		t.Errorf("Dice is %.2f", dice)
	}
}

func TestAskingForAMissingGPUFails(t *testing.T) {
	if must(0, inference.Start()); inference.TryCUDA(inference.GPU, func() error { return nil }) == nil {
		t.Skip("this machine has CUDA")
	}
	if _, err := newStore(1, Hardware{Device: inference.GPU}); err == nil || !strings.Contains(err.Error(), "CUDA") {
		t.Errorf("got %v", err)
	}
	s := must(newStore(1, Hardware{}))
	defer s.close()
	if s.provider != "cpu" {
		t.Errorf("fell back to %s", s.provider)
	}
}
