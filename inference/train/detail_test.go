package train

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"sonolens/viewer/frame"
)

// The lesion branch must see any scan as it did when the program, and not the network, resized it.
func TestToSquareResizesAsFramesDo(t *testing.T) {
	const side = 64
	random, s := rand.New(rand.NewPCG(1, 2)), testStore(t)
	for _, size := range []image.Point{{333, 150}, {40, 65}} {
		scan, input := image.NewGray(image.Rectangle{Max: size}), newArray(1, 1, size.Y, size.X)
		for i := range scan.Pix {
			scan.Pix[i] = uint8(random.Uint32())
			input.Data[i] = float32(scan.Pix[i])
		}
		got := must(s.program(func(p *program, in []node) []node { return []node{graphLayers{p}.toSquare(in[0], side)} }).run(input))[0]
		for i, want := range frame.New(scan).Resize(image.Pt(side, side)).Gray(frame.Luma).Pix {
			if math.Abs(float64(got.Data[i])-float64(want)) > 1.01 {
				t.Fatalf("%v: pixel %d is %v, want %d", size, i, got.Data[i], want)
			}
		}
	}
}

func TestPaintingTellsFluidFromShadowAndSolidParts(t *testing.T) {
	const side = 256
	cyst, shadowing, solid := image.Rect(10, 50, 70, 100), image.Rect(100, 50, 160, 100), image.Rect(190, 50, 250, 100)
	scan := noise(1, 1, 1, side, side)
	for i, speckle := range scan.Data {
		at, echo := image.Pt(i%side, i/side), float32(0.35)
		below := func(r image.Rectangle) bool { return at.Y >= r.Max.Y && at.X >= r.Min.X && at.X < r.Max.X }
		switch {
		case at.In(cyst), at.In(shadowing), below(shadowing):
			echo = 0.01
		case at.In(solid):
			echo = 0.2
		case below(cyst):
			echo = 0.7
		}
		scan.Data[i] = 2*echo*(1+0.2*speckle) - 1
	}
	painted := must(testStore(t).program(func(p *program, in []node) []node { return []node{usualPalette.painting(graphLayers{p}, in[0])} }).run(scan))[0]
	colourIn := func(first int, r image.Rectangle) (c rgb) {
		r = r.Inset(15)
		for channel := range c {
			for i := range r.Dx() * r.Dy() {
				value := painted.Data[((first+channel)*side+r.Min.Y+i/r.Dx())*side+r.Min.X+i%r.Dx()]
				c[channel] += (value + 1) * 127.5 / float32(r.Dx()*r.Dy())
			}
		}
		return c
	}
	for name, c := range map[string]struct{ got, want rgb }{
		"cyst":           {colourIn(tissueChannels, cyst), fluidColour},
		"shadowing mass": {colourIn(tissueChannels, shadowing), shadedColour},
		"solid mass":     {colourIn(tissueChannels, solid), solidColour},
		"shadow":         {colourIn(0, shadowing.Add(image.Pt(0, 120))), silentColour},
	} {
		if largestDifference(c.got[:], c.want[:]) > 18 {
			t.Errorf("%s is %v, want about %v", name, c.got, c.want)
		}
	}
}

func TestOnlyATrainedGeneratorOfTheOtherFormIsRefused(t *testing.T) {
	released := tinySettings()
	released.FullResolution, released.CycleSteps = false, 0
	for _, warmSteps := range []int{0, 1} {
		released.WarmSteps = warmSteps
		old, fresh := testTrainer(t, released), testTrainer(t, tinySettings())
		finish(old)
		if err := fresh.StartFrom(must(old.Checkpoint()).Weights()); (err != nil) != (warmSteps > 0) {
			t.Errorf("after %d warm steps: %v", warmSteps, err)
		}
	}
}

func TestTheFullResolutionGeneratorLearnsInBatches(t *testing.T) {
	s := tinySettings()
	s.LesionSteps, s.WarmSteps, s.CycleSteps, s.AdversarialBatch = 0, 3, 1, 2
	if records := finish(testTrainer(t, s)); len(records) != 4 {
		t.Errorf("took %d steps", len(records))
	}
}

func TestTheFeatureDiscriminatorTeachesTheGeneratorAndLeavesTheEncoder(t *testing.T) {
	learned := func(weight float64) map[string]array {
		s := tinySettings()
		s.LesionSteps, s.WarmSteps, s.CycleSteps, s.FeatureWeight = 0, 0, 2, weight
		trainer := withEncoder(t, s)
		finish(trainer)
		return must(trainer.Checkpoint()).Variables
	}
	with, without := learned(10), learned(0)
	const generator, encoder = toTissueNet + "/head/kernel", lesionNet + tunedPart + "blocks.1.mlp.fc1.weight"
	for name, changes := range map[string]bool{generator: true, encoder: false} {
		if difference := largestDifference(with[name].Data, without[name].Data); len(with[name].Data) == 0 || (difference > 0) != changes {
			t.Errorf("%s differs by %v", name, difference)
		}
	}
}

func TestALesionsBlueIsEvenAndItsOtherColoursAreNot(t *testing.T) {
	drawings, everywhere := noise(1, 1, detailChannels, 16, 16), array{Dims: []int{1, 1, 2, 2}, Data: []float32{30, 30, 30, 30}}
	picture := must(testStore(t).program(func(p *program, in []node) []node {
		return []node{inlay[node](graphLayers{p}, in[0], in[1])}
	}).run(drawings, everywhere))[0]
	for channel, even := range []bool{false, false, true} {
		if values := picture.channel(channel).Data; (slices.Max(values)-slices.Min(values) < 1e-4) != even {
			t.Errorf("channel %d runs from %v to %v", channel, slices.Min(values), slices.Max(values))
		}
	}
}
