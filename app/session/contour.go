package session

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const replayLength = 2500 * time.Millisecond

// Contour is the settings of the live contour.
type Contour struct {
	Params              segmenter.Params
	On                  app.Picture
	Channel             frame.Channel // empty for the picture's usual one
	ShowEdges, ShowGate bool
}

func defaultContour() Contour {
	return Contour{Params: segmenter.DefaultParams(), On: app.OnTranslation}
}

// outcome is what the contour's settings give on the frame on screen. Any part may be nil.
type outcome struct {
	preview    *mask.Mask
	provenance *annotation.Contour
	edges      *frame.Frame
	gate       *mask.Mask
	took       time.Duration
}

type frameID struct {
	path  string
	index int
}

type contourState struct {
	outlining job
	outliner  *app.Outliner // only the outlining job touches it
	contour   Contour
	outcome

	seedsByFrame map[frameID][]image.Point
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
	if contour != s.contour {
		s.contour = contour
		s.endReplay()
		s.outline()
		s.notify(ControlsChanged)
	}
}

// Preview is the contour that has not been accepted yet, or nil.
func (s *Session) Preview() *mask.Mask { return s.preview }

// Seeds are the clicks on the frame on screen. They wait there until accepted or cancelled.
func (s *Session) Seeds() []image.Point {
	if s.shown == nil {
		return nil
	}
	return s.seedsByFrame[frameID{s.shown.key.path, s.shown.key.index}]
}

func (s *Session) setSeeds(seeds []image.Point) {
	id := frameID{s.shown.key.path, s.shown.key.index}
	if s.seedsByFrame == nil {
		s.seedsByFrame = map[frameID][]image.Point{}
	}
	if s.seedsByFrame[id] = seeds; len(seeds) == 0 {
		delete(s.seedsByFrame, id)
	}
	s.fromMask = false
	s.endReplay()
	s.outline()
	s.notify(OverlayChanged | ControlsChanged)
}

// RefineMask previews the contour that starts from the current label's mask.
func (s *Session) RefineMask() {
	if s.shown == nil || s.layers()[s.label] == nil {
		s.Say("There is no mask to start from")
		return
	}
	s.setSeeds(nil)
	s.fromMask = true
	s.outline()
	s.notify(ControlsChanged)
}

// outlinedTranslation is the translation to outline, nil for the scan, which also
// stands in when there is no model. ready is false while the translation is on its way.
func (s *Session) outlinedTranslation() (translation *app.Translation, ready bool) {
	if s.contour.On == app.OnScan || s.translationErr != nil {
		return nil, true
	}
	translation = s.currentTranslation()
	return translation, translation != nil
}

func (s *Session) hasStart() bool { return s.fromMask || len(s.Seeds()) > 0 }

func (s *Session) outline() {
	translation, ready := s.outlinedTranslation()
	settings := s.contour
	if s.shown == nil || !ready || !s.hasStart() && !settings.ShowEdges && !settings.ShowGate {
		s.outlining.drop()
		s.setOutcome(outcome{})
		return
	}
	if s.stopReplay != nil {
		settings.Params.Iterations = s.replayed
	}
	input := s.shown.input
	seeds := slices.DeleteFunc(slices.Clone(s.Seeds()), func(seed image.Point) bool { return !input.Contains(seed) })
	var start *mask.Mask
	if s.fromMask {
		start = s.layers().Of(s.label, input.Frame.Size())
	}
	s.outlining.start(func(ctx context.Context) func() {
		began := time.Now()
		if !s.outliner.Serves(input, translation, settings.Channel) {
			s.outliner = app.NewOutliner(input, translation, settings.Channel)
		}
		result, err := evolve(ctx, s.outliner, settings, seeds, start)
		result.took = time.Since(began)
		return func() {
			s.Warn(err)
			s.setOutcome(result)
			if then := s.whenOutlined; then != nil {
				s.whenOutlined = nil
				then()
			}
		}
	})
}

func evolve(ctx context.Context, outliner *app.Outliner, settings Contour, seeds []image.Point, start *mask.Mask) (result outcome, err error) {
	if start != nil || len(seeds) > 0 {
		result.preview, err = outliner.Outline(ctx, seeds, start, settings.Params)
	}
	result.provenance = outliner.Provenance(seeds, settings.Params)
	if settings.ShowEdges && ctx.Err() == nil {
		result.edges = outliner.EdgeMap(settings.Params)
	}
	if settings.ShowGate && ctx.Err() == nil {
		result.gate = outliner.Gate(settings.Params)
	}
	return result, err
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
	if s.whenOutlined != nil {
		s.notice = "The contour was not ready, so it was not accepted; its seeds are still on " + s.shown.source.Case.Name
	}
	s.outcome, s.fromMask, s.whenOutlined, s.opinions, s.calibrating = outcome{}, false, nil, nil, nil
}

// ContourStatus describes the preview in a few words.
func (s *Session) ContourStatus() string {
	switch {
	case s.stopReplay != nil:
		return fmt.Sprintf("Iteration %d of %d", s.replayed, s.contour.Params.Iterations)
	case s.preview != nil:
		return fmt.Sprintf("Contour on the %s, %.1f ms", s.provenance.On, s.took.Seconds()*1000)
	case s.hasStart():
		return "Waiting for the translation"
	}
	return ""
}

// Replay shows the contour growing, from its start to where it is now.
func (s *Session) Replay() {
	if !s.hasStart() {
		s.Say("Click a lesion first")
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
	if s.commit(accepted.Union(s.preview), annotation.Event{Tool: "contour", Contour: s.provenance}) {
		s.setSeeds(nil)
		then()
	}
}

// Cancel drops what is being drawn, or else the preview and its seeds.
func (s *Session) Cancel() {
	if s.cancelDrawing() || s.shown == nil {
		return
	}
	s.whenOutlined = nil
	s.setSeeds(nil)
}

// CommandLine is the shell command that makes the previewed contour again, or "" if there are no seeds.
func (s *Session) CommandLine() string {
	if s.preview == nil || s.fromMask {
		return ""
	}
	quoted := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	p := s.provenance.Params
	command := "sonolens segment " + quoted(s.shown.key.path)
	for _, seed := range s.provenance.Seeds {
		command += fmt.Sprintf(" --seed %d,%d", seed[0], seed[1])
	}
	threshold := fmt.Sprint(p.Threshold)
	if p.AutoThreshold {
		threshold = "auto"
	}
	command += fmt.Sprintf(" --frame %d --on %s --channel %s --radius %v --alpha %v --sigma %v --threshold %s --balloon %v --smoothing %d --iterations %d",
		s.FrameIndex(), s.provenance.On, s.provenance.Channel, p.Radius, p.Alpha, p.Sigma, threshold, p.Balloon, p.Smoothing, p.Iterations)
	if options := s.model.options; s.provenance.Model != "" && options.Model != "" {
		command += " --model " + quoted(options.Model)
		if options.Range != (inference.Range{}) {
			command += fmt.Sprintf(" --range %v,%v", options.Range.Low, options.Range.High)
		}
	}
	return command + " -o mask.png"
}
