package train

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"sonolens/viewer/frame"
)

func TestSplicedMasksFollowTheirPictures(t *testing.T) {
	const side = 32
	// Each picture is its own mask, so the two must come out alike.
	twins := func(value float32) batch {
		b := batch{newArray(1, 1, side, side), newArray(1, 1, side, side)}
		for i := range b.pictures.Data {
			b.pictures.Data[i], b.lesions.Data[i] = value, value
		}
		return b
	}
	for seed := range uint64(50) {
		b := twins(0)
		b.splice(twins(1), rand.New(rand.NewPCG(seed, 0)))
		row := b.pictures.Data[:side]
		if !slices.Equal(b.pictures.Data, b.lesions.Data) || !slices.IsSorted(row) || row[0] != 0 || row[side-1] != 1 {
			t.Fatalf("seed %d: rows are %v and %v", seed, row, b.lesions.Data[:side])
		}
	}
}

func TestMixedLesionsStayDarkerThanTheirSurroundings(t *testing.T) {
	s := tinyOf(UNet)
	s.Mix, s.Prompts = true, false
	even := image.NewGray(image.Rect(0, 0, tinySize, tinySize))
	even.Pix = bytes.Repeat([]byte{140}, len(even.Pix))
	teacher := newTeacher(s, append(diskScans(), NewScan(frame.New(even), nil, tinySize)))
	for seed := range uint64(20) {
		drawn := teacher.draw(16, 0, rand.New(rand.NewPCG(seed, 0)))
		if slices.Min(drawn.pictures.Data) < -1 || slices.Max(drawn.pictures.Data) > 1 {
			t.Fatalf("seed %d: values are out of range", seed)
		}
		var inside, outside, area float32
		for i, share := range drawn.lesions.Data {
			const cells = tinySize / outlineCell
			value := drawn.pictures.Data[i/cells*outlineCell*tinySize+i%cells*outlineCell]
			inside, outside, area = inside+share*value, outside+(1-share)*value, area+share
		}
		if inside, outside = inside/area, outside/(float32(len(drawn.lesions.Data))-area); !(inside < outside-0.4) {
			t.Fatalf("seed %d: the mean is %v under the masks and %v elsewhere", seed, inside, outside)
		}
	}
}

func TestUnmirroredViewsKeepLeftAndRight(t *testing.T) {
	s := tinyOf(UNet)
	s.Unmirrored, s.Mix = true, true
	teacher := newTeacher(s, diskScans())
	for seed := range uint64(100) {
		if v := teacher.farView(rand.New(rand.NewPCG(seed, 0))); v.xx*v.yy-v.xy*v.yx <= 0 || v == wholeView() {
			t.Fatalf("seed %d: the view is %+v", seed, v)
		}
	}
}
