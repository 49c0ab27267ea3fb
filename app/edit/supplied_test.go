package edit_test

import (
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/scan"
)

var suppliedBounds = image.Rect(0, 0, 64, 48)

func painted(img draw.Image, colors ...color.Color) draw.Image {
	draw.Draw(img, suppliedBounds, image.Black, image.Point{}, draw.Src)
	for i, c := range colors {
		draw.Draw(img, image.Rect(2+12*i, 5, 12+12*i, 30), image.NewUniform(c), image.Point{}, draw.Src)
	}
	return img
}

func greys(levels ...uint8) *image.Gray {
	var colors []color.Color
	for _, level := range levels {
		colors = append(colors, color.Gray{level})
	}
	return painted(image.NewGray(suppliedBounds), colors...).(*image.Gray)
}

func wantSupplied(t *testing.T, path string, frameIndex int, want ...int) {
	t.Helper()
	layers, err := edit.Supplied(study.Case{Path: path, MaskPaths: []string{path}}, suppliedBounds.Max, frameIndex)
	if err != nil || !slices.Equal(layers.IDs(), want) {
		t.Errorf("%s, frame %d: labels %v and %v, want %v", filepath.Base(path), frameIndex, layers.IDs(), err, want)
	}
}

func TestSuppliedKeepsLabelsButNotShades(t *testing.T) {
	red, green := color.RGBA{R: 255, A: 255}, color.RGBA{G: 255, A: 255}
	disk := mask.New(128, 96)
	disk.Disk(r2.Vec{X: 60, Y: 50}, 30, true)
	for name, test := range map[string]struct {
		img  image.Image
		want []int
	}{
		"empty.png": {greys(), nil}, "one.png": {greys(1), []int{1}}, "white.png": {greys(255), []int{1}}, "dark-red.png": {greys(38), []int{1}},
		"camus.png": {greys(1, 2, 3), []int{1, 2, 3}}, "second.png": {greys(2), []int{2}}, "spread.png": {greys(85, 170, 255), []int{1, 2, 3}},
		"red.png": {painted(image.NewRGBA(suppliedBounds), red), []int{1}}, "two.png": {painted(image.NewRGBA(suppliedBounds), red, green), []int{1, 2}},
		"web-red.png": {painted(image.NewPaletted(suppliedBounds, palette.WebSafe), color.RGBA{B: 255, A: 255}), []int{1}},
		"palette.png": {annotation.Paletted(annotation.LayersOf(greys(2, 5)), suppliedBounds.Max, nil), []int{2, 5}},
		"halved.png":  {imaging.Resize(disk.Gray(), 64, 48, imaging.Box), []int{1}},
		"blurred.png": {imaging.Blur(greys(255), 1), []int{1}}, "lossy.jpg": {greys(255), []int{1}},
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := imaging.Save(test.img, path); err != nil {
			t.Fatal(err)
		}
		wantSupplied(t, path, 0, test.want...)
	}
}

func TestSuppliedVolumeIsJudgedWholeAndReadAgainWhenChanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "labels.nii.gz")
	write := func(slices ...*image.Gray) {
		volume := scan.Volume{Grid: scan.PlainGrid(suppliedBounds.Max, len(slices)), Slice: func(i int) (*image.Gray, error) { return slices[i], nil }}
		if err := output.Write(path, func(w io.Writer) error { return scan.WriteNIfTI(w, volume) }); err != nil {
			t.Fatal(err)
		}
	}
	write(greys(100), greys(), greys(255))
	wantSupplied(t, path, 0, 100)
	wantSupplied(t, path, 2, 255)
	wantSupplied(t, path, 3)
	write(greys(255), greys())
	wantSupplied(t, path, 0, 1)
}
