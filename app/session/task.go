package session

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/inference"
)

// Task is a long job that the user started and can cancel. There is one at a time.
type Task struct {
	Name        string
	done, total atomic.Int64
	cancel      context.CancelFunc
}

// Progress is the share that is done, from 0 to 1.
func (t *Task) Progress() float64 { return float64(t.done.Load()) / float64(max(t.total.Load(), 1)) }

// Cancel asks the task to stop.
func (t *Task) Cancel() { t.cancel() }

// Task is the long job in progress, or nil.
func (s *Session) Task() *Task { return s.task }

type progressFunc = func(done, total int)

// runTask runs do in the background; what it returns is shown when it ends, after then has been called.
func (s *Session) runTask(name string, do func(context.Context, progressFunc) (string, []error), then func()) {
	if s.task != nil {
		s.Say("Wait for “%s” or cancel it first", s.task.Name)
		return
	}
	s.finishDrawing()
	ctx, cancel := context.WithCancel(s.workers.ctx)
	task := &Task{Name: name, cancel: cancel}
	s.task = task
	stopShowing := s.workers.every(100*time.Millisecond, func() { s.notify(StatusChanged) })
	s.workers.spawn(ctx, func(ctx context.Context) func() {
		outcome, problems := do(ctx, func(done, total int) {
			task.done.Store(int64(done))
			task.total.Store(int64(total))
		})
		return func() {
			stopShowing()
			cancel()
			if s.task = nil; then != nil {
				then()
			}
			if err := firstOf(problems); errors.Is(err, context.Canceled) {
				outcome = name + " was cancelled"
			} else {
				s.Warn(err)
			}
			s.Say("%s", outcome)
		}
	})
	s.notify(StatusChanged)
}

// runOnCase is runTask for the current case. The task opens the file for itself, so the user can move on.
func (s *Session) runOnCase(name string, do func(context.Context, *pipeline.Source, progressFunc) (string, error), then func()) {
	if s.shown == nil {
		return
	}
	c := s.shown.doc.Case
	s.runTask(name, func(ctx context.Context, progress progressFunc) (string, []error) {
		source, err := pipeline.OpenSource(c)
		if err != nil {
			return "", []error{err}
		}
		defer func() { _ = source.Close() }()
		outcome, err := do(ctx, source, progress)
		if err != nil {
			return "", []error{err}
		}
		return outcome, nil
	}, then)
}

// translatorIf is Translator, but gives nil unless needed.
func (s *Session) translatorIf(needed bool) func(context.Context) (*inference.Translator, error) {
	if needed && s.translationErr == nil {
		return s.model.wait
	}
	return func(context.Context) (*inference.Translator, error) { return nil, nil }
}

// CarryTo has the mask on screen follow its edges to another frame, and then shows that frame.
func (s *Session) CarryTo(frameIndex int) {
	s.accept(false, func() {
		if s.shown == nil {
			return
		}
		s.Pause()
		doc, wait := s.shown.doc, s.translatorIf(s.contour.On == pipeline.OnTranslation)
		carry := pipeline.Carry{From: s.FrameIndex(), To: frameIndex, Params: s.contour.Params, Channel: s.contour.Channel}
		before := doc.Record()
		s.runOnCase("Carrying the mask", func(ctx context.Context, source *pipeline.Source, progress progressFunc) (outcome string, err error) {
			if carry.Translator, err = wait(ctx); err != nil {
				return "", err
			}
			count, err := carry.Run(ctx, source, doc, progress)
			return fmt.Sprintf("Frames changed: %d. Those edited by hand are never replaced.", count), err
		}, func() {
			if doc.Record() == before {
				return
			}
			if s.changedCase(doc, nil); s.shown != nil && s.shown.doc == doc && s.FrameIndex() == carry.From {
				s.ShowFrame(carry.To)
			}
		})
	})
}

// Prelabel has the model label the cases that are still to do, while the user works on.
func (s *Session) Prelabel(withSupplied bool) {
	if s.loader == nil {
		return
	}
	library, wait := s.loader.library, s.assistant.wait
	labelled := func(caseIndex int, record *annotation.Record) {
		s.workers.post(func() { s.noteChanged(library, caseIndex, record.Summary()) })
	}
	s.runTask("Pre-labelling", func(ctx context.Context, progress progressFunc) (string, []error) {
		assistant, err := wait(ctx)
		if err != nil {
			return "", []error{err}
		}
		count, problems := pipeline.Prelabel(ctx, library, assistant, withSupplied, labelled, progress)
		return fmt.Sprintf("Cases labelled by the model: %d", count), problems
	}, nil)
}

// noteChanged takes in a change that a task made to a case.
func (s *Session) noteChanged(library *edit.Library, caseIndex int, summary annotation.Summary) {
	if s.workers.ctx.Err() != nil || s.loader.library != library {
		return
	}
	if s.summaries[caseIndex] = summary; caseIndex == s.index && s.shown != nil {
		s.summarize(caseIndex, s.shown.doc.Record())
		s.notify(OverlayChanged | ControlsChanged)
	}
	s.notify(ListChanged)
}
