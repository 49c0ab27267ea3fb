package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/evaluate"
	"sonolens/app/outline"
	"sonolens/inference/onnxtest"
)

// writeTones writes a grey scan with a dark box around 20,20 and a bright one around 70,50, and if asked their labels.
func writeTones(t *testing.T, name string, withMask bool) {
	t.Helper()
	scan, labels := image.NewGray(image.Rect(0, 0, 96, 64)), image.NewGray(image.Rect(0, 0, 96, 64))
	for i := range scan.Pix {
		switch at := image.Pt(i%96, i/96); {
		case at.In(image.Rect(10, 10, 30, 30)):
			scan.Pix[i], labels.Pix[i] = 30, 1
		case at.In(image.Rect(60, 40, 90, 60)):
			scan.Pix[i], labels.Pix[i] = 220, 2
		default:
			scan.Pix[i] = uint8(120 + i%7)
		}
	}
	apptest.WritePNG(t, name+".png", scan)
	if withMask {
		apptest.WritePNG(t, name+"_mask.png", labels)
	}
}

func levelsAt(t *testing.T, path string, points ...image.Point) string {
	t.Helper()
	file, err := os.Open(path)
	apptest.Check(t, err)
	defer func() { _ = file.Close() }()
	picture, err := png.Decode(file)
	apptest.Check(t, err)
	var levels []uint32
	for _, p := range points {
		red, _, _, _ := picture.At(p.X, p.Y).RGBA()
		levels = append(levels, red>>8)
	}
	return fmt.Sprint(levels)
}

var tones = []image.Point{{20, 20}, {70, 50}, {50, 5}}

func inNewStudy(t *testing.T) {
	t.Helper()
	t.Setenv("SONOLENS_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	apptest.Check(t, os.Mkdir("s", 0o777))
	writeTones(t, "s/a", true)
	writeTones(t, "s/b", false)
}

func TestYourOwnSegmenterFromFileToPrelabels(t *testing.T) {
	inNewStudy(t)
	model := onnxtest.New(2, 1, onnxtest.Free, onnxtest.Free).Tones().Save(t)
	if kind := runJSON(t, "model", "info", model)["kind"]; kind != "translator or segmenter" {
		t.Errorf("it is called a %s", kind)
	}
	succeeds(t, "segment s/b.png -o m.png --model "+model)
	if got := levelsAt(t, "m.png", tones...); got != "[1 2 0]" {
		t.Errorf("the mask has %s", got)
	}
	succeeds(t, "evaluate s -o scores --no-gallery --method automatic --range 0,1 --model "+model)
	var scored evaluate.Case
	lines, err := os.ReadFile("scores/cases.jsonl")
	apptest.Check(t, err)
	apptest.Check(t, json.NewDecoder(bytes.NewReader(lines)).Decode(&scored))
	if dice := scored.Score(evaluate.Traced, outline.Automatic, evaluate.Dice); dice != 1 || !bytes.Contains(lines, []byte("label 2")) {
		t.Errorf("the classes were not scored apart, or their Dice is %g", dice)
	}
	succeeds(t, "evaluate s -o again --no-gallery --from scores/evaluation.json --model "+model)
	refused(t, "state its kind", "model add "+model)
	refused(t, "1 labels for 3 channels", "model add --labels dark "+model)

	succeeds(t, "model add --name tones --labels background,dark,5=bright "+model)
	succeeds(t, "segment s/b.png -o m.png --seed 70,50 --model tones")
	if got := levelsAt(t, "m.png", tones...); got != "[0 5 0]" {
		t.Errorf("after a click the mask has %s", got)
	}
	refused(t, "it is a segmenter", "translate s -o out --model tones")

	succeeds(t, "labels s --id 1 --name node")
	succeeds(t, "labels s --id 3 --name Bright")
	for _, replace := range []string{"false", "true"} {
		succeeds(t, "prelabel s --model tones --replace="+replace)
	}
	if got := fmt.Sprint(runJSON(t, "labels", "s")); !strings.Contains(got, "id:1 name:node") || !strings.Contains(got, "id:2 name:dark") {
		t.Errorf("the labels are %s", got)
	}
	if got := fmt.Sprint(runJSON(t, "measure", "s/b.png")); !strings.Contains(got, "dark") || !strings.Contains(got, "Bright") {
		t.Errorf("the pre-label has %s", got)
	}
}

func TestATranslatorWithAFixedBatchOrAnotherOutputRange(t *testing.T) {
	inNewStudy(t)
	const negative = "[225 35 130]"
	succeeds(t, "translate s/b.png -o batch --model "+onnxtest.New(3, 3, 64, 96).Then("Neg", nil).Save(t))
	if got := levelsAt(t, "batch/b.png", tones...); got != negative {
		t.Errorf("with a fixed batch the picture has %s", got)
	}
	n := onnxtest.New(1, 3, 64, 96)
	model := n.Then("Sub", nil, n.Weights([]float32{1}, 1)).Then("Mul", nil, n.Weights([]float32{-127.5}, 1)).Save(t)
	refused(t, "runs from 0 to 255", "translate s/b.png -o out --model "+model)
	succeeds(t, "model add --name bytes --output-range 0,255 "+model)
	for _, flags := range []string{"--model bytes", "--output-range 0,255 --model " + model} {
		if succeeds(t, "translate s/b.png -o out "+flags); levelsAt(t, "out/b.png", tones...) != negative {
			t.Errorf("with %s the picture has %s", flags, levelsAt(t, "out/b.png", tones...))
		}
	}
}
