package evaluation

import (
	"context"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/evaluate"
	"sonolens/ui/control"
)

// runner runs one job at a time, and shows its progress or the last message.
type runner struct {
	background *control.Background
	changed    func()
	cancel     context.CancelFunc // nil unless a job is running
	following  bool               // the job was started by a change of the settings

	progress *widget.ProgressBar
	status   *widget.Label
	content  *fyne.Container
}

// newRunner calls changed when a job starts or ends.
func newRunner(background *control.Background, changed func()) *runner {
	r := &runner{background: background, changed: changed, progress: widget.NewProgressBar(), status: control.NewLine()}
	r.progress.TextFormatter = func() string { return "" } // it would be dark on dark
	r.progress.Hide()
	r.content = container.NewBorder(nil, nil, nil, control.Width(160, r.progress), r.status)
	return r
}

func (r *runner) busy() bool { return r.cancel != nil }

// start runs work in place of any job in progress, and then the function that it returns, on the UI goroutine.
func (r *runner) start(job evaluate.Job, following bool, work func(context.Context, evaluate.Job) (then func(), err error)) {
	if r.busy() {
		r.cancel()
	}
	ctx, cancel := context.WithCancel(r.background.Context())
	r.cancel, r.following = cancel, following
	show := control.Newest(ctx, r.background, func(count [2]int) {
		r.progress.Max = float64(count[1])
		r.progress.SetValue(float64(count[0]))
		r.say(widget.MediumImportance, fmt.Sprintf("%d of %d cases", count[0], count[1]))
	})
	job.Progress = func(done, total int) { show([2]int{done, total}) }
	r.progress.SetValue(0)
	r.progress.Show()
	r.say(widget.MediumImportance, "Starting…")
	r.changed()

	r.background.Start(ctx, func() func() {
		then, err := work(ctx, job)
		return func() {
			if r.stop(""); err != nil {
				r.say(widget.DangerImportance, err.Error())
				return
			}
			then()
			r.changed()
		}
	})
}

// stop ends the job, if there is one, and shows a message.
func (r *runner) stop(message string) {
	if r.busy() {
		r.cancel()
	}
	r.cancel = nil
	r.progress.Hide()
	r.say(widget.MediumImportance, message)
	r.changed()
}

func (r *runner) say(importance widget.Importance, message string) {
	r.status.Importance = importance
	control.SetText(r.status, message)
}
