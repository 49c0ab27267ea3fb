package scan

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sonolens/viewer/frame"
)

func palette(descriptor []uint16, data uint32, table []uint16) fields {
	set := fields{}
	for c := range uint32(3) {
		set[0x00281101+c], set[data+c] = us(descriptor...), field{"OW", table}
	}
	return set
}

func TestPixelLayouts(t *testing.T) {
	const plain, segmented = 0x00281201, 0x00281221
	two := image.Pt(2, 1)
	ob, ow := func(b ...byte) field { return field{"OB", b} }, func(w ...uint16) field { return field{"OW", w} }
	indexed := madeDICOM(littleUID, "PALETTE COLOR", two, 8, ob(1, 5))
	greys := func(a, b int) []int { return []int{a, a, a, b, b, b} }
	for name, c := range map[string]struct {
		file fields
		want []int
	}{
		"implicit":         {madeDICOM(implicitUID, "MONOCHROME2", two, 16, ow(300, 4)), []int{300, 4}},
		"big-endian":       {madeDICOM(bigUID, "MONOCHROME2", two, 16, ow(300, 4)), []int{300, 4}},
		"bytes in words":   {madeDICOM(bigUID, "MONOCHROME2", two, 8, ow(0x0201)), []int{1, 2}},
		"overlay bits":     {madeDICOM(littleUID, "MONOCHROME2", two, 16, ow(0xf123, 4)).with(fields{tagStored: us(12), tagHighBit: us(11)}), []int{0x123, 4}},
		"high bit 15":      {madeDICOM(littleUID, "MONOCHROME2", two, 16, ow(0x1230, 0x40)).with(fields{tagStored: us(12)}), []int{0x123, 4}},
		"signed 12 bits":   {madeDICOM(littleUID, "MONOCHROME2", two, 16, ow(0x0fff, 4)).with(fields{tagStored: us(12), tagHighBit: us(11), tagSigned: us(1)}), []int{-1, 4}},
		"signed bytes":     {madeDICOM(littleUID, "MONOCHROME2", two, 8, ob(0xfe, 4)).with(fields{tagSigned: us(1)}), []int{-2, 4}},
		"planar":           {madeDICOM(littleUID, "RGB", two, 8, ob(1, 2, 3, 4, 5, 6)).with(fields{tagPlanar: us(1)}), []int{1, 3, 5, 2, 4, 6}},
		"deep colour":      {madeDICOM(littleUID, "RGB", two, 16, ow(0xffff, 0x8080, 0, 257, 514, 771)), []int{255, 128, 0, 1, 2, 3}},
		"YBR":              {madeDICOM(littleUID, "YBR_FULL", two, 8, ob(76, 85, 255, 9, 128, 128)), []int{254, 0, 0, 9, 9, 9}},
		"4:2:2":            {madeDICOM(littleUID, "YBR_FULL_422", two, 8, ob(10, 20, 128, 128)), greys(10, 20)},
		"4:2:2 only named": {madeDICOM(littleUID, "YBR_FULL_422", two, 8, ob(10, 128, 128, 20, 128, 128)), greys(10, 20)},
		"video range":      {madeDICOM(littleUID, "YBR_PARTIAL_422", two, 8, ob(16, 235, 128, 128)), greys(0, 255)},
		"deep palette":     {indexed.with(palette([]uint16{3, 2, 16}, plain, []uint16{0x1000, 0x2000, 0x3000})), greys(0x10, 0x30)},
		"palette in words": {indexed.with(palette([]uint16{2, 0, 16}, plain, []uint16{7, 9})), greys(9, 9)},
		"packed palette":   {indexed.with(palette([]uint16{6, 0, 8}, plain, []uint16{0x0b0a, 0x0d0c, 0x0f0e})), greys(0x0b, 0x0f)},
		"linear segment":   {indexed.with(palette([]uint16{6, 0, 16}, segmented, []uint16{0, 1, 0, 1, 5, 0x5000})), greys(0x10, 0x50)},
		"indirect segment": {indexed.with(palette([]uint16{6, 0, 16}, segmented, []uint16{0, 2, 0x100, 0x200, 0, 2, 0x300, 0x400, 2, 1, 0, 0})), greys(2, 2)},
	} {
		if got := values(mustRead(t, save(t, name, c.file.file()), 0)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestBareDataSet(t *testing.T) {
	set := madeDICOM(implicitUID, "MONOCHROME2", image.Pt(2, 1), 8, field{"OB", []byte{5, 6}})
	delete(set, tagSyntax)
	if got := values(mustRead(t, save(t, "IM1", set.encode(nil, implicitUID)), 0)); !slices.Equal(got, []int{5, 6}) {
		t.Errorf("got %v", got)
	}
}

func TestEncodeFrameUndoesInversionAndOffset(t *testing.T) {
	words := func(w ...uint16) field { return field{"OW", w} }
	for name, c := range map[string]struct {
		file fields
		want []int
	}{
		"inverted":      {madeDICOM(littleUID, "MONOCHROME1", image.Pt(2, 1), 8, field{"OB", []byte{0, 55}}), []int{255, 200}},
		"inverted deep": {madeDICOM(littleUID, "MONOCHROME1", image.Pt(2, 1), 16, words(4095, 95)).with(fields{tagStored: us(12), tagHighBit: us(11)}), []int{0, 4000}},
		"signed":        {madeDICOM(littleUID, "MONOCHROME2", image.Pt(2, 1), 16, words(3, 900)).with(fields{tagSigned: us(1)}), []int{3, 900}},
		"negative":      {madeDICOM(littleUID, "MONOCHROME2", image.Pt(2, 1), 16, words(0xfffd, 900)).with(fields{tagSigned: us(1)}), []int{0, 903}},
	} {
		original := mustRead(t, save(t, name, c.file.file()), 0)
		var file bytes.Buffer
		if err := EncodeFrame(&file, original, PNGFacts{}); err != nil {
			t.Fatal(err)
		}
		img, err := png.Decode(&file)
		if err != nil {
			t.Fatal(err)
		}
		shown := original.Plane(frame.Luma).Pix
		if got := values(frame.New(img)); !slices.Equal(got, c.want) || (shown[0] < shown[1]) != (got[0] < got[1]) {
			t.Errorf("%s: written as %v and shown as %v, want %v", name, got, shown, c.want)
		}
	}
}

func TestDeepGreysFollowTheHeadersWindow(t *testing.T) {
	const centre, width, intercept, slope = 0x00281050, 0x00281051, 0x00281052, 0x00281053
	band := madeDICOM(littleUID, "MONOCHROME2", image.Pt(2, 1), 16, field{"OW", []uint16{3001, 3250}})
	for name, c := range map[string]struct {
		set          fields
		black, white int
	}{
		"none":           {fields{}, 0, 4095},
		"first of two":   {fields{centre: {"DS", `3128\100`}, width: {"DS", `256\50`}}, 3000, 3255},
		"rescaled":       {fields{centre: {"DS", "255.5"}, width: {"DS", "511"}, slope: {"DS", "2"}, intercept: {"DS", "-6000"}}, 3000, 3255},
		"negative slope": {fields{centre: {"DS", "128"}, width: {"DS", "256"}, slope: {"DS", "-1"}, intercept: {"DS", "3255"}}, 3255, 3000},
		"all 16 bits":    {fields{centre: {"DS", "32768"}, width: {"DS", "65536"}}, 0, 4095},
		"elsewhere":      {fields{centre: {"DS", "9000"}, width: {"DS", "10"}}, 0, 4095},
		"not a number":   {fields{centre: {"DS", "NaN"}, width: {"DS", "Inf"}}, 0, 4095},
	} {
		if f := mustRead(t, save(t, name, band.with(c.set).file()), 0); f.Black != c.black || f.White != c.white {
			t.Errorf("%s: shown from %d to %d", name, f.Black, f.White)
		}
	}
}

func TestDeepCineHasOneRange(t *testing.T) {
	set := madeDICOM(littleUID, "MONOCHROME2", image.Pt(1, 1), 16, field{"OW", []uint16{3, 4001, 70}}).with(fields{tagFrames: {"IS", "3"}})
	for i := range 3 {
		if f := mustRead(t, save(t, "cine", set.file()), i); f.Black != 0 || f.White != 4095 {
			t.Errorf("frame %d runs from %d to %d", i, f.Black, f.White)
		}
	}
}

// transcode saves a DICOM file again with another program.
func transcode(t testing.TB, path, command string) string {
	t.Helper()
	words, out := strings.Fields(command), filepath.Join(t.TempDir(), "coded.dcm")
	tool(t, words[0], append(words[1:], path, out)...)
	return out
}

func TestOtherEncodersGiveTheSameFrames(t *testing.T) {
	needHelpers(t)
	privateTemp(t)
	size := image.Pt(37, 23)
	deep := make([]uint16, 3*size.X*size.Y)
	for i, random := 0, rand.New(rand.NewPCG(1, 2)); i < len(deep); i++ {
		deep[i] = uint16(random.IntN(1<<16)) &^ uint16(random.IntN(2)*0x7fff) // includes the difference 32768
	}
	originals := []string{
		saveDerived(t, speckleClip(size, 3, false)), saveDerived(t, speckleClip(size, 3, true)),
		save(t, "deep", madeDICOM(littleUID, "MONOCHROME2", size, 16, field{"OW", deep}).with(fields{tagFrames: {"IS", "3"}, 0x00080018: {"UI", "1.2.3"}}).file()),
	}
	commands := []string{"dcmconv +tb", "dcmconv +ti -e", "dcmconv +td", "dcmcrle", "dcmcjpeg +fs 1 -ot", "dcmcjpls", "gdcmconv --j2k"}
	for predictor := 2; predictor <= 7; predictor++ {
		commands = append(commands, fmt.Sprint("dcmcjpeg +el +sv ", predictor))
	}
	for _, command := range commands {
		for kind, original := range originals {
			coded := transcode(t, original, command)
			for _, i := range []int{0, 2} {
				if !slices.Equal(values(mustRead(t, coded, i)), values(mustRead(t, original, i))) {
					t.Errorf("%s changes frame %d of kind %d", command, i, kind)
				}
			}
		}
	}
}

func TestLossyJPEGIsConvertedOnce(t *testing.T) {
	size := image.Pt(49, 33)
	original := saveDerived(t, speckleClip(size, 1, true))
	for _, command := range []string{"dcmcjpeg +eb +s4", "dcmcjpeg +eb +s2", "dcmcjpeg +eb +n1", "dcmcjpeg +eb +cr", "dcmcjpeg +ep"} {
		coded := transcode(t, original, command)
		if mean, _ := difference(t, mustRead(t, coded, 0), mustRead(t, transcode(t, coded, "dcmdjpeg"), 0)); mean > 0.1 {
			t.Errorf("%s: mean error %g against dcmdjpeg", command, mean)
		}
	}
	mistagged := madeDICOM(jpegUID, "RGB", size, 8, field{"OB", [][]byte{encodeJPEG(t, speckle(size, 0, true))}})
	if mean, _ := difference(t, mustRead(t, save(t, "mistagged", mistagged.file()), 0), speckle(size, 0, true)); mean > 3 {
		t.Errorf("YCbCr tagged as RGB: mean error %g", mean)
	}
}

func encodeJPEG(t testing.TB, f *frame.Frame) []byte {
	var coded bytes.Buffer
	if err := jpeg.Encode(&coded, f.Image, &jpeg.Options{Quality: 90}); err != nil {
		t.Fatal(err)
	}
	return coded.Bytes()
}

func TestChildProcessServesFramesInAnyOrder(t *testing.T) {
	needHelpers(t)
	privateTemp(t)
	const frames = 60
	size := image.Pt(24, 16)
	s := mustOpen(t, transcode(t, saveDerived(t, speckleClip(size, frames, false)), "dcmcjpls"))
	var readers sync.WaitGroup
	for _, first := range []int{0, 40} {
		readers.Go(func() {
			for i := first; i < frames; i++ {
				if f, err := s.Frame(i); err != nil || !slices.Equal(values(f), values(speckle(size, i, false))) {
					t.Errorf("frame %d is wrong: %v", i, err)
				}
			}
		})
	}
	readers.Wait()
}

func TestEveryCutIsReported(t *testing.T) {
	const frames = 4
	original := saveDerived(t, speckleClip(image.Pt(48, 40), frames, false))
	for _, command := range []string{"dcmconv", "dcmconv +td", "dcmcrle", "dcmcjpeg +fs 1 -ot", "dcmcjpls"} {
		whole := load(t, transcode(t, original, command))
		counts := map[string]bool{}
		for length := 140; length < len(whole)-16; length += 37 {
			_, err := Open(save(t, "cut.dcm", whole[:length]))
			wantError(t, err, "cut.dcm", "cut short", "missing")
			if _, count, ok := strings.Cut(fmt.Sprint(err), "short: "); ok && strings.Contains(count, "of its 4") {
				counts[count] = true
			}
		}
		if len(counts) != frames {
			t.Errorf("%s: the messages were %v", command, counts)
		}
	}
}

func TestRefusals(t *testing.T) {
	small := madeDICOM(littleUID, "MONOCHROME2", image.Pt(2, 2), 8, field{"OB", []byte{1, 2, 3, 4}})
	coded := encodeJPEG(t, speckle(image.Pt(16, 16), 0, false))
	nested := fields{}
	for range 100 {
		nested = fields{0x00081140: {"SQ", []fields{nested}}}
	}
	for want, set := range map[string]fields{
		"past the limit of 16384":  small.with(fields{tagRows: us(60000)}),
		"64 megapixels":            small.with(fields{tagRows: us(16000), tagColumns: us(16000)}),
		"past the limit of 100000": small.with(fields{tagFrames: {"IS", "2000000000"}}),
		"is not a count":           small.with(fields{tagFrames: {"IS", secretName}}),
		"2 of its 3 frames":        small.with(fields{tagFrames: {"IS", "3"}}),
		"photometric":              small.with(fields{tagModel: {"CS", secretName}}),
		"private transfer syntax":  small.with(fields{tagSyntax: {"UI", "1.2.3." + secretName}}),
		"32 bits":                  small.with(fields{tagAlloc: us(32)}),
		"palette is missing":       small.with(fields{tagModel: {"CS", "PALETTE COLOR"}}),
		"header is damaged":        small.with(nested),
		"does not fit":             madeDICOM(jpegUID, "MONOCHROME2", image.Pt(8, 8), 8, field{"OB", [][]byte{coded}}),
		"holds 2 frames":           madeDICOM(jpegUID, "MONOCHROME2", image.Pt(16, 16), 8, field{"OB", [][]byte{coded, coded}}),
	} {
		_, err := ReadFrame(save(t, "bad.dcm", set.file()), 0)
		if wantError(t, err, "bad.dcm", want); strings.Contains(fmt.Sprint(err), "DOE") {
			t.Errorf("the message quotes the file: %v", err)
		}
	}
}

func TestReportHoldsNoImage(t *testing.T) {
	report := fields{tagSyntax: {"UI", littleUID}, tagClass: {"UI", "1.2.840.10008.5.1.4.1.1.88.33"}, 0x00100010: {"PN", secretName}}
	if _, err := Open(save(t, "SR1", report.file())); !errors.Is(err, ErrNoImage) {
		t.Errorf("got %v", err)
	}
}

func TestRegionsOfDifferentScales(t *testing.T) {
	region := func(x0, x1 uint32, cm float64) fields {
		return fields{
			0x00186012: us(1), 0x00186018: {"UL", x0}, 0x0018601a: {"UL", uint32(0)}, 0x0018601c: {"UL", x1}, 0x0018601e: {"UL", uint32(9)},
			0x00186024: us(3), 0x00186026: us(3), 0x0018602c: {"FD", cm}, 0x0018602e: {"FD", 2 * cm},
		}
	}
	for _, syntax := range []string{implicitUID, littleUID, bigUID} {
		s := mustOpen(t, save(t, "two", madeDICOM(syntax, "MONOCHROME2", image.Pt(20, 10), 8, field{"OB", make([]byte, 200)}).with(fields{
			tagRegions: {"SQ", []fields{region(0, 11, 0.01), region(8, 20, 0.03)}}, 0x00280030: {"DS", `0.5\0.5`},
		}).file()))
		for xs, want := range map[[2]int]float64{{0, 11}: 0.1, {8, 19}: 0.3, {2, 15}: 0, {9, 10}: 0} {
			mmX, mmY, ok := s.Calibration(image.Pt(xs[0], 0), image.Pt(xs[1], 9))
			if ok != (want > 0) || math.Abs(mmX-want) > 1e-9 || math.Abs(mmY-2*want) > 1e-9 {
				t.Errorf("%s, columns %v: %g×%g mm, want %g", syntax, xs, mmX, mmY, want)
			}
		}
	}
}

func TestFrameRates(t *testing.T) {
	cine := madeDICOM(littleUID, "MONOCHROME2", image.Pt(2, 1), 8, field{"OB", make([]byte, 6)}).with(fields{tagFrames: {"IS", "3"}})
	for want, set := range map[float64]fields{
		0: {}, 25: {tagDuration: {"DS", "40"}, 0x00180040: {"IS", "30"}}, 50: {0x00181065: {"DS", `0\10\30`}}, 30: {0x00180040: {"IS", "30"}},
	} {
		if got := mustOpen(t, save(t, "cine", cine.with(set).file())).FrameRate; math.Abs(got-want) > 1e-9 {
			t.Errorf("got %g frames a second, want %g", got, want)
		}
	}
}

func TestDerivedDICOM(t *testing.T) {
	clip := speckleClip(image.Pt(31, 21), 3, false)
	clip.Synthetic = "modèle 1"
	want := Region{Bounds: image.Rect(0, 2, 28, 21), MMPerPixelX: 0.25, MMPerPixelY: 0.5}
	clip.Regions = []Region{want}
	path := saveDerived(t, clip)
	s := mustOpen(t, path)
	if s.Synthetic != clip.Synthetic || s.FrameRate != 25 || s.Frames != 3 || !slices.Equal(s.Regions, []Region{want}) {
		t.Errorf("read back as %+v", s)
	}
	if bytes.Equal(load(t, path), load(t, saveDerived(t, clip))) {
		t.Error("two files have the same UIDs")
	}
	dump := tool(t, "dcmdump", path)
	if !strings.Contains(dump, `DERIVED\SECONDARY`) || !strings.Contains(dump, "UltrasoundMultiframeImageStorage") ||
		strings.Contains("\n"+dump, "\nW: ") || strings.Contains("\n"+dump, "\nE: ") {
		t.Error(dump)
	}
	picture := filepath.Join(t.TempDir(), "third.png")
	tool(t, "dcmj2pnm", "+on", "+F", "3", path, picture)
	if _, worst := difference(t, mustRead(t, picture, 0), speckle(s.Size, 2, false)); worst != 0 {
		t.Errorf("dcmtk's picture differs by %d", worst)
	}
	clip.Synthetic = ""
	wantError(t, WriteDerivedDICOM(&bytes.Buffer{}, clip), "what made it")
}
