package scan

import (
	"encoding/csv"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sonolens/assets/sharedtest"
	"sonolens/viewer/frame"
)

func needHelpers(t testing.TB) {
	t.Helper()
	for _, helper := range Helpers() {
		if helper.Path == "" {
			t.Skipf("%s is not installed", helper.Name)
		}
	}
}

func mustOpen(t testing.TB, path string) *Scan {
	t.Helper()
	s, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

// difference compares the files' own values; a grey counts as three equal channels.
func difference(t testing.TB, got, want *frame.Frame) (mean float64, worst int) {
	t.Helper()
	if got.Size() != want.Size() {
		t.Fatalf("size %v, want %v", got.Size(), want.Size())
	}
	for y := range got.Size().Y {
		for x := range got.Size().X {
			a, b := got.Values(image.Pt(x, y)), want.Values(image.Pt(x, y))
			for c := range 3 {
				off := max(a[c%len(a)]-b[c%len(b)], b[c%len(b)]-a[c%len(a)])
				mean, worst = mean+float64(off), max(worst, off)
			}
		}
	}
	return mean / float64(3*got.Size().X*got.Size().Y), worst
}

func TestPublicDICOMMatchesOtherDecoders(t *testing.T) {
	needHelpers(t)
	index, err := os.ReadFile(sharedtest.Path(t, "dicom/index.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(index))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		name, syntax, model, expected := row[0], row[1], row[2], row[6]
		t.Run(name, func(t *testing.T) {
			path := sharedtest.Path(t, "dicom/"+name)
			if expected == "" {
				_, err := Open(path)
				wantError(t, err, name, "HTJ2K")
				return
			}
			s := mustOpen(t, path)
			if strconv.Itoa(s.Frames) != row[3] {
				t.Fatalf("%d frames, want %s", s.Frames, row[3])
			}
			mean, worst := difference(t, mustRead(t, path, s.Frames-1), mustRead(t, sharedtest.Path(t, "dicom/"+expected), 0))
			t.Logf("mean error %.4f, worst %d", mean, worst)
			allowed := 0
			if strings.HasPrefix(model, "YBR_FULL") {
				allowed = 2 // the rounding of colour conversion
			}
			if lossy := strings.HasSuffix(syntax, ".4.50") || strings.HasSuffix(syntax, ".4.51"); lossy && mean >= 0.5 || !lossy && worst > allowed {
				t.Error("the pixels differ")
			}
		})
	}
}

func TestAwkwardDICOM(t *testing.T) {
	bare := sharedtest.Path(t, "awkward/IM_0001")
	if _, worst := difference(t, mustRead(t, bare, 0), mustRead(t, sharedtest.Path(t, "dicom/color-px.dcm"), 0)); worst != 0 || !Recognize(bare) {
		t.Error("a file without an extension is not read like its twin")
	}
	_, err := Open(sharedtest.Path(t, "awkward/cine-cut-short.dcm"))
	wantError(t, err, "cine-cut-short.dcm", "14 of its 30 frames are missing")
}

func TestCalibrationOfPublicFiles(t *testing.T) {
	for _, c := range []struct {
		name, why string
		points    []image.Point
		mm        float64
	}{
		{"OBXXXX1A.dcm", "inside the image", []image.Point{{300, 200}, {799, 518}}, 0.26228787},
		{"OBXXXX1A.dcm", "one end on the waveform", []image.Point{{300, 200}, {300, 550}}, 0},
		{"ybrFull-RLE.dcm", "in the second region", []image.Point{{100, 100}}, 0.09536785},
		{"ybrFull-RLE.dcm", "in the region without a unit", []image.Point{{20, 100}}, 0},
		{"gdcm-US-ALOKA-16.dcm", "in the right image", []image.Point{{400, 100}, {500, 300}}, 0.38265306},
		{"gdcm-US-ALOKA-16.dcm", "across two images", []image.Point{{200, 100}, {500, 300}}, 0},
		{"examples_ybr_color.dcm", "stale after a resize", []image.Point{{150, 100}}, 0},
		{"US1_UNCR.dcm", "without regions", []image.Point{{150, 100}}, 0},
		{"MR_small_implicit.dcm", "by pixel spacing", []image.Point{{5, 5}}, 0.3125},
	} {
		mmX, mmY, ok := mustOpen(t, sharedtest.Path(t, "dicom/"+c.name)).Calibration(c.points...)
		if ok != (c.mm > 0) || math.Abs(mmX-c.mm) > 1e-6 || mmY != mmX {
			t.Errorf("%s, %s: %g×%g mm, %v; want %g", c.name, c.why, mmX, mmY, ok, c.mm)
		}
	}
}

func TestDeepGreysAreNotNearlyBlack(t *testing.T) {
	for _, name := range []string{"JPEG-LL.dcm", "emri_small_RLE.dcm"} {
		f := mustRead(t, sharedtest.Path(t, "dicom/"+name), 0)
		if brightest := slices.Max(f.Plane(frame.Luma).Pix); brightest < 0.25 || brightest == 1 {
			t.Errorf("%s: the brightest pixel is at %g of white", name, brightest)
		}
	}
	windowed, picture := sharedtest.Path(t, "dicom/MR_small_implicit.dcm"), filepath.Join(t.TempDir(), "windowed.png")
	tool(t, "dcmj2pnm", "+on", "+Wi", "1", windowed, picture)
	if _, worst := difference(t, frame.New(mustRead(t, windowed, 0).EightBit()), mustRead(t, picture, 0)); worst > 1 {
		t.Errorf("under its window, the picture differs from dcmtk's by %d", worst)
	}
}

func TestEchoVolumeAndItsLabels(t *testing.T) {
	s := mustOpen(t, sharedtest.Path(t, "volumes/img4d_11f.nii.gz"))
	mmX, mmY, _ := s.Calibration()
	if s.Size != image.Pt(38, 35) || s.Frames != 38*11 || s.Slices != 38 || math.Abs(mmX-5.56547)+math.Abs(mmY-5.52925) > 1e-4 {
		t.Errorf("got %+v", s)
	}
	// The expected figures are nibabel's.
	if got := 255 * mustRead(t, s.path, 2*38+19).Plane(frame.Luma).Pix[17*38+20]; math.Abs(got-66.0305) > 0.01 {
		t.Errorf("voxel 20,17,19,2 is %g", got)
	}
	labels, err := ReadMasks(sharedtest.Path(t, "volumes/seg4d_11f.nii.gz"), nil)
	if err != nil || labels.Union(166).Area() != 19 {
		t.Errorf("labels: %v, %v", labels, err)
	}
}
