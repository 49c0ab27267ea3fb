package cli

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app"
	"sonolens/assets/sharedtest"
	"sonolens/segmenter"
)

// saveDisk writes a white disk on black, which serves as a scan and as a mask.
func saveDisk(t *testing.T, path string, side int, radius float64) string {
	t.Helper()
	var data bytes.Buffer
	disk := segmenter.Disk(image.Pt(side, side), image.Pt(side/2, side/2), radius)
	if err := errors.Join(png.Encode(&data, disk.Gray()), os.WriteFile(path, data.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCompareCommand(t *testing.T) {
	folder := t.TempDir()
	disk, empty := saveDisk(t, filepath.Join(folder, "disk.png"), 10, 1.5), saveDisk(t, filepath.Join(folder, "empty.png"), 10, 0)
	got := runJSON(t, "compare", disk, empty)
	if same := runJSON(t, "compare", disk, disk, "--mm-per-pixel", "0.5"); same["hd95_mm"] != 0.0 || same["iou"] != 1.0 {
		t.Errorf("against itself: %v", same)
	}
	if centre, present := got["center_error_pct"]; got["dice"] != 0.0 || got["area_index_pct"] != 9.0 || centre != nil || !present {
		t.Errorf("against an empty mask: %v", got)
	}
	mustFail(t, "the mask is 12×12 but the reference is 10×10", "compare", disk, saveDisk(t, filepath.Join(folder, "larger.png"), 12, 2))
	mustFail(t, "absent.png", "compare", disk, filepath.Join(folder, "absent.png"))
}

func TestCompareReadsAMaskHoweverItWasSaved(t *testing.T) {
	for _, name := range []string{"mask-0-1.png", "mask-alpha-only.png", "mask-jpeg.jpg", "mask-red.png"} {
		got := runJSON(t, "compare", sharedtest.Path(t, "awkward/mask-0-255.png"), sharedtest.Path(t, "awkward/"+name))
		if got["dice"] != 1.0 {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestEvaluateCommand(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	folder, output := t.TempDir(), filepath.Join(t.TempDir(), "results")
	saveDisk(t, filepath.Join(folder, "a.png"), 64, 20)
	saveDisk(t, filepath.Join(folder, "a_mask.png"), 64, 20)
	mustFail(t, "sigma must be", "evaluate", folder, "-o", output, "--sigma", "NaN")
	mustFail(t, `no case is in split "val"`, "evaluate", folder, "-o", output, "--split", "val")

	got := runJSON(t, "evaluate", folder, "-o", output, "--size", "32", "--alpha", "50")
	protocol := got["protocol"].(map[string]any)
	if got["scored"] != 1.0 || protocol["size"] != 32.0 || protocol["params"].(map[string]any)["alpha"] != 50.0 {
		t.Errorf("got %v", got)
	}

	// A bad file and a bad model each fail the command, but only after the rest is done.
	if err := os.WriteFile(filepath.Join(folder, "broken.png"), []byte("not a picture"), 0o644); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr bytes.Buffer
	status := Run([]string{"evaluate", folder, "-o", output, "--model", "absent.onnx"}, &stdout, &stderr)
	table, err := os.ReadFile(filepath.Join(output, "table1.txt"))
	if status != 1 || err != nil || string(table) != stdout.String() || !strings.Contains(stdout.String(), "1 of 2 cases scored, 1 failed") {
		t.Errorf("status %d, %v, table:\n%s", status, err, &stdout)
	}
	if message := stderr.String(); !strings.Contains(message, "broken.png") || !strings.Contains(message, "Only the controls ran") {
		t.Errorf("stderr: %s", message)
	}
}

// diskStudy has two cases in each of the splits val and test.
func diskStudy(t *testing.T) string {
	t.Helper()
	t.Setenv(app.HomeVariable, t.TempDir())
	folder, table := t.TempDir(), "file,split\n"
	for i := range 4 {
		saveDisk(t, filepath.Join(folder, fmt.Sprint(i, ".png")), 64, float64(14+i))
		saveDisk(t, filepath.Join(folder, fmt.Sprint(i, "_mask.png")), 64, 16)
		table += fmt.Sprintf("%d.png,%s\n", i, []string{"val", "test"}[i%2])
	}
	if err := os.WriteFile(filepath.Join(folder, "cases.csv"), []byte(table), 0o644); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestShardsMergeIntoARunThatCanBeRepeatedAndCompared(t *testing.T) {
	folder, first, second := diskStudy(t), t.TempDir(), t.TempDir()
	command := func(more ...string) []string {
		return append([]string{"evaluate", folder, "-o", first, "--method", "scan", "--size", "0", "--sigma", "2", "--split", "all"}, more...)
	}
	mustFail(t, "I from 1 to N", command("--shard", "0/2")...)
	runJSON(t, command("--shard", "1/2")...)
	mustFail(t, "2 of 4 cases, such as 1.png, are in no shard", command("--merge")...)
	runJSON(t, command("--shard", "2/2")...)
	merged := runJSON(t, command("--merge")...)

	record := filepath.Join(first, "evaluation.json")
	if again := runJSON(t, "evaluate", folder, "-o", second, "--from", record); again["scores_sha256"] != merged["scores_sha256"] || again["scored"] != 4.0 {
		t.Errorf("merged %v, repeated %v", merged["scores_sha256"], again["scores_sha256"])
	}
	if same := runJSON(t, "compare-runs", first, second); same["p"] != 1.0 {
		t.Errorf("a run against itself: %v", same)
	}
	if gain := runJSON(t, "compare-runs", first, second, "--method", "scan,blank")["difference"].(map[string]any); gain["low"].(float64) < 0.3 {
		t.Errorf("the scan against a blank image: %v", gain)
	}
	mustFail(t, "leave out --alpha", "evaluate", folder, "-o", second, "--from", record, "--alpha", "3")
	mustFail(t, `record of the command "evaluate"`, "sweep", folder, "-o", second, "--from", record)
	saveDisk(t, filepath.Join(folder, "0_mask.png"), 64, 9)
	mustFail(t, "not those recorded", "evaluate", folder, "-o", first, "--from", record)
}

func TestTunedSettingsBecomeAPreset(t *testing.T) {
	folder, output := diskStudy(t), t.TempDir()
	sweep := []string{"sweep", folder, "-o", output, "--method", "scan", "--iterations", "1", "--vary", "iterations=2,40"}
	mustFail(t, "is in both", append(sweep, "--report-on", "val")...)
	mustFail(t, "no name for a preset", append(sweep, "--tune", "--save-preset", "../x")...)
	got := runJSON(t, append(sweep, "--tune", "--save-preset", "Mine")...)
	if gain := got["tuning"].(map[string]any)["gain"].(map[string]any)["difference"].(map[string]any); gain["mean"].(float64) < 0.3 || gain["n"] != 2.0 {
		t.Errorf("gain on the test split: %v", gain)
	}

	// A flag wins over the preset, on either side of it.
	segmented := runJSON(t, "segment", filepath.Join(folder, "0.png"), "--seed", "32,32", "-o", filepath.Join(output, "m.png"), "--alpha", "7", "--preset", "mine", "--sigma", "3")
	if params := segmented["contour"].(map[string]any)["parameters"].(map[string]any); params["iterations"] != 40.0 || params["alpha"] != 7.0 || params["sigma"] != 3.0 {
		t.Errorf("segment ran with %v", params)
	}
	if left := runJSON(t, "presets", "--delete", "mine")["presets"].([]any); len(left) != 2 {
		t.Errorf("presets left: %v", left)
	}
}

func TestAPlotIsSavedOnceUnlessAllAreAskedFor(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(app.HomeVariable, t.TempDir())
	succeeds(t, "synth scan --count 3 -o s")
	for flag, want := range map[string]string{
		"":            "figure5.png figure5.txt",
		"--all-plots": "figure5-dark.pdf figure5-dark.png figure5-dark.svg figure5.pdf figure5.png figure5.svg figure5.txt",
	} {
		succeeds(t, "evaluate s -o results "+flag+scoring)
		if saved, _ := fs.Glob(os.DirFS("results/plots"), "figure5*"); strings.Join(saved, " ") != want {
			t.Errorf("with %q it saved %v", flag, saved)
		}
	}
}

func TestAPlotIsSavedAlone(t *testing.T) {
	inReleased(t)
	for _, arguments := range []string{
		"evaluation -o a.svg --metric dice,hd95_px --method scan", "evaluation -o a.svg --kind paired --width 85", "sweep -o a.pdf",
		"evaluation -o a.png --kind histograms --dpi 72", "evaluation -o a.png --kind bland-altman --dark --dpi 72",
	} {
		if caption := succeeds(t, "plot "+arguments)["caption"].(string); !strings.Contains(caption, "Sonolens 0.1.0") {
			t.Errorf("%s: the caption is %q", arguments, caption)
		}
	}
	if drawn, err := os.ReadFile("a.svg"); err != nil || !strings.Contains(string(drawn), `width="240.94pt"`) || strings.Contains(string(drawn), "MorphGAC") {
		t.Errorf("%v, or the SVG is not 85 mm wide and without a caption: %.300s", err, drawn)
	}
	for arguments, want := range map[string]string{
		"evaluation -o a.gif": "must end in", "evaluation -o a.png --method folder": "no scores of method folder", "sweep -o a.png --metric iou": "--metric",
		"evaluation -o a.png --label 7": "no scores of the label", "evaluation -o a.pdf --dpi 600": "--dpi", "evaluation -o a.png --width 3": "from 30 to",
	} {
		mustFail(t, want, append([]string{"plot"}, strings.Fields(arguments)...)...)
	}
}
