package area

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// ramps gives a slope in each kind of frame, with ink on the marked pixels.
func ramps(marked *mask.Mask, ink color.Color) []*frame.Frame {
	bounds := image.Rectangle{Max: marked.Size()}
	var frames []*frame.Frame
	for _, img := range []draw.Image{image.NewGray(bounds), image.NewGray16(bounds), image.NewRGBA(bounds)} {
		for y := range marked.H {
			for x := range marked.W {
				if img.Set(x, y, color.RGBA{uint8(20 + 2*x), uint8(20 + x + y), uint8(200 - y), 255}); marked.At(x, y) {
					img.Set(x, y, ink)
				}
			}
		}
		frames = append(frames, frame.New(img))
	}
	return frames
}

func TestFillRestoresASlopeWhateverTheInk(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	clean := ramps(mask.New(90, 70), nil)
	for range 20 {
		marked := mask.New(90, 70)
		for range 4 {
			corner := image.Pt(random.IntN(90), random.IntN(70))
			marked.Union(mask.FromFunc(90, 70, within(image.Rectangle{corner, corner.Add(image.Pt(1+random.IntN(30), 1+random.IntN(6)))})))
		}
		white, black := ramps(marked, color.White), ramps(marked, color.Black)
		for kind, want := range clean {
			filled := Fill(white[kind], marked)
			if !reflect.DeepEqual(filled, Fill(black[kind], marked)) {
				t.Fatal("the ink shows through")
			}
			got, wanted := filled.Plane(frame.Luma), want.Plane(frame.Luma)
			for i := range got.Pix {
				if off := 255 * math.Abs(got.Pix[i]-wanted.Pix[i]); off > 12 || off > 0 && !marked.At(i%90, i/90) {
					t.Fatalf("kind %d, pixel %d,%d is off by %g", kind, i%90, i/90, off)
				}
			}
		}
		if !reflect.DeepEqual(white, ramps(marked, color.White)) {
			t.Fatal("the input was changed")
		}
	}
}

func TestFillFromOnePixelOrNone(t *testing.T) {
	marked := mask.FromFunc(30, 20, func(x, y int) bool { return x != 3 || y != 4 })
	f := ramps(marked, color.White)[0]
	if got, want := Fill(f, marked).Values(image.Pt(29, 9)), f.Values(image.Pt(3, 4)); got[0] != want[0] {
		t.Errorf("filled with %v, want %v", got, want)
	}
	marked.Set(3, 4, true)
	if got := Fill(f, marked).Values(image.Pt(3, 4)); got[0] != 0 {
		t.Errorf("with nothing unmarked, filled with %v", got)
	}
}

func TestBlankUsesTheFramesOwnBlack(t *testing.T) {
	footprint := mask.FromFunc(90, 70, within(image.Rect(10, 10, 70, 50)))
	frames := ramps(mask.New(90, 70), nil)
	frames[1].Black, frames[1].White = frames[1].White, frames[1].Black
	for kind, f := range frames {
		got, before := Blank(f, footprint).Plane(frame.Luma), f.Plane(frame.Luma)
		for i, level := range got.Pix {
			if inside := footprint.At(i%90, i/90); inside && level != before.Pix[i] || !inside && level != 0 {
				t.Fatalf("kind %d, pixel %d is %g", kind, i, level)
			}
		}
		if Blank(f, nil) != f {
			t.Error("no footprint should change nothing")
		}
	}
}
