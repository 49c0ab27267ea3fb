package session

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/edit"
	"sonolens/app/study"
	"sonolens/app/synthesis"
)

type studyState struct {
	opening *background.Job
	paths   []string
	loader  *loader // nil until a study is open

	edited bool
	listState
	thumbnailState
}

// Study is the open study, or nil.
func (s *Session) Study() *study.Study {
	if s.loader == nil {
		return nil
	}
	return s.loader.library.Study
}

// Opening reports whether a study is on its way.
func (s *Session) Opening() bool { return s.opening.Awaited() }

// Annotator is the name that edits are saved under.
func (s *Session) Annotator() string {
	if s.loader == nil {
		return ""
	}
	return s.loader.library.Store.Annotator()
}

// Open replaces the study with the scans at paths; with none, with the built-in samples.
func (s *Session) Open(paths ...string) { s.open(paths, "", false) }

// Resume opens the study that was open last, or the samples if there is none or it has gone.
func (s *Session) Resume() { s.open(nil, "", true) }

// SetAnnotator reopens the study as someone else, who is remembered.
func (s *Session) SetAnnotator(name string) {
	if _, err := annotation.NewStore(name, ""); !s.Warn(err) {
		s.open(s.paths, name, false)
	}
}

func (s *Session) open(paths []string, annotator string, resume bool) {
	if s.busy() {
		return
	}
	s.act(func() {})
	old := s.loader
	s.opening.Start(func(ctx context.Context) func() {
		if old != nil {
			_ = old.library.Flush() // so that the summaries are up to date; adopt reports a failure
		}
		opened, err := readStudy(ctx, paths, annotator, resume)
		return func() {
			s.act(func() {
				if !s.Warn(err) {
					s.adopt(opened)
				}
			})
		}
	})
}

type openedStudy struct {
	paths     []string
	study     *study.Study
	store     *annotation.Store
	summaries []annotation.Summary
	bookmark  string
	problems  []error
}

func readStudy(ctx context.Context, paths []string, annotator string, resume bool) (*openedStudy, error) {
	if recent := app.LoadSettings().Recent; resume && len(recent) > 0 {
		if opened, err := readStudy(ctx, recent[0], annotator, false); err == nil {
			return opened, nil
		}
	}
	if len(paths) == 0 {
		samples, err := synthesis.Samples(ctx)
		if err != nil {
			return nil, err
		}
		paths = []string{samples}
	}
	o := &openedStudy{}
	var err error
	if o.study, err = study.Open(paths...); err != nil {
		return nil, err
	}
	if o.store, err = annotation.OpenStore(annotator); err != nil {
		return nil, err
	}
	for _, path := range paths {
		absolute, _ := filepath.Abs(path) // study.Open has done the same
		o.paths = append(o.paths, absolute)
	}
	o.summaries, o.problems = o.store.Summaries(o.study.Cases)
	o.bookmark = o.store.LoadBookmark(o.study.Root)
	for _, warning := range o.study.Warnings {
		o.problems = append(o.problems, errors.New(warning))
	}
	// A study opens all the same if it cannot be remembered.
	_ = app.UpdateSettings(func(settings *app.Settings) {
		if settings.Remember(o.paths); annotator != "" {
			settings.Annotator = annotator
		}
	})
	return o, nil
}

func (s *Session) adopt(o *openedStudy) {
	if err := s.Flush(); err != nil || s.task.Running() {
		s.Say("The open study stays, because it has work that is not saved")
		return
	}
	s.leaveCase()
	if s.loader != nil {
		s.Warn(s.loader.close())
	}
	library := edit.NewLibrary(o.study, o.store, s.reportSave)
	s.paths, s.loader = o.paths, newLoader(library)
	s.edited, s.notice, s.message, s.label = false, "", "", 1
	s.guards, s.finished, s.pinned, s.scored = nil, nil, nil, nil
	s.resetThumbnails()
	s.resetList(o.summaries)
	if s.index = slices.IndexFunc(o.study.Cases, func(c study.Case) bool { return c.Name == o.bookmark }); s.index < 0 {
		s.index = s.order[0]
	}
	if library.Problem != nil {
		o.problems = append(o.problems, library.Problem)
	}
	s.warnAll(o.problems)
	s.enterCase()
	s.notify(everything)
}
