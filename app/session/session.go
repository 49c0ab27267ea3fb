// Package session is the state behind the window: the open study, the case on
// screen, its contour and the tool in hand. It knows nothing of any toolkit.
//
// One goroutine owns a Session and calls all its methods. Slow work runs
// elsewhere on a snapshot, and its result comes back through the post function.
package session

import (
	"context"
	"fmt"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/inference"
)

// Change is a set of things that the window must show afresh.
type Change uint

// The changes.
const (
	StudyChanged    Change = 1 << iota // another study is open
	ListChanged                        // the listed cases, their states or their thumbnails
	CaseChanged                        // another case is current
	PictureChanged                     // what Panes returns
	OverlayChanged                     // what Overlay returns
	ControlsChanged                    // a setting, or a figure beside the pictures
	StatusChanged                      // messages, progress and the pointer's readout
	everything      = 1<<iota - 1
)

// Session is an open window's state.
type Session struct {
	workers workers
	notify  func(Change)

	message, notice string
	saveErr         error
	task            *Task

	studyState
	caseState
	translationState
	contourState
	toolState
	viewState
	trustState
}

// New returns a session with no study. post runs a function on the session's goroutine, and
// may be called from any. notify is called on that goroutine after each change.
func New(options inference.Options, post func(func()), notify func(Change)) *Session {
	s := &Session{notify: notify}
	s.workers.post = post
	s.workers.ctx, s.workers.stop = context.WithCancel(context.Background())
	for _, j := range []*job{&s.opening, &s.loading, &s.prefetching, &s.translating, &s.outlining, &s.comparing, &s.thumbnailing, &s.assessing} {
		j.workers = &s.workers
	}
	s.contour, s.look, s.tool, s.label, s.brushRadius = defaultContour(), pipeline.DefaultLook, SeedTool, 1, defaultBrushRadius
	s.loadTranslator(options)
	s.SetAssistant("")
	return s
}

// Idle reports whether all background work has come back. Timers, such as a playing cine's, do not count.
func (s *Session) Idle() bool { return s.workers.pending == 0 }

// Flush writes every edit now, and says why if it cannot.
func (s *Session) Flush() error {
	if s.loader == nil {
		return nil
	}
	s.finishDrawing()
	return s.loader.library.Flush()
}

// Close stops all work and saves what it can.
func (s *Session) Close() error {
	s.finishDrawing()
	s.workers.stop()
	s.workers.running.Wait()
	s.model.close()
	s.assistant.close()
	if s.reverse != nil {
		s.reverse.close()
	}
	if s.loader == nil {
		return nil
	}
	return s.loader.close()
}

// Message is the latest passing remark, for the status line.
func (s *Session) Message() string { return s.message }

// Say shows a passing remark.
func (s *Session) Say(format string, args ...any) {
	s.message = fmt.Sprintf(format, args...)
	s.notify(StatusChanged)
}

// Notice is what the user must know before going on, or "".
func (s *Session) Notice() string {
	switch {
	case s.saveErr != nil:
		return "Not saved; your edits are kept and saving is being retried: " + s.saveErr.Error()
	case s.notice != "":
		return s.notice
	case s.shown == nil:
		return ""
	case s.shown.doc.ReadOnly() != nil:
		return "Read-only: " + s.shown.doc.ReadOnly().Error()
	case s.caseNoticeRead:
		return ""
	case s.shown.doc.Problem != nil:
		return s.shown.doc.Problem.Error() + ". What could be recovered is shown, and the damaged file will be kept."
	case s.shown.maskProblem != nil:
		return "The mask that came with this scan is not used: " + s.shown.maskProblem.Error()
	}
	return ""
}

// Warn makes err the notice, unless it is nil, and reports whether it did.
func (s *Session) Warn(err error) bool {
	if err != nil {
		s.notice = err.Error()
		s.notify(StatusChanged)
	}
	return err != nil
}

// Dismiss clears the notice, unless its cause still holds.
func (s *Session) Dismiss() {
	s.caseNoticeRead = s.caseNoticeRead || s.notice == ""
	s.notice = ""
	s.notify(StatusChanged)
}

// SaveState says in a word whether the edits are on the disk.
func (s *Session) SaveState() string {
	switch {
	case s.saveErr != nil:
		return "Not saved"
	case !s.edited:
		return ""
	case s.loader.library.Unsaved() > 0:
		return "Saving…"
	}
	return "Saved"
}

// reportSave may be called from any goroutine.
func (s *Session) reportSave(status annotation.SaveStatus) {
	s.workers.post(func() {
		if s.workers.ctx.Err() != nil {
			return
		}
		s.saveErr = status.Err
		if notice := status.Receipt.Notice; notice != "" && notice != s.lastSaveNotice {
			s.notice, s.lastSaveNotice = notice, notice
		}
		if status.Receipt.Path != "" {
			s.lastSaved = status.Receipt.Path
		}
		s.notify(StatusChanged)
	})
}
