package session

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/inference"
	"sonolens/inference/onnxtest"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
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

func (d *driver) growContour(seed image.Point) {
	d.SetTool(ContourTool)
	d.tune(func(c *Contour) { c.Params = testParams() })
	d.drag(seed)
}

func (d *driver) setMask(m *mask.Mask, origin annotation.Origin) {
	apptest.Check(d.tb, d.shown.doc.SetLayers(annotation.Layers{1: m}, origin, annotation.Event{Frame: d.FrameIndex()}))
	d.update(func() {})
}

func TestClickTuneAndReopen(t *testing.T) {
	folder := apptest.Study(t)
	_, truth, seed := apptest.First(t, folder)
	d := drive(t, folder)
	if panes := d.Panes(); len(panes) != 2 || panes[1].Picture == nil || !panes[1].Synthetic || panes[0].Caption != "Synthetic scan" {
		t.Fatalf("panes = %+v", panes)
	}
	d.growContour(seed)
	d.settle()
	contour := d.Mask()
	if scores, _ := d.Scores(); scores.Dice < 0.85 || scores.Dice == 1 || scores.Dice != apptest.Dice(t, truth, contour) {
		t.Fatalf("scores = %+v", scores)
	}
	for iterations := range 30 {
		if d.tune(func(c *Contour) { c.Params.Iterations = 32 - iterations }); iterations%7 == 0 {
			d.settle()
		}
	}
	d.settle()
	small := d.Mask()
	if status, worrying := d.ContourStatus(); small.Area() > 300 || small.Empty() || !worrying || !strings.Contains(status, "still growing") {
		t.Fatalf("after 3 iterations the mask has %d pixels: %s", small.Area(), status)
	}
	history := d.shown.doc.Record().History
	if c := history[len(history)-1].Contour; len(history) != 2 || c.Params.Iterations != 3 || c.Seeds[0].Pixel() != seed || len(c.ModelSHA256) != 64 {
		t.Errorf("%d events, the last with %+v", len(history), c)
	}
	if d.Undo(); !d.Mask().Equal(contour) {
		t.Error("the tuning was not undone in one step")
	}
	d.Redo()
	if d.Origin() != annotation.ModelLabelled || d.Review().State != annotation.ToDo {
		t.Error("trying settings replaced the mask that came with the scan")
	}
	d.Accept()
	d.Step(1)
	d.settle()
	apptest.Check(t, d.Close())

	d = drive(t)
	if d.Index() != 1 {
		t.Errorf("it resumed at case %d", d.Index())
	}
	d.Step(-1)
	if d.settle(); !d.Mask().Equal(small) || d.Summary(0).State != annotation.InProgress {
		t.Error("the mask did not come back")
	}
	d.SetTool(ContourTool)
	d.SelectLesion(1)
	d.tune(func(c *Contour) { c.Params = testParams() })
	if d.settle(); !d.Mask().Equal(contour) {
		t.Error("the stored seed could not be tuned again")
	}
	d.Revert()
	if _, now, _ := apptest.First(t, folder); !now.Equal(truth) || !d.Mask().Equal(truth) {
		t.Error("the mask that came with the scan was changed, or did not come back")
	}
}

func TestSeedsAreDraggedAndRemoved(t *testing.T) {
	folder := apptest.Study(t)
	apptest.DropMasks(t, folder)
	d := drive(t, folder)
	d.growContour(image.Pt(30, 30))
	d.drag(image.Pt(40, 45)) // before the first has been answered
	d.drag(image.Pt(31, 32), image.Pt(-20, 50))
	d.dragWith(true, image.Pt(41, 45))
	if d.settle(); d.LesionCount() != 1 || !slices.Equal(promptOf(d.lesions.All[0].Source).Positive, []image.Point{{0, 50}}) {
		t.Fatalf("lesions = %+v", d.lesions.All)
	}
	if d.dragWith(true, image.Pt(0, 50)); d.LesionCount() != 0 {
		t.Error("the lesion outlasted its last seed")
	}
}

func TestTheAssistantTakesClicksAndBoxesAndNoSliderMovesItsLesion(t *testing.T) {
	folder := apptest.Study(t)
	_, truth, seed := apptest.First(t, folder)
	apptest.DropMasks(t, folder)
	d := drive(t, folder)
	box := truth.Bounds()
	for _, points := range [][]image.Point{{box.Min, box.Max}, {seed}} {
		d.Undo()
		d.drag(points...)
		if d.settle(); d.LesionCount() != 1 || apptest.Dice(t, truth, d.Mask()) < 0.8 || strings.Contains(d.CommandLine(), "--box") != (len(points) == 2) {
			t.Fatalf("%v gave Dice %.2f by %s", points, apptest.Dice(t, truth, d.Mask()), d.CommandLine())
		}
	}
	answer, unwanted := d.Mask(), image.Pt(box.Max.X-8, seed.Y)
	d.dragWith(true, unwanted)
	if d.settle(); d.Mask().At(unwanted.X, unwanted.Y) || !d.Mask().At(seed.X, seed.Y) {
		t.Error("the clicks were not honoured")
	}
	d.Undo()
	d.SetTool(ContourTool)
	d.tune(func(c *Contour) {
		c.Params = testParams().With(segmenter.Balloon, -1).With(segmenter.Threshold, 0).With(segmenter.Iterations, 4)
	})
	if d.settle(); !d.Mask().Equal(answer) || d.Tunable() {
		t.Error("a slider changed the assistant's lesion")
	}
	d.StartFromOutline()
	if d.settle(); d.Mask().Area() >= answer.Area() || !d.Tunable() {
		t.Errorf("deflating took %d pixels to %d", answer.Area(), d.Mask().Area())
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
		{BrushTool, func() { d.Accept(); d.Apply(edit.FillHoles); d.Apply(edit.KeepLargest) }, []image.Point{{50, 45}}, []image.Point{{140, 100}}},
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
	d.setMask(truths[4].Grow(1), annotation.ByHand)
	d.ShowFrame(0)
	d.settle()
	d.setMask(truths[0], annotation.ByHand)
	d.CarryTo(9)
	d.settle()
	frames := d.shown.doc.Record().Frames
	if d.FrameIndex() != 9 || !frames[4].Layers[1].Equal(truths[4].Grow(1)) {
		t.Fatalf("at frame %d; %s", d.FrameIndex(), d.Notice())
	}
	if carried, copied := apptest.Dice(t, truths[9], d.Mask()), apptest.Dice(t, truths[9], truths[4]); carried < 0.88 || carried <= copied {
		t.Errorf("Dice %.2f when carried, %.2f when copied", carried, copied)
	}
	if d.Conclude(annotation.Done); d.Review().State == annotation.Done || !strings.Contains(d.Message(), "not seen: 7") {
		t.Errorf("finishing says %q", d.Message())
	}
	d.ToggleAreas()
	if d.settle(); len(d.Areas()) != 10 || d.Areas()[9].Pixels != d.Mask().Area() || d.AreaPlot() == nil {
		t.Errorf("areas: %v", d.Areas())
	}
	d.Undo()
	if d.settle(); d.FrameIndex() != 0 || len(d.shown.doc.Record().Frames) != 2 || len(d.Areas()) != 2 {
		t.Error("the carry was not undone in one step")
	}
}

func TestALostObjectIsANoticeAndItsFrameIsShown(t *testing.T) {
	path := filepath.Join(apptest.Study(t), "cine.dcm")
	truths := apptest.Cine(t, path, 20)
	d := drive(t, path)
	atEdge := mask.New(truths[0].W, truths[0].H)
	atEdge.Disk(mask.Centre(image.Pt(20, atEdge.H/3)), 16, true) // the picture slides left by 2 pixels a frame
	d.setMask(atEdge, annotation.ByHand)
	d.CarryTo(19)
	d.settle()
	if at := d.FrameIndex(); at < 5 || at > 10 || !d.Mask().Empty() || !strings.Contains(d.Notice(), fmt.Sprintf("lost at frame %d: it has left", at+1)) {
		t.Errorf("at frame %d: %s", at, d.Notice())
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
	length := func() string { return d.Measurements()[0] }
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
	const banner = 38 // it says that this model cannot be assessed
	if _ = file.Close(); file.Size != image.Pt(400, 120+banner) || !strings.Contains(file.Synthetic, "translated") {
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
	d.drag(seed)
	if d.settle(); !strings.Contains(d.Notice(), "Contour tool") {
		t.Errorf("a click says %q", d.Notice())
	}
	d.growContour(seed)
	if d.settle(); !strings.Contains(d.Panes()[1].Absence, "absent.onnx") || !d.OnTrial() || apptest.Dice(t, truth, d.Mask()) < 0.85 {
		t.Errorf("the pane says %q", d.Panes()[1].Absence)
	}
}

func TestTheWindowSaysOnceThatADriverCrashed(t *testing.T) {
	crashes := t.TempDir()
	host, _ := os.Hostname()
	apptest.Check(t, output.Write(filepath.Join(crashes, host, "CUDA-0-A.crashed"), output.Bytes(nil)))
	inference.WatchDrivers(crashes, func(string) {})
	defer inference.WatchDrivers(os.DevNull, func(string) {})
	d := drive(t, apptest.Study(t))
	d.SetModel(inference.Options{Device: inference.Auto})
	if d.settle(); !strings.Contains(d.Notice(), "Run on the GPU") {
		t.Errorf("notice = %q", d.Notice())
	}
	if d.Dismiss(); d.Notice() != "" {
		t.Errorf("once it is read, notice = %q", d.Notice())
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
