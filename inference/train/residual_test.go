package train

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"
)

func sector(size int, slope, depth float64) array {
	picture := newArray(1, 1, size, size)
	for i := range picture.Data {
		if x, y := math.Abs(float64(i%size-size/2)), float64(i/size); x > slope*y || y > depth {
			picture.Data[i] = -1
		}
	}
	return picture
}

func TestTwoSectorsAreCutToOneOutline(t *testing.T) {
	const size, hole = 64, 30*64 + 32
	narrow, shallow := sector(size, 0.4, 60), sector(size, 0.7, 50)
	shallow.Data[hole] = -1 // dark blood is no edge of the sector
	keepSharedSector(narrow.Data, shallow.Data, size)
	shallow.Data[hole] = 0
	both := sector(size, 0.4, 50).above(-0.5)
	kept := narrow.above(-0.5)
	if !slices.Equal(narrow.Data, shallow.Data) || !kept.Clone().Subtract(both).Empty() || !both.Shrink(3).Subtract(kept).Empty() {
		t.Errorf("%d pixels are kept", kept.Area())
	}
}

func TestAResidualGeneratorLearnsInBatchesAndStaysInItsSector(t *testing.T) {
	grey := disks(NewTissue, color.RGBA{60, 60, 60, 255}, color.RGBA{200, 200, 200, 255})
	for _, kind := range []Kind{CycleGAN, CUT} {
		s := tinyOf(kind)
		s.Architecture, s.Rigid, s.AdversarialBatch, s.WarmSteps, s.CycleSteps = Residual, true, 3, 10, 2
		trainer := must(New(s, diskScans(), grey, oneCore))
		t.Cleanup(trainer.Close)
		finish(trainer)
		input := sector(tinySize, 0.5, 55)
		drawn := runONNX(exported(trainer, ToTissue), input)
		if outside := drawn.above(-0.999).Subtract(input.above(-0.5)); !outside.Empty() || !input.above(-0.5).Subtract(drawn.above(-0.8)).Empty() {
			t.Errorf("%s: the sector has changed, with %d pixels outside it", kind, outside.Area())
		}
		if _, err := New(s, diskScans(), disks(NewTissue, color.RGBA{200, 60, 60, 255}, color.RGBA{9, 9, 9, 255}), oneCore); err == nil || !strings.Contains(err.Error(), "colour") {
			t.Errorf("%s: targets in colour gave %v", kind, err)
		}
	}
}
