package session

import (
	"context"
	"errors"
	"fmt"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
)

// Task is the long job that the user started and can stop. There is one at a time.
func (s *Session) Task() *background.Task { return s.task }

type progressFunc = func(done, total int)

// busy says so if a task is running.
func (s *Session) busy() bool {
	if s.task.Running() {
		s.Say("Wait for “%s” or stop it first", s.task.Progress().Text)
	}
	return s.task.Running()
}

// runTask runs do in the background; what it returns is shown when it ends, after then has been called.
func (s *Session) runTask(name string, do func(context.Context, progressFunc) (string, []error), then func()) {
	if s.busy() {
		return
	}
	s.act(func() {
		s.task.Start(name, func(ctx context.Context, r *background.Reporter) func() {
			outcome, problems := do(ctx, func(done, total int) { r.Progress(name, float64(done)/float64(max(total, 1))) })
			return func() {
				if then != nil {
					s.update(then)
				}
				if errors.Is(errors.Join(problems...), context.Canceled) {
					outcome, problems = name+" was stopped", nil
				}
				s.warnAll(problems)
				s.Say("%s", outcome)
			}
		})
	})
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

// Prelabel has the model label the cases that are still to do, while the user works on.
func (s *Session) Prelabel(withSupplied bool) {
	if s.loader == nil {
		return
	}
	library, wait := s.loader.library, s.assistant.wait
	s.runTask("Pre-labelling", func(ctx context.Context, progress progressFunc) (string, []error) {
		assistant, err := wait(ctx)
		if err != nil {
			return "", []error{err}
		}
		count, problems := pipeline.Prelabel(ctx, library, assistant, pipeline.Prelabelling{WithSupplied: withSupplied}, s.relister(library), progress)
		return fmt.Sprintf("Cases labelled by the model: %d", count), problems
	}, nil)
}

// relister returns a function, for any goroutine, by which a task tells of a case that it has changed.
func (s *Session) relister(library *edit.Library) func(caseIndex int, record *annotation.Record) {
	return func(caseIndex int, record *annotation.Record) {
		s.workers.Post(func() { s.noteChanged(library, caseIndex, record.Summary()) })
	}
}

// noteChanged takes in a change that a task made to a case.
func (s *Session) noteChanged(library *edit.Library, caseIndex int, summary annotation.Summary) {
	if s.loader.library == library {
		s.update(func() { s.summarize(caseIndex, summary) })
	}
}
