package training

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"sonolens/app"
	"sonolens/app/apptest"
	"sonolens/app/models"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/train"
)

// rig is a host whose UI goroutine is the test's own.
type rig struct {
	*Workspace
	apptest.Loop
	window fyne.Window
	used   string
}

func newRig(t *testing.T, open *study.Study) *rig {
	r := &rig{Loop: apptest.NewLoop(), window: test.NewTempApp(t).NewWindow("")}
	r.Workspace = New(Host{
		Window: r.window, Do: r.Post, UseModel: func(path string) { r.used = path },
		Study: func() *study.Study { return open }, Flush: func() error { return nil },
	})
	t.Cleanup(r.Close)
	r.window.SetContent(r.Content())
	r.window.Resize(fyne.NewSize(1280, 640))
	r.Shown()
	return r
}

func (r *rig) idle() bool { return r.stop == nil }

func TestARunIsStoppedResumedLaterAndKept(t *testing.T) {
	open, err := study.Open(apptest.Study(t))
	apptest.Check(t, err)
	t.Setenv(app.HomeVariable, t.TempDir())
	r := newRig(t, open)
	r.form.kind.SetSelected(kindTitles[train.UNet])
	r.form.chosen.Settings.Size = 64
	r.form.name.SetText("Mine")
	r.form.steps.SetText("16")
	test.Tap(r.start)
	// Two checkpoints, because a gallery that is on its latest one moves on with the run.
	r.Until(t, func() bool { return r.saved() > 2 || r.idle() })
	test.Tap(r.start)
	r.Until(t, r.idle)
	stoppedAt := r.saved()
	if stoppedAt == 0 || r.start.Text != "Resume" || !r.form.steps.Disabled() {
		t.Fatalf("stopped at %d, offers %q and says %q", stoppedAt, r.start.Text, r.notice.Text)
	}

	later := newRig(t, nil)
	later.openRun(filepath.Join(runsFolder(), "mine"))
	later.Until(t, func() bool { return len(later.gallery.samples) > 0 })
	if later.saved() != stoppedAt || later.form.scans.Text != open.Root || len(later.history.Figure(1).Series) != 2 {
		t.Fatalf("reopened at %d on %q", later.saved(), later.form.scans.Text)
	}
	later.gallery.list.Select(0)
	test.Tap(later.start)
	later.Until(t, later.idle)
	if !later.finished() || !later.start.Disabled() {
		t.Fatalf("ended at %d and says %q", later.saved(), later.notice.Text)
	}
	later.window.Canvas().Capture()

	test.Tap(later.gallery.use)
	later.Until(t, func() bool { return later.used != "" })
	if want := (models.Entry{Name: "mine-2", Kind: inference.Assists, Path: later.used}); !slices.Contains(models.List(), want) {
		t.Errorf("the models are %v, want the first checkpoint among them", models.List())
	}
}

func TestARunThatCannotBeginGivesTheFormBack(t *testing.T) {
	t.Setenv(app.HomeVariable, t.TempDir())
	r := newRig(t, nil)
	for _, c := range []struct{ steps, scans, want string }{
		{"many", "", "whole number"}, {"10", "", "no folder of scans"}, {"10", t.TempDir(), "no folder of target pictures"},
	} {
		r.form.steps.SetText(c.steps)
		r.form.scans.SetText(c.scans)
		test.Tap(r.start)
		r.Until(t, r.idle)
		if !strings.Contains(r.notice.Text, c.want) || r.start.Text != "Start" || r.form.scans.Disabled() || r.form.scans.Text != c.scans {
			t.Errorf("says %q and offers %q, want %q", r.notice.Text, r.start.Text, c.want)
		}
	}
}
