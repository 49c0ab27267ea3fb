package training

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2/test"

	"sonolens/app/apptest"
	"sonolens/app/models"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/train"
	"sonolens/inference/train/traintest"
	"sonolens/ui/workspace/workspacetest"
)

type rig struct {
	*Workspace
	*workspacetest.Window
}

func newRig(window *workspacetest.Window) rig {
	r := rig{New(window.Host), window}
	r.Show(r.Workspace)
	return r
}

func TestARunIsStoppedResumedLaterAndKept(t *testing.T) {
	folder, window := apptest.Study(t), workspacetest.New(t)
	window.Open(folder)
	r := newRig(window)
	r.form.kind.SetSelected(kindTitles[train.UNet])
	r.form.chosen.Settings.Size = 64
	r.form.name.SetText("Mine")
	r.form.steps.SetText("16")
	test.Tap(r.task.Button)
	// Two checkpoints, because a gallery that is on its latest one moves on with the run.
	r.Until(t, func() bool { return r.saved() > 2 || !r.task.Running() })
	test.Tap(r.task.Button)
	r.Settle()
	stoppedAt := r.saved()
	if stoppedAt == 0 || r.task.Button.Text != "Resume" || !r.form.steps.Disabled() {
		t.Fatalf("stopped at %d, offers %q and says %q", stoppedAt, r.task.Button.Text, r.task.Message())
	}

	later := newRig(window)
	later.openRun(filepath.Join(runsFolder(), "mine"))
	later.Until(t, func() bool { return len(later.gallery.samples) > 0 })
	if later.saved() != stoppedAt || later.form.scans.Text != folder || len(later.history.Figure(1).Series) != 2 {
		t.Fatalf("reopened at %d on %q", later.saved(), later.form.scans.Text)
	}
	later.gallery.list.Select(0)
	test.Tap(later.task.Button)
	later.Settle()
	if !later.finished() || !later.task.Button.Disabled() {
		t.Fatalf("ended at %d and says %q", later.saved(), later.task.Message())
	}
	window.Window.Canvas().Capture()

	test.Tap(later.gallery.use)
	later.Until(t, func() bool { return later.UsedModel != "" })
	if want := (models.Entry{Name: "mine-2", Kind: inference.Assists, Path: later.UsedModel}); !slices.Contains(models.List(), want) {
		t.Errorf("the models are %v, want the first checkpoint among them", models.List())
	}
}

func TestARunThatCannotBeginGivesTheFormBack(t *testing.T) {
	r := newRig(workspacetest.New(t))
	for _, c := range []struct{ steps, scans, want string }{
		{"many", "", "whole number"}, {"10", "", "no folder of scans"}, {"10", t.TempDir(), "no folder of target pictures"},
	} {
		r.form.steps.SetText(c.steps)
		r.form.scans.SetText(c.scans)
		test.Tap(r.task.Button)
		r.Settle()
		if !strings.Contains(r.task.Message(), c.want) || r.task.Button.Text != "Start" || r.form.scans.Disabled() || r.form.scans.Text != c.scans {
			t.Errorf("says %q and offers %q, want %q", r.task.Message(), r.task.Button.Text, c.want)
		}
	}
}

func TestSeveralStudiesAndAnEncoderAreValidatedOnScreen(t *testing.T) {
	withSplit := func() string {
		folder := apptest.Study(t)
		scans, err := study.Open(folder)
		apptest.Check(t, err)
		table := "file,split\n"
		for i, c := range scans.Cases {
			table += fmt.Sprintf("%s,%s\n", c.Name, []string{"train", "val"}[min(i, 1)])
		}
		apptest.Check(t, os.WriteFile(filepath.Join(folder, "split.csv"), []byte(table), 0o600))
		return folder
	}
	first, second := withSplit(), withSplit()
	weights := filepath.Join(t.TempDir(), "model.safetensors")
	apptest.Check(t, os.WriteFile(weights, traintest.Encoder(t), 0o600))

	r := newRig(workspacetest.New(t))
	r.form.kind.SetSelected(kindTitles[train.UNet])
	r.form.chosen.Settings.Size, r.form.chosen.Settings.Batch = 64, 2
	r.form.scans.SetText(first)
	r.form.moreScans.include(second)
	r.form.encoder.SetText(weights)
	r.form.blocks.SetText(strconv.Itoa(traintest.Blocks))
	r.form.frozen.SetText("1")
	r.form.steps.SetText("2")
	test.Tap(r.task.Button)
	r.Settle()
	lines := r.validation.table.Lines()
	if !r.finished() || len(lines) != 4 || lines[3][0] != "all" || r.gallery.best < 1 || !r.run.Settings.Encoder.Used() {
		t.Errorf("says %q and shows %v", r.task.Message(), lines)
	}
}
