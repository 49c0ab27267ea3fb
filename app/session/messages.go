package session

import (
	"cmp"
	"fmt"
	"time"

	"sonolens/app/annotation"
)

const keptMessages = 5000

// Entry is one message in the log.
type Entry struct {
	Time    time.Time
	Text    string
	Warning bool
}

type messageState struct {
	message, notice string
	log             []Entry

	saveErr                   error
	lastSaved, lastSaveNotice string
}

// Log holds the messages and notices in full, the latest last. It is never written to a file.
func (s *Session) Log() []Entry { return s.log }

func (s *Session) record(text string, warning bool) {
	if text != "" {
		s.log = append(s.log[max(len(s.log)+1-keptMessages, 0):], Entry{time.Now(), text, warning})
	}
	s.notify(StatusChanged)
}

// Message is the latest passing remark, for the status line.
func (s *Session) Message() string { return s.message }

// Say shows a passing remark.
func (s *Session) Say(format string, args ...any) {
	s.message = fmt.Sprintf(format, args...)
	s.record(s.message, false)
}

// Notice is what the user must know before going on, or "".
func (s *Session) Notice() string { return cmp.Or(s.problem(), s.crashNotice()) }

// crashNotice says that the GPU is not used because of a crash, until that has been read.
func (s *Session) crashNotice() string {
	if s.crashNoticeRead || !s.model.ready || s.model.err != nil {
		return ""
	}
	return s.model.network.Placement().AfterCrash()
}

func (s *Session) problem() string {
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
	case s.shown.doc.Case.Annotations.OfAnother != "":
		return "This scan was changed or replaced after it was annotated, so those annotations are not shown; " + s.shown.doc.Case.Annotations.Remedy()
	case s.shown.maskProblem != nil:
		return "The mask that came with this scan is not used: " + s.shown.maskProblem.Error()
	case s.shown.overlayProblem != nil:
		return "The file's overlay is not shown: " + s.shown.overlayProblem.Error()
	}
	return ""
}

// Warn makes err the notice, unless it is nil, and reports whether it did.
func (s *Session) Warn(err error) bool {
	if err != nil {
		s.warnAll([]error{err})
	}
	return err != nil
}

// warnAll makes the first problem the notice, and logs them all.
func (s *Session) warnAll(problems []error) {
	for _, problem := range problems {
		s.record(problem.Error(), true)
	}
	if len(problems) > 0 {
		s.notice = problems[0].Error()
	}
	if len(problems) > 1 {
		s.notice += fmt.Sprintf(" (and %d more in the log)", len(problems)-1)
	}
}

// Dismiss clears the notice, unless its cause still holds.
func (s *Session) Dismiss() {
	s.update(func() {
		s.crashNoticeRead = s.crashNoticeRead || s.problem() == ""
		s.caseNoticeRead, s.notice = s.caseNoticeRead || s.notice == "", ""
	})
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
	s.workers.Post(func() {
		s.saveErr = status.Err
		if notice := status.Receipt.Notice; notice != "" && notice != s.lastSaveNotice {
			s.notice, s.lastSaveNotice = notice, notice
			s.record(notice, true)
		}
		if status.Receipt.Path != "" {
			s.lastSaved = status.Receipt.Path
		}
		s.notify(StatusChanged)
	})
}
