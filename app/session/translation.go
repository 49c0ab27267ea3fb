package session

import (
	"context"
	"fmt"
	"sync/atomic"

	"sonolens/app"
	"sonolens/inference"
)

// model is a translator that may still be loading.
type model struct {
	options    inference.Options
	loaded     chan struct{}
	translator *inference.Translator
	err        error
}

func (m *model) wait(ctx context.Context) (*inference.Translator, error) {
	select {
	case <-m.loaded:
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return m.translator, m.err
}

func (m *model) close() {
	if <-m.loaded; m.translator != nil {
		_ = m.translator.Close() // nothing more can be done with it
	}
}

type translationState struct {
	translating    job
	model          *model
	sharedModel    atomic.Pointer[model] // model again, for other goroutines
	modelReady     bool
	translation    *app.Translation // of this case, but while a cine runs perhaps of an earlier frame
	translationOf  frameKey
	translationErr error
}

// ModelOptions says which model is in use, and on which kind of device.
func (s *Session) ModelOptions() inference.Options { return s.model.options }

// SetModel translates with another model or on another device.
func (s *Session) SetModel(options inference.Options) {
	old := s.model
	s.workers.spawn(s.workers.ctx, func(context.Context) func() {
		old.close()
		return nil
	})
	s.loadModel(options)
	s.translating.drop()
	s.translation, s.translationErr = nil, nil
	s.translate()
	s.outline()
	s.notify(PictureChanged | OverlayChanged | ControlsChanged | StatusChanged)
}

func (s *Session) loadModel(options inference.Options) {
	m := &model{options: options, loaded: make(chan struct{})}
	s.model, s.modelReady = m, false
	s.sharedModel.Store(m)
	s.workers.spawn(s.workers.ctx, func(context.Context) func() {
		m.translator, m.err = inference.OpenTranslator(options)
		close(m.loaded)
		return func() {
			s.modelReady = s.modelReady || s.model == m
			s.notify(ControlsChanged | StatusChanged)
		}
	})
}

// Translator waits for the present model to load. Any goroutine may call it.
func (s *Session) Translator(ctx context.Context) (*inference.Translator, error) {
	return s.sharedModel.Load().wait(ctx)
}

// Device says in short where the model runs, and at length why.
func (s *Session) Device() (short, why string) {
	switch {
	case !s.modelReady:
		return "Loading the model…", ""
	case s.model.err != nil:
		return "No model", s.model.err.Error()
	}
	placement := s.model.translator.Placement()
	short = placement.Provider
	if s.translation != nil {
		short += fmt.Sprintf(", %d ms", s.translation.Took.Milliseconds())
	}
	if why = placement.Why(); why == "" {
		why = "It was the first choice."
	}
	return short, why
}

// currentTranslation is the translation of the very frame on screen, or nil.
func (s *Session) currentTranslation() *app.Translation {
	if s.shown == nil || s.translationOf != s.shown.key {
		return nil
	}
	return s.translation
}

func (s *Session) translate() {
	if s.shown == nil || s.currentTranslation() != nil {
		return
	}
	loader, model, f := s.loader, s.model, s.shown.loadedFrame
	if cached, ok := loader.translations.peek(translationKey{f.key, model}); ok {
		s.translating.drop()
		s.translation, s.translationOf, s.translationErr = cached, f.key, nil
		return
	}
	// A run cannot be cut short, so within a case the one in progress is shown and the next follows it.
	if s.translating.wanted() {
		return
	}
	s.translating.start(func(ctx context.Context) func() {
		translation, err := loader.translate(ctx, model, f)
		return func() {
			s.translation, s.translationOf, s.translationErr = translation, f.key, err
			if err == nil {
				s.translate()
			}
			if s.contour.On == app.OnTranslation {
				s.outline()
			}
			s.notify(PictureChanged | OverlayChanged | ControlsChanged | StatusChanged)
		}
	})
}
