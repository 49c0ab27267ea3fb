package cli

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sonolens/app/apptest"
	"sonolens/assets/sharedtest"
	"sonolens/inference/onnxtest"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

func maskAt(t *testing.T, path string) *mask.Mask {
	t.Helper()
	m, err := scan.ReadMask(path)
	apptest.Check(t, err)
	return m
}

func TestSegmentMatchesScikitImage(t *testing.T) {
	folder := sharedtest.Path(t, "morphgac")
	table, err := os.ReadFile(filepath.Join(folder, "cases.csv"))
	apptest.Check(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	apptest.Check(t, err)
	if testing.Short() {
		rows = rows[:4]
	}
	output := filepath.Join(t.TempDir(), "mask.png")
	for _, row := range rows[1:] {
		args := []string{"segment", filepath.Join(folder, row[0]), "--method", "gac", "--seed", row[1] + "," + row[2], "-o", output}
		for column := 3; column <= 9; column++ {
			args = append(args, "--"+rows[0][column], row[column])
		}
		if result := runJSON(t, args...); fmt.Sprint(result["area"]) != row[11] || !maskAt(t, output).Equal(maskAt(t, filepath.Join(folder, row[10]))) {
			t.Errorf("%s: area %v, want %s", row[0], result["area"], row[11])
		}
	}
}

func TestAwkwardFilesSegmentLikeThePlainOne(t *testing.T) {
	folder, scratch := sharedtest.Path(t, "awkward"), t.TempDir()
	outline := func(name string) *mask.Mask {
		output := filepath.Join(scratch, name+".png")
		runJSON(t, "segment", filepath.Join(folder, name), "--seed", "150,120", "--iterations", "40", "--threshold", "0.5", "-o", output)
		return maskAt(t, output)
	}
	plain := outline("plain.png")
	for name, least := range map[string]float64{"12-bit-in-16.png": 0.99, "16-bit.tif": 1, "UPPER CASE.BMP": 1, "palette.png": 1, "exif-rotated.jpg": 0.85, "jpeg-named.png": 0.85} {
		if dice := apptest.Dice(t, plain, outline(name)); dice < least {
			t.Errorf("%s: Dice %.3f", name, dice)
		}
	}
	cut := filepath.Join(folder, "cine-cut-short.dcm")
	for _, args := range [][]string{
		{"segment", cut, "--seed", "9,9", "-o", filepath.Join(scratch, "m.png")}, {"translate", cut, "-o", scratch}, {"measure", cut},
		{"render", cut, "-o", filepath.Join(scratch, "v.png")}, {"prepare", cut}, {"compare", cut, cut},
	} {
		mustFail(t, "frames", args...)
	}
}

func TestSegmentRefusesBadInputInOneLine(t *testing.T) {
	folder := apptest.Study(t)
	path, _, _ := apptest.First(t, folder)
	corrupt, output := filepath.Join(folder, "corrupt.png"), filepath.Join(t.TempDir(), "mask.png")
	whole, _ := os.ReadFile(path)
	apptest.Check(t, os.WriteFile(corrupt, whole[:len(whole)/2], 0o666))
	for want, args := range map[string][]string{
		"corrupt.png":               {corrupt, "--seed", "5,5"},
		"no such file":              {"absent.png", "--seed", "5,5"},
		"is a folder":               {folder, "--seed", "5,5"},
		"outside the 240×200 image": {path, "--seed", "240,5"},
		"outside the scan area":     {path, "--seed", "5,5", "--area", "20,20,90,90"},
		"whole numbers":             {path, "--seed", "5"},
		"--seed X,Y":                {path},
		"sigma":                     {path, "--seed", "5,5", "--sigma", "NaN"},
		"frame 3":                   {path, "--seed", "5,5", "--frame", "3"},
		"absent.onnx":               {path, "--seed", "5,5", "--on", "translation", "--model", "absent.onnx"},
	} {
		mustFail(t, want, append([]string{"segment", "-o", output}, args...)...)
	}
	mustFail(t, "never written to", "segment", path, "--seed", "5,5", "-o", path)
	mustFail(t, "never written to", "segment", path, "--seed", "5,5", "-o", strings.TrimSuffix(path, ".png")+"_mask.png")
	for range 2 { // our own mask may be replaced, though it lies beside the scan
		runJSON(t, "segment", path, "--seed", "5,5", "-o", strings.TrimSuffix(path, ".png")+"_mask_1.png")
	}
}

func TestTranslateGoesOnPastABadFileAndSparesItsInputs(t *testing.T) {
	folder, model := apptest.Study(t), onnxtest.Negative(t)
	output := filepath.Join(folder, "out")
	apptest.Cine(t, filepath.Join(folder, "cine.dcm"), 2)
	for range 2 {
		if files := runJSON(t, "translate", folder, "-o", output, "--model", model)["files"].([]any); len(files) != 5 {
			t.Fatalf("wrote %v", files)
		}
	}
	if mark := runJSON(t, "info", filepath.Join(output, "cine_0001.png"))["synthetic"]; !strings.Contains(fmt.Sprint(mark), "translated") {
		t.Errorf("the mark is %v", mark)
	}
	runJSON(t, "translate", filepath.Join(folder, "cine.dcm"), "--dicom", "-o", output, "--model", model)
	if frames := runJSON(t, "info", filepath.Join(output, "cine.dcm"))["frames"]; frames != 2.0 {
		t.Errorf("the derived DICOM has %v frames", frames)
	}
	apptest.Check(t, os.RemoveAll(output))
	apptest.Check(t, os.WriteFile(filepath.Join(folder, "bad.png"), nil, 0o666))
	mustFail(t, "bad.png", "translate", folder, "-o", output, "--model", model)
	if written, _ := filepath.Glob(filepath.Join(output, "*.png")); len(written) != 5 {
		t.Errorf("beside a bad file it wrote %v", written)
	}
	path, _, _ := apptest.First(t, folder)
	mustFail(t, "another folder", "translate", path, "-o", folder, "--model", model)
}

func TestTheDefaultModelPaintsLesionsPale(t *testing.T) {
	folder := apptest.Study(t)
	path, truth, seed := apptest.First(t, folder)
	output := filepath.Join(t.TempDir(), "mask.png")
	runJSON(t, "segment", path, "--on", "translation", "--seed", fmt.Sprintf("%d,%d", seed.X, seed.Y), "-o", output)
	if dice := apptest.Dice(t, truth, maskAt(t, output)); dice < 0.8 {
		t.Errorf("Dice %.2f", dice)
	}
	if findings := runJSON(t, "doctor")["findings"]; !strings.Contains(fmt.Sprint(findings), "runs the model") {
		t.Errorf("doctor found %v", findings)
	}
}
