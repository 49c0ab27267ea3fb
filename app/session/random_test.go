package session

import (
	"image"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/viewer"
)

var tools = []*Tool{
	SelectTool, ClickTool, ContourTool, BrushTool, EraserTool, PolygonTool, LassoTool, PushTool, PullTool, SnapTool,
	CaliperTool, EllipseTool, AngleTool, ArrowTool, TextTool, CalibrateTool, LevelsTool, AreaTool, FillTool,
}

// onScreen reads the mask off the overlay, by the labels' colours.
func (d *driver) onScreen() annotation.Layers {
	layers := annotation.Layers{}
	for _, shape := range d.Overlay().Shapes {
		for _, label := range d.Labels() {
			if shape.Outline == viewer.WithAlpha(label.RGBA(), 1) {
				layers[label.ID] = shape.Mask.Clone()
			}
		}
	}
	return layers
}

func TestEveryCommandEndsAnyGesture(t *testing.T) {
	folder := apptest.Study(t)
	_, _, seed := apptest.First(t, folder)
	d := drive(t, folder)
	d.SetAssistant("absent.onnx") // which answers at once
	at := func(dx float64) Pointer {
		return Pointer{At: r2.Vec{X: float64(seed.X) + dx, Y: float64(seed.Y) + dx}, Reach: 4}
	}
	commands := 0
	for method, command := range reflect.ValueOf(d.Session).Methods() {
		run, plain := command.Interface().(func())
		if !plain || method.Name == "Save" {
			continue
		}
		commands++
		for _, tool := range tools {
			d.Select(0)
			d.loop.Until(t, func() bool { return d.shown != nil })
			d.SetTool(tool)
			d.Press(at(0))
			d.Move(at(9))
			run()
			d.Move(at(20))
			d.Overlay()
			d.Release()
			if d.act(func() {}); d.gesture != nil || d.draft != (draft{}) {
				t.Fatalf("%s left a gesture of %s", method.Name, tool.Name)
			}
		}
	}
	if commands < 15 {
		t.Errorf("only %d commands were found", commands)
	}
}

// Whatever the user does, and whenever results come back, the disk ends up with the mask that each frame last had on screen.
func TestTheSavedMaskIsTheLastOneOnScreen(t *testing.T) {
	seeds, steps := uint64(4), 1500
	if testing.Short() {
		seeds, steps = 1, 400
	}
	for seed := range seeds {
		useAtRandom(t, rand.New(rand.NewPCG(seed, 4)), steps)
	}
}

func useAtRandom(t *testing.T, random *rand.Rand, steps int) {
	folder := apptest.Study(t)
	apptest.Cine(t, filepath.Join(folder, "cine.dcm"), 5)
	d := drive(t, folder)
	d.SetLabel(annotation.Label{ID: 2, Name: "cyst", Color: "#112233"})
	pointer := func() Pointer {
		return Pointer{At: r2.Vec{X: 120 + 50*random.NormFloat64(), Y: 100 + 45*random.NormFloat64()}, Reach: 10, Secondary: random.IntN(5) == 0}
	}
	press, move, number := func() { d.Press(pointer()) }, func() { d.Move(pointer()) }, func() int { return 1 + random.IntN(3) }
	deliver := func() {
		if !d.Idle() {
			(<-d.loop)()
		}
	}
	actions := []func(){
		d.Leave, d.Undo, d.Redo, d.Cancel, d.Accept, d.Save, d.Replay, d.StartFromOutline, d.Play, d.Pause, d.NextLesion, d.ClearCalipers, d.SaveConsensus, d.TogglePin,
		func() { d.SetTool(tools[random.IntN(len(tools))]) },
		func() { d.SetTool(tools[random.IntN(10)]) },
		func() { d.SetTool(ContourTool) },
		func() { d.Select(random.IntN(4)) },
		func() { d.StepFrames(random.IntN(5) - 2) },
		func() { d.Apply(edit.Operations()[random.IntN(6)]) },
		func() { d.Conclude(annotation.States()[1+random.IntN(3)]) },
		func() { d.ChooseLabel(number()) },
		func() { d.Relabel(number(), number()) },
		func() { d.LockLesion(number(), random.IntN(4) == 0) },
		func() { d.DeleteLesion(number()) },
		func() { d.tune(func(c *Contour) { c.Params.Alpha = 20 + 400*random.Float64() }) },
		func() {
			d.tune(func(c *Contour) {
				c.ShowEdges, c.ShowGrid, c.On = random.IntN(2) == 0, random.IntN(8) == 0, pipeline.Pictures()[random.IntN(2)]
			})
		},
		func() {
			d.SetLook(pipeline.Look{Comparison: viewer.Comparisons()[random.IntN(7)], Style: pipeline.MaskStyles()[random.IntN(2)], Levels: viewer.FullLevels})
		},
	}
	actions = slices.Concat(actions, slices.Repeat([]func(){press, move, move, d.Release, deliver, deliver, deliver}, 6))

	lastSeen, view := map[frameID]annotation.Layers{}, image.NewRGBA(image.Rect(0, 0, 120, 100))
	look := func() {
		d.Panes()
		d.ContourStatus()
		if d.Overlay().Draw(view, viewer.Camera{Zoom: 0.5}, 1); d.shown == nil {
			return
		}
		lastSeen[d.frameID()] = d.onScreen()
	}
	for range steps {
		actions[random.IntN(len(actions))]()
		// An undo may be of another frame, which it then shows.
		for look(); d.shown == nil || !d.Playing() && d.frameIndex != d.FrameIndex(); look() {
			deliver()
		}
	}
	apptest.Check(t, d.Close())

	checked := 0
	for _, c := range d.Study().Cases {
		stored, err := d.loader.library.Store.Load(c, apptest.Size)
		apptest.Check(t, err)
		for index, f := range stored.Frames {
			if checked++; !f.Layers.Equal(lastSeen[frameID{c.Path, index}]) {
				t.Errorf("frame %d of %s differs on the disk", index, c.Name)
			}
			if !reflect.DeepEqual(edit.LesionsOf(f, apptest.Size).All, f.Lesions) {
				t.Errorf("the lesions of frame %d of %s do not add up to its mask", index, c.Name)
			}
		}
	}
	if checked < 2 {
		t.Errorf("only %d frames were edited", checked)
	}
}
