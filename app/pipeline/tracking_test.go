package pipeline_test

import (
	"image"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/synth"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/track"
	"sonolens/segmenter/track/tracktest"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// cine is a saved cine that is open for editing.
type cine struct {
	tb     testing.TB
	source *pipeline.Source
	doc    *edit.Document
}

func openCine(tb testing.TB, frames []*frame.Frame) cine {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "cine.dcm")
	clip := scan.Clip{Frames: len(frames), FrameRate: 25, Frame: func(i int) (*frame.Frame, error) { return frames[i], nil }, Synthetic: "simulated"}
	clip.Regions = []scan.Region{{Bounds: frames[0].Bounds(), MMPerPixelX: 0.5, MMPerPixelY: 0.25}}
	apptest.Check(tb, output.Write(path, func(w io.Writer) error { return scan.WriteDerivedDICOM(w, clip) }))
	s, err := study.Open(path)
	apptest.Check(tb, err)
	store, err := annotation.OpenStore("reader")
	apptest.Check(tb, err)
	source, err := pipeline.OpenSource(s.Cases[0])
	apptest.Check(tb, err)
	library := edit.NewLibrary(s, store, func(annotation.SaveStatus) {})
	tb.Cleanup(func() { _, _ = library.Close(), source.Close() })
	return cine{tb, source, library.Open(source.Case, source.Size)}
}

func (c cine) draw(index int, layers annotation.Layers) {
	apptest.Check(c.tb, c.doc.SetLayers(layers, annotation.ByHand, annotation.Event{Frame: index}))
}

func (c cine) run(carry pipeline.Carry) pipeline.Carried {
	carried, err := carry.Run(c.tb.Context(), c.source, c.doc, func(int, int) {})
	apptest.Check(c.tb, err)
	return carried
}

// mask is empty for a frame that was not reached.
func (c cine) mask(index int) *mask.Mask {
	return c.doc.Record().Frames[index].Layers.Of(1, c.source.Size)
}

// dice is the mean over all frames but the first.
func (c cine) dice(truths []*mask.Mask) (mean float64) {
	for i := 1; i < len(truths); i++ {
		mean += apptest.Dice(c.tb, truths[i], c.mask(i)) / float64(len(truths)-1)
	}
	return mean
}

func movingLesion(count int, seed uint64) ([]*frame.Frame, []*mask.Mask) {
	picture, truth := synth.SimulateScan(synth.BenignScan, image.Pt(256, 200), seed)
	return tracktest.Cine(frame.New(picture), truth, count, seed)
}

func TestCarryFollowsMotionUnderChangingSpeckle(t *testing.T) {
	for seed := range uint64(3) {
		frames, truths := movingLesion(30, seed)
		c := openCine(t, frames)
		c.draw(0, annotation.Layers{1: truths[0]})
		carried := c.run(pipeline.Carry{To: 29})
		if mean, last := c.dice(truths), apptest.Dice(t, truths[29], c.mask(29)); len(carried.Lost) > 0 || mean < 0.93 || last < 0.9 {
			t.Errorf("seed %d: Dice %.3f, and %.3f at the end; %+v", seed, mean, last, carried)
		}
	}
}

func TestCarryingFrameByFrameIsCarryingTheRange(t *testing.T) {
	frames, truths := movingLesion(6, 2)
	whole, stepped := openCine(t, frames), openCine(t, frames)
	whole.draw(5, annotation.Layers{1: truths[5]})
	stepped.draw(5, annotation.Layers{1: truths[5]})
	whole.run(pipeline.Carry{From: 5, To: 0})
	for from := 5; from > 0; from-- {
		if stepped.run(pipeline.Carry{From: from, To: from - 1}); stepped.mask(from-1).Empty() || !stepped.mask(from-1).Equal(whole.mask(from-1)) {
			t.Errorf("frame %d differs", from-1)
		}
	}
}

func TestFramesBetweenKeyFramesComeFromBoth(t *testing.T) {
	frames, truths := movingLesion(9, 1)
	c := openCine(t, frames)
	c.draw(1, annotation.Layers{1: truths[1]})
	if _, err := (pipeline.Carry{Fill: true}).Run(t.Context(), c.source, c.doc, nil); err == nil {
		t.Error("one key frame was enough")
	}
	c.draw(7, annotation.Layers{1: truths[7].Grow(6)})
	if carried := c.run(pipeline.Carry{Fill: true}); carried.Changed != 5 || len(carried.Lost) > 0 {
		t.Fatalf("%+v", carried)
	}
	for index := 2; index < 7; index++ {
		if dice := apptest.Dice(t, truths[index].Grow(index-1), c.mask(index)); dice < 0.93 {
			t.Errorf("frame %d has Dice %.3f with an even growth", index, dice)
		}
	}
	areas, err := c.source.Areas(c.doc, nil, 0)
	apptest.Check(t, err)
	if last := areas[len(areas)-1]; len(areas) != 7 || last.Frame != 7 || *last.Seconds != 0.28 || *last.MM2 != float64(c.mask(7).Area())/8 {
		t.Errorf("%d areas, ending in %+v", len(areas), last)
	}
}

func TestCarryStopsWhereTheObjectIsLost(t *testing.T) {
	frames, truths := movingLesion(9, 1)
	for _, index := range []int{3, 4} {
		frames[index] = frame.New(image.NewGray(frames[0].Bounds())) // the probe is lifted
	}
	c := openCine(t, frames)
	c.draw(0, annotation.Layers{1: truths[0]})
	if got := c.run(pipeline.Carry{To: 8}); got.Changed != 2 || !slices.Equal(got.Lost, []pipeline.Lost{{First: 3, Last: 8, Label: 1, Reason: track.Unlike}}) {
		t.Errorf("from one side: %+v", got)
	}
	c.draw(8, annotation.Layers{1: truths[8]})
	if got := c.run(pipeline.Carry{From: 8, To: 0}); got.Changed != 3 || !slices.Equal(got.Lost, []pipeline.Lost{{First: 4, Last: 3, Label: 1, Reason: track.Unlike}}) {
		t.Errorf("from both: %+v", got)
	}
}

func TestKeyFramesOfDifferentObjectsAreNotBlended(t *testing.T) {
	frames, truths := movingLesion(1, 1)
	c := openCine(t, slices.Repeat(frames, 3))
	c.draw(0, annotation.Layers{1: truths[0]})
	c.draw(2, annotation.Layers{1: truths[0].Place(truths[0].Size(), image.Pt(0, truths[0].Bounds().Dy()))})
	if got := c.run(pipeline.Carry{Fill: true}); got.Changed != 0 || len(got.Lost) != 1 {
		t.Errorf("%+v", got)
	}
}

// growing is an assistant that grows what it is shown, by the next of some amounts each time.
type growing struct {
	pipeline.Predictor
	by []int
}

func (*growing) Model() inference.Model { return inference.Model{Name: "growing"} }

func (g *growing) Revise(_ *frame.Frame, rough *mask.Mask) (*mask.Mask, error) {
	by := g.by[0]
	g.by = g.by[1:]
	return rough.Grow(by), nil
}

func TestTheAssistantIsHeardOnlyWhereItAgrees(t *testing.T) {
	frames, _ := movingLesion(1, 1)
	key := mask.New(frames[0].Size().X, frames[0].Size().Y)
	key.Disk(mask.Centre(frames[0].Size().Div(2)), 60, true)
	for name, test := range map[string]struct {
		by    []int
		grows bool
	}{
		"a small change": {[]int{0, 4}, true}, "a steady bias": {[]int{4, 4}, false},
		"a leak": {[]int{0, 20}, false}, "another object in the key frame": {[]int{20, 24}, false},
	} {
		c := openCine(t, slices.Repeat(frames, 2))
		c.draw(0, annotation.Layers{1: key})
		c.run(pipeline.Carry{To: 1, Refiner: pipeline.AssistantRefiner{Assistant: &growing{by: test.by}}})
		if growth := c.mask(1).Area() - key.Area(); growth > 100 != test.grows || growth < -100 {
			t.Errorf("%s: the mask grew by %d pixels", name, growth)
		}
	}
}
