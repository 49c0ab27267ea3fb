package evaluation

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/theme"

	"sonolens/app/annotation"
	"sonolens/app/apptest"
	"sonolens/app/evaluate"
	"sonolens/app/outline"
	"sonolens/app/preset"
	"sonolens/app/report"
	"sonolens/app/report/plots"
	"sonolens/segmenter"
	"sonolens/ui/control"
	"sonolens/ui/workspace/workspacetest"
)

type rig struct {
	*Workspace
	*workspacetest.Window
	t *testing.T
}

func newRig(t *testing.T) *rig {
	window := workspacetest.New(t)
	r := &rig{New(window.Host), window, t}
	r.Show(r.Workspace)
	return r
}

// inspected is the name of the case that Inspect shows.
func (r *rig) inspected() string { return r.study.Cases[r.Session.Index()].Name }

func pictureOf(view *control.Figure) image.Image {
	raster := test.WidgetRenderer(view).Objects()[0].(*fyne.Container).Objects[0].(*canvas.Raster)
	return raster.Generator(0, 0) // without a size it draws no new one
}

// paint draws the window and its figure.
func (r *rig) paint() {
	r.Settle()
	r.host.Window.Canvas().Capture()
	r.Settle()
}

// placeOf is where a point of a figure lies in the window.
func (r *rig) placeOf(view *control.Figure, label string) fyne.Position {
	r.t.Helper()
	i := slices.IndexFunc(view.Spots(), func(spot plots.Spot) bool { return strings.HasPrefix(spot.Label, label) })
	if i < 0 {
		r.t.Fatalf("no %q among %v", label, view.Spots())
	}
	middle, scale := view.Spots()[i].Area.Min.Add(view.Spots()[i].Area.Max).Div(2), r.host.Window.Canvas().Scale()
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(view).AddXY(float32(middle.X)/scale, float32(middle.Y)/scale)
}

// tapCase taps the first column in a line of the cases' table; line 0 has the headings.
func (r *rig) tapCase(line float32) {
	corner := fyne.CurrentApp().Driver().AbsolutePositionForObject(r.scores.cases)
	test.TapCanvas(r.host.Window.Canvas(), corner.AddXY(20, (line+0.4)*(r.scores.cases.CreateCell().MinSize().Height+theme.Padding())))
	r.Settle()
}

// openDisks opens a study of white disks with the given radii; each mask has radius 20.
func (r *rig) openDisks(radii map[string]float64) {
	r.t.Helper()
	root := r.t.TempDir()
	save := func(name string, radius float64) {
		var data bytes.Buffer
		path, disk := filepath.Join(root, name), segmenter.Disk(image.Pt(64, 64), image.Pt(32, 32), radius)
		err := errors.Join(png.Encode(&data, disk.Gray()), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data.Bytes(), 0o644))
		if err != nil {
			r.t.Fatal(err)
		}
	}
	for name, radius := range radii {
		save(name+".png", radius)
		if !strings.Contains(name, "untraced") {
			save(name+"_mask.png", 20)
		}
	}
	r.Open(root)
	r.Shown()
}

func opened(t *testing.T) *rig {
	t.Helper()
	r := newRig(t)
	r.openDisks(map[string]float64{"test/c": 20, "val/a": 20, "val/untraced": 9, "val/b": 8})
	return r
}

func evaluated(t *testing.T) *rig {
	t.Helper()
	r := opened(t)
	test.Tap(r.task.Button)
	r.paint()
	return r
}

func TestEmptyStatesSayWhatToDo(t *testing.T) {
	r := newRig(t)
	if r.Shown(); r.scores.hint.Text != hintNoStudy || !r.task.Button.Disabled() || !r.save.Disabled() {
		t.Errorf("with no study: %q", r.scores.hint.Text)
	}
	if r.openDisks(map[string]float64{"untraced": 9}); r.sweep.hint.Text != hintNoMasks || !r.task.Button.Disabled() {
		t.Errorf("with no masks: %q", r.sweep.hint.Text)
	}
	r.Settle()
	r.Session.SetReview(annotation.Review{State: annotation.Done})
	r.Settle()
	if r.Shown(); r.task.Button.Disabled() || r.settings.chosen.reference != r.host.Session.Annotator() {
		t.Errorf("with a finished case: %q, against %q", r.scores.hint.Text, r.settings.chosen.reference)
	}
	if r.openDisks(map[string]float64{"a": 9}); r.scores.hint.Text != hintScores || r.task.Button.Disabled() {
		t.Errorf("with masks: %q", r.scores.hint.Text)
	}
}

func TestTheWorstCaseIsFirstAndAClickOpensIt(t *testing.T) {
	r := evaluated(t)
	if !strings.Contains(r.task.Message(), "absent.onnx") || r.scores.hint.Visible() || r.task.Running() {
		t.Errorf("status %q", r.task.Message())
	}
	cases := r.scores.cases
	if len(cases.Lines()) != 4 || cases.Lines()[1][0] != "val/b.png" || cases.Lines()[3][1] != "no mask" {
		t.Fatalf("cases: %q", cases.Lines())
	}
	if r.tapCase(1); r.Inspected != 1 || r.inspected() != "val/b.png" || r.host.Window.Canvas().Focused() != nil {
		t.Errorf("opened %v, and the focus is on %T", r.inspected(), r.host.Window.Canvas().Focused())
	}
	r.Settle()
	scored, scores := r.Session.Scored(), r.scores.sheet.cases[0]
	if want := scores.Score(evaluate.Traced, r.scores.result.Protocol.Methods[0], evaluate.Dice); scored == nil || len(scored.Clicks) != 1 || apptest.Dice(t, r.Session.Mask(), scored.Mask) != want {
		t.Errorf("the case was scored %v, and shows %+v", want, scored)
	}
	for _, want := range []string{"val/a.png", "val/untraced.png"} {
		if r.tapCase(0); cases.Lines()[1][0] != want {
			t.Errorf("sorted by name: %q", cases.Lines())
		}
	}
	if size := r.Content().MinSize(); size.Width > 1280 || size.Height > 600 {
		t.Errorf("it needs %v, too much for a 1280×720 window", size)
	}
}

func TestInEveryPlotThePointerNamesACaseAndOpensIt(t *testing.T) {
	r := evaluated(t)
	figure := r.scores.figure
	for i, kind := range []plotKind{violins, histograms, paired, blandAltman} {
		scale := float32(1 + i%2)
		r.host.Window.Canvas().(test.WindowlessCanvas).SetScale(scale)
		r.scores.kind.SetSelected(string(kind))
		r.paint()
		if got, want := pictureOf(figure).Bounds().Dx(), scale*figure.Size().Width; float32(got) < want-1 {
			t.Errorf("%s at scale %v: %d pixels wide, want %v", kind, scale, got, want)
		}
		at := r.placeOf(figure, "val/b.png")
		if test.MoveMouse(r.host.Window.Canvas(), at); !strings.HasPrefix(figure.Tip(), "val/b.png") {
			t.Errorf("%s: the tip is %q", kind, figure.Tip())
		}
		if test.TapCanvas(r.host.Window.Canvas(), at); r.Inspected != i+1 || r.inspected() != "val/b.png" {
			t.Fatalf("%s: opened %v", kind, r.inspected())
		}
	}
}

func TestScoresFollowTheSlidersAndAreTestedAgainstAKeptRun(t *testing.T) {
	r := evaluated(t)
	test.Tap(r.scores.keep)
	for _, count := range []float64{50, 20, 2} {
		r.settings.sliders.Numbers[segmenter.Iterations].Slider.SetValue(count)
	}
	r.Settle()
	kept := r.scores.verdict.Lines()[3]
	if r.scores.result.Protocol.Params.Iterations != 2 || r.settings.params().Iterations != 2 || kept[0] != keptLabel || !strings.HasPrefix(kept[4], "-0.") {
		t.Errorf("%s\n%q", r.scores.result.Statement(), r.scores.verdict.Lines())
	}
	r.Session.UseParams(r.settings.params().With(segmenter.Alpha, 250)) // in Inspect
	r.Shown()
	if r.Settle(); r.scores.result.Protocol.Params.Alpha != 250 {
		t.Error("the scores did not follow the Inspect sliders")
	}
	r.settings.presets.Choice.SetSelected(preset.Paper().Name)
	if r.Settle(); r.scores.result.Protocol.Size != 256 || r.settings.params() != preset.Paper().Params {
		t.Errorf("with the paper's preset: %s", r.scores.result.Statement())
	}
}

func TestAClickOnTheHeatMapSetsTheSliders(t *testing.T) {
	r := opened(t)
	r.Session.Select(3)
	r.tabs.SelectIndex(1)
	r.settings.method.SetSelected(outline.Scan.Title())
	r.sweep.axes[0].values.SetText("10;20")
	if test.Tap(r.task.Button); !strings.Contains(r.task.Message(), `"10;20" is not a number`) {
		t.Errorf("status %q", r.task.Message())
	}
	r.sweep.axes[0].values.SetText("10,200")
	r.sweep.axes[1].values.SetText("1:3:3")
	for chosen, want := range map[scope]string{
		{}: "2 of 3 cases", {openCase: true}: "0 of 1 cases", {reportOn: "val"}: "is in both", {reportOn: "test"}: "On the held-out split test",
	} {
		r.sweep.scopes.SetSelected(chosen.String())
		test.Tap(r.task.Button)
		if r.Settle(); !strings.Contains(r.task.Status()+r.task.Message()+r.sweep.conclusion.Text, want) {
			t.Errorf("%s: %q, %q", chosen, r.task.Message(), r.sweep.conclusion.Text)
		}
	}
	r.paint()
	test.TapCanvas(r.host.Window.Canvas(), r.placeOf(r.sweep.figure, "alpha 200, sigma 3"))
	if r.settings.params().Alpha != 200 || r.settings.params().Sigma != 3 || r.save.Disabled() {
		t.Errorf("the sliders have %v", r.settings.params())
	}
}

func TestChoosingAFolderOfMasksScoresIt(t *testing.T) {
	r := evaluated(t)
	r.Path = filepath.Join(r.study.Root, "..", "theirs")
	if err := os.CopyFS(r.Path, os.DirFS(r.study.Root)); err != nil {
		t.Fatal(err)
	}
	r.settings.method.SetSelected(methodName(outline.Folder))
	if r.Settle(); !slices.Equal(r.scores.verdict.Lines()[1][:3], []string{outline.Folder.Title(), "2", "1.00"}) {
		t.Errorf("%q; status %q", r.scores.verdict.Lines(), r.task.Message())
	}
}

func TestAnotherStudyDropsTheRun(t *testing.T) {
	r := opened(t)
	test.Tap(r.task.Button)
	if r.task.Button.Text != "Stop" {
		t.Fatal("the run does not show")
	}
	r.openDisks(map[string]float64{"b": 20})
	if r.Settle(); r.scores.result != nil || r.task.Button.Text != "Run" {
		t.Error("the last study's results were shown for the new one")
	}
}

func TestASavedRunCanBeRepeated(t *testing.T) {
	r, folder := evaluated(t), t.TempDir()
	results, record := r.page().saved()
	if r.askToSave(results, record, folder); r.saving || r.host.Window.Canvas().Overlays().Top() == nil {
		t.Error("it saved without asking")
	}
	r.saveTo(results, folder, evaluate.ReportOptions{NoGallery: true})
	r.Settle()
	if page, err := os.ReadFile(filepath.Join(folder, "report.html")); err != nil || bytes.Contains(page, []byte("Gallery")) || !strings.Contains(r.task.Message(), folder) {
		t.Errorf("%v; status %q", err, r.task.Message())
	}
	r.Session.UseParams(r.settings.params().With(segmenter.Sigma, 5))
	r.repeat(folder)
	if r.Settle(); r.settings.params().Sigma != 1.5 || !strings.Contains(r.task.Message(), "are the same") {
		t.Errorf("the sliders have %v; status %q", r.settings.params(), r.task.Message())
	}
	r.tabs.SelectIndex(1)
	if r.repeat(folder); !strings.Contains(r.task.Message(), report.SweepFile) {
		t.Errorf("the folder has no sweep, but the status is %q", r.task.Message())
	}
}

func TestALabelIsChosenAndItsPlotSaved(t *testing.T) {
	r, root := newRig(t), t.TempDir()
	scan, labels := image.NewGray(image.Rect(0, 0, 64, 64)), image.NewGray(image.Rect(0, 0, 64, 64))
	for label, centre := range map[uint8]image.Point{1: {16, 16}, 2: {45, 45}} {
		for i, value := range segmenter.Disk(scan.Rect.Max, centre, 12).Gray().Pix {
			scan.Pix[i], labels.Pix[i] = scan.Pix[i]|value, labels.Pix[i]|value&label
		}
	}
	apptest.WritePNG(t, filepath.Join(root, "a.png"), scan)
	apptest.WritePNG(t, filepath.Join(root, "a_mask.png"), labels)
	r.Open(root)
	r.Shown()
	r.settings.method.SetSelected(outline.Scan.Title())
	test.Tap(r.task.Button)
	r.Settle()
	r.scores.label.SetSelected("label 2")
	r.Settle()
	r.Path, r.Answers = t.TempDir(), map[string]string{"Name": "dice.svg", "Width [mm]": "85"}
	test.Tap(r.plot)
	r.Settle()
	if drawn, err := os.ReadFile(filepath.Join(r.Path, "dice.svg")); err != nil || !bytes.Contains(drawn, []byte("Dice of label 2")) {
		t.Errorf("%v, or the plot is not of the label; status %q", err, r.task.Message())
	}
	r.settings.labels.SetText("all")
	r.settings.labels.OnSubmitted("all")
	if r.Settle(); len(r.scores.result.Labels()) > 0 || r.scores.labelBox.Visible() {
		t.Errorf("merged: %s", r.scores.result.Statement())
	}
}
