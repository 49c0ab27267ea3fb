package pipeline

import (
	"image"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

func TestALongGlintIsNoLesionButTheSmallestMassIs(t *testing.T) {
	for _, scale := range []int{1, 3} {
		side := 256 * scale
		pale := mask.New(side, side)
		pale.Rectangle(image.Rect(0, 20*scale, side, 24*scale), true)
		pale.Disk(r2.Vec{X: float64(side / 2), Y: float64(side / 2)}, 9*float64(scale), true)
		picture := frame.New(pale.Gray())
		found := PaleMasses(&Input{Area: picture.Bounds()}, &Translation{Picture: picture})
		if found.Empty() || found.Bounds().Min.Y < side/3 {
			t.Errorf("at %d pixels, the masses cover %v", side, found.Bounds())
		}
	}
}
