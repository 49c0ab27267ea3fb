package evaluation

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"sonolens/app/evaluate"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/segmenter"
)

// rig is a host whose UI goroutine is the test's own.
type rig struct {
	*Workspace
	t       *testing.T
	window  fyne.Window
	queue   chan func()
	open    *study.Study
	sliders segmenter.Params
	opened  []int
	loaded  chan struct{} // the model loads, and fails, once this is closed
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{t: t, queue: make(chan func(), 100), sliders: segmenter.DefaultParams(), loaded: make(chan struct{})}
	r.window = test.NewTempApp(t).NewWindow("")
	r.Workspace = New(Host{
		Window:   r.window,
		Do:       func(f func()) { r.queue <- f },
		Study:    func() *study.Study { return r.open },
		Params:   func() segmenter.Params { return r.sliders },
		OpenCase: func(index int) { r.opened = append(r.opened, index) },
		Translator: func(ctx context.Context) (*inference.Translator, error) {
			select {
			case <-r.loaded:
				return nil, errors.New("no runtime")
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		},
	})
	t.Cleanup(r.Close)
	r.window.SetContent(r.Content())
	r.window.Resize(fyne.NewSize(1280, 680))
	return r
}

// until runs queued updates until done is true.
func (r *rig) until(done func() bool) {
	r.t.Helper()
	for !done() {
		select {
		case update := <-r.queue:
			update()
		case <-time.After(time.Minute):
			r.t.Fatal("no update came")
		}
	}
}

// drain waits for the background and runs what it queued.
func (r *rig) drain() {
	r.background.working.Wait()
	r.until(func() bool { return len(r.queue) == 0 })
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
	var err error
	if r.open, err = study.Open(root); err != nil {
		r.t.Fatal(err)
	}
	r.Shown()
}

func evaluated(t *testing.T) *rig {
	t.Helper()
	r := newRig(t)
	r.openDisks(map[string]float64{"test/a": 20, "test/b": 8, "test/untraced": 9, "train/c": 20})
	close(r.loaded)
	test.Tap(r.run)
	r.until(func() bool { return r.results.report != nil })
	return r
}

func TestEmptyStatesSayWhatToDo(t *testing.T) {
	r := newRig(t)
	r.Run()
	if r.hint.Text != hintNoStudy || !r.run.Disabled() || !r.save.Disabled() {
		t.Errorf("with no study: %q", r.hint.Text)
	}
	if r.openDisks(map[string]float64{"untraced": 9}); r.hint.Text != hintNoMasks || !r.run.Disabled() {
		t.Errorf("with no masks: %q", r.hint.Text)
	}
	if r.openDisks(map[string]float64{"a": 9}); r.hint.Text != hintReady || r.run.Disabled() {
		t.Errorf("with masks: %q", r.hint.Text)
	}
}

func TestResultsListTheWorstCaseFirstAndAClickOpensIt(t *testing.T) {
	r := evaluated(t)
	if !strings.Contains(r.results.warning.Text, "no runtime") || r.hint.Visible() || r.progress.Visible() {
		t.Errorf("warning %q", r.results.warning.Text)
	}
	cases := r.results.cases
	if len(cases.lines) != 4 || cases.lines[1][0] != "test/b.png" || cases.lines[3][3] != "no mask" {
		t.Fatalf("cases: %q", cases.lines)
	}
	for range 2 {
		test.TapAt(cases, fyne.NewPos(20, 1.7*newCell(fyne.TextStyle{}).MinSize().Height))
	}
	if len(r.opened) != 2 || r.open.Cases[r.opened[0]].Name != "test/b.png" || r.window.Canvas().Focused() != nil {
		t.Errorf("opened %v, and the focus is on %T", r.opened, r.window.Canvas().Focused())
	}
	r.results.against.SetSelectedIndex(int(evaluate.Resegmented))
	if headings := r.results.table.lines[0]; len(headings) != 4 || headings[3] != evaluate.Blank.Title() {
		t.Errorf("against the re-segmented scan: %q", headings)
	}
	if size := r.Content().MinSize(); size.Width > 1200 || size.Height > 560 {
		t.Errorf("it needs %v, too much for a 1280×720 window", size)
	}
}

func TestViolinsAreDrawnForTheScreensPixels(t *testing.T) {
	r := evaluated(t)
	violins := r.results.violins
	for _, scale := range []float32{1, 2} {
		r.window.Canvas().(test.WindowlessCanvas).SetScale(scale)
		r.window.Canvas().Capture()
		if !violins.drawing {
			t.Fatal("painting should leave the drawing to the background")
		}
		r.drain()
		if got, want := violins.picture.Bounds().Dx(), int(scale*violins.raster.Size().Width); got != want {
			t.Errorf("at scale %v the violins are %d pixels wide, want %d", scale, got, want)
		}
	}
}

func TestChoicesReachTheRun(t *testing.T) {
	r := evaluated(t)
	r.sliders.Alpha = 250
	if r.Shown(); r.status.Text != "" {
		t.Errorf("the sliders do not count under the paper's settings, but the status is %q", r.status.Text)
	}
	r.settings.SetSelected(sliderSettings)
	r.split.SetSelected(evaluate.AllSplits)
	if !strings.Contains(r.status.Text, "Run again") {
		t.Errorf("status %q", r.status.Text)
	}
	r.Run()
	r.drain()
	if got := r.results.report; got.Protocol.Params.Alpha != 250 || got.Protocol.Size != 0 || len(got.Cases) != 4 || r.status.Text != "" {
		t.Errorf("%s; status %q", got.Statement(), r.status.Text)
	}
}

func TestAStoppedRunLeavesNoResults(t *testing.T) {
	r := newRig(t)
	r.openDisks(map[string]float64{"a": 20})
	test.Tap(r.run) // it returns although the model is still loading
	if r.run.Text != "Cancel" || !r.progress.Visible() {
		t.Fatal("the run does not show")
	}
	test.Tap(r.run)
	if r.drain(); r.results.report != nil || r.run.Text != "Run" {
		t.Error("a cancelled run showed results")
	}

	close(r.loaded)
	r.Run()
	r.background.working.Wait() // its result is queued
	r.openDisks(map[string]float64{"b": 20})
	if r.drain(); r.results.report != nil {
		t.Error("the last study's results were shown for the new one")
	}

	r.Run()
	r.Close()
	if r.drain(); r.results.report != nil {
		t.Error("results were shown after Close")
	}
}

func TestSavingAsksBeforeReplacing(t *testing.T) {
	r, folder := evaluated(t), t.TempDir()
	r.saveAskingFirst(r.results.report.Result, folder)
	r.drain()
	if _, err := os.Stat(filepath.Join(folder, "figure5.pdf")); err != nil || !strings.Contains(r.status.Text, folder) {
		t.Fatalf("%v; status %q", err, r.status.Text)
	}
	r.saveAskingFirst(r.results.report.Result, folder)
	if r.saving || r.window.Canvas().Overlays().Top() == nil {
		t.Error("the earlier results were replaced without asking")
	}
}
