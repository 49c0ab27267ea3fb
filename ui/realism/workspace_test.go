package realism

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"sonolens/app/realism/imageset/settest"
	"sonolens/ui/workspace"
	"sonolens/ui/workspace/workspacetest"
)

type rig struct {
	*Workspace
	*workspacetest.Window
}

func newRig(t *testing.T) rig {
	clinic, made := settest.Set{Name: "clinic", Count: 12, Noise: 60}.Write(t), settest.Set{Name: "made", Count: 8, Noise: 20}.Write(t)
	window := workspacetest.New(t)
	window.Open(clinic)
	r := rig{New(window.Host), window}
	r.Show(r.Workspace)
	r.sets.synthetic.SetText(made + "\n\n")
	return r
}

// run presses a task's button, and returns its message once it has ended.
func (r rig) run(task *workspace.Task) string {
	test.Tap(task.Button)
	r.Settle()
	return task.Message()
}

func TestDistancesAreShownAndBadFieldsNamed(t *testing.T) {
	r := newRig(t)
	if message := r.run(r.distances.task); message != "" || r.distances.report.tables[0].Lines[1][0] != "made" {
		t.Fatal(message)
	}
	if rows := len(r.distances.examples.Objects); rows != 2 {
		t.Errorf("%d sets show their pictures", rows)
	}
	r.sets.exclude.SetText("p9..p1")
	if message := r.run(r.distances.task); !strings.Contains(message, "range of patients") || len(r.distances.report.tables) > 0 {
		t.Error(message)
	}
	for i := range r.tabs.Items {
		if r.tabs.SelectIndex(i); r.Content().MinSize().Width > 1280 || r.Content().MinSize().Height > 620 {
			t.Errorf("page %d needs %v", i, r.Content().MinSize())
		}
	}
}

func TestAQuizIsBuiltTakenByKeyboardAndScored(t *testing.T) {
	r := newRig(t)
	r.quiz.realCount.SetText("2")
	r.quiz.each.SetText("1")
	if message := r.run(r.quiz.task); message != "" {
		t.Fatal(message)
	}
	r.quiz.participant.SetText("Al")
	test.Tap(r.quiz.take)
	r.Until(t, r.sitting.Visible)
	for _, key := range []fyne.KeyName{fyne.KeyS, fyne.KeyEnd, fyne.KeyLeft, fyne.KeyS, fyne.KeyLeft, fyne.KeyR, fyne.KeyR, fyne.KeyR, fyne.KeyEscape} {
		r.host.Window.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: key})
	}
	test.Tap(r.quiz.showResults)
	r.Until(t, func() bool { return r.quiz.report.statement.Text != "" })
	if got := strings.Join(r.quiz.report.tables[0].Lines[1][2:6], " "); got != "2 0 1 0" || r.sitting.Visible() {
		t.Errorf("the counts are %s", got)
	}
}

func TestAStudyIsStoppedFinishedAndItsUNetKept(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains")
	}
	r := newRig(t)
	p := r.augmentation
	p.design.Size, p.design.Batch = 64, 1
	p.shares.SetText("0%")
	p.steps.SetText("1")
	test.Tap(p.task.Button)
	if message := r.run(p.task); message != "" || p.result != nil {
		t.Fatalf("it did not stop quietly: %s", message)
	}
	if message := r.run(p.task); message != "" || len(p.report.tables) != 2 || len(p.unets.Options) != 3 {
		t.Fatal(message)
	}
	test.Tap(p.use)
	r.Until(t, func() bool { return r.UsedModel != "" })
}
