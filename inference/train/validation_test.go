package train

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTheBestWeightsSurviveAResumeAndEndTheRun(t *testing.T) {
	first, resumed := testTrainer(t, tinyOf(UNet)), testTrainer(t, tinyOf(UNet))
	must(first.Step())
	first.Offer(0.2)
	must(first.Step())
	first.Offer(0.6)
	best := exported(first, ToMask)
	must(first.Step())
	first.Offer(0.5)
	must(0, resumed.Resume(must(first.Checkpoint())))
	must(resumed.Step())
	if bytes.Equal(exported(resumed, ToMask), best) {
		t.Fatal("two more steps changed nothing")
	}
	resumed.Offer(0.4)
	if step, _ := resumed.Best(); step != 2 || !bytes.Equal(exported(resumed, ToMask), best) {
		t.Errorf("the run ended with other weights than step 2's; it names step %d", step)
	}
}

func TestPromptedOnlyScansAreNeverShownWithoutAPrompt(t *testing.T) {
	scans := diskScans()
	for _, scan := range diskScans() {
		clear(scan.planes[0].Pix) // so that it can be told in a batch
		scans = append(scans, scan.PromptedOnly())
	}
	s := tinyOf(UNet)
	s.Rigid = true
	drawn, shown := newTeacher(s, scans).draw(200, 0, rand.New(rand.NewPCG(1, 1))), 0
	for i, cues := range drawn.cues {
		if slices.Max(drawn.pictures.item(i).Data) == -1 {
			if shown++; len(cues.Positive) == 0 && cues.Box.Empty() {
				t.Fatalf("picture %d has no prompt", i)
			}
		}
	}
	if shown == 0 {
		t.Error("none was shown")
	}
}
