package session

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"

	"sonolens/app/background"
	"sonolens/app/pipeline"
	"sonolens/app/trust"
	"sonolens/inference"
)

type translationState struct {
	translating     *background.Job
	model           *translatorModel
	sharedModel     atomic.Pointer[translatorModel] // model again, for other goroutines
	assistant       *assistantModel
	sharedAssistant atomic.Pointer[assistantModel]
	reverse         *translatorModel      // see reverseModel
	translation     *pipeline.Translation // of this case, but while a cine runs perhaps of an earlier frame
	translationOf   frameKey
	translationErr  error
}

// ModelOptions says which model is in use, and on which kind of device.
func (s *Session) ModelOptions() inference.Options { return s.model.options }

// SetModel translates with another model or on another device.
func (s *Session) SetModel(options inference.Options) {
	s.act(func() {
		s.workers.Discard(s.model)
		s.loadTranslator(options)
		if assistant := s.assistant.options; assistant.Device != options.Device {
			s.SetAssistant(assistant.Model)
		}
	})
}

func (s *Session) loadTranslator(options inference.Options) {
	s.model = loadModel(s, options, inference.OpenTranslator)
	s.sharedModel.Store(s.model)
	s.workers.Discard(s.reverse)
	s.reverse = nil
	s.dropTranslation()
}

func (s *Session) dropTranslation() {
	s.translating.Drop()
	s.probing.Drop()
	s.translation, s.translationErr, s.warning, s.probed = nil, nil, "", translationKey{}
}

// reverseModel is the generator that translates back, or nil if there is none. It is loaded when first asked for.
func (s *Session) reverseModel() *translatorModel {
	if s.reverse == nil {
		options := s.model.options
		if options.Model = trust.ReverseOf(options.Model); options.Model != "" {
			s.reverse = loadModel(s, options, inference.OpenTranslator)
		}
	}
	return s.reverse
}

// SetAssistant answers clicks and pre-labels with another network; "" is the built-in one.
func (s *Session) SetAssistant(name string) {
	s.act(func() {
		s.dropRequest()
		s.workers.Discard(s.assistant)
		s.assistant = loadModel(s, inference.Options{Model: name, Device: s.model.options.Device}, inference.OpenAssistant)
		s.sharedAssistant.Store(s.assistant)
	})
}

// ModelNames returns those of the translator and the assistant.
func (s *Session) ModelNames() (translator, assistant string) {
	name := func(model, builtIn string) string {
		return strings.TrimSuffix(filepath.Base(cmp.Or(model, builtIn)), ".onnx")
	}
	return name(s.model.options.Model, inference.DefaultModel), name(s.assistant.options.Model, inference.DefaultAssistant)
}

// Translator waits for the present model to load. Any goroutine may call it.
func (s *Session) Translator(ctx context.Context) (*inference.Translator, error) {
	return s.sharedModel.Load().wait(ctx)
}

// Assistant is Translator for the assistant.
func (s *Session) Assistant(ctx context.Context) (*inference.Assistant, error) {
	return s.sharedAssistant.Load().wait(ctx)
}

// Device says in short where the model runs, and at length why.
func (s *Session) Device() (short, why string) {
	switch {
	case !s.model.ready:
		return "Loading the model…", ""
	case s.model.err != nil:
		return "No model", s.model.err.Error()
	}
	placement := s.model.network.Placement()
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
func (s *Session) currentTranslation() *pipeline.Translation {
	if s.shown == nil || s.translationOf != s.shown.key {
		return nil
	}
	return s.translation
}

func (s *Session) syncTranslation() {
	if s.shown == nil || s.translationOf == s.shown.key && (s.translation != nil || s.translationErr != nil) {
		return
	}
	loader, model, f := s.loader, s.model, s.shown.loadedFrame
	if cached, ok := loader.translations.peek(translationKey{f.key, model}); ok {
		s.translating.Drop()
		s.translation, s.translationOf, s.translationErr = cached, f.key, nil
		return
	}
	// A run cannot be cut short, so within a case the one in progress is shown and the next follows it.
	if s.translating.Awaited() {
		return
	}
	s.translating.Start(func(ctx context.Context) func() {
		translation, err := loader.translate(ctx, model, f)
		return func() {
			s.update(func() { s.translation, s.translationOf, s.translationErr = translation, f.key, err })
		}
	})
}
