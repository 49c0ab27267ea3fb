package scan

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"sonolens/viewer/frame"
)

// The tests make their files with this encoder of their own, which shares nothing with the product's.

const (
	secretName  = "DOE^JANE"
	implicitUID = "1.2.840.10008.1.2"
	littleUID   = implicitUID + ".1"
	bigUID      = implicitUID + ".2"
	rleUID      = implicitUID + ".5"
	jpegUID     = implicitUID + ".4.50"
	h264UID     = implicitUID + ".4.102"

	tagModel    = 0x00280004
	tagFrames   = 0x00280008
	tagRows     = 0x00280010
	tagColumns  = 0x00280011
	tagStored   = 0x00280101
	tagHighBit  = 0x00280102
	tagSigned   = 0x00280103
	tagRegions  = 0x00186011
	tagPixels   = 0x7fe00010
	tagSyntax   = 0x00020010
	tagClass    = 0x00020002
	tagPlanar   = 0x00280006
	tagSamples  = 0x00280002
	tagAlloc    = 0x00280100
	tagDuration = 0x00181063
)

// field is a VR and a string, []byte, fixed-size numbers, []fields for a sequence or [][]byte for fragments.
type field struct {
	vr    string
	value any
}

type fields map[uint32]field

func us(values ...uint16) field { return field{"US", values} }

func madeDICOM(syntax, model string, size image.Point, bits uint16, pixels field) fields {
	samples := uint16(1)
	if model[0] == 'R' || model[0] == 'Y' {
		samples = 3
	}
	return fields{
		tagSyntax: {"UI", syntax}, 0x00080016: {"UI", "1.2.840.10008.5.1.4.1.1.3.1"}, 0x00100010: {"PN", secretName},
		0x00081140: {"SQ", []fields{{tagRows: us(7)}}}, // nested values must not be taken for the picture's
		tagSamples: us(samples), tagModel: {"CS", model}, tagRows: us(uint16(size.Y)), tagColumns: us(uint16(size.X)),
		tagAlloc: us(bits), tagStored: us(bits), tagHighBit: us(bits - 1), tagSigned: us(0), tagPixels: pixels,
	}
}

func (f fields) with(more fields) fields {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f fields) file() []byte {
	return f.encode(append(make([]byte, 128), "DICM"...), f[tagSyntax].value.(string))
}

func (f fields) encode(out []byte, syntax string) []byte {
	for _, tag := range slices.Sorted(maps.Keys(f)) {
		var order binary.ByteOrder = binary.LittleEndian
		isMeta := tag>>16 == 2
		if syntax == bigUID && !isMeta {
			order = binary.BigEndian
		}
		put := func(to []byte, values ...any) []byte {
			for _, value := range values {
				to, _ = binary.Append(to, order, value)
			}
			return to
		}
		const undefined, group = uint32(0xffffffff), uint16(0xfffe)
		var body []byte
		delimited := false
		switch value := f[tag].value.(type) {
		case string:
			body = []byte(value)
		case []fields:
			for _, item := range value {
				body = put(item.encode(put(body, group, uint16(0xe000), undefined), syntax), group, uint16(0xe00d), uint32(0))
			}
			delimited = true
		case [][]byte:
			for _, fragment := range append([][]byte{nil}, value...) {
				body = put(body, group, uint16(0xe000), uint32(len(fragment)+len(fragment)%2), fragment, make([]byte, len(fragment)%2))
			}
			delimited = true
		default:
			body = put(nil, value)
		}
		body = append(body, make([]byte, len(body)%2)...)
		length := uint32(len(body))
		if delimited {
			length, body = undefined, put(body, group, uint16(0xe0dd), uint32(0))
		}
		out = put(out, uint16(tag>>16), uint16(tag))
		switch vr := f[tag].vr; {
		case syntax == implicitUID && !isMeta:
			out = put(out, length)
		case vr == "SQ" || vr[0] == 'O':
			out = put(out, []byte(vr), uint16(0), length)
		default:
			out = put(out, []byte(vr), uint16(length))
		}
		out = append(out, body...)
	}
	return out
}

func save(t testing.TB, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// tool runs another program's encoder or checker, or skips the test.
func tool(t testing.TB, name string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("%s is not installed", name)
	}
	output, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v: %s", name, args, err, output)
	}
	return string(output)
}

// speckle makes frame i of a clip: grey noise on black, with a red corner if colored.
func speckle(size image.Point, i int, colored bool) *frame.Frame {
	random := rand.New(rand.NewPCG(uint64(i), 1))
	gray := image.NewGray(image.Rectangle{Max: size})
	for y := size.Y / 8; y < size.Y; y++ {
		level := 60
		for x := size.X / 8; x < size.X-size.X/8; x++ {
			level = (3*level + random.IntN(150)) / 4
			gray.Pix[y*size.X+x] = uint8(level)
		}
	}
	if !colored {
		return frame.New(gray)
	}
	img := frame.New(gray).RGBA()
	for y := range size.Y / 4 {
		for x := range size.X / 4 {
			img.SetRGBA(x, y, color.RGBA{200, 30, uint8(x), 255})
		}
	}
	return frame.New(img)
}

func speckleClip(size image.Point, frames int, colored bool) Clip {
	return Clip{Frames: frames, FrameRate: 25, Synthetic: "a test", Frame: func(i int) (*frame.Frame, error) {
		return speckle(size, i, colored), nil
	}}
}

func saveDerived(t testing.TB, clip Clip) string {
	t.Helper()
	var file bytes.Buffer
	if err := WriteDerivedDICOM(&file, clip); err != nil {
		t.Fatal(err)
	}
	return save(t, "derived.dcm", file.Bytes())
}

// values lists a frame's own values, pixel after pixel.
func values(f *frame.Frame) []int {
	var all []int
	for y := range f.Size().Y {
		for x := range f.Size().X {
			all = append(all, f.Values(image.Pt(x, y))...)
		}
	}
	return all
}

// privateTemp gives the test a temporary folder of its own, which must be empty again when it ends.
func privateTemp(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
}
