package cli

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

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
