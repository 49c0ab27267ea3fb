package frame

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/disintegration/imaging"
)

func noise(random *rand.Rand, size image.Point) *Frame {
	img := image.NewRGBA(image.Rectangle{Max: size})
	for i := range img.Pix {
		img.Pix[i] = uint8(random.IntN(256))
	}
	return New(img)
}

func TestResizeAgreesWithTheImagingLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	anySize := func() image.Point { return image.Pt(1+random.IntN(90), 1+random.IntN(90)) }
	differing, all := 0, 0
	for trial := range 200 {
		f, size := noise(random, anySize()), anySize()
		if trial%2 == 0 {
			f = New(f.Gray(Luma))
		}
		got, want := f.Resize(size), imaging.Resize(f.Image, size.X, size.Y, imaging.Linear)
		if got.Size() != size || got.IsColor() != f.IsColor() {
			t.Fatalf("%v to %v gave %v", f.Size(), size, got.Size())
		}
		// A value midway between two levels may round either way, in each of the two passes.
		for i, level := range got.RGBA().Pix {
			difference := int(level) - int(want.Pix[i])
			if difference < -2 || difference > 2 {
				t.Fatalf("%v to %v: byte %d is %d, not %d", f.Size(), size, i, level, want.Pix[i])
			}
			if all++; difference != 0 {
				differing++
			}
		}
	}
	if differing > all/50 {
		t.Errorf("%d of %d values differ", differing, all)
	}
}

func BenchmarkResize(b *testing.B) {
	f := noise(rand.New(rand.NewPCG(1, 1)), image.Pt(256, 256))
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			f.Resize(image.Pt(600, 500))
		}
	})
	b.Run("imaging", func(b *testing.B) {
		for b.Loop() {
			imaging.Resize(f.Image, 600, 500, imaging.Linear)
		}
	})
}
