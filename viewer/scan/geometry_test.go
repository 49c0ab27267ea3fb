package scan

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/viewer/frame"
)

const (
	tagShared, tagPerFrame = 0x52009229, 0x52009230
	tagMeasures            = 0x00289110
	tagSpacing             = 0x00280030
)

func greyDICOM(size image.Point, frames int) fields {
	return madeDICOM(littleUID, "MONOCHROME2", size, 8, field{"OB", make([]byte, size.X*size.Y*frames)}).with(fields{tagFrames: {"IS", fmt.Sprint(frames)}})
}

func sequence(items ...fields) field { return field{"SQ", items} }

func near(a, b r3.Vec) bool { return r3.Norm(r3.Sub(a, b)) < 1e-4 }

func TestInsetsAndTracesAmongRegions(t *testing.T) {
	region := func(format uint16, flags uint32, r image.Rectangle, cm float64) fields {
		return fields{
			0x00186012: us(format), 0x00186016: {"UL", flags}, 0x00186018: {"UL", uint32(r.Min.X)}, 0x0018601a: {"UL", uint32(r.Min.Y)},
			0x0018601c: {"UL", uint32(r.Max.X)}, 0x0018601e: {"UL", uint32(r.Max.Y)},
			0x00186024: us(3), 0x00186026: us(3), 0x0018602c: {"FD", cm}, 0x0018602e: {"FD", cm},
		}
	}
	whole, inset := image.Rect(0, 0, 319, 200), image.Rect(200, 20, 300, 100)
	for name, test := range map[string]struct {
		regions  []fields
		from, to int
		want     float64
	}{
		"a trace runs off":   {[]fields{region(1, 0, whole, 0.01), region(4, 0, image.Rect(0, 201, 329, 239), 0)}, 10, 50, 0.1},
		"resized":            {[]fields{region(1, 0, whole, 0.01), region(4, 0, image.Rect(0, 201, 639, 479), 0)}, 10, 50, 0},
		"in an inset":        {[]fields{region(1, 1, whole, 0.01), region(1, 0, inset, 0.03)}, 210, 260, 0.3},
		"with no priorities": {[]fields{region(1, 0, inset, 0.03), region(1, 0, whole, 0.01)}, 210, 260, 0.3},
		"beside an inset":    {[]fields{region(1, 1, whole, 0.01), region(1, 0, inset, 0.03)}, 10, 50, 0.1},
		"into an inset":      {[]fields{region(1, 1, whole, 0.01), region(1, 0, inset, 0.03)}, 10, 260, 0},
	} {
		s := mustOpen(t, save(t, "a", greyDICOM(image.Pt(320, 240), 1).with(fields{tagRegions: sequence(test.regions...)}).file()))
		if mm, _, _ := s.Calibration(image.Pt(test.from, 30), image.Pt(test.to, 30)); math.Abs(mm-test.want) > 1e-9 {
			t.Errorf("%s: %g mm, want %g", name, mm, test.want)
		}
	}
}

func TestPixelShapeAndLossSurviveACopy(t *testing.T) {
	s := mustOpen(t, save(t, "a", greyDICOM(image.Pt(4, 4), 1).with(fields{
		0x00280034: {"IS", `4\3`}, 0x00282110: {"CS", "01"}, 0x00282112: {"DS", "10"}, 0x00282114: {"CS", "ISO_10918_1"},
	}).file()))
	copied := mustOpen(t, saveDerived(t, Clip{Frames: 1, Frame: s.Frame, Synthetic: "a test", PixelAspect: s.PixelAspect, Loss: s.Loss}))
	if math.Abs(copied.PixelAspect-4.0/3) > 1e-9 || fmt.Sprint(copied.Loss) != "{true [ISO_10918_1] [10]}" {
		t.Errorf("pixels of aspect %g, loss %v", copied.PixelAspect, copied.Loss)
	}
}

func TestOverlayPlanes(t *testing.T) {
	for _, syntax := range []string{littleUID, bigUID} {
		// Two planes of 3×2 at column 2 and row 1, for the second and third frames.
		s := mustOpen(t, save(t, "a", greyDICOM(image.Pt(6, 4), 3).with(fields{
			tagSyntax: {"UI", syntax}, 0x60020010: us(2), 0x60020011: us(3), 0x60020015: {"IS", "2"}, 0x60020050: {"SS", []int16{2, 3}},
			0x60020051: us(2), 0x60023000: {"OW", []uint16{0b100000_000001}},
		}).file()))
		for i, want := range []int{-1, 1*6 + 2, 2*6 + 4} {
			f, _ := s.Frame(i)
			drawn, err := s.WithOverlay(f, i)
			if err != nil {
				t.Fatal(err)
			}
			if pix := drawn.Gray(frame.Luma).Pix; bytes.IndexByte(pix, 255) != want || bytes.Count(pix, []byte{255}) > 1 {
				t.Errorf("%s, frame %d: %v", syntax, i, pix)
			}
		}
	}
}

func TestDICOMVolumes(t *testing.T) {
	measures := fields{tagMeasures: sequence(fields{tagSpacing: {"DS", `0.2\0.3`}})}
	at := func(more fields, zs ...float64) field {
		var items []fields
		for _, z := range zs {
			items = append(items, fields{0x0020930e: sequence(fields{0x00209301: {"FD", []float64{0, 0, z}}})}.with(more))
		}
		return sequence(items...)
	}
	for name, test := range map[string]struct {
		set  fields
		axes []int
		step float64
	}{
		"shared":    {fields{tagShared: sequence(measures), tagPerFrame: at(nil, 0, 0.5, 1, 1.5, 2, 2.5)}, []int{4, 2, 6}, 0.5},
		"per frame": {fields{tagPerFrame: at(measures, 2.5, 2, 1.5, 1, 0.5, 0)}, []int{4, 2, 6}, -0.5},
		"moving":    {fields{tagPerFrame: at(measures, 0, 1, 2, 0, 1, 2)}, []int{4, 2, 3, 2}, 1},
		"a cine":    {fields{tagPerFrame: at(measures, 0, 0, 0, 0, 0, 0)}, nil, 0},
		"uneven":    {fields{tagPerFrame: at(measures, 0, 1, 2, 5, 6, 7)}, nil, 0},
		"classic":   {fields{tagSpacing: {"DS", `0.2\0.3`}, 0x00180088: {"DS", "0.7"}}, []int{4, 2, 6}, 0.7},
		"QLAB": {fields{
			0x00080016: {"UI", "1.2.840.113543.6.6.1.3.10002"}, tagFrames: {"IS", "2"}, tagDuration: {"DS", "50"},
			0x0018602c: {"FD", 0.03}, 0x0018602e: {"FD", 0.02}, 0x30011001: {"UL", uint32(3)}, 0x30011003: {"FD", 0.04},
		}, []int{4, 2, 3, 2}, 0.4},
	} {
		s := mustOpen(t, save(t, "a", greyDICOM(image.Pt(4, 2), 6).with(test.set).file()))
		if mmX, mmY, _ := s.Calibration(); s.Frames != 6 || !near(r3.Vec{X: mmX, Y: mmY}, r3.Vec{X: 0.3, Y: 0.2}) || (s.Slices == 0) != (test.axes == nil) {
			t.Errorf("%s: %+v", name, s)
		} else if test.axes != nil && (!slices.Equal(s.Grid.Axes, test.axes) || !near(s.Grid.Steps[2], r3.Vec{Z: test.step})) {
			t.Errorf("%s: %+v", name, s.Grid)
		}
	}
}

func TestTrackedSequencesAreTurnedUpright(t *testing.T) {
	for stored, want := range map[string][]int{"MFA": {7, 8, 9, 10, 11, 12}, "MNA": {10, 11, 12, 7, 8, 9}, "UF": {9, 8, 7, 12, 11, 10}, "UN": {12, 11, 10, 9, 8, 7}} {
		const times = "Seq_Frame0000_Timestamp%[2]s50.0\nSeq_Frame0000_UnfilteredTimestamp%[2]s1\nSeq_Frame0001_Timestamp%[2]s50.1\n"
		for _, content := range []string{
			metaBytes + fmt.Sprintf("UltrasoundImageOrientation = %s\n"+times, stored, " = ") + "ElementDataFile = LOCAL\n",
			nrrdBytes + fmt.Sprintf("ultrasound image orientation:=%s\n"+times, stored, ":=") + "encoding: raw\n\n",
		} {
			path := save(t, "a", []byte(content+twoSlices))
			if s, got := mustOpen(t, path), values(mustRead(t, path, 1)); !slices.Equal(got, want) || math.Abs(s.FrameRate-10) > 1e-6 || s.Slices != 0 {
				t.Errorf("%s as %s: %v at %g frames a second", stored, s.Format, got, s.FrameRate)
			}
		}
	}
}

func TestColourStoredPlaneByPlane(t *testing.T) {
	for _, content := range []string{
		madeNIfTI(binary.LittleEndian, 2, 0, []byte(twoSlices), 2, 1, 2, 1, 3),
		"NRRD0004\ntype: uchar\ndimension: 4\nsizes: 2 1 2 3\nkinds: domain domain domain RGB-color\nencoding: raw\n\n" + twoSlices,
	} {
		path := save(t, "a", []byte(content))
		if s, got := mustOpen(t, path), values(mustRead(t, path, 1)); s.Frames != 2 || !slices.Equal(got, []int{3, 7, 11, 4, 8, 12}) {
			t.Errorf("%s: %d frames, the last %v", s.Format, s.Frames, got)
		}
	}
}

func TestChecksumsPastTheFramesAreChecked(t *testing.T) {
	long := packed(gzip.NewWriter, madeVolumes()["bytes.nii"]+strings.Repeat("\x00", 1<<17))
	damaged := []byte(long)
	damaged[len(damaged)-6]++
	for want, content := range map[string][]byte{"checksum": damaged, "before its checksum": []byte(long[:len(long)-6])} {
		_, err := Open(save(t, "a.nii.gz", content))
		wantError(t, err, want)
	}
	mustOpen(t, save(t, "padded.nii.gz", []byte(long+strings.Repeat("\x00", 512))))
}

func TestWebP(t *testing.T) {
	original := speckle(image.Pt(32, 32), 0, false)
	png := save(t, "a.png", encodePNG(t, original.Image, nil))
	for options, tolerance := range map[string]float64{"-lossless 1 -pix_fmt bgra": 0, "-quality 100": 1.5} {
		path := remux(t, png, "a.webp", options)
		var sum float64
		for i, level := range mustRead(t, path, 0).Gray(frame.Luma).Pix {
			sum += math.Abs(float64(level) - float64(original.Gray(frame.Luma).Pix[i]))
		}
		if s := mustOpen(t, path); sum/(32*32) > tolerance || s.Loss.Lossy != (tolerance > 0) || !Recognize(path) {
			t.Errorf("%s: off by %g levels, loss %v", options, sum/(32*32), s.Loss)
		}
	}
}

func randomGrid(random *rand.Rand, axes ...int) *Grid {
	vector := func() r3.Vec {
		return r3.Vec{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}
	}
	turn, g := r3.NewRotation(7*random.Float64(), vector()), &Grid{Axes: axes, Origin: r3.Scale(30, vector())}
	for i, step := range []r3.Vec{{X: 0.3}, {Y: 0.2}, {Z: 0.5 - float64(random.IntN(2))}} {
		g.Steps[i] = turn.Rotate(step)
	}
	return g
}

func saveNIfTI(t testing.TB, v Volume) string {
	t.Helper()
	var file bytes.Buffer
	if err := WriteNIfTI(&file, v); err != nil {
		t.Fatal(err)
	}
	return save(t, "a.nii.gz", file.Bytes())
}

func TestBothNIfTITransformsAreTheGrid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		want := randomGrid(random, 3, 2, 2)
		blank := func(int) (*image.Gray, error) { return image.NewGray(image.Rect(0, 0, 3, 2)), nil }
		for _, got := range mustOpen(t, saveNIfTI(t, Volume{Grid: want, Slice: blank})).Grid.NIfTI.Readings {
			if !slices.EqualFunc(append(got.Steps[:], got.Origin), append(want.Steps[:], want.Origin), near) {
				t.Fatalf("%+v was read as %+v", want, got)
			}
		}
	}
}
