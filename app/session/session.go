// Package session is the state behind the window: the open study, the case on
// screen, its lesions and the tool in hand. It knows nothing of any toolkit.
//
// One goroutine owns a Session and calls all its methods. Slow work runs
// elsewhere on a snapshot, and its result comes back through the post function.
package session

import (
	"io"

	"sonolens/app/background"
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

// visible is what any change of state may alter.
const visible = PictureChanged | OverlayChanged | ControlsChanged | StatusChanged

// Session is an open window's state.
type Session struct {
	workers *background.Workers
	notify  func(Change)
	task    *background.Task

	messageState
	studyState
	caseState
	translationState
	assistantState
	lesionState
	outlineState
	contourState
	toolState
	viewState
	reviewState
	trustState
	areaState
}

// New returns a session with no study. post runs a function on the session's goroutine, and
// may be called from any. notify is called on that goroutine after each change.
func New(options inference.Options, post func(func()), notify func(Change)) *Session {
	s := &Session{notify: notify, workers: background.New(post)}
	s.task = s.workers.NewTask(func() { notify(StatusChanged) })
	for _, job := range []**background.Job{
		&s.opening, &s.surveying, &s.thumbnailing, &s.loading, &s.prefetching, &s.translating,
		&s.outlining, &s.mapping, &s.gridding, &s.comparing, &s.probing, &s.preparing, &s.measuring,
	} {
		*job = s.workers.NewJob()
	}
	s.contour, s.look, s.tool, s.label, s.brushRadius, s.speed = defaultContour(), pipeline.DefaultLook, ClickTool, 1, defaultBrushRadius, 1
	s.loadTranslator(options)
	s.SetAssistant("")
	return s
}

// act is the path of whatever the user asks for. It first finishes what is half drawn, so that no gesture outlives the state it began in.
func (s *Session) act(change func()) {
	s.update(func() {
		s.finishDrawing()
		change()
	})
}

// update is the path of every change: it makes it, brings all that follows from the state up to date, and tells the window.
// Gestures, results from the background and changes that a gesture can live through come here directly.
func (s *Session) update(change func()) {
	change()
	s.syncFrame()
	s.syncLesions()
	s.syncTranslation()
	s.syncOutline()
	s.syncAssistant()
	s.syncEdgeMap()
	s.syncGrid()
	s.syncReaders()
	s.syncTrust()
	s.syncAreas()
	s.notify(visible)
}

// edit is act for a change that needs a frame on screen.
func (s *Session) edit(change func()) {
	s.act(func() {
		if s.shown != nil {
			change()
		}
	})
}

// Idle reports whether all background work has come back. Timers, such as a playing cine's, do not count.
func (s *Session) Idle() bool { return s.workers.Idle() }

// Flush writes every edit now, and says why if it cannot.
func (s *Session) Flush() error {
	if s.loader == nil {
		return nil
	}
	s.act(func() {})
	return s.loader.library.Flush()
}

// Close stops all work and saves what it can.
func (s *Session) Close() error {
	s.act(func() {})
	s.workers.Close()
	for _, model := range []io.Closer{s.model, s.assistant, s.reverse} {
		_ = model.Close() // nothing more can be done with it
	}
	if s.loader == nil {
		return nil
	}
	return s.loader.close()
}
