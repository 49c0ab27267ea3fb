package synthesis

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/synthesis"
	"sonolens/inference"
	"sonolens/inference/synth/heart/hearttest"
	"sonolens/inference/synth/tee"
	"sonolens/ui/control"
)

// rig is a host whose UI goroutine is the test's own, and whose user confirms every form.
type rig struct {
	*Workspace
	queue          chan func()
	folder, opened string
	answers        map[string]string // by a field's label
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{queue: make(chan func(), 100), folder: t.TempDir()}
	window := test.NewTempApp(t).NewWindow("")
	r.Workspace = New(Host{
		Do:        func(f func()) { r.queue <- f },
		AskFolder: func(chosen func(string)) { chosen(r.folder) },
		AskFile:   func(chosen func(string)) { chosen(filepath.Join(r.folder, "file")) },
		AskForm: func(title, verb string, _ *control.Entry, items []*widget.FormItem, confirmed func()) {
			for _, item := range items {
				if answer, ok := r.answers[item.Text]; ok {
					item.Widget.(*control.Entry).SetText(answer)
				}
			}
			confirmed()
		},
		FolderField: func() (*control.Entry, *widget.FormItem) {
			entry := control.NewEntry("")
			entry.SetText(r.folder)
			return entry, widget.NewFormItem("Folder", entry)
		},
		Model:     func() inference.Options { return inference.Options{} },
		OpenStudy: func(folder string) { r.opened = folder },
	})
	t.Cleanup(r.Close)
	window.SetContent(r.Content())
	window.Resize(fyne.NewSize(1280, 620))
	r.Shown()
	r.drain()
	return r
}

// drain runs the background's updates until it has no more, and counts them.
func (r *rig) drain() (updates int) {
	for r.working.Wait(); len(r.queue) > 0; r.working.Wait() {
		(<-r.queue)()
		updates++
	}
	return updates
}

func pixels(p *pane) []byte { return p.image.Image.(*image.RGBA).Pix }

func TestADragDrawsOnlyItsFirstAndLastScene(t *testing.T) {
	r := newRig(t)
	before := pixels(r.pictures.labels)
	for step := range 20 {
		r.panel.angles[tee.Tilt].Slider.SetValue(float64(step + 1))
		r.panel.modes[0].Slider.SetValue(float64(step) / 10)
	}
	if drawn := r.drain(); drawn != 2 {
		t.Errorf("%d scenes were drawn", drawn)
	}
	want, err := new(synthesis.Previewer).Draw(r.scene)
	if err != nil || r.scene.Params[tee.Tilt] != 20 || !bytes.Equal(pixels(r.pictures.synthetic), want.Synthetic.Pix) || bytes.Equal(pixels(r.pictures.labels), before) {
		t.Error("the last scene is not on show:", err)
	}
	test.Tap(r.panel.reset)
	if r.drain(); !bytes.Equal(pixels(r.pictures.labels), before) {
		t.Error("Reset does not bring the first labels back")
	}
}

func TestWhatCannotBeOpenedOrShownIsSaid(t *testing.T) {
	r := newRig(t)
	schematic := r.scene.Hearts
	test.Tap(r.panel.hearts.open)
	if r.drain(); r.scene.Hearts != schematic || !strings.Contains(r.dataSet.message.Text, "holds no atlas") {
		t.Errorf("an empty folder gives %q", r.dataSet.message.Text)
	}
	if err := os.WriteFile(filepath.Join(r.folder, "blocks.vtk"), hearttest.VTK(hearttest.Blocks(), hearttest.Format{}), 0o600); err != nil {
		t.Fatal(err)
	}
	test.Tap(r.panel.hearts.open)
	r.panel.view.SetSelected("ME bicaval")
	if r.drain(); !strings.Contains(r.pictures.note.Text, "lacks tag 16") || r.pictures.labels.image.Visible() || r.panel.modes[0].Content.Visible() {
		t.Errorf("a heart without veins gives %q", r.pictures.note.Text)
	}
	test.Tap(r.panel.hearts.clear)
	if r.drain(); !strings.Contains(r.pictures.note.Text, "schematic") || !r.pictures.labels.image.Visible() {
		t.Errorf("back at the schematic heart: %q", r.pictures.note.Text)
	}
}

func TestADataSetCanBeCancelledMadeAndOpened(t *testing.T) {
	r := newRig(t)
	r.answers = map[string]string{"Images per view": "100000", tee.ConeAngle.Describe().Usage: "61"}
	r.panel.askRanges()
	test.Tap(r.dataSet.generate)
	if !r.panel.hearts.open.Disabled() {
		t.Error("the hearts can be changed during a run")
	}
	test.Tap(r.dataSet.generate)
	if r.drain(); !strings.HasPrefix(r.dataSet.message.Text, "Cancelled") || r.dataSet.open.Visible() {
		t.Errorf("cancelling gives %q", r.dataSet.message.Text)
	}
	r.answers["Images per view"] = "2"
	test.Tap(r.dataSet.generate)
	r.drain()
	test.Tap(r.dataSet.open)
	index, err := os.ReadFile(filepath.Join(r.opened, synthesis.IndexFile))
	if err != nil || strings.Count(string(index), ",speckle,") != 2 || strings.Count(string(index), ",61,") != 2 {
		t.Errorf("%s, %v:\n%s", r.dataSet.message.Text, err, index)
	}
}
