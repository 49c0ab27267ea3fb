package cli

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/pipeline"
	"sonolens/inference/onnxtest"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

func writeGrey(t *testing.T, path string, level uint8) {
	t.Helper()
	gray := image.NewGray(image.Rect(0, 0, 24, 20))
	for i := range gray.Pix {
		gray.Pix[i] = level + uint8(i%7)
	}
	apptest.WritePNG(t, path, gray)
}

func TestTranslateReusesOnlyWhatIsUpToDate(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	scans, out, model := t.TempDir(), t.TempDir(), onnxtest.Negative(t)
	writeGrey(t, filepath.Join(scans, "a.png"), 50)
	writeGrey(t, filepath.Join(scans, "b.png"), 90)
	expect := func(when string, reused float64, flags ...string) {
		t.Helper()
		result := runJSON(t, append([]string{"translate", scans, "-o", out, "--model", model}, flags...)...)
		if result["reused"] != reused || len(result["files"].([]any)) != 2 {
			t.Errorf("%s: %v, want %v reused", when, result, reused)
		}
	}
	expect("at first", 0)
	expect("again", 2)
	writeGrey(t, filepath.Join(scans, "a.png"), 51)
	expect("with a changed scan", 1)
	info, _ := os.Stat(filepath.Join(out, "b.png"))
	if err := os.Truncate(filepath.Join(out, "b.png"), info.Size()-20); err != nil {
		t.Fatal(err)
	}
	expect("with an output cut short", 1)
	expect("with another area", 0, "--area", "1,1,20,16")
	expect("with the whole frame again", 0)
	expect("with another range", 0, "--range", "-2,2")
	model = onnxtest.New(1, 3, onnxtest.Free, onnxtest.Free).Then("Abs", nil).Save(t)
	expect("with another model of that name", 0, "--range", "-2,2")
}

func TestACinesFramesKeepTheirOrder(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	const frames = 12
	cine, out := filepath.Join(t.TempDir(), "cine.dcm"), t.TempDir()
	err := pipeline.WriteDICOM(cine, scan.Clip{Frames: frames, Synthetic: "a test", Frame: func(i int) (*frame.Frame, error) {
		gray := image.NewGray(image.Rect(0, 0, 8, 8))
		gray.Pix[0] = uint8(10 * i)
		return frame.New(gray), nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	files := runJSON(t, "translate", cine, "-o", out, "--model", onnxtest.Negative(t), "--area", "whole")["files"].([]any)
	if len(files) != frames {
		t.Fatalf("files = %v", files)
	}
	for i, path := range files {
		if picture, err := scan.ReadFrame(path.(string), 0); err != nil || picture.Values(image.Point{})[0] != 255-10*i {
			t.Errorf("%s is not frame %d: %v", path, i, err)
		}
	}
}

func TestOptimizeChecksOnOtherScansAndSparesTheTestSplit(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	scans, out, model := t.TempDir(), filepath.Join(t.TempDir(), "fast.onnx"), onnxtest.Negative(t)
	optimize := []string{"model", "optimize", model, "--calibrate", scans, "-o", out}
	for name, level := range map[string]uint8{"train/a": 10, "train/copy": 10, "test/b": 20, "test/c": 30} {
		writeGrey(t, filepath.Join(scans, name+".png"), level)
	}
	mustFail(t, "two different scans", optimize...)
	writeGrey(t, filepath.Join(scans, "val", "d.png"), 40)
	mustFail(t, "no convolution that suits int8", append(optimize, "--precision", "int8")...)
	mustFail(t, "is the input", append(optimize, "-o", model)...)
	if _, err := os.Stat(out); err == nil {
		t.Error("a refusal wrote a file")
	}
	if result := runJSON(t, append(optimize, "--precision", "float32")...); result["checked_on"] != 1.0 || result["calibrated_on"] != 1.0 {
		t.Errorf("result = %v", result)
	}
	mustFail(t, "optimised already", "model", "optimize", out, "--calibrate", scans, "-o", out+".onnx")
	runJSON(t, "translate", scans, "-o", t.TempDir(), "--model", out)
}

func TestTranslateHidesANameUnlessAskedToKeepIt(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	gray := image.NewGray(image.Rect(0, 0, 320, 240))
	gray.Pix = bytes.Repeat([]byte{60}, len(gray.Pix))
	(&font.Drawer{Dst: gray, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(100, 120)}).DrawString("DOE, JANE")
	path, out := filepath.Join(t.TempDir(), "named.png"), t.TempDir()
	apptest.WritePNG(t, path, gray)
	darkestNegative := func(flags ...string) uint8 {
		runJSON(t, append([]string{"translate", path, "-o", out, "--model", onnxtest.Negative(t), "--area", "whole"}, flags...)...)
		picture, err := scan.ReadFrame(filepath.Join(out, "named.png"), 0)
		apptest.Check(t, err)
		return slices.Min(picture.Gray(frame.Luma).Pix)
	}
	if kept, hidden := darkestNegative("--keep-text"), darkestNegative(); kept > 10 || hidden < 180 {
		t.Errorf("the name's level is %d when kept and %d by default, on a ground of 195", kept, hidden)
	}
}
