package synthesis

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2/test"

	"sonolens/app/synthesis"
	"sonolens/inference/synth/heart/hearttest"
	"sonolens/inference/synth/tee"
	"sonolens/ui/workspace/workspacetest"
)

type rig struct {
	*Workspace
	*workspacetest.Window
}

func newRig(t *testing.T) rig {
	window := workspacetest.New(t)
	r := rig{New(window.Host), window}
	r.Show(r.Workspace)
	return r
}

func pixels(p *pane) []byte { return p.image.Image.(*image.RGBA).Pix }

func TestADragDrawsOnlyItsFirstAndLastScene(t *testing.T) {
	r := newRig(t)
	before := pixels(r.pictures.labels)
	for step := range 20 {
		r.panel.angles[tee.Tilt].Slider.SetValue(float64(step + 1))
		r.panel.modes[0].Slider.SetValue(float64(step) / 10)
	}
	drawn := -1
	r.Until(t, func() bool {
		drawn++
		return r.Workers.Idle()
	})
	if drawn != 2 {
		t.Errorf("%d scenes were drawn", drawn)
	}
	want, err := new(synthesis.Previewer).Draw(r.scene)
	if err != nil || r.scene.Params[tee.Tilt] != 20 || !bytes.Equal(pixels(r.pictures.synthetic), want.Synthetic.Pix) || bytes.Equal(pixels(r.pictures.labels), before) {
		t.Error("the last scene is not on show:", err)
	}
	test.Tap(r.panel.reset)
	if r.Settle(); !bytes.Equal(pixels(r.pictures.labels), before) {
		t.Error("Reset does not bring the first labels back")
	}
}

func TestPlayShowsACineUntilThePhaseIsSet(t *testing.T) {
	r := newRig(t)
	diastole := pixels(r.pictures.labels)
	test.Tap(r.panel.beat.play)
	r.Until(t, func() bool { return r.scene.Frame >= 5 })
	r.panel.beat.phase.Slider.SetValue(1)
	if r.Settle(); r.scene.Frames != 0 || r.panel.beat.moment.Text != "End-systole" || bytes.Equal(pixels(r.pictures.labels), diastole) {
		t.Errorf("%d frames are playing, at %q", r.scene.Frames, r.panel.beat.moment.Text)
	}
	r.Answers = map[string]string{"Images per view": "1", "Frames (more than 1 for cines)": "3"}
	test.Tap(r.dataSet.task.Button)
	if r.Settle(); !strings.Contains(r.dataSet.task.Status(), "cines of 3 frames") {
		t.Error(r.dataSet.task.Status(), r.dataSet.task.Message())
	}
}

func TestWhatCannotBeOpenedOrShownIsSaid(t *testing.T) {
	r := newRig(t)
	schematic := r.scene.Hearts
	test.Tap(r.panel.hearts.open)
	if r.Settle(); r.scene.Hearts != schematic || !strings.Contains(r.dataSet.task.Message(), "holds no atlas") {
		t.Errorf("an empty folder gives %q", r.dataSet.task.Message())
	}
	if err := os.WriteFile(filepath.Join(r.Path, "blocks.vtk"), hearttest.VTK(hearttest.Blocks(), hearttest.Format{}), 0o600); err != nil {
		t.Fatal(err)
	}
	test.Tap(r.panel.hearts.open)
	r.panel.view.SetSelected("ME bicaval")
	if r.Settle(); !strings.Contains(r.pictures.note.Text, "lacks tag 16") || r.pictures.labels.image.Visible() || r.panel.modes[0].Content.Visible() {
		t.Errorf("a heart without veins gives %q", r.pictures.note.Text)
	}
	test.Tap(r.panel.hearts.clear)
	if r.Settle(); !strings.Contains(r.pictures.note.Text, "schematic") || !r.pictures.labels.image.Visible() {
		t.Errorf("back at the schematic heart: %q", r.pictures.note.Text)
	}
}

func TestADataSetCanBeCancelledMadeAndOpened(t *testing.T) {
	r := newRig(t)
	r.Answers = map[string]string{"Images per view": "100000", tee.ConeAngle.Describe().Usage: "61"}
	r.panel.askRanges(0, tee.Noise)
	test.Tap(r.dataSet.task.Button)
	if !r.panel.hearts.open.Disabled() {
		t.Error("the hearts can be changed during a run")
	}
	test.Tap(r.dataSet.task.Button)
	if r.Settle(); !strings.HasPrefix(r.dataSet.task.Status(), "Stopped") || r.dataSet.open.Visible() {
		t.Errorf("cancelling gives %q", r.dataSet.task.Message())
	}
	r.Answers["Images per view"] = "2"
	test.Tap(r.dataSet.task.Button)
	r.Settle()
	test.Tap(r.dataSet.open)
	r.Settle()
	index, err := os.ReadFile(filepath.Join(r.Session.Study().Root, synthesis.IndexFile))
	if err != nil || strings.Count(string(index), ",echo,") != 2 || strings.Count(string(index), ",61,") != 2 {
		t.Errorf("%s, %v:\n%s", r.dataSet.task.Message(), err, index)
	}
}
