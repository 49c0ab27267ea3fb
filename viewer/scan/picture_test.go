package scan

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/disintegration/imaging"

	"sonolens/viewer/frame"
)

func encodePNG(t testing.TB, img image.Image, text map[string]string) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := EncodePNG(&file, img, text); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestEveryEXIFOrientation(t *testing.T) {
	plain := encodeJPEG(t, speckle(image.Pt(24, 16), 0, false))
	for code := byte(1); code <= 8; code++ {
		exif := "\xff\xe1\x00\x1eExif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(code) + "\x00\x00"
		path := save(t, "écho 超音波.jpg", slices.Concat(plain[:2], []byte(exif), plain[2:]))
		want, err := imaging.Open(path, imaging.AutoOrientation(true))
		if err != nil {
			t.Fatal(err)
		}
		if _, worst := difference(t, mustRead(t, path, 0), frame.New(want)); worst != 0 || mustOpen(t, path).Size != want.Bounds().Size() {
			t.Errorf("orientation %d differs from the imaging library's", code)
		}
	}
}

func TestWidenedPicturesKeepTheirLevels(t *testing.T) {
	for _, brightest := range []int{255, 41} {
		for _, factor := range []int{1, 4, 16, 64, 256, 257} {
			deep := image.NewGray16(image.Rect(0, 0, brightest+1, 1))
			for x := range brightest + 1 {
				deep.SetGray16(x, 0, color.Gray16{uint16(x * factor)})
			}
			for x, level := range mustRead(t, save(t, "a.png", encodePNG(t, deep, nil)), 0).Plane(frame.Luma).Pix {
				if level != float64(x)/255 {
					t.Fatalf("level %d times %d reads as %g", x, factor, 255*level)
				}
			}
		}
	}
}

func TestTIFFPagesAreFrames(t *testing.T) {
	file := []byte("II*\x00\x08\x00\x00\x00")
	// The second page is a thumbnail.
	for page, pixels := range [][]uint16{{16, 32}, {9}, {48, 4080}} {
		const entries = 6
		start := uint32(len(file) + 2 + 12*entries + 4)
		next := start + uint32(2*len(pixels))
		if page == 2 {
			next = 0
		}
		const short = 3 << 16
		for _, part := range []any{uint16(entries), []uint32{
			256 | short, 1, uint32(len(pixels)), 257 | short, 1, 1, 258 | short, 1, 16, 262 | short, 1, 1,
			273 | short, 1, start, 279 | short, 1, uint32(2 * len(pixels)), next,
		}, pixels} {
			file, _ = binary.Append(file, binary.LittleEndian, part)
		}
	}
	path := save(t, "stack.tif", file)
	if first, last := mustRead(t, path, 0), mustRead(t, path, 1); !slices.Equal(values(last), []int{48, 4080}) || first.White != last.White {
		t.Errorf("the last page is %v; white is %d and %d", values(last), first.White, last.White)
	}
	_, err := Open(save(t, "cut.tif", file[:len(file)-60]))
	wantError(t, err, "cut short")
}

func TestSyntheticMarkInPNG(t *testing.T) {
	for _, maker := range []string{"", "cyclegan", "modèle 超"} {
		file := encodePNG(t, speckle(image.Pt(8, 8), 0, true).Image, map[string]string{SyntheticKey: maker, "Comment": "other"})
		path := save(t, "a.png", file)
		if got := mustOpen(t, path).Synthetic; got != maker || !mustRead(t, path, 0).IsColor() {
			t.Errorf("marked %q, read %q", maker, got)
		}
	}
}

func TestMaskColourings(t *testing.T) {
	lesion := image.Rect(2, 3, 7, 6)
	for name, colors := range map[string][3]color.Color{
		"labels":          {color.Black, color.Gray{1}, color.Gray{3}},
		"two colours":     {color.Black, color.RGBA{128, 0, 0, 255}, color.RGBA{0, 0, 255, 255}},
		"black on clear":  {color.Transparent, color.Black, color.Black},
		"translucent":     {color.Transparent, color.NRGBA{255, 0, 0, 80}, color.NRGBA{255, 0, 0, 80}},
		"plotted viridis": {color.RGBA{68, 1, 84, 255}, color.RGBA{253, 231, 36, 255}, color.RGBA{253, 231, 36, 255}},
	} {
		img := image.NewNRGBA(image.Rect(0, 0, 10, 10))
		for i, r := range []image.Rectangle{img.Rect, lesion, lesion.Inset(1)} {
			draw.Draw(img, r, image.NewUniform(colors[i]), image.Point{}, draw.Src)
		}
		if m, err := ReadMask(save(t, "m.png", encodePNG(t, img, nil))); err != nil || m.Area() != 15 || m.Bounds() != lesion {
			t.Errorf("%s: %v, %v", name, m, err)
		}
	}
	for want, fill := range map[int]color.Color{0: color.Black, 4: color.White} {
		if m, err := ReadMask(save(t, "m.png", encodePNG(t, imaging.New(2, 2, fill), nil))); err != nil || m.Area() != want {
			t.Errorf("all %v: %v, %v", fill, m, err)
		}
	}
}

func TestBadFilesAreNamedWithTheCause(t *testing.T) {
	whole := encodePNG(t, speckle(image.Pt(64, 64), 0, false).Image, nil)
	huge := slices.Clone(whole)
	binary.BigEndian.PutUint32(huge[16:], 1_000_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for want, path := range map[string]string{
		"is empty":           save(t, "a.png", nil),
		"cut short":          save(t, "a.png", whole[:len(whole)/2]),
		"past the limit":     save(t, "a.png", huge),
		"not a known format": save(t, "a.png", []byte("BMI,age\n22,40\n")),
		"is a folder":        t.TempDir(),
	} {
		_, err := ReadFrame(path, 0)
		wantError(t, err, path, want)
	}
	_, err := ReadFrame(save(t, "a.png", whole), 1)
	wantError(t, err, "there is no frame 1")
}

func TestRecognizeAndStem(t *testing.T) {
	dicom := load(t, saveDerived(t, speckleClip(image.Pt(8, 8), 1, false)))
	folder := t.TempDir()
	for _, c := range []struct {
		name, stem string
		content    []byte
		isScan     bool
	}{
		{"IM_0001", "IM_0001", dicom, true}, {"1.2.840.5", "1.2.840.5", dicom, true}, {"a.b.NII.GZ", "a.b", nil, true},
		{"A B.JPEG", "A B", nil, true}, {"DICOMDIR", "DICOMDIR", dicom, false}, {"._a.png", "._a", nil, false},
		{"a.raw", "a.raw", dicom, false}, {"a.zraw", "a.zraw", nil, false}, {"README", "README", []byte("Notes on the scans"), false},
	} {
		path := filepath.Join(folder, c.name)
		if err := os.WriteFile(path, c.content, 0o600); err != nil {
			t.Fatal(err)
		}
		if Recognize(path) != c.isScan || Stem(path) != c.stem {
			t.Errorf("%s: recognized %v, stem %q", c.name, Recognize(path), Stem(path))
		}
	}
}
