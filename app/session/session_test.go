package session

import (
	"bytes"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/inference/onnxtest"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
	"sonolens/viewer/scan"
)

// driver is a session with the test as its window.
type driver struct {
	*Session
	tb   testing.TB
	loop apptest.Loop
}

func driveWith(tb testing.TB, model string, paths ...string) *driver {
	tb.Helper()
	d := &driver{tb: tb, loop: apptest.NewLoop()}
	d.Session = New(inference.Options{Model: model, Device: inference.CPU}, d.loop.Post, func(Change) {})
	tb.Cleanup(func() { apptest.Check(tb, d.Close()) })
	if len(paths) == 0 {
		d.Resume()
	} else {
		d.Open(paths...)
	}
	d.settle()
	return d
}

func drive(tb testing.TB, paths ...string) *driver {
	return driveWith(tb, onnxtest.Negative(tb), paths...)
}

func (d *driver) settle() { d.loop.Until(d.tb, d.Idle) }

func (d *driver) dragWith(secondary bool, points ...image.Point) {
	for i, point := range points {
		if pointer := (Pointer{At: mask.Centre(point), Reach: 4, Secondary: secondary}); i == 0 {
			d.Press(pointer)
		} else {
			d.Move(pointer)
		}
	}
	d.Release()
}

func (d *driver) drag(points ...image.Point) { d.dragWith(false, points...) }

func (d *driver) tune(change func(*Contour)) {
	contour := d.Contour()
	change(&contour)
	d.SetContour(contour)
}

// testParams has a blur that suits the small, noisy test scans.
func testParams() segmenter.Params {
	params := segmenter.DefaultParams()
	params.Sigma, params.Threshold = 2.5, 0.6
	return params
}

func (d *driver) clickLesion(seed image.Point) {
	d.tune(func(c *Contour) { c.Method, c.Params = outline.MorphGAC, testParams() })
	d.drag(seed)
}

func TestClickTuneAcceptAndReopen(t *testing.T) {
	folder := apptest.Study(t)
	_, truth, seed := apptest.First(t, folder)
	d := drive(t, folder)
	if panes := d.Panes(); len(panes) != 2 || panes[1].Picture == nil || !panes[1].Synthetic || panes[0].Caption != "Simulated scan" {
		t.Fatalf("panes = %+v", panes)
	}
	d.clickLesion(seed)
	d.settle()
	contour := d.Preview()
	if scores, _ := d.Scores(); scores.Dice < 0.85 || scores.Dice != apptest.Dice(t, truth, contour) {
		t.Fatalf("scores = %+v", scores)
	}
	if !d.Mask().Equal(truth) || d.Review().State != annotation.ToDo {
		t.Error("the preview changed the case")
	}
	for iterations := range 30 { // only the last of a burst counts
		d.tune(func(c *Contour) { c.Params.Iterations = 32 - iterations })
	}
	d.Accept(false) // before that contour is ready
	d.settle()
	small := d.Mask()
	if small.Area() > 300 || small.Empty() || d.Preview() != nil {
		t.Fatalf("after 3 iterations the mask has %d pixels", small.Area())
	}
	event := d.shown.doc.Record().History[0]
	if c := event.Contour; c.Params.Iterations != 3 || c.Seeds[0].Pixel() != seed || len(c.ModelSHA256) != 64 {
		t.Errorf("provenance = %+v", c)
	}
	d.Step(1)
	d.settle()
	apptest.Check(t, d.Close())

	d = drive(t)
	if d.Index() != 1 {
		t.Errorf("it resumed at case %d", d.Index())
	}
	d.Step(-1)
	if d.settle(); !d.Mask().Equal(small) || d.Summary(0).State != annotation.InProgress {
		t.Error("the accepted mask did not come back")
	}
	if _, now, _ := apptest.First(t, folder); !now.Equal(truth) {
		t.Error("the mask that came with the scan was changed")
	}
}

func TestSeedsAreDraggedAndRemoved(t *testing.T) {
	d := drive(t, apptest.Study(t))
	d.drag(image.Pt(30, 30))
	d.drag(image.Pt(90, 90))
	d.drag(image.Pt(31, 32), image.Pt(-20, 50))
	d.dragWith(true, image.Pt(91, 90))
	if d.settle(); !slices.Equal(d.prompt().Positive, []image.Point{{0, 50}}) {
		t.Errorf("prompt = %v", d.prompt())
	}
	if d.Cancel(); d.Preview() != nil || d.hasStart() {
		t.Error("Cancel left the contour")
	}
}

func TestTheAssistantTakesClicksAndBoxesAndASliderRefinesIt(t *testing.T) {
	folder := apptest.Study(t)
	_, truth, seed := apptest.First(t, folder)
	d := drive(t, folder)
	box := truth.Bounds()
	for _, points := range [][]image.Point{{box.Min, box.Max}, {seed}} {
		d.Cancel()
		d.drag(points...)
		if d.settle(); apptest.Dice(t, truth, d.Preview()) < 0.8 || d.event.Contour != nil || (d.event.Prompt.Box != nil) != (len(points) == 2) {
			t.Fatalf("%v gave Dice %.2f by %s", points, apptest.Dice(t, truth, d.Preview()), d.CommandLine())
		}
	}
	unwanted := image.Pt(box.Max.X-8, seed.Y)
	d.dragWith(true, unwanted)
	if d.settle(); d.Preview().At(unwanted.X, unwanted.Y) || !d.Preview().At(seed.X, seed.Y) {
		t.Error("the clicks were not honoured")
	}
	d.Undo()
	d.settle()
	answer := d.Preview()
	d.tune(func(c *Contour) { c.Params.Balloon, c.Params.Threshold, c.Params.Iterations = -1, 0, 4 })
	if d.settle(); d.Preview().Area() >= answer.Area() || !strings.Contains(d.CommandLine(), "--method assist+gac") {
		t.Errorf("deflating took %d pixels to %d by %s", answer.Area(), d.Preview().Area(), d.CommandLine())
	}
}

func TestOnlyChoosingAMethodChangesTheIterations(t *testing.T) {
	d := drive(t, apptest.Study(t))
	d.SetContour(d.Contour().WithMethod(outline.Refined))
	refining := d.Contour().Params
	d.tune(func(c *Contour) { c.Method, c.Params = outline.MorphGAC, refining }) // as a sweep's cell does
	if refining.Iterations != outline.Refined.Iterations() || d.Contour().Params != refining {
		t.Errorf("%+v became %+v", refining, d.Contour().Params)
	}
}

func TestToolsEditTheMask(t *testing.T) {
	folder := apptest.Study(t)
	apptest.DropMasks(t, folder)
	d := drive(t, folder)
	d.SetBrushRadius(3)
	for _, step := range []struct {
		tool    *Tool
		act     func()
		set     []image.Point
		cleared []image.Point
	}{
		{PolygonTool, func() {
			for _, corner := range []image.Point{{20, 20}, {80, 20}, {80, 80}, {20, 80}, {21, 21}} {
				d.drag(corner)
			}
		}, []image.Point{{50, 50}}, []image.Point{{90, 50}}},
		{LassoTool, func() { d.dragWith(true, image.Pt(40, 40), image.Pt(60, 40), image.Pt(50, 60)) }, []image.Point{{30, 30}}, []image.Point{{50, 45}}},
		{BrushTool, func() { d.drag(image.Pt(100, 100), image.Pt(200, 100)) }, []image.Point{{150, 102}}, []image.Point{{150, 105}}},
		{EraserTool, func() { d.drag(image.Pt(150, 90), image.Pt(150, 110)) }, []image.Point{{140, 100}}, []image.Point{{150, 100}}},
		{PushTool, func() { d.drag(image.Pt(90, 70), image.Pt(70, 70)) }, nil, []image.Point{{75, 70}}},
		{PushTool, func() { d.drag(image.Pt(70, 30), image.Pt(90, 30)) }, []image.Point{{88, 30}}, nil},
		{PullTool, func() { d.drag(image.Pt(50, 80), image.Pt(50, 88)) }, []image.Point{{50, 86}}, nil},
		{BrushTool, func() { d.Apply(edit.FillHoles); d.Apply(edit.KeepLargest) }, []image.Point{{50, 45}}, []image.Point{{140, 100}}},
		{BrushTool, d.Undo, []image.Point{{140, 100}}, nil},
		{BrushTool, func() {
			d.Press(Pointer{At: r2.Vec{X: 10, Y: 150}})
			d.Cancel()
			d.Release()
		}, nil, []image.Point{{10, 150}}},
	} {
		d.SetTool(step.tool)
		step.act()
		for want, points := range map[bool][]image.Point{true: step.set, false: step.cleared} {
			for _, p := range points {
				if d.Mask().At(p.X, p.Y) != want {
					t.Fatalf("after %s, pixel %v is not %v", step.tool.Name, p, want)
				}
			}
		}
	}
	d.SetLabel(annotation.Label{ID: 2, Name: "node", Color: "#112233"})
	if d.drag(image.Pt(30, 30)); !d.layers()[2].At(30, 30) || d.layers()[1].At(30, 30) {
		t.Error("the second label did not take the pixel")
	}
}

func TestSnapMovesOnlyTheBrushedStretch(t *testing.T) {
	folder := apptest.Study(t)
	_, truth, _ := apptest.First(t, folder)
	d := drive(t, folder)
	for range 4 {
		d.Apply(edit.Grow)
	}
	loose, bounds := d.Mask(), truth.Bounds()
	d.SetTool(SnapTool)
	d.SetBrushRadius(10)
	d.drag(image.Pt(bounds.Min.X+12, bounds.Min.Y), image.Pt(bounds.Max.X-12, bounds.Min.Y))
	d.settle()
	top, bottom := image.Rect(bounds.Min.X+15, 0, bounds.Max.X-15, bounds.Min.Y+10), image.Rect(0, bounds.Min.Y+12, apptest.Size.X, apptest.Size.Y)
	before, after := apptest.Dice(t, truth.Crop(top), loose.Crop(top)), apptest.Dice(t, truth.Crop(top), d.Mask().Crop(top))
	if after < before+0.05 || !d.Mask().Crop(bottom).Equal(loose.Crop(bottom)) {
		t.Errorf("the stretch's Dice went from %.2f to %.2f, or the rest moved", before, after)
	}
}

func TestCarryFollowsTheLesionAndSparesHandEdits(t *testing.T) {
	path := filepath.Join(apptest.Study(t), "cine", "IM_0001")
	truths := apptest.Cine(t, path, 10)
	d := drive(t, path)
	d.ShowFrame(4)
	d.settle()
	d.commit(truths[4].Grow(1), annotation.Event{})
	d.ShowFrame(0)
	d.settle()
	d.commit(truths[0], annotation.Event{})
	d.CarryTo(9)
	d.settle()
	frames := d.shown.doc.Record().Frames
	if d.FrameIndex() != 9 || !frames[4].Layers[1].Equal(truths[4].Grow(1)) {
		t.Fatalf("at frame %d; %s", d.FrameIndex(), d.Notice())
	}
	if carried, copied := apptest.Dice(t, truths[9], d.Mask()), apptest.Dice(t, truths[9], truths[4]); carried < 0.88 || carried <= copied {
		t.Errorf("Dice %.2f when carried, %.2f when copied", carried, copied)
	}
	d.Undo()
	if d.settle(); d.FrameIndex() != 0 || len(d.shown.doc.Record().Frames) != 2 {
		t.Error("the carry was not undone in one step")
	}
}

func TestCinePlaysWithItsTranslationAndMeasuresInMillimetres(t *testing.T) {
	path := filepath.Join(apptest.Study(t), "cine.dcm")
	apptest.Cine(t, path, 8)
	d := drive(t, path)
	d.Play()
	d.loop.Until(t, func() bool { return d.FrameIndex() > 3 })
	d.Pause()
	d.settle()
	for i, value := range d.Panes()[0].Picture.Pix {
		if i%4 != 3 && d.Panes()[1].Picture.Pix[i] != 255-value && value > 0 {
			t.Fatal("the translation is not of the frame on screen")
		}
	}
	d.SetTool(CaliperTool)
	d.drag(image.Pt(10, 10), image.Pt(40, 50))
	length := func() string { return d.marks().Overlay(pipeline.Filled).Lines[0].Label }
	if length() != "10.0 mm" {
		t.Errorf("the caliper reads %s", length())
	}
	d.SetTool(CalibrateTool)
	d.drag(image.Pt(0, 0), image.Pt(100, 0))
	if d.SetScale(10 / d.Calibrating()); length() != "5.0 mm" {
		t.Errorf("after calibrating it reads %s", length())
	}
}

func TestExportsShowOnlyTheScanAreaWithMarksFilled(t *testing.T) {
	folder := apptest.Study(t)
	source, _, _ := apptest.First(t, folder)
	original, _ := os.ReadFile(source)
	d := drive(t, folder)
	d.SetTool(AreaTool)
	d.drag(image.Pt(20, 30), image.Pt(220, 150))
	d.settle()
	unmarked := d.Input().Prepared
	d.SetTool(FillTool)
	d.drag(image.Pt(40, 50), image.Pt(60, 50))
	if d.settle(); bytes.Equal(unmarked.RGBA().Pix, d.Input().Prepared.RGBA().Pix) || d.translation.Picture.Values(image.Pt(5, 5))[0] != 0 {
		t.Error("the marks were not filled in, or the surround was translated")
	}
	view := filepath.Join(t.TempDir(), "view.png")
	d.ExportView(view)
	d.settle()
	file, err := scan.Open(view)
	apptest.Check(t, err)
	if _ = file.Close(); file.Size != image.Pt(400, 120) || !strings.Contains(file.Synthetic, "translated") {
		t.Errorf("the view is %v and marked %q", file.Size, file.Synthetic)
	}
	d.ExportMask(source)
	d.settle()
	if now, _ := os.ReadFile(source); !bytes.Equal(now, original) || !strings.Contains(d.Notice(), "never written to") {
		t.Errorf("saving over the scan: %q", d.Notice())
	}
}

func TestPrelabelThenOneKeyForEachCase(t *testing.T) {
	folder := apptest.Study(t)
	apptest.DropMasks(t, folder)
	d := driveWith(t, inference.DefaultModel, folder)
	d.SetTool(BrushTool)
	d.drag(image.Pt(5, 5))
	byHand := d.Mask()
	d.Prelabel(false)
	d.settle()
	if !d.Mask().Equal(byHand) || d.Summary(2).Frames[0].Origin != annotation.ModelLabelled {
		t.Fatalf("%s; %s", d.Message(), d.Notice())
	}
	d.Conclude(annotation.Flagged)
	d.settle()
	d.Conclude(annotation.Done)
	if d.settle(); d.Index() != 2 || d.Mask().Empty() || d.CountIn(annotation.Done) != 1 {
		t.Errorf("at case %d with %d done", d.Index(), d.CountIn(annotation.Done))
	}
	if d.SetFilter(edit.Filter{Text: "BENIGN", State: new(annotation.Flagged)}); len(d.Listed()) != 1 || d.Listed()[0] != 0 {
		t.Errorf("listed %v", d.Listed())
	}
}

func TestBadModelAndBadFileLeaveTheRestWorking(t *testing.T) {
	folder := apptest.Study(t)
	_, truth, seed := apptest.First(t, folder)
	apptest.Check(t, os.WriteFile(filepath.Join(folder, "a cut.png"), []byte("\x89PNG\r\n\x1a\n"), 0o666))
	d := driveWith(t, "absent.onnx", folder)
	d.SetAssistant("absent.onnx")
	if text := d.Panes()[0].Absence; !strings.Contains(text, "a cut.png") {
		t.Errorf("the pane says %q", text)
	}
	d.Step(1)
	d.settle()
	d.tune(func(c *Contour) { c.Params = testParams() })
	d.drag(seed)
	if d.settle(); !strings.Contains(d.Panes()[1].Absence, "absent.onnx") || apptest.Dice(t, truth, d.Preview()) < 0.85 {
		t.Errorf("the pane says %q", d.Panes()[1].Absence)
	}
}

func TestASecondWindowSaysThatItIsReadOnly(t *testing.T) {
	folder := apptest.Study(t)
	drive(t, folder)
	second := drive(t, folder)
	if second.Apply(edit.Clear); second.Mask().Empty() || !strings.Contains(second.Notice(), "another window") {
		t.Errorf("notice = %q", second.Notice())
	}
}

// Whatever the user does, and whenever results come back, nothing crashes and the disk ends up with what was shown.
func TestRandomUseLosesNothing(t *testing.T) {
	folder := apptest.Study(t)
	apptest.Cine(t, filepath.Join(folder, "cine.dcm"), 5)
	d, random := drive(t, folder), rand.New(rand.NewPCG(4, 4))
	tools := []*Tool{SeedTool, SeedTool, BrushTool, EraserTool, PolygonTool, LassoTool, PushTool, PullTool, SnapTool, CaliperTool, LevelsTool, AreaTool, FillTool, CalibrateTool}
	pointer := func() Pointer {
		return Pointer{At: r2.Vec{X: 300*random.Float64() - 30, Y: 260*random.Float64() - 30}, Reach: 20, Secondary: random.IntN(5) == 0}
	}
	press, move := func() { d.Press(pointer()) }, func() { d.Move(pointer()) }
	actions := []func(){
		press, press, press, move, move, move, d.Release, d.Release, d.Leave, d.Undo, d.Redo, d.Cancel, d.Save, d.Replay, d.RefineMask, d.Play, d.Pause,
		d.ClearCalipers, d.UseConsensus, d.settle, d.settle,
		func() { d.SetTool(tools[random.IntN(len(tools))]) },
		func() { d.Accept(random.IntN(2) == 0) },
		func() { d.Select(random.IntN(4)) },
		func() { d.StepFrames(random.IntN(5) - 2) },
		func() { d.CarryTo(random.IntN(5)) },
		func() { d.Apply(edit.Operations()[random.IntN(5)]) },
		func() { d.Conclude(annotation.InProgress) },
		func() {
			d.tune(func(c *Contour) {
				c.ShowEdges, c.On, c.Method = random.IntN(2) == 0, pipeline.Pictures()[random.IntN(2)], outline.Methods(outline.InInspect)[random.IntN(3)]
			})
		},
		func() {
			d.SetLook(pipeline.Look{Comparison: viewer.Comparisons()[random.IntN(7)], Style: pipeline.MaskStyles()[random.IntN(4)], Levels: viewer.FullLevels})
		},
		func() {
			if len(d.loop) > 0 {
				(<-d.loop)()
			}
		},
	}
	view, steps := image.NewRGBA(image.Rect(0, 0, 120, 100)), 4000
	if testing.Short() {
		steps = 400
	}
	for range steps {
		actions[random.IntN(len(actions))]()
		d.Panes()
		d.Overlay().Draw(view, viewer.Camera{Zoom: 0.5}, 1)
		d.Scores()
		d.ContourStatus()
	}
	d.Pause()
	d.Cancel()
	d.Cancel()
	d.settle()
	if apptest.Check(t, d.Flush()); d.SaveState() != "Saved" {
		t.Fatalf("after all that, the status is %q", d.SaveState())
	}
	for _, c := range d.Study().Cases {
		shown := d.loader.library.Open(c, apptest.Size).Record()
		stored, err := d.loader.library.Store.Load(c, apptest.Size)
		apptest.Check(t, err)
		if len(stored.Frames) != len(shown.Frames) || len(stored.History) != len(shown.History) {
			t.Fatalf("%s has %d frames and %d events on the disk", c.Name, len(stored.Frames), len(stored.History))
		}
		for index, f := range shown.Frames {
			if !stored.Frames[index].Layers.Equal(f.Layers) {
				t.Errorf("frame %d of %s differs on the disk", index, c.Name)
			}
		}
	}
}
