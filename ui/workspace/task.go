package workspace

import (
	"context"
	"errors"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/app/background"
	"sonolens/ui/control"
)

// Work runs away from the window's goroutine. Unless it fails, then is called on that goroutine.
type Work func(ctx context.Context, r Reporter) (then func(), err error)

// Reporter is how work speaks, from any goroutine.
type Reporter struct {
	*background.Reporter
	task *Task
}

// Warn shows the first warning of a run, and counts the rest.
func (r Reporter) Warn(message string) { r.Post(func() { r.task.warn(message) }) }

// Task is the widget of a long job: the button that starts and stops it, its progress, and its messages.
type Task struct {
	Button  *widget.Button
	Content *fyne.Container // the meter over the message
	// Stopped is what the meter says after the user has stopped the job.
	Stopped string
	// OnChanged, if set, is called when a job starts or ends.
	OnChanged func()
	// OnEnded, if set, is called first when a job ends, however it ends.
	OnEnded func()

	host      Host
	job       *background.Task
	verb      string
	following bool // the job began by itself, so the button does not stop it
	warnings  []string
	meter     *control.Meter
	message   *widget.Label
}

// NewTask has a button with a verb on it, which calls start. hint is shown until then.
func NewTask(host Host, verb, hint string, start func()) *Task {
	t := &Task{Stopped: "Stopped", host: host, verb: verb, meter: control.NewMeter(), message: control.NewParagraph("")}
	t.job = host.Workers.NewTask(t.showProgress)
	t.Button = widget.NewButton("", func() {
		if t.stoppable() {
			t.job.Stop()
			t.Say(widget.MediumImportance, "Stopping…")
		} else {
			start()
		}
	})
	t.Content = container.NewVBox(t.meter.Content, t.message)
	t.Display(hint, 0)
	t.clearMessage()
	t.showButton()
	return t
}

// Running reports whether a job is in progress.
func (t *Task) Running() bool { return t.job.Running() }

// Following reports whether the job in progress was begun by Follow.
func (t *Task) Following() bool { return t.Running() && t.following }

func (t *Task) stoppable() bool { return t.Running() && !t.following }

// Start runs work in place of any job in progress, once the session's edits are on the disk, where it may read them.
// text is shown until it reports progress.
func (t *Task) Start(text string, work Work) {
	if err := t.host.Session.Flush(); err != nil {
		work = func(context.Context, Reporter) (func(), error) { return nil, err }
	}
	t.clearMessage()
	t.run(text, work, false)
}

// Follow is Start for a job that keeps up with a setting. The last message stays meanwhile, so that the page holds still.
func (t *Task) Follow(text string, work Work) { t.run(text, work, true) }

func (t *Task) run(text string, work Work, following bool) {
	t.following, t.warnings = following, nil
	t.job.Start(text, func(ctx context.Context, r *background.Reporter) func() {
		then, err := work(ctx, Reporter{r, t})
		return func() { t.end(then, err) }
	})
	t.changed()
}

func (t *Task) end(then func(), err error) {
	t.showWarnings()
	switch {
	case err == nil:
		t.Display("Done", 0)
	case errors.Is(err, context.Canceled):
		t.Display(t.Stopped, 0)
	default:
		t.Display("Failed", 0)
	}
	if t.OnEnded != nil {
		t.OnEnded()
	}
	if !errors.Is(err, context.Canceled) && !t.Failed(err) {
		then()
	}
	t.changed()
}

// Reset drops the job in progress and the last message, and shows a hint.
func (t *Task) Reset(hint string) {
	t.job.Drop()
	t.Display(hint, 0)
	t.clearMessage()
	t.changed()
}

// Aside runs a short job beside the task's own, and shows its failure.
func (t *Task) Aside(work func(context.Context) (then func(), err error)) {
	t.host.Workers.Go(func(ctx context.Context) func() {
		then, err := work(ctx)
		return func() {
			if !t.Failed(err) {
				then()
			}
		}
	})
}

// SetVerb changes what the button says while nothing runs.
func (t *Task) SetVerb(verb string) {
	t.verb = verb
	t.showButton()
}

// Display puts a text on the meter, which is filled to a share from 0 to 1.
func (t *Task) Display(text string, share float64) { t.meter.Display(text, share) }

// Status is the text on the meter.
func (t *Task) Status() string { return t.meter.Text() }

// Message is the text under the meter, if any.
func (t *Task) Message() string { return t.message.Text }

// Say shows a message under the meter, or none if it is empty.
func (t *Task) Say(importance widget.Importance, text string) {
	t.message.Importance = importance
	t.message.SetText(text)
	control.SetVisible(t.Content, t.message, text != "")
}

// Failed shows an error, and reports whether there was one.
func (t *Task) Failed(err error) bool {
	if err != nil {
		t.Say(widget.DangerImportance, err.Error())
	}
	return err != nil
}

func (t *Task) clearMessage() { t.Say(widget.MediumImportance, "") }

func (t *Task) warn(message string) {
	t.warnings = append(t.warnings, message)
	t.showWarnings()
}

func (t *Task) showWarnings() {
	switch len(t.warnings) {
	case 0:
		t.clearMessage()
	case 1:
		t.Say(widget.WarningImportance, t.warnings[0])
	default:
		t.Say(widget.WarningImportance, fmt.Sprintf("%s (and %d more warnings)", t.warnings[0], len(t.warnings)-1))
	}
}

func (t *Task) showProgress() {
	if progress := t.job.Progress(); t.Running() {
		t.Display(progress.Text, progress.Share)
	}
}

func (t *Task) changed() {
	t.showButton()
	if t.OnChanged != nil {
		t.OnChanged()
	}
}

func (t *Task) showButton() {
	text, icon, importance := t.verb, theme.MediaPlayIcon(), widget.HighImportance
	if t.stoppable() {
		text, icon, importance = "Stop", theme.MediaStopIcon(), widget.MediumImportance
	}
	if t.Button.Text != text {
		t.Button.Text, t.Button.Icon, t.Button.Importance = text, icon, importance
		t.Button.Refresh()
	}
}
