package exchange

import (
	"image"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// Neither side is a multiple of 8, so packed bits do not line up with rows or frames.
var testSize = image.Pt(67, 45)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func speckle(size image.Point) *image.Gray {
	img, random := image.NewGray(image.Rectangle{Max: size}), rand.New(rand.NewPCG(1, 1))
	for i := range img.Pix {
		img.Pix[i] = uint8(60 + random.IntN(30))
	}
	return img
}

func writePNG(t testing.TB, path string, img image.Image) {
	t.Helper()
	check(t, output.Write(path, func(w io.Writer) error { return scan.EncodePNG(w, img, nil) }))
}

func writeText(t testing.TB, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
}

func writeCine(t testing.TB, path string, size image.Point, frames int) {
	t.Helper()
	picture := frame.New(speckle(size))
	check(t, output.Write(path, func(w io.Writer) error {
		_, err := scan.WriteAnonymousDICOM(w, scan.Clip{
			Frames: frames, Frame: func(int) (*frame.Frame, error) { return picture, nil },
			Regions: []scan.Region{{Bounds: picture.Bounds(), MMPerPixelX: 0.2, MMPerPixelY: 0.3}},
		})
		return err
	}))
}

func tiltedGrid(further ...int) *scan.Grid {
	return &scan.Grid{
		Axes:  append([]int{testSize.X, testSize.Y}, further...),
		Steps: [3]r3.Vec{{X: 0.3, Y: 0.4}, {Z: -0.7}, {X: 1.6, Y: -1.2}}, Origin: r3.Vec{X: 10, Y: -20, Z: 30},
	}
}

func writeVolume(t testing.TB, path string, grid *scan.Grid, slice *image.Gray) {
	t.Helper()
	check(t, output.Write(path, func(w io.Writer) error {
		return scan.WriteNIfTI(w, scan.Volume{Grid: grid, Slice: func(int) (*image.Gray, error) { return slice, nil }})
	}))
}

// scans makes a folder with a picture under each name.
func scans(t testing.TB, names ...string) string {
	root := t.TempDir()
	for _, name := range names {
		writePNG(t, filepath.Join(root, name), speckle(testSize))
	}
	return root
}

func openLibrary(t testing.TB, root string) *edit.Library {
	lib := edit.NewLibrary(must(study.Open(root)), must(annotation.NewStore("tester", "")), nil)
	t.Cleanup(func() { check(t, lib.Close()) })
	return lib
}

func document(lib *edit.Library, name string) *edit.Document {
	for _, c := range lib.Study.Cases {
		if c.Name == name {
			return lib.Open(c, testSize)
		}
	}
	panic("no case " + name)
}

func box(x0, y0, x1, y1 int) *mask.Mask {
	m := mask.New(testSize.X, testSize.Y)
	m.Rectangle(image.Rect(x0, y0, x1, y1), true)
	return m
}

// randomLayers has lesions with holes, islands in the holes, shapes off the edge, and noise of single pixels.
func randomLayers(random *rand.Rand, ids []int) annotation.Layers {
	layers := annotation.Layers{}
	for _, id := range ids {
		m := mask.New(testSize.X, testSize.Y)
		for range random.IntN(4) {
			centre := r2.Vec{X: random.Float64() * float64(m.W), Y: random.Float64() * float64(m.H)}
			for ring, radius := 0, 3+25*random.Float64(); radius > 0; ring, radius = ring+1, radius-1-8*random.Float64() {
				m.Disk(centre, radius, ring%2 == 0)
			}
		}
		for range random.IntN(2) * random.IntN(1500) {
			m.Set(random.IntN(m.W), random.IntN(m.H), random.IntN(2) == 0)
		}
		layers = layers.With(id, m)
	}
	return layers
}

func draw(t testing.TB, d *edit.Document, index int, layers annotation.Layers, origin annotation.Origin) {
	t.Helper()
	check(t, d.SetLayers(layers, origin, annotation.Event{Tool: "test", Frame: index}))
}

func exportAll(t testing.TB, lib *edit.Library, format Format) string {
	t.Helper()
	dir := t.TempDir()
	wantProblems(t, must(Export(t.Context(), lib, edit.Standard{}, format, dir, nil)))
	return dir
}

func importFrom(t testing.TB, lib *edit.Library, format Format, dir string, problems ...string) Result {
	t.Helper()
	result := must(Import(t.Context(), lib, format, dir, ImportOptions{}, nil))
	wantProblems(t, result, problems...)
	return result
}

// wantProblems checks that there are just as many problems as parts, and that each has its part.
func wantProblems(t testing.TB, result Result, parts ...string) {
	t.Helper()
	if len(result.Problems) != len(parts) {
		t.Fatalf("the problems are %q, want %q", result.Problems, parts)
	}
	for i, part := range parts {
		if !strings.Contains(result.Problems[i].Error(), part) {
			t.Errorf("problem %q lacks %q", result.Problems[i], part)
		}
	}
}

func wantLayers(t testing.TB, lib *edit.Library, name string, index int, want annotation.Layers) {
	t.Helper()
	if got := must(document(lib, name).Layers(index)); !got.Equal(want) {
		t.Errorf("%s, frame %d: has labels %v over %d pixels, want %v over %d",
			name, index, got.IDs(), got.Union(testSize).Area(), want.IDs(), want.Union(testSize).Area())
	}
}
