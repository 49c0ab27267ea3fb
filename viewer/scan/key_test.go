package scan

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
)

var (
	red, green, blue = color.RGBA{R: 255, A: 255}, color.RGBA{G: 255, A: 255}, color.RGBA{B: 255, A: 255}
	jetLow           = color.RGBA{B: 127, A: 255}
)

// patches has a square of 400 pixels in each colour after the first, which is the ground's.
func patches(colours ...color.Color) image.Image {
	img := imaging.New(120, 60, colours[0])
	for i, c := range colours[1:] {
		draw.Draw(img, image.Rect(10, 20, 30, 40).Add(image.Pt(35*i, 0)), image.NewUniform(c), image.Point{}, draw.Src)
	}
	return img
}

func greyPatches(levels ...uint8) image.Image {
	var colours []color.Color
	for _, level := range levels {
		colours = append(colours, color.Gray{level})
	}
	return patches(colours...)
}

// withOwnPalette lists a picture's colours as an optimiser does, with no thought of labels.
func withOwnPalette(colours ...color.Color) image.Image {
	img := image.NewPaletted(image.Rect(0, 0, 120, 60), colours)
	draw.Draw(img, img.Rect, patches(colours...), image.Point{}, draw.Src)
	return img
}

func saveMasks(t *testing.T, folder, extension string, pictures ...image.Image) (paths []string) {
	t.Helper()
	for i, img := range pictures {
		paths = append(paths, filepath.Join(folder, fmt.Sprintf("%03d%s", i, extension)))
		if err := imaging.Save(img, paths[i]); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// labelsAt gives the label in the middle of each patch, 0 for none and -1 for "ignore".
func labelsAt(t *testing.T, path string, key *Key) (ids [3]int) {
	t.Helper()
	m, err := ReadMasks(path, key)
	if err != nil {
		t.Fatal(err)
	}
	labels := maps.Clone(m.Frames[0])
	if m.Ignored[0] != nil {
		labels[-1] = m.Ignored[0]
	}
	for id, label := range labels {
		for i := range ids {
			if label.At(20+35*i, 30) {
				ids[i] = id
			}
		}
	}
	return ids
}

func TestValuesMapToLabelsAcrossAStudy(t *testing.T) {
	black, white := color.Black, color.White
	for name, test := range map[string]struct {
		pictures []image.Image
		want     string
	}{
		"greys.png":      {[]image.Image{greyPatches(0, 255), greyPatches(0, 128, 255), greyPatches(0)}, "[[2 0 0] [1 2 0] [0 0 0]]"},
		"apart.png":      {[]image.Image{patches(black, green), patches(black, red), patches(black, blue, red)}, "[[2 0 0] [1 0 0] [3 1 0]]"},
		"apart.jpg":      {[]image.Image{greyPatches(0, 255), greyPatches(0, 127), greyPatches(0, 129)}, "[[2 0 0] [1 0 0] [1 0 0]]"},
		"mixed.png":      {[]image.Image{greyPatches(0, 1), greyPatches(0, 255)}, "[[1 0 0] [1 0 0]]"},
		"void.png":       {[]image.Image{greyPatches(0, 255), greyPatches(0, 2, 255)}, "[[-1 0 0] [2 -1 0]]"},
		"numbers.png":    {[]image.Image{greyPatches(0, 40), greyPatches(0, 1, 2)}, "[[40 0 0] [1 2 0]]"},
		"inverted.png":   {[]image.Image{greyPatches(255), greyPatches(255, 0)}, "[[0 0 0] [1 0 0]]"},
		"inverted.jpg":   {[]image.Image{greyPatches(255), greyPatches(255, 0)}, "[[0 0 0] [1 0 0]]"},
		"on-green.png":   {[]image.Image{patches(green, black)}, "[[1 0 0]]"},
		"0-on-1.png":     {[]image.Image{greyPatches(1, 0)}, "[[1 0 0]]"},
		"1-on-255.png":   {[]image.Image{greyPatches(255, 1)}, "[[1 0 0]]"},
		"on-white.jpg":   {[]image.Image{patches(white, red)}, "[[1 0 0]]"},
		"full.png":       {[]image.Image{greyPatches(255), greyPatches(0, 255)}, "[[1 1 1] [1 0 0]]"},
		"colour-map.png": {[]image.Image{patches(jetLow), patches(jetLow, red)}, "[[0 0 0] [1 0 0]]"},
		"palettes.png":   {[]image.Image{withOwnPalette(black, green), withOwnPalette(black, red, green)}, "[[2 0 0] [1 2 0]]"},
	} {
		paths := saveMasks(t, t.TempDir(), filepath.Ext(name), test.pictures...)
		key := NewKey(func() []string { return paths })
		var got [][3]int
		for _, path := range paths {
			got = append(got, labelsAt(t, path, key))
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%s: labels %v, want %s", name, got, test.want)
		}
	}
}

func TestARareValueHasOneLabelInWhateverOrderItIsMet(t *testing.T) {
	pictures := slices.Repeat([]image.Image{greyPatches(0, 255)}, 3*sampledMasks)
	pictures[1], pictures[2] = greyPatches(0, 200), greyPatches(0, 100)
	paths := saveMasks(t, t.TempDir(), ".png", pictures...)
	for _, order := range [][]int{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}} {
		key := NewKey(func() []string { return paths })
		for _, i := range order {
			if got := labelsAt(t, paths[i], key)[0]; got != []int{1, 3, 2}[i] {
				t.Errorf("in the order %v, mask %d has label %d", order, i, got)
			}
		}
	}
}

func TestPredictionsInOtherColoursAreNumberedAmongThemselves(t *testing.T) {
	own := saveMasks(t, t.TempDir(), ".png", greyPatches(0, 1, 2))
	theirs := saveMasks(t, t.TempDir(), ".png", greyPatches(0, 255), greyPatches(0, 127, 255))
	key := NewKey(func() []string { return own })
	if lone, both := labelsAt(t, theirs[0], key), labelsAt(t, theirs[1], key); lone != [3]int{2} || both != [3]int{1, 2} {
		t.Errorf("labels %v and %v", lone, both)
	}
}

func TestCVATsLabelMap(t *testing.T) {
	root := t.TempDir()
	folder := filepath.Join(root, "SegmentationClass", "benign")
	text := "\ufeff# label:color_rgb:parts:actions\r\nbackground:0,0,0::\r\ncyst:0,0,255::\r\nduct:9,9,200::\r\nsolid mass:255,0,0::\r\n"
	if err := os.MkdirAll(folder, 0o777); err != nil || os.WriteFile(filepath.Join(root, labelMapName), []byte(text), 0o666) != nil {
		t.Fatal(err)
	}
	paths := saveMasks(t, folder, ".png", patches(color.Black, red, color.RGBA{224, 224, 192, 255}), greyPatches(0, 1), patches(color.Black, green))
	key := NewKey(func() []string { return paths })
	if coloured, numbered := labelsAt(t, paths[0], key), labelsAt(t, paths[1], key); coloured != [3]int{3, -1} || numbered != [3]int{1} {
		t.Errorf("labels %v and %v", coloured, numbered)
	}
	if got := fmt.Sprint(key.Labels()); got != "[{1 cyst #0000ff} {3 solid mass #ff0000}]" {
		t.Errorf("the labels are %s", got)
	}
	_, err := ReadMasks(paths[2], key)
	wantError(t, err, "#00ff00", "does not list")
}

func TestAMostlyWhiteMaskIsAmbiguous(t *testing.T) {
	img := imaging.Paste(imaging.New(120, 60, color.White), imaging.New(30, 30, color.Black), image.Pt(40, 0))
	_, err := ReadMask(saveMasks(t, t.TempDir(), ".png", img)[0])
	wantError(t, err, "either black or the rest")
}
