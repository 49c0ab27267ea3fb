package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
)

// outlineTool is the history's name for outlining a lesion from its source.
const outlineTool = "contour"

var errNoAssistant = errors.New("the click assistant cannot be used")

type outlineState struct {
	outlining *background.Job
	memo      outline.Memo // only the outlining job touches it
	request   *request     // the one whose outline is awaited, or nil
	run       *run
}

// A run is the requests in a row that outline one lesion. Each starts from the
// other lesions as they were before the first, so a contour that shrinks again gives back what it took.
type run struct {
	number int
	before edit.Lesions
	tuning *gestureID // that of the sliders, if they made the last request
	last   *outcome   // nil until one has appeared
}

// gestureID is compared by its address; the edits that share one are a single step.
type gestureID struct{ _ byte }

// A request asks for a lesion to be outlined again. Its result is saved in the moment that it appears, and never otherwise.
type request struct {
	lesion  annotation.Lesion
	tool    string
	gesture *gestureID
	// usesPicture is set if it runs MorphGAC, and so may have to wait for the translation.
	usesPicture bool
	// find runs in the background. merge puts its answer among the lesions.
	find    func(context.Context, outline.Request, *assistantModel) (outline.Result, error)
	merge   func(edit.Lesions, *mask.Mask) edit.Lesions
	started bool
}

type outcome struct {
	outline.Result
	took time.Duration
}

// ask makes r the request that is awaited, and selects its lesion.
func (s *Session) ask(r *request) {
	if s.run == nil || s.run.number != r.lesion.Number {
		s.run = &run{number: r.lesion.Number, before: s.lesions}
	}
	if s.outlining.Drop(); r.gesture != s.run.tuning {
		s.run.tuning = nil
	}
	s.request, s.message = r, ""
	s.choose(r.lesion)
}

// dropRequest ends the run, and reports whether an outline was still awaited.
func (s *Session) dropRequest() bool {
	awaited := s.request != nil
	s.outlining.Drop()
	s.endReplay()
	s.request, s.run = nil, nil
	return awaited
}

// latest is a lesion with the clicks that are still being answered.
func (s *Session) latest(number int) (annotation.Lesion, bool) {
	if s.request != nil && s.request.lesion.Number == number {
		return s.request.lesion, true
	}
	return s.lesions.Find(number)
}

// fromSource is the request that outlines a lesion from its clicks, or from the pixels that it starts from.
func (s *Session) fromSource(lesion annotation.Lesion, gesture *gestureID) *request {
	method, prompt := outline.MethodName(lesion.Source.Method), promptOf(lesion.Source)
	start := lesion.Source.Start
	return &request{
		lesion: lesion, tool: outlineTool, gesture: gesture, usesPicture: method.Uses(outline.UsesPicture),
		find: func(ctx context.Context, r outline.Request, assistant *assistantModel) (outline.Result, error) {
			if r.Prompt = within(prompt, r.Input); len(start) > 0 {
				r.Start = start.Mask(r.Input.Frame.Size())
			}
			return runMethod(ctx, method, r, assistant)
		},
		merge: func(lesions edit.Lesions, found *mask.Mask) edit.Lesions {
			return lesions.Outline(lesion, found, startOf(prompt))
		},
	}
}

func runMethod(ctx context.Context, method outline.MethodName, r outline.Request, assistant *assistantModel) (outline.Result, error) {
	if r.Start == nil && len(r.Prompt.Positive) == 0 && r.Prompt.Box.Empty() {
		return outline.Result{}, errors.New("no click is inside the scan area")
	}
	if method.Uses(outline.UsesAssistant) {
		var err error
		if r.Assistant, err = assistant.wait(ctx); err != nil {
			return outline.Result{}, fmt.Errorf("%w: %w", errNoAssistant, err)
		}
	}
	return method.Outline(ctx, r)
}

// outlinedTranslation is the translation that the contour runs on. It is nil for the scan, which also
// stands in when there is no model. ready is false while it is on its way.
func (s *Session) outlinedTranslation() (translation *pipeline.Translation, ready bool) {
	if s.contour.On == pipeline.OnScan || s.translationErr != nil {
		return nil, true
	}
	translation = s.currentTranslation()
	return translation, translation != nil
}

// contourRequest is a snapshot of the frame on screen and the contour's settings.
func (s *Session) contourRequest() (r outline.Request, ready bool) {
	translation, ready := s.outlinedTranslation()
	return outline.Request{Input: s.shown.input, Translation: translation, Channel: s.contour.Channel, Params: s.contour.Params}, ready
}

func (s *Session) syncOutline() {
	r := s.request
	if r == nil || r.started {
		return
	}
	asked, ready := s.contourRequest()
	if r.started = ready || !r.usesPicture; !r.started {
		return
	}
	asked.Memo = &s.memo
	assistant := s.assistant
	s.outlining.Start(func(ctx context.Context) func() {
		began := time.Now()
		found, err := r.find(ctx, asked, assistant)
		made := &outcome{found, time.Since(began)}
		return func() { s.update(func() { s.answer(r, made, err) }) }
	})
}

func (s *Session) answer(r *request, made *outcome, err error) {
	if s.request = nil; err == nil {
		r = s.withFoundLabel(r, made)
	}
	switch {
	case errors.Is(err, errNoAssistant):
		s.Warn(fmt.Errorf("%w. The Contour tool needs no network", err))
	case err != nil:
		s.Say("Not outlined: %v", err)
	case s.commit(r.merge(s.run.before, made.Mask), annotation.Event{Tool: r.tool, Prompt: made.Prompt, Contour: made.Contour}, r.gesture):
		s.run.last = made
		if r.lesion.Source == nil || r.tool != outlineTool {
			s.run = nil // it cannot be made again, so the next request builds on it
		}
	}
}

// lastOutcome is that of the selected lesion, if it has not been touched since.
func (s *Session) lastOutcome() *outcome {
	if s.run == nil || s.run.number != s.selected {
		return nil
	}
	return s.run.last
}
