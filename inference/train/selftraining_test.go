package train

import (
	"bytes"
	"image"
	"math/rand/v2"
	"reflect"
	"testing"

	"sonolens/segmenter/mask"
)

func unpairedTrainer(t *testing.T, scans []Example) *Trainer {
	s := tinySettings().WithGuidance(false)
	s.Rounds, s.LesionSteps, s.WarmSteps, s.CycleSteps, s.Batch = 1, 4, 1, 0, 4
	trainer := must(New(s, scans, diskTissue(), oneCore))
	t.Cleanup(trainer.Close)
	return trainer
}

// The second run also has other masks, and stops within a round, when the weights that made its guesses are gone.
func TestUnpairedTrainingResumesExactlyAndSeesNoMask(t *testing.T) {
	blank := diskScans()
	for i := range blank {
		blank[i].lesions = image.NewGray(blank[i].lesions.Rect)
	}
	whole, resumed := unpairedTrainer(t, diskScans()), unpairedTrainer(t, blank)
	var phases []string
	for range 3 {
		phases = append(phases, must(whole.Step()).Phase)
	}
	if want := []string{"drawn-lesions", "drawn-lesions", "self-training-1"}; !reflect.DeepEqual(phases, want) {
		t.Errorf("phases are %v, want %v", phases, want)
	}
	var file bytes.Buffer
	must(0, must(whole.Checkpoint()).Write(&file))
	saved := must(ReadCheckpoint(&file))
	must(0, resumed.Resume(saved))
	if got, want := finish(resumed), finish(whole); len(got) != 2 || !reflect.DeepEqual(got, want) {
		t.Errorf("losses are %v, want %v", got, want)
	}
	if _, carried := saved.Weights().values[guessesRecord]; carried {
		t.Error("another run would start with this one's guesses")
	}
}

func TestGuessesSurviveACheckpoint(t *testing.T) {
	const side = 24
	random := rand.New(rand.NewPCG(1, 2))
	guesses := make([]guess, 20)
	for i := range guesses {
		share := random.Float64() * float64(i%3)
		guesses[i] = guess{mask.FromFunc(side, side, func(int, int) bool { return random.Float64() < share }), random.Float32()}
	}
	if got := unpackGuesses(packGuesses(guesses), side); !reflect.DeepEqual(got, guesses) {
		t.Error("the guesses differ")
	}
}

func TestAGuessIsTheSurestPieceAndLessSureOfDisagreement(t *testing.T) {
	const side = 32
	small, broad := image.Rect(2, 2, 8, 8), image.Rect(12, 12, 26, 26)
	logits := func(levels map[image.Rectangle]float32) array {
		a := newArray(1, 1, side, side)
		for i := range a.Data {
			a.Data[i] = -12
			for area, level := range levels {
				if image.Pt(i%side, i/side).In(area) {
					a.Data[i] = level
				}
			}
		}
		return a
	}
	alone, both := logits(map[image.Rectangle]float32{small: 8}), logits(map[image.Rectangle]float32{small: 8, broad: 0.5})
	sure, unsure := newGuess(alone, alone, true), newGuess(both, both, true)
	if sure.lesion.Bounds() != small || unsure.lesion.Bounds() != small || sure.sureness < 0.99 || unsure.sureness > 0.3 {
		t.Errorf("guessed %v at %.2f, and %v at %.2f", sure.lesion.Bounds(), sure.sureness, unsure.lesion.Bounds(), unsure.sureness)
	}
	faint := logits(map[image.Rectangle]float32{broad: -3})
	if known, unknown := newGuess(faint, faint, true), newGuess(faint, faint, false); known.lesion.Bounds() != broad || !unknown.lesion.Empty() {
		t.Errorf("a faint lesion is %v if the class says that there is one, and else %v", known.lesion.Bounds(), unknown.lesion.Bounds())
	}
}

func TestLesionsAreDrawnOnlyIntoNormalScansIfThereAreAny(t *testing.T) {
	scans := shrinkAll(withoutMasks(diskScans()), tinySize)
	if m := newImplanter(scans, nil, 1); len(m.grounds) != len(scans) || !m.mayHaveLesions || len(m.shapes) == 0 {
		t.Errorf("without classes or masks there are %d grounds and %d shapes", len(m.grounds), len(m.shapes))
	}
	scans[2].finding = Normal
	m := newImplanter(scans, diskTissue(), 1)
	if len(m.grounds) != 1 || m.mayHaveLesions || len(m.shapes) != len(diskTissue()) {
		t.Fatalf("there are %d grounds and %d shapes", len(m.grounds), len(m.shapes))
	}
	s := tinySettings()
	s.Mix = false
	for withLesion := range 2 {
		drawn := newTeacher(s, m.examples(withLesion, 1-withLesion)).draw(1, 0, rand.New(rand.NewPCG(1, 2)))
		if drawn.lesions.above(0.5).Empty() != (withLesion == 0) {
			t.Errorf("with %d lesions, the mask has %d cells", withLesion, drawn.lesions.above(0.5).Area())
		}
	}
}
