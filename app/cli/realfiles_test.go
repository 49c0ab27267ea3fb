package cli

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/study"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// The files in testdata/cases are made up, and were written by other programs' libraries.

// inCase goes into a copy of one of them.
func inCase(t *testing.T, name string) {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "cases", name))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SONOLENS_HOME", t.TempDir())
	t.Chdir(folder)
}

func runLine(t *testing.T, line string) map[string]any {
	t.Helper()
	return runJSON(t, strings.Fields(line)...)
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// describeLayers gives each label's name, area and box.
func describeLayers(layers annotation.Layers, labels annotation.Labels) string {
	var parts []string
	for _, id := range layers.IDs() {
		parts = append(parts, fmt.Sprint(labels.ByID(id).Name, " ", layers[id].Area(), " ", layers[id].Bounds()))
	}
	return strings.Join(parts, "; ")
}

// currentMask describes the first frame of a study's first case.
func currentMask(path string) string {
	library := edit.NewReader(sure(study.Open(path)), sure(annotation.OpenStore("")))
	c := library.Study.Cases[0]
	layers := sure(library.Open(c, sure(scan.ReadFrame(c.Path, 0)).Size()).Layers(0))
	return describeLayers(layers, library.Labels())
}

func readTable(path string) (rows []map[string]string) {
	cells := sure(csv.NewReader(bytes.NewReader(sure(os.ReadFile(path)))).ReadAll())
	for _, row := range cells[1:] {
		rows = append(rows, map[string]string{})
		for i, heading := range cells[0] {
			rows[len(rows)-1][heading] = row[i]
		}
	}
	return rows
}

// The ellipse of 619 pixels around 40,28 that most of the cases have.
const ellipse = " 619 (22,17)-(59,40)"

func TestImportedMasksLandWhereTheyBelong(t *testing.T) {
	for _, test := range []struct{ folder, from, want string }{
		{"coco-box-among-polygons", "mixed --format coco", "cyst 190 (81,60)-(100,79)"},
		{"coco-renamed-files", "rf --format coco", "cyst 1000 (20,15)-(60,40)"},
		{"coco-renamed-files", "ls --format coco", "cyst 1000 (20,15)-(60,40)"},
		{"labelme-corners", "in --format labelme", "lesion 100 (21,31)-(31,41)"},
		{"seg-nrrd-cropped", "cropped --format nrrd", "nodule" + ellipse},
		{"seg-nrrd-layers", "layers --format nrrd", "nodule" + ellipse},
		{"nifti-over-dicom", "las --format nifti", "lesion" + ellipse},
		{"nifti-over-dicom", "itk --format nifti", "lesion" + ellipse},
		{"dicom-seg-by-position", "seg --format dicom-seg", "cyst" + ellipse},
	} {
		t.Run(test.folder, func(t *testing.T) {
			inCase(t, test.folder)
			notices := fmt.Sprint(runLine(t, "import study "+test.from)["notices"])
			if got := currentMask("study"); !strings.HasSuffix(got, test.want) || strings.Contains(test.folder, "box") != strings.Contains(notices, "only a box") {
				t.Errorf("%s gave %q, want %q; the notices are %s", test.from, got, test.want, notices)
			}
		})
	}
}

func TestSuppliedMasksLandWhereTheyBelong(t *testing.T) {
	for path, want := range map[string]string{"nifti-flipped/study2": "lesion" + ellipse, "seg-nrrd-layers/beside/a.nrrd": "; nodule" + ellipse} {
		t.Run(path, func(t *testing.T) {
			folder, rest, _ := strings.Cut(path, "/")
			if inCase(t, folder); !strings.HasSuffix(currentMask(rest), want) {
				t.Errorf("got %q, want %q", currentMask(rest), want)
			}
		})
	}
}

func TestMasksAsPeopleSaveThemCompareEqual(t *testing.T) {
	t.Chdir("testdata/cases")
	for _, pair := range []string{
		"masks/ref.png masks/redonwhite.png", "masks/ref.png masks/palwhitebg.png", "masks/ref.png masks/jet.png", "masks/ref.png masks/inverted.png",
		"void-255/palette/a.png void-255/truth.png", "void-255/truth.png void-255/grey/a.png",
		"nifti-flipped/study/a_mask.nii.gz nifti-flipped/pred/a.nii.gz", "nifti-over-dicom/las/a.nii.gz nifti-over-dicom/itk/a.nii.gz",
	} {
		if dice := runLine(t, "compare "+pair)["dice"]; dice != 1.0 {
			t.Errorf("%s: Dice %v", pair, dice)
		}
	}
	for pair, cause := range map[string]string{
		"masks/ref.png masks/01.jpg": "lossy compression", "masks/two-class-ref.png masks/two-class.jpg": "blurred edges",
		"masks/two-class-ref.png masks/two-class-resized.png": "blurred edges", "gzip-crc/good.nii.gz gzip-crc/bad.nii.gz": "checksum",
	} {
		mustFail(t, cause, strings.Fields("compare "+pair)...)
	}
	if labels := sure(scan.ReadMasks("masks/100-labels.png", nil)).Frames[0]; len(labels) != 100 || labels[100].Area() != 400 {
		t.Errorf("100 labels became %d", len(labels))
	}
}

func TestIgnoredPixelsAreNotScored(t *testing.T) {
	inCase(t, "void-255")
	everything := sure(scan.ReadMasks("grey/a.png", nil))
	var found bytes.Buffer
	sure(0, errors.Join(png.Encode(&found, everything.Union(0).Union(everything.Ignored[0]).Gray()), os.Mkdir("found", 0o777)))
	sure(0, errors.Join(os.WriteFile("found/a.png", found.Bytes(), 0o666), os.Rename("palette/a.png", "study/a_mask.png")))
	runLine(t, "evaluate study --masks found -o scores")
	if dice := readTable("scores/scores.csv")[0]["folder_vs_traced_dice"]; dice != "1" || runLine(t, "compare study/a_mask.png found/a.png")["dice"] != 1.0 {
		t.Errorf("Dice is %s", dice)
	}
}

func TestEachGreyIsOneLabelInEveryFile(t *testing.T) {
	inCase(t, "grey-level-classes")
	runLine(t, "import s2 m --format png")
	for _, folder := range []string{"study", "s2"} {
		runLine(t, "export "+folder+" --format png -o out-"+folder)
		for name, want := range map[string]map[int]int{"all": {1: 1027, 2: 1308, 3: 525}, "nocavity": {2: 1308, 3: 525}, "wallonly": {2: 1308}} {
			got := map[int]int{}
			for id, m := range sure(scan.ReadMasks(filepath.Join("out-"+folder, name+"_mask.png"), nil)).Frames[0] {
				got[id] = m.Area()
			}
			if !maps.Equal(got, want) {
				t.Errorf("%s/%s has the areas %v, want %v", folder, name, got, want)
			}
		}
	}
	if alone := currentMask("study/wallonly.png"); !strings.HasPrefix(alone, "value 170 1308") {
		t.Errorf("opened alone, a scan has %q", alone)
	}
}

func TestNamesThatAreNotUTF8AreRefused(t *testing.T) {
	inCase(t, "labelme-gbk")
	var said bytes.Buffer
	if Run(strings.Fields("import study gbk --format labelme"), &said, &said) == 0 || !strings.Contains(said.String(), "not UTF-8") {
		t.Errorf("it said %q", &said)
	}
}

func TestExportsKeepTheScansOwnTransforms(t *testing.T) {
	inCase(t, "nifti-headers")
	gridOf := func(path string) *scan.Grid {
		file := sure(scan.Open(path))
		defer func() { _ = file.Close() }()
		return file.Grid
	}
	for _, name := range []string{"none/a.nii.gz", "sform2_differs/a.nii.gz", "sonly_pixdim1/a.nii.gz", "shear_nrrd/a.nrrd"} {
		folder := filepath.Dir(name)
		runLine(t, "export "+folder+" --format nifti -o out-"+folder)
		exported := filepath.Join("out-"+folder, "a_mask.nii.gz")
		if want, got := gridOf(name).NIfTI, gridOf(exported).NIfTI; want != nil && (got.Codes != want.Codes || got.Transforms != want.Transforms || got.PixDim != want.PixDim) {
			t.Errorf("%s: the header has %+v, want %+v", name, got, want)
		}
		supplied, ours, err := scan.ReadMaskPair(strings.Replace(name, "a.n", "a_mask.n", 1), exported)
		if err != nil || !slices.EqualFunc(supplied.Frames, ours.Frames, func(a, b scan.LabelMasks) bool { return annotation.Layers(a).Equal(b) }) {
			t.Errorf("%s: the export does not lie over the supplied mask: %v", name, err)
		}
	}
}

func TestDepthToWidthAllowsForThePixelsShape(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("SONOLENS_HOME", t.TempDir())
	lesion := image.NewGray(image.Rect(0, 0, 160, 120))
	for y := 10; y < 100; y++ {
		copy(lesion.Pix[y*160+20:], bytes.Repeat([]byte{255}, 100))
	}
	blank := sure(scan.ReadFrame("testdata/cases/labelme-corners/study/a.png", 0)).Resize(lesion.Rect.Max)
	for name, clip := range map[string]scan.Clip{
		"aspect": {PixelAspect: 4.0 / 3}, "manual": {Regions: []scan.Region{{Bounds: lesion.Rect, MMPerPixelX: 0.3, MMPerPixelY: 0.4}}},
	} {
		var picture, outline bytes.Buffer
		clip.Frames, clip.Frame = 1, func(int) (*frame.Frame, error) { return blank, nil }
		sure(scan.WriteAnonymousDICOM(&picture, clip))
		path := filepath.Join(folder, name+".dcm")
		sure(0, errors.Join(png.Encode(&outline, lesion), os.WriteFile(path, picture.Bytes(), 0o666)))
		sure(0, os.WriteFile(filepath.Join(folder, name+"_mask.png"), outline.Bytes(), 0o666))
		if name == "manual" {
			runJSON(t, "prepare", path, "--mm-per-pixel", "0.15")
		}
		if got := runJSON(t, "measure", path)["lesions"].([]any)[0].(map[string]any); math.Abs(got["depth_to_width"].(float64)-1.2) > 1e-6 {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestEachPaneHasItsOwnScale(t *testing.T) {
	inCase(t, "dual-pane")
	runLine(t, "export study --format nifti -o out")
	rows := readTable("out/sonolens-export.csv")
	if both, right := rows[0], rows[1]; right["area_mm2"] != "46.92" || right["mm_per_pixel_x"] != "0.2" || both["area_mm2"] != "58.65" {
		t.Errorf("the table has %v", rows)
	}
	runLine(t, "evaluate study --masks pred -o scores")
	// Both panes have the same lesion and the same error, and the left one's pixels are half the size.
	scores := readTable("scores/scores.csv")
	distance := func(row int) float64 { return sure(strconv.ParseFloat(scores[row]["folder_vs_traced_msd_mm"], 64)) }
	if math.Abs(distance(0)-0.75*distance(1)) > 1e-9 || scores[1]["folder_vs_traced_hd95_mm"] != "1" {
		t.Errorf("the scores are %v", scores)
	}
}

func TestTheScanAreaHoldsFluid(t *testing.T) {
	inCase(t, "scan-area-anechoic")
	sure(0, os.Remove("study/bladder_mask.png"))
	if got := fmt.Sprint(runLine(t, "prepare study/bladder.png")["scan_area"]); got != "190,30,260,435" {
		t.Errorf("the scan area is %s", got)
	}
}

func TestACineThatStartsBlankHasItsScanArea(t *testing.T) {
	inCase(t, "scan-area-anechoic")
	echoes := sure(scan.ReadFrame("study/bladder.png", 0))
	frames := []*frame.Frame{frame.New(image.NewGray(echoes.Bounds())), echoes}
	var cine bytes.Buffer
	sure(scan.WriteAnonymousDICOM(&cine, scan.Clip{Frames: 20, Frame: func(i int) (*frame.Frame, error) { return frames[i/15], nil }}))
	sure(0, os.WriteFile("cine.dcm", cine.Bytes(), 0o666))
	if got := fmt.Sprint(runLine(t, "prepare cine.dcm")["scan_area"]); got != "190,30,260,435" {
		t.Errorf("the scan area is %s", got)
	}
}

func TestASegmentationKeepsLossyHistory(t *testing.T) {
	inCase(t, "lossy")
	out := filepath.Join(t.TempDir(), "out")
	runJSON(t, "export", ".", "--format", "dicom-seg", "-o", out)
	for _, name := range []string{"a.dcm", "a_seg.dcm"} {
		content := sure(os.ReadFile(filepath.Join(out, name)))
		for _, element := range []string{"\x28\x00\x10\x21CS\x02\x0001", "ISO_10918_1", "\x12\x00\x62\x00CS\x04\x00YES"} {
			if !bytes.Contains(content, []byte(element)) {
				t.Errorf("%s lacks %q", name, element)
			}
		}
	}
}
