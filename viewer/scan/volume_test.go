package scan

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sonolens/viewer/frame"
)

func packed[W io.WriteCloser](newWriter func(io.Writer) W, content string) string {
	var out bytes.Buffer
	w := newWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

func binaryOf(order binary.ByteOrder, numbers any) string {
	out, _ := binary.Append(nil, order, numbers)
	return string(out)
}

// madeNIfTI has pixels of 0.25 by 0.5 mm, and 40 ms between moments.
func madeNIfTI(order binary.ByteOrder, datatype int16, slope float32, voxels any, axes ...int16) string {
	head := make([]byte, 352)
	for at, value := range map[int]any{
		0: int32(348), 40: append([]int16{int16(len(axes))}, axes...), 70: datatype, 76: []float32{1, 0.25, 0.5, 2, 40},
		108: []float32{352, slope}, 123: uint8(2 | 16), 344: []byte("n+1\x00"),
	} {
		copy(head[at:], binaryOf(order, value))
	}
	return string(head) + binaryOf(order, voxels)
}

const (
	twoSlices = "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c"
	nrrdStart = "NRRD0004\n# a comment: with a colon\ndimension: 3\nsizes: 3 2 2\nsizes:=free text\n"
	nrrdBytes = nrrdStart + "type: unsigned char\nspacings: 0.25 0.5 nan\n"
	metaStart = "ObjectType = Image\nNDims = 3\nDimSize = 3 2 2\nElementSpacing = 0.25 0.5 2\n"
	metaBytes = metaStart + "ElementType = MET_UCHAR\n"
)

// madeVolumes all hold the numbers 1 to 12 in two slices of 3×2.
func madeVolumes() map[string]string {
	little, big := binary.LittleEndian, binary.BigEndian
	shorts, floats := []int16{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	windows := func(header string) string { return "\ufeff" + strings.ReplaceAll(header, "\n", "\r\n") }
	return map[string]string{
		"bytes.nii":   madeNIfTI(little, 2, 0, []byte(twoSlices), 3, 2, 2),
		"big.nii":     madeNIfTI(big, 4, 1, shorts, 3, 2, 2),
		"scaled.nii":  madeNIfTI(little, 2, 0.5, []byte{2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24}, 3, 2, 2),
		"a.nii.gz":    packed(gzip.NewWriter, madeNIfTI(little, 16, float32(math.NaN()), floats, 3, 2, 1, 2)),
		"raw.nrrd":    nrrdBytes + "encoding: raw\n\n" + twoSlices,
		"text.nrrd":   nrrdBytes + "encoding: ascii\n\n1 2 3 4 5 6\n7 8 9 10 11 12\n",
		"skip.nhdr":   windows(nrrdBytes + "encoding: raw\nbyte skip: -1\ndata file: ./padded é.raw"),
		"local.mha":   metaBytes + "ElementDataFile = LOCAL\n" + twoSlices,
		"big.mha":     metaStart + "ElementType = MET_SHORT\nElementByteOrderMSB = True\nElementDataFile = LOCAL\n" + binaryOf(big, shorts),
		"zlib.mha":    metaBytes + "CompressedData = True\nElementDataFile = LOCAL\n" + packed(zlib.NewWriter, twoSlices),
		"windows.mhd": windows(metaBytes + "HeaderSize = 3\nElementDataFile = C:\\old\\padded é.raw\n"),
		"turned.nrrd": nrrdStart + "type: short\nendian: big\nencoding: gzip\nspace units: \"cm\" \"cm\" \"cm\"\n" +
			"space directions: (0.015,0.02,0) (0, 0, -0.05) (1,0,0)\n\n" + packed(gzip.NewWriter, binaryOf(big, shorts)),
		"sequence.nrrd": "NRRD0005\ntype: uint8\ndimension: 4\nsizes: 2 3 2 1\nkinds: list domain domain domain\nencoding: raw\n" +
			"space directions: none (0.25,0,0) (0,0.5,0) (0,0,1)\n\n\x01\x07\x02\x08\x03\x09\x04\x0a\x05\x0b\x06\x0c",
	}
}

func TestVolumesOfEveryKind(t *testing.T) {
	for name, content := range madeVolumes() {
		path := save(t, name, []byte(content))
		if err := os.WriteFile(filepath.Join(filepath.Dir(path), "padded é.raw"), []byte("pad"+twoSlices), 0o600); err != nil {
			t.Fatal(err)
		}
		s, f := mustOpen(t, path), mustRead(t, path, 1)
		mmX, mmY, _ := s.Calibration(image.Pt(0, 0), image.Pt(2, 1))
		if s.Size != image.Pt(3, 2) || s.Frames != 2 || math.Abs(mmX-0.25)+math.Abs(mmY-0.5) > 1e-9 || (s.FrameRate == 25) != (name == "a.nii.gz") {
			t.Errorf("%s: %+v", name, s)
		}
		if got := values(f); !slices.Equal(got, []int{7, 8, 9, 10, 11, 12}) || f.White != 255 {
			t.Errorf("%s: values %v up to white %d", name, got, f.White)
		}
	}
}

func TestVolumeValues(t *testing.T) {
	little := binary.LittleEndian
	open := func(content string) *frame.Frame { return mustRead(t, save(t, "a", []byte(content)), 0) }
	if got := values(open(madeNIfTI(little, 4, 0, []int16{-1000, 3000}, 2, 1))); !slices.Equal(got, []int{-1000, 3000}) {
		t.Errorf("signed: %v", got)
	}
	if got := open(madeNIfTI(little, 64, 0, []float64{0.2, math.NaN()}, 2, 1)).Plane(frame.Luma).Pix; !slices.Equal(got, []float64{0.2, 0}) {
		t.Errorf("fractions: %v", got)
	}
	for _, content := range []string{
		madeNIfTI(little, 128, 0, []byte(twoSlices[:6]), 2, 1),
		"NDims = 2\nDimSize = 2 1\nElementNumberOfChannels = 3\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n" + twoSlices[:6],
		"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 3 2 1\nkinds: RGB-color domain domain\nencoding: raw\n\n" + twoSlices[:6],
	} {
		if f := open(content); !f.IsColor() || !slices.Equal(values(f), []int{1, 2, 3, 4, 5, 6}) {
			t.Errorf("colour: %v", values(f))
		}
	}
	unscaled := strings.Replace(madeVolumes()["local.mha"], "0.25 0.5", "1 1", 1)
	if _, _, ok := mustOpen(t, save(t, "a.mha", []byte(unscaled))).Calibration(); ok {
		t.Error("the default spacing passes for a calibration")
	}
}

func TestLongCompressedVolumeLeavesNoFile(t *testing.T) {
	privateTemp(t)
	quick := func(w io.Writer) *zlib.Writer { z, _ := zlib.NewWriterLevel(w, zlib.BestSpeed); return z }
	path := save(t, "long.mha", []byte("NDims = 3\nDimSize = 1024 1024 66\nElementType = MET_UCHAR\nCompressedData = True\n"+
		"ElementDataFile = LOCAL\n"+packed(quick, "\x07"+strings.Repeat("\x00", 66<<20-2)+"\x09")))
	s := mustOpen(t, path)
	for i, want := range map[int]int{0: 7, 65: 9} {
		if f, err := s.Frame(i); err != nil || f.Values(image.Point{})[0]+f.Values(image.Pt(1023, 1023))[0] != want {
			t.Errorf("frame %d is wrong: %v", i, err)
		}
	}
}

func TestBadVolumes(t *testing.T) {
	outside := save(t, "outside.raw", []byte(twoSlices))
	flipped := []byte(packed(zlib.NewWriter, twoSlices))
	flipped[len(flipped)-1]++
	for content, want := range map[string]string{
		nrrdBytes + "encoding: raw\n\n" + twoSlices[:11]:                                       "1 of its 2 frames are missing",
		strings.ReplaceAll(metaBytes, "\n", "\r"):                                              "CR alone",
		nrrdBytes + "encoding: hex\n\n":                                                        `"encoding" has a value that is not supported`,
		nrrdStart + "type: short\nencoding: raw\n\n":                                           `"endian" is missing`,
		metaBytes + "ElementDataFile = " + outside:                                             "must lie beside it",
		metaBytes + "ElementDataFile = ../001/outside.raw":                                     "must lie beside it",
		metaBytes + "ElementDataFile = LIST":                                                   "several data files",
		metaBytes + "ElementSpacing = 0,3 0,3 1\nElementDataFile = LOCAL\n" + twoSlices:        "decimal point",
		metaBytes + "DimSize = 3 2\nElementDataFile = LOCAL\n" + twoSlices:                     `as "NDims" says`,
		metaBytes + "DimSize = 99999 2 2\nElementDataFile = LOCAL\n":                           "past the limit",
		metaBytes + "CompressedData = True\nElementDataFile = LOCAL\n" + string(flipped):       "checksum",
		madeNIfTI(binary.LittleEndian, 2, 0, []byte{}, 9, 9, 30000, 30000, 30000, 30000, 9):    "past the limit",
		packed(gzip.NewWriter, madeNIfTI(binary.LittleEndian, 2, 0, []byte{}, 8000, 8000, 99)): "limit of 4 GiB",
	} {
		_, err := Open(save(t, "bad", []byte(content)))
		wantError(t, err, "bad", want)
	}
}
