package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sonolens/app/annotation"
	"sonolens/app/outline"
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

func (r request) run(ctx context.Context, memo *outline.Memo) (result outcome, err error) {
	began, method := time.Now(), r.method(r.start != nil)
	asked := outline.Request{Input: r.input, Prompt: r.prompt, Start: r.start, Translation: r.translation, Channel: r.Channel, Params: r.Params, Memo: memo}
	assisted := method.Uses(outline.UsesAssistant)
	if r.start != nil || len(r.prompt.Positive) > 0 || assisted && !isEmpty(r.prompt) {
		if assisted {
			if asked.Assistant, err = r.assistant.wait(ctx); err != nil {
				return result, fmt.Errorf("%w: %w", errNoAssistant, err)
			}
		}
		found, err := method.Outline(ctx, asked)
		if err != nil {
			return result, err
		}
		result.preview, result.event = found.Mask, annotation.Event{Tool: "contour", Prompt: found.Prompt, Contour: found.Contour}
	}
	if r.ShowEdges && ctx.Err() == nil {
		result.edges, result.edgesOn = asked.Outliner().EdgeMap(r.Params), pipeline.OnScan
		if r.translation != nil {
			result.edgesOn = pipeline.OnTranslation
		}
	}
	if r.ShowGate && ctx.Err() == nil {
		result.gate = asked.Outliner().Gate(r.Params)
	}
	result.took = time.Since(began)
	return result, nil
}
