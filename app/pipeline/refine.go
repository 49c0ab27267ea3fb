package pipeline

import (
	"context"

	"sonolens/app/annotation"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// A Refiner gives a second opinion on tracked masks.
type Refiner interface {
	// outlinerOf returns what outlines again the object under a rough mask. Both masks are of the scan area.
	outlinerOf(ctx context.Context, in *Input) (reoutline, error)
	record(*annotation.Event)
}

type reoutline func(rough *mask.Mask) (*mask.Mask, error)

// Reviser is the part of *inference.Assistant that refines.
type Reviser interface {
	Predictor
	Revise(scan *frame.Frame, rough *mask.Mask) (*mask.Mask, error)
}

// AssistantRefiner asks a network.
type AssistantRefiner struct{ Assistant Reviser }

func (r AssistantRefiner) outlinerOf(_ context.Context, in *Input) (reoutline, error) {
	return func(rough *mask.Mask) (*mask.Mask, error) {
		return r.Assistant.Revise(in.ShownTo(r.Assistant.Model()).Frame, rough)
	}, nil
}

func (r AssistantRefiner) record(event *annotation.Event) {
	event.Prompt = PromptOf(r.Assistant, inference.Prompt{})
}

// ContourRefiner has MorphGAC settle on the nearest edges.
type ContourRefiner struct {
	Params     segmenter.Params
	Translator *inference.Translator // nil for the scan's edges
	Channel    frame.Channel

	provenance *annotation.Contour
}

func (r *ContourRefiner) outlinerOf(ctx context.Context, in *Input) (_ reoutline, err error) {
	const reach = 4 // pixels
	var translation *Translation
	if r.Translator != nil {
		if translation, err = Translate(r.Translator, in); err != nil {
			return nil, err
		}
	}
	outliner := NewOutliner(in, translation, r.Channel)
	r.provenance = outliner.Provenance(nil, r.Params)
	return func(rough *mask.Mask) (*mask.Mask, error) {
		settled, err := outliner.Settle(ctx, rough.Place(in.Frame.Size(), in.Area.Min), reach, r.Params)
		if err != nil {
			return nil, err
		}
		return settled.Crop(in.Area), nil
	}, nil
}

func (r *ContourRefiner) record(event *annotation.Event) { event.Contour = r.provenance }
