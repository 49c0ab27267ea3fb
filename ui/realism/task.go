package realism

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"sonolens/ui/control"
)

// task is a page's long job: the button that starts and stops it, its progress, and its messages.
type task struct {
	w        *Workspace
	verb     string
	cancel   context.CancelFunc // nil unless it is running
	warnings []string

	button  *widget.Button
	meter   *control.Meter
	notice  *widget.Label
	content *fyne.Container
}

// work runs off the UI goroutine, and returns what to do on it.
type work func(context.Context, reporter) (then func(), err error)

// reporter is how work speaks, from any goroutine.
type reporter struct {
	warn     func(message string)
	progress func(status)
}

type status struct {
	text  string
	share float64
}

// newTask calls prepare at each start, to read the form.
func newTask(w *Workspace, verb, hint string, prepare func(*reader) work) *task {
	t := &task{w: w, verb: verb, meter: control.NewMeter(), notice: control.NewParagraph("")}
	t.button = widget.NewButton("", func() {
		if t.cancel != nil {
			t.cancel()
			return
		}
		var form reader
		if job := prepare(&form); !t.failed(form.err) && !t.failed(w.host.Flush()) {
			t.start(job)
		}
	})
	t.content = container.NewVBox(t.meter.Content, t.notice)
	t.meter.Display(hint, 0)
	t.say(widget.MediumImportance, "")
	t.showButton()
	return t
}

func (t *task) start(job work) {
	background := t.w.background
	ctx, cancel := context.WithCancel(background.Context())
	t.cancel, t.warnings = cancel, nil
	t.say(widget.MediumImportance, "")
	t.meter.Display("Reading the images…", 0)
	t.showButton()
	r := reporter{
		warn:     func(message string) { t.w.host.Do(func() { t.warn(message) }) },
		progress: seldom(control.Newest(ctx, background, func(s status) { t.meter.Display(s.text, s.share) })),
	}
	background.Start(background.Context(), func() func() {
		then, err := job(ctx, r)
		return func() {
			stopped := ctx.Err() != nil
			cancel()
			t.cancel = nil
			t.showButton()
			if t.meter.Display("Stopped", 0); err == nil {
				then()
			} else if !stopped {
				t.failed(err)
			}
		}
	})
}

// seldom passes on a status only now and then, or at the end, because each one repaints the window.
func seldom(show func(status)) func(status) {
	const every = 500 * time.Millisecond
	var shown atomic.Int64
	return func(s status) {
		if s.share == 1 || time.Since(time.Unix(0, shown.Load())) > every {
			shown.Store(time.Now().UnixNano())
			show(s)
		}
	}
}

// aside runs a short job beside the task, and shows its failure.
func (t *task) aside(job func() (then func(), err error)) {
	t.say(widget.MediumImportance, "")
	t.w.background.Start(t.w.background.Context(), func() func() {
		then, err := job()
		return func() {
			if !t.failed(err) {
				then()
			}
		}
	})
}

func (t *task) showButton() {
	t.button.Text, t.button.Icon, t.button.Importance = t.verb, theme.MediaPlayIcon(), widget.HighImportance
	if t.cancel != nil {
		t.button.Text, t.button.Icon, t.button.Importance = "Stop", theme.MediaStopIcon(), widget.MediumImportance
	}
	t.button.Refresh()
}

func (t *task) say(importance widget.Importance, text string) {
	t.notice.Importance = importance
	t.notice.SetText(text)
	control.SetVisible(t.content, t.notice, text != "")
}

func (t *task) warn(message string) {
	text := message
	if t.warnings = append(t.warnings, message); len(t.warnings) > 1 {
		text = fmt.Sprintf("%s (and %d more warnings)", t.warnings[0], len(t.warnings)-1)
	}
	t.say(widget.WarningImportance, text)
}

// failed shows an error, if there is one.
func (t *task) failed(err error) bool {
	if err != nil {
		t.say(widget.DangerImportance, err.Error())
	}
	return err != nil
}
