package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sonolens/assets/sharedtest"
	"sonolens/viewer/scan"
)

func TestInfoGivesCalibrationAndNoPatient(t *testing.T) {
	info := runJSON(t, "info", sharedtest.Path(t, "dicom/ybrFull-RLE.dcm"))
	text := fmt.Sprint(info)
	if info["width"] != 640.0 || info["frames"] != 1.0 || !strings.Contains(text, "mm_per_pixel_x:0.09536") || strings.Contains(text, "DOE") {
		t.Errorf("got %s", text)
	}
}

func TestConvertKeepsSizeAndDepth(t *testing.T) {
	out := filepath.Join(t.TempDir(), "new", "écho.png")
	runJSON(t, "convert", sharedtest.Path(t, "dicom/emri_small_RLE.dcm"), out, "--frame", "9")
	got, err := scan.ReadFrame(out, 0)
	if err != nil {
		t.Fatal(err)
	}
	if want, _ := scan.ReadFrame(sharedtest.Path(t, "dicom/expected/emri_small_RLE.png"), 0); !reflect.DeepEqual(got, want) {
		t.Error("the PNG does not hold the stored values")
	}
	link := filepath.Join(t.TempDir(), "link.png")
	if err := os.Link(out, link); err != nil {
		t.Fatal(err)
	}
	mustFail(t, "is the input", "convert", out, link)
	mustFail(t, "must end in .png", "convert", out, out+".jpg")
	mustFail(t, "there is no frame 1", "convert", out, out+".png", "--frame", "1")
}

func TestCutCineFailsInfoAndConvert(t *testing.T) {
	cut := sharedtest.Path(t, "awkward/cine-cut-short.dcm")
	mustFail(t, "14 of its 30 frames are missing", "info", cut)
	mustFail(t, "14 of its 30 frames are missing", "convert", cut, filepath.Join(t.TempDir(), "a.png"))
}
