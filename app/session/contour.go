package session

import (
	"context"
	"fmt"
	"time"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/preset"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const replayLength = 2500 * time.Millisecond

// Contour is the settings of the Contour tool.
type Contour struct {
	Params  segmenter.Params
	On      pipeline.Picture
	Channel frame.Channel // empty for the picture's usual one

	ShowEdges, ShowGate, ShowGrid bool // while the tool is in hand
}

func defaultContour() Contour {
	return Contour{Params: preset.Auto().Params, On: pipeline.OnTranslation}
}

// settings is the part that decides the mask.
func (c Contour) settings() Contour { return Contour{Params: c.Params, On: c.On, Channel: c.Channel} }

type contourState struct {
	contour Contour

	mapping *background.Job
	mapMemo outline.Memo // only the mapping job touches it
	mapped  mapKey
	edgeMap
	gridState

	stopReplay func() // nil unless replaying
	replayed   *mask.Mask
}

// edgeMap is what the contour sees. Either part may be nil.
type edgeMap struct {
	edges          *frame.Frame
	edgesOnTheScan bool
	gate           *mask.Mask
}

type mapKey struct {
	input       *pipeline.Input
	translation *pipeline.Translation
	contour     Contour
}

// Contour returns the contour's settings.
func (s *Session) Contour() Contour { return s.contour }

// SetContour changes the contour's settings, unless they are impossible. With the Contour tool in hand, the selected contour follows.
func (s *Session) SetContour(contour Contour) {
	if err := contour.Params.Validate(); err != nil {
		s.Say("%v", err)
		return
	}
	s.act(func() {
		retune := contour.settings() != s.contour.settings()
		s.contour = contour
		if lesion, ok := s.tunable(); ok && retune && s.free(lesion) {
			id := &gestureID{}
			if s.run != nil && s.run.number == lesion.Number && s.run.tuning != nil {
				id = s.run.tuning
			}
			s.endReplay()
			s.ask(s.fromSource(lesion, id))
			s.run.tuning = id
		}
	})
}

// UseParams takes settings from another workspace. It changes no lesion, since none is on screen there.
func (s *Session) UseParams(params segmenter.Params) {
	if err := params.Validate(); err != nil {
		s.Say("%v", err)
		return
	}
	s.act(func() {
		s.dropRequest()
		s.contour.Params = params
	})
}

// ResetContour goes back to the settings that the window starts with.
func (s *Session) ResetContour() { s.SetContour(defaultContour()) }

// tunable returns the lesion that the contour's settings act on.
func (s *Session) tunable() (annotation.Lesion, bool) {
	lesion, ok := s.latest(s.selected)
	return lesion, ok && s.tool == ContourTool && methodOf(lesion) == outline.MorphGAC
}

// Tunable reports whether a change of the contour's settings moves a lesion.
func (s *Session) Tunable() bool {
	_, ok := s.tunable()
	return ok
}

// StartFromOutline makes the selected lesion, or the only one, a contour that starts from its present outline.
func (s *Session) StartFromOutline() {
	s.edit(func() {
		lesion, ok := s.lesions.Find(s.selected)
		if !ok && len(s.lesions.All) == 1 {
			lesion = s.lesions.All[0]
		}
		if len(lesion.Pixels) == 0 {
			s.Say("Select a lesion to start the contour from")
			return
		}
		if s.free(lesion) {
			s.tool = ContourTool
			lesion.Source, lesion.Painted, lesion.Erased = &annotation.Source{Method: outline.MorphGAC.String(), Start: lesion.Pixels}, nil, nil
			s.ask(s.fromSource(lesion, &gestureID{}))
		}
	})
}

// ContourStatus says how the selected contour ended, or what to do to have one. worrying is set if it needs the user.
func (s *Session) ContourStatus() (text string, worrying bool) {
	made := s.lastOutcome()
	switch {
	case !s.Tunable():
		return "Click inside a lesion to grow a contour.", false
	case made == nil && s.request != nil:
		return "Working…", false
	case made == nil || made.Contour == nil:
		return "Change a setting to grow this contour again.", false
	case made.Mask.Empty():
		return "The contour vanished. Move the seed, or lower alpha.", true
	case made.Course.End == segmenter.Settled:
		return fmt.Sprintf("Settled on the %s in %d iterations, %.0f ms.", made.Contour.On, made.Course.Iterations, made.took.Seconds()*1000), false
	}
	return outline.Advice(made.Course), true
}

func (s *Session) syncEdgeMap() {
	var key mapKey
	var asked outline.Request
	if s.shown != nil && s.tool == ContourTool && (s.contour.ShowEdges || s.contour.ShowGate) {
		var ready bool
		if asked, ready = s.contourRequest(); ready {
			key = mapKey{asked.Input, asked.Translation, s.contour}
		}
	}
	if key == s.mapped {
		return
	}
	if key.input != s.mapped.input { // else the last one stays until the next is ready
		s.edgeMap = edgeMap{}
	}
	if s.mapped = key; key.input == nil {
		s.mapping.Drop()
		return
	}
	asked.Memo = &s.mapMemo
	s.mapping.Start(func(ctx context.Context) func() {
		made := edgeMap{edgesOnTheScan: asked.Translation == nil}
		if key.contour.ShowEdges {
			made.edges = asked.Outliner().EdgeMap(asked.Params)
		}
		if key.contour.ShowGate && ctx.Err() == nil {
			made.gate = asked.Outliner().Gate(asked.Params)
		}
		return func() { s.update(func() { s.edgeMap = made }) }
	})
}

// Replay draws the selected contour growing, over the lesion, which stays as it is.
func (s *Session) Replay() {
	s.edit(func() {
		lesion, ok := s.tunable()
		asked, ready := s.contourRequest()
		if s.endReplay(); !ok || !ready || s.request != nil || s.lastOutcome() == nil {
			s.Say("Grow a contour first")
			return
		}
		find, iterations := s.fromSource(lesion, nil).find, s.lastOutcome().Course.Iterations
		params, began := asked.Params.InPixels(asked.Input.Area.Size()), time.Now()
		asked.Memo = &s.memo
		s.stopReplay = s.workers.Every(time.Second/60, func() {
			share := float64(time.Since(began)) / float64(replayLength)
			if share >= 1 || s.request != nil {
				s.update(s.endReplay)
			} else if stage := asked; !s.outlining.Awaited() {
				stage.Params = params.With(segmenter.Iterations, share*float64(iterations))
				s.outlining.Start(func(ctx context.Context) func() {
					found, _ := find(ctx, stage, nil) // it has run before, so only a cancellation fails it
					return func() { s.update(func() { s.replayed = found.Mask }) }
				})
			}
		})
	})
}

func (s *Session) endReplay() {
	if s.stopReplay != nil {
		s.stopReplay()
		if s.stopReplay, s.replayed = nil, nil; s.request == nil {
			s.outlining.Drop()
		}
	}
}
