package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/evaluate"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/session"
	"sonolens/inference"
	"sonolens/segmenter/mask"
)

func TestAFlagWithNoEffectIsRefused(t *testing.T) {
	folder := apptest.Study(t)
	scan, _, _ := apptest.First(t, folder)
	t.Chdir(t.TempDir())
	// The last flag of each line is the one at fault.
	for _, line := range []string{
		"evaluate STUDY -o o --method automatic --assistant assist --model=other.onnx", "evaluate STUDY -o o --assistant=other.onnx",
		"evaluate STUDY -o o --method scan --device=cpu", "evaluate STUDY -o o --method scan --channel=red",
		"evaluate STUDY -o o --on=scan", "evaluate STUDY -o o --json --markdown",
		"repeatability STUDY -o o --method assistant --alpha=9",
		"sweep STUDY -o o --alpha=9", "sweep STUDY -o o --vary iterations --iterations=9", "sweep STUDY -o o --no-gallery",
		"sweep STUDY -o o --scan-channel=red", "sweep STUDY -o o --method scan --model=cyclegan",
		"segment SCAN -o m.png --seed 9,9 --model=cyclegan", "segment SCAN -o m.png --seed 9,9 --method gac --device=cpu",
		"segment SCAN -o m.png --seed 9,9 --method assist --sigma=2", "segment SCAN -o m.png --seed 9,9 --method assist+gac --radius=2",
		"segment SCAN -o m.png --seed 9,9 --method gac --box=1,1,9,9", "segment SCAN -o m.png --seed 9,9 --method scan --on=translation",
		"segment SCAN -o m.png --method automatic --seed=9,9", "segment SCAN -o m.png --from m.png --radius=2",
		"carry SCAN --to 1 --model=cyclegan", "translate SCAN -o o --range=0,1", "presets --alpha=9", "labels STUDY --id=1",
		"render SCAN -o v.png --amount=0.2", "render SCAN -o v.mp4 --frame=1", "render SCAN -o v.png --compare scan --model=cyclegan",
		"render SCAN -o v.png --compare translation --invert", "distance STUDY STUDY --device=cpu",
		"synth tee -o o --device=cpu", "synth tee -o o --renderer speckle --grain=0.1", "augment-study STUDY STUDY -o o --nnunet --steps=9",
		"model optimize tissue --calibrate STUDY -o f.onnx --precision int8 --device=gpu", "STUDY --json",
		"train unet STUDY -o o --freeze=1", "train unet STUDY -o o --encoder e --batch-norm", "train unet STUDY -o o --augment=false --mix",
		"train cyclegan STUDY -o o --guided=false --acoustic=false --batch=2", "train cyclegan STUDY -o o --self-training=2", "train cyclegan STUDY -o o --cycle-steps 0 --pool=2",
	} {
		args := strings.Fields(line)
		flag, _, _ := strings.Cut(args[len(args)-1], "=")
		for i, arg := range args {
			args[i] = strings.NewReplacer("STUDY", folder, "SCAN", scan).Replace(arg)
		}
		mustFail(t, flag+" has no effect", args...)
	}
	mustFail(t, "unknown flag", "carry", scan, "--to", "1", "--balloon", "2")
	mustFail(t, "usual iterations", "evaluate", folder, "-o", "o", "--method", "assist+gac,scan")
}

func TestAnEvaluationScoresTheMaskThatSegmentMakes(t *testing.T) {
	path, truth, _ := apptest.First(t, apptest.Study(t))
	for _, method := range outline.Methods(outline.InEvaluation) {
		if !slices.Contains(outline.Methods(outline.InSegment), method) {
			continue
		}
		results, written := t.TempDir(), filepath.Join(t.TempDir(), "mask.png")
		flags := []string{"--method", method.String()}
		if method.ChoosesPicture() {
			flags = append(flags, "--on", "translation")
		}
		if method.GrowsFromSeeds() {
			flags = append(flags, "--preset", "auto")
		}
		runJSON(t, append([]string{"evaluate", path, "-o", results, "--size", "0", "--no-gallery"}, flags...)...)
		var scored evaluate.Case
		line, err := os.ReadFile(filepath.Join(results, "cases.jsonl"))
		apptest.Check(t, err)
		apptest.Check(t, json.Unmarshal(line, &scored))
		if click := scored.Clicks[0]; method.Uses(outline.UsesClicks) {
			flags = append(flags, "--seed", fmt.Sprintf("%d,%d", click.X, click.Y))
		}
		runJSON(t, append([]string{"segment", path, "-o", written}, flags...)...)
		if got, want := scored.Score(evaluate.Traced, method, evaluate.Dice), apptest.Dice(t, truth, maskAt(t, written)); got != want {
			t.Errorf("%s scores %v in an evaluation, and its mask %v", method, got, want)
		}
	}
}

func TestTheCopiedCommandMakesTheWindowsMask(t *testing.T) {
	path, _, seed := apptest.First(t, apptest.Study(t))
	t.Chdir(t.TempDir())
	loop := apptest.NewLoop()
	// The window asks for a range even where the model has its own.
	s := session.New(inference.Options{Model: inference.DefaultModel, Range: inference.Range{Low: 3, High: 4}}, loop.Post, func(session.Change) {})
	defer func() { apptest.Check(t, s.Close()) }()
	s.Open(path)
	loop.Until(t, s.Idle)
	for _, tool := range []*session.Tool{session.ClickTool, session.ContourTool} {
		for _, on := range pipeline.Pictures() {
			contour := s.Contour()
			contour.On = on
			s.Revert()
			s.SetTool(tool)
			s.SetContour(contour)
			s.Press(session.Pointer{At: mask.Centre(seed)})
			s.Release()
			loop.Until(t, s.Idle)
			words, err := exec.Command("sh", "-c", `printf '%s\n' `+s.CommandLine()).Output()
			apptest.Check(t, err)
			runJSON(t, strings.Split(strings.TrimSpace(string(words)), "\n")[1:]...)
			if !maskAt(t, "mask.png").Equal(s.Mask()) {
				t.Errorf("%s makes another mask", s.CommandLine())
			}
		}
	}
}

func TestCompareRunsSaysHowTheProtocolsDiffer(t *testing.T) {
	folder := diskStudy(t)
	run := func(flags ...string) string {
		results := t.TempDir()
		runJSON(t, append([]string{"evaluate", folder, "-o", results, "--method", "scan", "--no-gallery", "--size", "32"}, flags...)...)
		return results
	}
	first := run()
	differences := func(second string) string {
		return fmt.Sprint(runJSON(t, "compare-runs", first, second)["protocol_differences"])
	}
	if got := differences(first); got != "<nil>" {
		t.Errorf("a run differs from itself by %s", got)
	}
	if got := differences(run("--size", "0", "--alpha", "9", "--split", "all")); got != "[split test and all scans at 32×32 and their own size alpha 100 and 9]" {
		t.Error(got)
	}
	saveDisk(t, filepath.Join(folder, "1_mask.png"), 64, 9)
	if got := differences(run()); got != "[cases with other traced masks: 1]" {
		t.Error(got)
	}
}
