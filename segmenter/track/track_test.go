package track

import (
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

func disk(x, y, radius float64) *mask.Mask {
	m := mask.New(200, 160)
	m.Disk(r2.Vec{X: x, Y: y}, radius, true)
	return m
}

// cyst draws a dark object in layered tissue, under new noise.
func cyst(object *mask.Mask, darkness float64, random *rand.Rand) Picture {
	picture := image.NewGray(image.Rectangle{Max: object.Size()})
	for i := range picture.Pix {
		x, y := i%object.W, i/object.W
		level := 130 + 50*math.Sin(float64(y)/4) + 30*random.Float64()
		if object.At(x, y) {
			level -= darkness
		}
		picture.Pix[i] = uint8(level)
	}
	return Picture{Scan: frame.New(picture)}
}

func TestAStillPictureLeavesAnyMaskAsItIs(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		object := disk(200*random.Float64(), 160*random.Float64(), 1+math.Pow(200, random.Float64()))
		picture := cyst(object, 70, random)
		tracker := New(picture, object)
		if err := tracker.Follow(picture); err != nil || !tracker.Move(object).Equal(object) {
			t.Errorf("seed %d: the mask changed, or %v", seed, err)
		}
	}
}

func TestAnObjectThatLeavesOrFadesIsLost(t *testing.T) {
	for loss, at := range map[Loss]func(i float64) (*mask.Mask, float64){
		Left:  func(i float64) (*mask.Mask, float64) { return disk(140+4*i, 80, 22), 75 },
		Faded: func(i float64) (*mask.Mask, float64) { return disk(100, 80, 22), 60 - 3*i },
	} {
		random := rand.New(rand.NewPCG(1, 0))
		key, darkness := at(0)
		tracker := New(cyst(key, darkness, random), key)
		var err error
		reached := 0
		for ; err == nil && reached < 20; reached++ {
			truth, darkness := at(float64(reached + 1))
			if err = tracker.Follow(cyst(truth, darkness, random)); err == nil && Agreement(truth, tracker.Move(key)) < 0.85 {
				t.Errorf("%s: frame %d has a wrong mask", loss, reached+1)
			}
		}
		if !errors.Is(err, loss) || reached < 8 {
			t.Errorf("%s: frame %d gives %v", loss, reached, err)
		}
	}
}

func TestBetweenRunsFromOneShapeToTheOther(t *testing.T) {
	a, b := disk(90, 80, 20), disk(96, 80, 40)
	if !Between(a, b, 0).Equal(a) || !Between(a, b, 1).Equal(b) {
		t.Error("the ends are not the shapes")
	}
	if dice := Agreement(Between(a, b, 0.5), disk(93, 80, 30)); dice < 0.98 {
		t.Errorf("halfway has Dice %.3f", dice)
	}
}
