package train

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const tinySize = 64

func tinySettings() Settings {
	s := DefaultSettings()
	s.Size, s.LesionSteps, s.WarmSteps, s.CycleSteps, s.Pool = tinySize, 2, 2, 4, 1
	return s
}

// disks makes pictures of one disk each, in the given colours.
func disks(prepare func(*frame.Frame, *mask.Mask, int) Example, outside, inside color.RGBA) []Example {
	var examples []Example
	for i := range 4 {
		disk := mask.FromFunc(80, 70, func(x, y int) bool { return math.Hypot(float64(x-25-10*i), float64(y-30)) < 14 })
		picture := image.NewRGBA(image.Rect(0, 0, disk.W, disk.H))
		for p := range disk.W * disk.H {
			x, y, colour := p%disk.W, p/disk.W, outside
			if disk.At(x, y) {
				colour = inside
			}
			picture.SetRGBA(x, y, colour)
		}
		examples = append(examples, prepare(frame.New(picture), disk, tinySize))
	}
	return examples
}

func diskScans() []Example {
	return disks(NewScan, color.RGBA{140, 140, 140, 255}, color.RGBA{10, 10, 10, 255})
}

func diskTissue() []Example {
	return disks(NewTissue, color.RGBA{160, 110, 110, 255}, color.RGBA{220, 205, 190, 255})
}

func testTrainer(t *testing.T, settings Settings) *Trainer {
	t.Helper()
	trainer, err := New(settings, diskScans(), diskTissue(), oneCore)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(trainer.Close)
	return trainer
}

func finish(trainer *Trainer) (records []Record) {
	for done, total := trainer.Progress(); done < total; done++ {
		records = append(records, must(trainer.Step()))
	}
	return records
}

func TestResumeEqualsAnUninterruptedRun(t *testing.T) {
	s := tinySettings()
	s.LesionSteps, s.WarmSteps, s.CycleSteps = 0, 0, 6
	whole, resumed := testTrainer(t, s), testTrainer(t, s)
	must(whole.Step())
	must(whole.Step())
	var file bytes.Buffer
	must(0, must(whole.Checkpoint()).Write(&file))
	must(0, resumed.Resume(must(ReadCheckpoint(&file))))
	if got, want := finish(resumed), finish(whole); len(got) != 4 || !reflect.DeepEqual(got, want) {
		t.Errorf("losses are %v, want %v", got, want)
	}
	if !reflect.DeepEqual(must(resumed.Checkpoint()), must(whole.Checkpoint())) {
		t.Error("the weights differ")
	}
}

func TestResumeRefusesAnotherRun(t *testing.T) {
	trainer := testTrainer(t, tinySettings())
	otherSeed, otherData := must(trainer.Checkpoint()), must(trainer.Checkpoint())
	otherSeed.Settings.Seed++
	otherData.Data = digest(diskScans()[1:], diskTissue())
	if trainer.Resume(otherSeed) == nil || trainer.Resume(otherData) == nil {
		t.Error("resumed another run")
	}
}

// Each run also holds untrained weights for the other's networks, which must not win.
func TestJoinedRunsEqualOneRunOfBothPhases(t *testing.T) {
	run := func(lesionSteps, warmSteps int, from ...*Trainer) *Trainer {
		s := tinySettings()
		s.LesionSteps, s.WarmSteps, s.CycleSteps = lesionSteps, warmSteps, 0
		trainer := testTrainer(t, s)
		for _, other := range from {
			must(0, trainer.StartFrom(must(other.Checkpoint()).Weights()))
		}
		finish(trainer)
		exported(trainer, ToTissue)
		return trainer
	}
	if !bytes.Equal(exported(run(0, 0, run(1, 0), run(0, 1)), ToTissue), exported(run(1, 1), ToTissue)) {
		t.Error("the models differ")
	}
}

func TestDarkLesionsComeOutPale(t *testing.T) {
	for _, guided := range []bool{true, false} {
		s := tinySettings()
		s.Guided, s.LesionSteps, s.WarmSteps, s.CycleSteps = guided, 40, 130, 0
		trainer := testTrainer(t, s)
		finish(trainer)
		translation := must(trainer.Preview(diskScans()[1]))[1].(*image.RGBA)
		if inside, outside := translation.RGBAAt(28, 27), translation.RGBAAt(52, 52); int(inside.B) < int(outside.B)+30 {
			t.Errorf("guided %t: the lesion is %v and the tissue %v", guided, inside, outside)
		}
	}
}

func TestDivergenceStopsTheRun(t *testing.T) {
	s := tinySettings()
	s.LesionSteps, s.WarmSteps, s.Rate = 0, 0, 1e6
	s.Guided, s.Adversarial, s.Anchor = false, Logarithmic, Identity
	trainer := testTrainer(t, s)
	var err error
	for err == nil {
		_, err = trainer.Step()
	}
	if !errors.Is(err, ErrDiverged) {
		t.Errorf("got %v", err)
	}
	trainer.store.set("broken", scalar(math.NaN()).tensor())
	if _, err := trainer.Checkpoint(); !errors.Is(err, ErrDiverged) {
		t.Errorf("a checkpoint of a broken weight gave %v", err)
	}
}

func TestMasksFollowTheirWarpedScans(t *testing.T) {
	scans := diskScans()
	for seed := range uint64(100) {
		drawn := Settings{Size: tinySize}.drawOne(scans, true, rand.New(rand.NewPCG(seed, 0)))
		if slices.Min(drawn.pictures.Data) < -1 || slices.Max(drawn.pictures.Data) > 1 {
			t.Fatalf("seed %d: values are out of range", seed)
		}
		for i, share := range drawn.lesions.Data {
			if dark := drawn.pictures.Data[i] < -0.55; share > 0.99 && !dark || share < 0.01 && dark {
				t.Fatalf("seed %d: pixel %d is %v with a lesion share of %v", seed, i, drawn.pictures.Data[i], share)
			}
		}
	}
}
