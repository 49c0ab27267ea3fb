package trust

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/onnxtest"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

func translate(t *testing.T, model, path string) (Judge, *pipeline.Input, *pipeline.Translation) {
	t.Helper()
	translator, err := inference.OpenTranslator(inference.Options{Model: model, Device: inference.CPU})
	apptest.Check(t, err)
	t.Cleanup(func() { _ = translator.Close() })
	in, err := pipeline.LoadInput(study.Case{Path: path}, 0)
	apptest.Check(t, err)
	translation, err := pipeline.Translate(translator, in)
	apptest.Check(t, err)
	return Judge{Translator: translator}, in, translation
}

func unreliableIn(t *testing.T, model, path string) *mask.Mask {
	t.Helper()
	judge, in, translation := translate(t, model, path)
	unreliable, err := judge.Unreliable(t.Context(), in, translation)
	apptest.Check(t, err)
	return unreliable
}

func TestOnlyANetworkThatDependsOnThePoseIsUnreliable(t *testing.T) {
	path, _, _ := apptest.First(t, apptest.Study(t))
	if area := unreliableIn(t, onnxtest.Negative(t), path).Area(); area > 0 {
		t.Errorf("a negative is unreliable on %d pixels", area)
	}
	// This one brightens a fixed square, whatever the scan shows.
	patch := make([]float32, 64*64)
	for i := range patch {
		if image.Pt(i%64, i/64).In(image.Rect(4, 40, 14, 50)) {
			patch[i] = 1
		}
	}
	network := onnxtest.New(1, 1, 64, 64)
	unreliable := unreliableIn(t, network.Then("Add", nil, network.Weights(patch, 64, 64)).Save(t), path)
	if !unreliable.At(33, 140) || unreliable.At(120, 30) {
		t.Errorf("the unreliable pixels lie in %v", unreliable.Bounds())
	}
}

func TestSilenceIsNeverTakenForApproval(t *testing.T) {
	sure, unsure, far := new(0.05), new(0.9), new(1.5)
	for _, c := range []struct {
		signs            inference.Signs
		warning, summary string
	}{
		{inference.Signs{}, "Not assessed", "Not assessed"},
		{inference.Signs{Doubt: sure}, "", "0 of 1 flagged; likeness to the training scans not assessed"},
		{inference.Signs{Doubt: unsure, Novelty: sure}, "unsure", "1 of 1 flagged, 0 as unlike"},
		{inference.Signs{Doubt: sure, Novelty: far}, "unlike", "1 of 1 flagged, 1 as unlike"},
	} {
		translation := &pipeline.Translation{Signs: c.signs}
		warning, summary := Warning(translation), Summarize([]Assessment{Assess(translation)}).String()
		if !strings.Contains(warning, c.warning) || (warning == "") != (c.warning == "") || !strings.HasPrefix(summary, c.summary) {
			t.Errorf("warns %q and sums up %q; want %q and %q", warning, summary, c.warning, c.summary)
		}
	}
}

func TestPosesCanBeUndone(t *testing.T) {
	random, gray := rand.New(rand.NewPCG(1, 1)), image.NewGray(image.Rectangle{Max: probeSize})
	for i := range gray.Pix {
		gray.Pix[i] = uint8(random.Uint32())
	}
	for _, p := range poses {
		back := p.inverse().apply(p.apply(frame.New(gray)))
		for range 100 {
			if at := image.Pt(random.IntN(256), random.IntN(256)); p.keeps(at) && back.Values(at)[0] != int(gray.GrayAt(at.X, at.Y).Y) {
				t.Fatalf("%+v loses %v", p, at)
			}
		}
	}
}

func TestAUROCIsTheShareOfPairsInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var findings []Assessment
	for range 40 {
		findings = append(findings, Assessment{Signs: inference.Signs{Doubt: new(float64(random.IntN(6)))}, Dice: new(random.Float64())})
	}
	inOrder, pairs := 0.0, 0.0
	for _, bad := range findings {
		for _, good := range findings {
			if *bad.Dice < BadDice && *good.Dice >= BadDice {
				inOrder, pairs = inOrder+min(max(*bad.Doubt-*good.Doubt+0.5, 0), 1), pairs+1
			}
		}
	}
	if got := *meritOf(findings).AUROC; math.Abs(got-inOrder/pairs) > 1e-12 {
		t.Errorf("AUROC %v, want %v", got, inOrder/pairs)
	}
}

func TestReverseIsFoundBesideItsModel(t *testing.T) {
	folder := t.TempDir()
	for model, reverse := range map[string]string{"kept.onnx": "kept-reverse.onnx", "to-tissue.onnx": "to-scan.onnx"} {
		model, reverse = filepath.Join(folder, model), filepath.Join(folder, reverse)
		if found := ReverseOf(model); found != "" {
			t.Errorf("found %s before it was there", found)
		}
		if err := os.WriteFile(reverse, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if found := ReverseOf(model); found != reverse {
			t.Errorf("the reverse of %s is %q", model, found)
		}
	}
}
