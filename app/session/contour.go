package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const replayLength = 2500 * time.Millisecond

// Contour is the settings of the live contour.
type Contour struct {
	Method              outline.MethodName
	Params              segmenter.Params
	On                  pipeline.Picture
	Channel             frame.Channel // empty for the picture's usual one
	ShowEdges, ShowGate bool
}

func defaultContour() Contour {
	// Evaluate starts from these too. Settings tuned on translations would handicap its raw-scan control.
	return Contour{Method: outline.Assistant, Params: segmenter.DefaultParams(), On: pipeline.OnTranslation}
}

// WithMethod changes the method, and with it a number of iterations that is still the old method's default.
func (c Contour) WithMethod(method outline.MethodName) Contour {
	if c.Params.Iterations == c.Method.Iterations() {
		c.Params.Iterations = method.Iterations()
	}
	c.Method = method
	return c
}

// method is the one that makes the preview. Only MorphGAC can start from the mask.
func (c Contour) method(fromMask bool) outline.MethodName {
	if fromMask {
		return outline.MorphGAC
	}
	return c.Method
}

func (c Contour) needsTranslation(fromMask bool) bool {
	return c.method(fromMask).Translates(c.On) || c.On == pipeline.OnTranslation && (c.ShowEdges || c.ShowGate)
}

type contourState struct {
	outlining job
	memo      outline.Memo // only the outlining job touches it
	contour   Contour
	outcome

	prompts      map[frameID]inference.Prompt
	fromMask     bool // the preview starts from the mask instead of the seeds
	whenOutlined func()

	stopReplay func() // nil unless replaying
	replayed   int    // iterations so far
}

// Contour returns the contour's settings.
func (s *Session) Contour() Contour { return s.contour }

// SetContour changes the contour's settings, unless they are impossible.
func (s *Session) SetContour(contour Contour) {
	if err := contour.Params.Validate(); err != nil {
		s.Say("%v", err)
		return
	}
	// A slider that is moved must move the contour.
	if contour.Method == outline.Assistant && contour.Params != s.contour.Params && !s.fromMask {
		contour = contour.WithMethod(outline.Refined)
	}
	if contour != s.contour {
		s.contour = contour
		s.endReplay()
		s.outline()
		s.notify(ControlsChanged)
	}
}

// UseParams has MorphGAC run with the very settings that were scored elsewhere.
func (s *Session) UseParams(params segmenter.Params) {
	contour := s.contour
	contour.Method, contour.Params = outline.MorphGAC, params
	s.SetContour(contour)
}

// ResetContour goes back to the method and settings that the window starts with.
func (s *Session) ResetContour() {
	s.contour = defaultContour()
	s.endReplay()
	s.outline()
	s.notify(ControlsChanged)
}

// Preview is the contour that has not been accepted yet, or nil.
func (s *Session) Preview() *mask.Mask { return s.preview }

// RefineMask previews the contour that starts from the current label's mask.
func (s *Session) RefineMask() {
	if s.shown == nil || s.layers()[s.label] == nil {
		s.Say("There is no mask to start from")
		return
	}
	s.setPrompt(inference.Prompt{})
	s.fromMask = true
	s.outline()
	s.notify(ControlsChanged)
}

// outlinedTranslation is the translation to outline, nil for the scan, which also
// stands in when there is no model. ready is false while one that is needed is on its way.
func (s *Session) outlinedTranslation() (translation *pipeline.Translation, ready bool) {
	if s.contour.On == pipeline.OnScan || s.translationErr != nil {
		return nil, true
	}
	translation = s.currentTranslation()
	return translation, translation != nil || !s.contour.needsTranslation(s.fromMask)
}

func (s *Session) hasStart() bool { return s.fromMask || !isEmpty(s.prompt()) }

func (s *Session) outline() {
	translation, ready := s.outlinedTranslation()
	if s.shown == nil || !ready || !s.hasStart() && !s.contour.ShowEdges && !s.contour.ShowGate {
		s.outlining.drop()
		s.setOutcome(outcome{})
		return
	}
	r := request{Contour: s.contour, input: s.shown.input, translation: translation, assistant: s.assistant, prompt: within(s.prompt(), s.shown.input)}
	if s.stopReplay != nil {
		r.Params.Iterations = s.replayed
	}
	if s.fromMask {
		r.start = s.layers().Of(s.label, s.shown.doc.Size)
	}
	s.outlining.start(func(ctx context.Context) func() {
		result, err := r.run(ctx, &s.memo)
		return func() {
			if errors.Is(err, errNoAssistant) {
				s.SetContour(s.contour.WithMethod(outline.MorphGAC))
				s.Say("%v; MorphGAC is used instead", err)
				return
			}
			s.Warn(err)
			s.setOutcome(result)
			if then := s.whenOutlined; then != nil {
				s.whenOutlined = nil
				then()
			}
		}
	})
}

func (s *Session) setOutcome(result outcome) {
	if result == s.outcome {
		return
	}
	change := OverlayChanged | ControlsChanged
	if result.edges != s.edges {
		change |= PictureChanged
	}
	s.outcome = result
	s.notify(change)
}

// leaveFrame forgets what belongs to the frame on screen alone.
func (s *Session) leaveFrame() {
	s.endReplay()
	s.outlining.drop()
	s.comparing.drop()
	s.assessing.drop()
	if s.whenOutlined != nil {
		s.notice = "The contour was not ready, so it was not accepted; its seeds are still on " + s.shown.source.Case.Name
	}
	s.outcome, s.fromMask, s.whenOutlined, s.opinions, s.calibrating = outcome{}, false, nil, nil, nil
}

// ContourStatus describes the preview in a few words.
func (s *Session) ContourStatus() string {
	switch {
	case s.stopReplay != nil:
		return fmt.Sprintf("Iteration %d of %d.", s.replayed, s.contour.Params.Iterations)
	case s.preview != nil && s.event.Contour == nil:
		return fmt.Sprintf("%s, %.0f ms.", s.contour.Method.Spec().Label, s.took.Seconds()*1000)
	case s.preview != nil:
		return fmt.Sprintf("MorphGAC on the %s, %.1f ms.", s.event.Contour.On, s.took.Seconds()*1000)
	case s.hasStart():
		return "Working…"
	}
	return ""
}

// Replay shows the contour growing, from its start to where it is now.
func (s *Session) Replay() {
	if !s.hasStart() {
		s.Say("Click a lesion first")
		return
	}
	if !s.contour.method(s.fromMask).Uses(outline.UsesSettings) {
		s.Say("Only MorphGAC has an evolution to replay")
		return
	}
	s.endReplay()
	began := time.Now()
	s.replayed = 0
	s.stopReplay = s.workers.every(time.Second/60, func() {
		if s.outlining.busy() {
			return
		}
		share := float64(time.Since(began)) / float64(replayLength)
		if s.replayed = int(share * float64(s.contour.Params.Iterations)); share >= 1 {
			s.endReplay()
		}
		s.outline()
	})
}

func (s *Session) endReplay() {
	if s.stopReplay != nil {
		s.stopReplay()
		s.stopReplay = nil
	}
}

// Accept finishes a polygon, or puts the previewed contour into the mask. It takes the place of the
// lesions that it touches if nobody has edited the frame or replace is set; otherwise it is added.
func (s *Session) Accept(replace bool) { s.accept(replace, func() {}) }

// accept calls then once the contour, which may still be on its way, is in the mask.
func (s *Session) accept(replace bool, then func()) {
	s.finishDrawing()
	if s.shown == nil || !s.hasStart() {
		then()
		return
	}
	if s.stopReplay != nil {
		s.endReplay()
		s.outline()
	}
	if _, ready := s.outlinedTranslation(); !ready || s.outlining.wanted() {
		s.whenOutlined = func() { s.accept(replace, then) }
		return
	}
	if s.preview == nil {
		s.Say("No seed is inside the scan area")
		return
	}
	accepted := s.layers().Of(s.label, s.preview.Size()).Clone()
	switch {
	case s.fromMask:
		accepted.Intersect(s.preview)
	case replace || !edit.IsProtected(s.Origin()):
		accepted.Subtract(accepted.Touching(s.preview))
	}
	if s.commit(accepted.Union(s.preview), s.event) {
		s.setPrompt(inference.Prompt{})
		then()
	}
}

// Cancel drops what is being drawn, or else the preview and its seeds.
func (s *Session) Cancel() {
	if s.cancelDrawing() || s.shown == nil {
		return
	}
	s.whenOutlined = nil
	s.setPrompt(inference.Prompt{})
}
