package viewer

import (
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

func TestZoomKeepsThePlaceUnderThePointer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	camera := Fit(image.Rect(10, 20, 610, 220), 2, r2.Vec{X: 300, Y: 500})
	if corner := camera.ToView(r2.Vec{X: 10, Y: 20}); corner != (r2.Vec{X: 0, Y: 150}) {
		t.Errorf("the fitted corner is at %v", corner)
	}
	for range 200 {
		pointer := r2.Vec{X: 300 * random.Float64(), Y: 500 * random.Float64()}
		under := camera.ToImage(pointer)
		camera = camera.Zoomed(0.2+3*random.Float64(), pointer)
		if moved := r2.Norm(r2.Sub(camera.ToView(under), pointer)); moved > 1e-6 {
			t.Fatalf("it moved by %v", moved)
		}
	}
}

func greys(values ...uint8) *frame.Frame {
	return frame.New(&image.Gray{Pix: values, Stride: len(values), Rect: image.Rect(0, 0, len(values), 1)})
}

func reds(img *image.RGBA) []uint8 { return frame.New(img).Gray(frame.Red).Pix }

func TestLevelsAndComparisons(t *testing.T) {
	scan, translation := greys(0, 102, 153, 255), greys(200, 200, 200, 200).RGBA()
	for name, c := range map[string]struct {
		got  *image.RGBA
		want []uint8
	}{
		"narrow window": {Levels{Centre: 0.5, Width: 0.2}.Apply(scan).RGBA(), []uint8{0, 0, 255, 255}},
		"inverted":      {Levels{Centre: 0.5, Width: 1, Invert: true}.Apply(scan).RGBA(), []uint8{255, 153, 102, 0}},
		"wipe":          {Wipe.Panes(scan.RGBA(), translation, 0.25)[0], []uint8{0, 102, 153, 200}},
		"blend":         {Blend.Panes(scan.RGBA(), translation, 0.5)[0], []uint8{100, 151, 177, 228}},
		"blend, alone":  {Blend.Panes(scan.RGBA(), nil, 0.5)[0], []uint8{0, 102, 153, 255}},
	} {
		if got := reds(c.got); !slices.Equal(got, c.want) {
			t.Errorf("%s = %v, want %v", name, got, c.want)
		}
	}
}

func TestFillLiesOnTheMaskAtAnyZoom(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	m := mask.FromFunc(90, 70, func(int, int) bool { return random.IntN(2) == 0 })
	for range 20 {
		camera := Camera{0.3 + 9*random.Float64(), 0.5 + random.Float64(), r2.Vec{X: 40 - 80*random.Float64(), Y: 40 - 80*random.Float64()}}
		view := image.NewRGBA(image.Rect(0, 0, 100, 80))
		Overlay{Shapes: []Shape{{Mask: m, Fill: white}}}.Draw(view, camera, 1)
		for i := range 100 * 80 {
			at := image.Pt(i%100, i/100)
			under := mask.Pixel(camera.ToImage(mask.Centre(at)))
			if painted := view.RGBAAt(at.X, at.Y) != (color.RGBA{}); painted != m.At(under.X, under.Y) {
				t.Fatalf("with %+v, view pixel %v is wrong", camera, at)
			}
		}
	}
}

func TestScaleBarHasItsLength(t *testing.T) {
	view := image.NewRGBA(image.Rect(0, 0, 300, 100))
	Overlay{MMPerPixel: 0.2}.Draw(view, Camera{Zoom: 2}, 1) // 10 mm is 100 view pixels
	length := 0
	for x := 14; view.RGBAAt(x, 84).R > 128; x++ {
		length++
	}
	if length < 100 || length > 101 {
		t.Errorf("the bar is %d pixels long", length)
	}
}
