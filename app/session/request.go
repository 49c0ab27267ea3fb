package session

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"sonolens/app/annotation"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

var errNoAssistant = errors.New("no assistant")

// A request is a snapshot of all that a preview depends on.
type request struct {
	Contour
	input       *pipeline.Input
	translation *pipeline.Translation // nil to outline the scan
	assistant   *assistantModel
	prompt      inference.Prompt
	start       *mask.Mask // if set, MorphGAC starts from it and the prompt plays no part
}

// outcome is what a request gives. Any part may be nil.
type outcome struct {
	preview *mask.Mask
	event   annotation.Event // the preview's provenance
	edges   *frame.Frame
	edgesOn pipeline.Picture
	gate    *mask.Mask
	took    time.Duration
}

// reusable is what one request leaves for the next, so that a slider repeats as little as it can.
type reusable struct {
	outliner *pipeline.Outliner
	asked    request
	answer   *mask.Mask
}

func (r request) run(ctx context.Context, kept *reusable) (result outcome, err error) {
	began := time.Now()
	result.event.Tool = "contour"
	start, seeds, evolves := r.start, r.prompt.Positive, r.evolves(r.start != nil)
	if r.start == nil && r.Method != pipeline.MorphGAC && !isEmpty(r.prompt) {
		if start, result.event.Prompt, err = r.ask(ctx, kept); err != nil {
			return result, err
		}
		result.preview, seeds = start, []image.Point(nil)
	}
	if (evolves || r.ShowEdges || r.ShowGate) && !kept.outliner.Serves(r.input, r.translation, r.Channel) {
		kept.outliner = pipeline.NewOutliner(r.input, r.translation, r.Channel)
	}
	if evolves && (start != nil || len(seeds) > 0) {
		result.preview, err = kept.outliner.Outline(ctx, seeds, start, r.Params)
		result.event.Contour = kept.outliner.Provenance(seeds, r.Params)
	}
	if r.ShowEdges && ctx.Err() == nil {
		if result.edges, result.edgesOn = kept.outliner.EdgeMap(r.Params), pipeline.OnScan; r.translation != nil {
			result.edgesOn = pipeline.OnTranslation
		}
	}
	if r.ShowGate && ctx.Err() == nil {
		result.gate = kept.outliner.Gate(r.Params)
	}
	result.took = time.Since(began)
	return result, err
}

func (r request) ask(ctx context.Context, kept *reusable) (*mask.Mask, *annotation.Prompt, error) {
	assistant, err := r.assistant.wait(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %w", errNoAssistant, err)
	}
	if last := kept.asked; last.input != r.input || last.assistant != r.assistant || !samePrompt(last.prompt, r.prompt) {
		answer, err := pipeline.Predict(assistant, r.input, r.prompt)
		if err != nil {
			return nil, nil, err
		}
		kept.asked, kept.answer = r, answer
	}
	return kept.answer, pipeline.PromptOf(assistant, r.prompt), nil
}
