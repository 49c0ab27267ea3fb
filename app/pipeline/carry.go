package pipeline

import (
	"context"
	"fmt"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/viewer/frame"
)

// carryReach is how far, in pixels, an outline is looked for from one frame to the next.
const carryReach = 8

// Carry asks for a frame's mask to follow its edges through a cine.
type Carry struct {
	From, To   int
	Params     segmenter.Params
	Translator *inference.Translator // nil to follow the scan
	Channel    frame.Channel
}

// Run changes the frames after From up to To, in either direction, as one step, and returns how many.
// A frame that was edited by hand is left alone, and the carrying goes on from its mask.
func (c Carry) Run(ctx context.Context, source *Source, doc *edit.Document, progress func(done, total int)) (int, error) {
	if min(c.From, c.To) < 0 || max(c.From, c.To) >= source.Frames || c.From == c.To {
		return 0, fmt.Errorf("%s has frames 0 to %d, so a mask cannot be carried from %d to %d", source.Case.Name, source.Frames-1, c.From, c.To)
	}
	layers, err := doc.Layers(c.From)
	if err != nil {
		return 0, err
	}
	if len(layers) == 0 {
		return 0, fmt.Errorf("frame %d of %s has no mask to carry", c.From, source.Case.Name)
	}
	count := max(c.To-c.From, c.From-c.To)
	carried, event := map[int]annotation.Layers{}, annotation.Event{Tool: fmt.Sprintf("carry to frame %d", c.To), Frame: c.From}
	for done := 1; done <= count; done++ {
		index := c.From + done*(c.To-c.From)/count
		if f := doc.Record().Frames[index]; edit.IsProtected(f.Origin) {
			layers = f.Layers
			continue
		}
		in, translation, err := source.Pictures(index, doc.Setup(), c.Translator)
		if err != nil {
			return 0, err
		}
		outliner := NewOutliner(in, translation, c.Channel)
		var settled annotation.Layers
		for _, id := range layers.IDs() {
			m, err := outliner.Settle(ctx, layers[id], carryReach, c.Params)
			if err != nil {
				return 0, err
			}
			settled = settled.With(id, m)
		}
		layers, carried[index], event.Contour = settled, settled, outliner.Provenance(nil, c.Params)
		progress(done, count)
	}
	return doc.SetFrames(carried, annotation.Carried, event)
}
