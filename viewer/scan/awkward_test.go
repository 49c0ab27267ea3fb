package scan

import (
	"math"
	"testing"

	"sonolens/assets/sharedtest"
	"sonolens/viewer/frame"
)

func mustRead(t testing.TB, path string, i int) *frame.Frame {
	t.Helper()
	f, err := ReadFrame(path, i)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAwkwardPicturesEqualThePlainOne(t *testing.T) {
	plain := mustRead(t, sharedtest.Path(t, "awkward/plain.png"), 0).Plane(frame.Luma)
	for name, tolerance := range map[string]float64{
		"12-bit-in-16.png": 0, "16-bit.tif": 0, "UPPER CASE.BMP": 0, "palette.png": 0,
		"exif-rotated.jpg": 1.5, "jpeg-named.png": 1.5,
	} {
		f := mustRead(t, sharedtest.Path(t, "awkward/"+name), 0)
		got := f.Plane(frame.Luma)
		if got.W != plain.W || got.H != plain.H || f.IsColor() {
			t.Fatalf("%s: %d×%d, colour %v", name, got.W, got.H, f.IsColor())
		}
		var sum float64
		for i, value := range got.Pix {
			sum += 255 * math.Abs(value-plain.Pix[i])
		}
		if mean := sum / float64(len(got.Pix)); mean > tolerance {
			t.Errorf("%s differs by %g grey levels on average", name, mean)
		}
	}
}

func TestAwkwardMasksMeanTheSame(t *testing.T) {
	for _, name := range []string{"mask-0-1.png", "mask-0-255.png", "mask-alpha-only.png", "mask-jpeg.jpg", "mask-red.png"} {
		m, err := ReadMask(sharedtest.Path(t, "awkward/"+name))
		if err != nil {
			t.Fatal(err)
		}
		if m.Area() != 9537 {
			t.Errorf("%s has %d pixels, want 9537", name, m.Area())
		}
	}
	if _, err := ReadMask(sharedtest.Path(t, "awkward/plain.png")); err == nil {
		t.Error("a scan passed as a mask")
	}
}
