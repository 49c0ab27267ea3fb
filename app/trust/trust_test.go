package trust

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/inference/onnxtest"
	"sonolens/viewer/frame"
)

func assess(t *testing.T, model, path string) *Assessment {
	t.Helper()
	translator, err := inference.OpenTranslator(inference.Options{Model: model, Device: inference.CPU})
	apptest.Check(t, err)
	defer func() { _ = translator.Close() }()
	finding, err := Judge{Translator: translator}.examine(context.Background(), study.Case{Path: path})
	apptest.Check(t, err)
	return finding.Assessment
}

func TestOnlyANetworkThatDependsOnThePoseIsUnreliable(t *testing.T) {
	path, _, _ := apptest.First(t, apptest.Study(t))
	if area := assess(t, onnxtest.Negative(t), path).Unreliable.Area(); area > 0 {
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
	unreliable := assess(t, network.Then("Add", nil, network.Weights(patch, 64, 64)).Save(t), path).Unreliable
	if !unreliable.At(33, 140) || unreliable.At(120, 30) {
		t.Errorf("the unreliable pixels lie in %v", unreliable.Bounds())
	}
}

func TestAClearLesionIsNotFlagged(t *testing.T) {
	path, _, _ := apptest.First(t, apptest.Study(t))
	if a := assess(t, "", path); a.Flagged() || a.Contrast == 0 || a.Contrast > 0.6 {
		t.Errorf("%+v", a)
	}
}

func TestEchoAndDopplerAreUnfamiliar(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	for name, want := range map[string]string{
		"camus/images/patient0001_4CH_ED.png": "echocardiogram", "dicom/examples_ybr_color.dcm": "echocardiogram", "dicom/US1_UNCR.dcm": "Doppler",
	} {
		if a := assess(t, "", sharedtest.Path(t, name)); a.Doubt != 1 || !strings.Contains(a.Reasons[0], want) {
			t.Errorf("%s: %+v", filepath.Base(name), a)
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
	var findings []Finding
	for range 40 {
		findings = append(findings, Finding{Assessment: &Assessment{Doubt: float64(random.IntN(6))}, Dice: new(random.Float64())})
	}
	inOrder, pairs := 0.0, 0.0
	for _, bad := range findings {
		for _, good := range findings {
			if *bad.Dice < BadDice && *good.Dice >= BadDice {
				inOrder, pairs = inOrder+min(max(bad.Doubt-good.Doubt+0.5, 0), 1), pairs+1
			}
		}
	}
	if got := *MeritOf(findings).AUROC; math.Abs(got-inOrder/pairs) > 1e-12 {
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
