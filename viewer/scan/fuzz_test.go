package scan

import (
	"bytes"
	"image"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"sonolens/segmenter/mask"

	"sonolens/viewer/frame"
)

func dicomSeeds(t testing.TB) [][]byte {
	size := image.Pt(16, 8)
	clip := speckleClip(size, 2, true)
	clip.Regions = []Region{{Bounds: image.Rect(1, 1, 9, 7), MMPerPixelX: 0.1, MMPerPixelY: 0.1}}
	derived := saveDerived(t, clip)
	segments := []uint16{0, 2, 0x100, 0x200, 1, 2, 0x900, 2, 1, 0, 0}
	seeds := [][]byte{
		load(t, derived),
		madeDICOM(bigUID, "PALETTE COLOR", size, 8, field{"OW", make([]uint16, 64)}).with(palette([]uint16{6, 0, 16}, 0x00281221, segments)).file(),
		madeDICOM(implicitUID, "YBR_FULL_422", size, 8, field{"OB", make([]byte, 256)}).file(),
		madeDICOM(littleUID, "MONOCHROME1", size, 16, field{"OW", make([]uint16, 128)}).file(),
		madeDICOM(jpegUID, "YBR_FULL_422", size, 8, field{"OB", [][]byte{encodeJPEG(t, speckle(size, 0, true))}}).file(),
	}
	clip.Grid, clip.Slices = PlainGrid(size, 2), 2
	var stack, seg bytes.Buffer
	written, err := WriteAnonymousDICOM(&stack, clip)
	planes := []SegmentPlane{{Segment: 1, Frame: 1, Mask: mask.New(size.X, size.Y).Inverse()}}
	if err != nil || WriteSegmentation(&seg, &Segmentation{Size: size, Grid: clip.Grid, Segments: []Segment{{Label: Label{ID: 1}}}, Planes: planes}, written) != nil {
		t.Fatal("cannot write a segmentation")
	}
	seeds = append(seeds, stack.Bytes(), seg.Bytes())
	if _, err := exec.LookPath("dcmcjpeg"); err == nil {
		for _, command := range []string{"dcmcrle", "dcmcjpeg", "dcmcjpeg +el +sv 6", "dcmconv +td", "dcmcjpls"} {
			seeds = append(seeds, load(t, transcode(t, derived, command)))
		}
	}
	return seeds
}

func volumeSeeds(testing.TB) (seeds [][]byte) {
	volumes := madeVolumes()
	for _, name := range slices.Sorted(maps.Keys(volumes)) {
		seeds = append(seeds, []byte(volumes[name]))
	}
	return append(seeds,
		[]byte(strings.Replace(volumes["sequence.nrrd"], "\n\n", "\nSegment0_ID:=a\nSegment1_LabelValue:=8\nSegment1_Layer:=1\n\n", 1)),
		[]byte("UltrasoundImageOrientation = UN\nSeq_Frame0000_Timestamp = 1\n"+volumes["local.mha"]))
}

func pictureSeeds(t testing.TB) [][]byte {
	f := speckle(image.Pt(9, 7), 0, true)
	var tagged bytes.Buffer
	if err := imaging.Encode(&tagged, f.Image, imaging.TIFF); err != nil {
		t.Fatal(err)
	}
	return [][]byte{tagged.Bytes(), encodePNG(t, f.Image, map[string]string{SyntheticKey: "é"}), encodeJPEG(t, f)}
}

// readAnything wants either a usable frame or an error that names the file and not the patient.
func readAnything(t *testing.T, path string, content []byte) {
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	if masks, err := ReadMasks(path, nil); err == nil {
		for _, onto := range []Space{masks.Space, {Size: image.Pt(16, 8), Frames: 2, Slices: 2, Grid: PlainGrid(image.Pt(16, 8), 2)}} {
			if placed, err := masks.On(onto); err == nil && placed.Union(0).Size() != onto.Size {
				t.Errorf("masks on %v are %v", onto.Size, placed.Union(0).Size())
			}
		}
	}
	defer func() { _ = os.Remove(path) }() // overwriting is far slower on some file systems
	s, err := Open(path)
	if err == nil {
		defer func() { _ = s.Close() }()
		if s.Size.X*s.Size.Y > 1<<20 {
			return // within the limits, but slow
		}
		var f *frame.Frame
		if f, err = s.Frame(s.Frames - 1); err == nil && f.RGBA().Rect.Size() != s.Size {
			t.Errorf("a frame of %v in a scan of %v", f.Size(), s.Size)
		}
	}
	if err != nil && (!strings.HasPrefix(err.Error(), path) || strings.Contains(err.Error(), secretName)) {
		t.Errorf("the message is %q", err)
	}
}

func fuzzFiles(f *testing.F, seeds [][]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "fuzzed")
	f.Setenv("PATH", "") // only our own parsers
	f.Fuzz(func(t *testing.T, content []byte) { readAnything(t, path, content) })
}

func FuzzDICOM(f *testing.F)   { fuzzFiles(f, dicomSeeds(f)) }
func FuzzVolume(f *testing.F)  { fuzzFiles(f, volumeSeeds(f)) }
func FuzzPicture(f *testing.F) { fuzzFiles(f, pictureSeeds(f)) }

func TestMutatedFilesNeverPanic(t *testing.T) {
	seeds := slices.Concat(dicomSeeds(t), volumeSeeds(t), pictureSeeds(t))
	path := filepath.Join(t.TempDir(), "mutated")
	t.Setenv("PATH", "")
	random := rand.New(rand.NewPCG(1, 2))
	for _, seed := range seeds {
		for range 200 {
			content := slices.Clone(seed)
			for range 1 + random.IntN(3) {
				content[random.IntN(len(content))] = []byte{0, 1, 0xff, '-', '9', byte(random.Uint32())}[random.IntN(6)]
			}
			if random.IntN(8) == 0 {
				content = content[:random.IntN(len(content))]
			}
			readAnything(t, path, content)
		}
	}
}
