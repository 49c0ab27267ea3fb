package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/trust"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// maskBy returns a method's masks of a frame at the working size, or nil if it has none for the case.
func (b *openJob) maskBy(ctx context.Context, method outline.MethodName, c entry, s *sample) (parts, error) {
	switch {
	case method.Uses(outline.UsesClicks) && len(s.clicks) == 0:
		return s.nothing(), nil
	case method.Spec().Method == nil:
		stored, err := b.stored(method, c, s)
		if stored == nil {
			return nil, err
		}
		return b.recipe.structures().inFound(stored[s.frame], s.size).each(s.working), nil
	case method.Uses(outline.UsesPicture) || method.Uses(outline.UsesSettings):
		request, err := b.request(method, s)
		if err != nil {
			return nil, err
		}
		return s.byClicks(func(clicks []image.Point) (*mask.Mask, error) { return outlineLesions(ctx, method, request, clicks) })
	}
	return b.predict(ctx, method, c, s)
}

// request is for a method that works at the working size. Its memo keeps the picture's gradients.
func (b *openJob) request(method outline.MethodName, s *sample) (outline.Request, error) {
	request := outline.Request{Input: s.in, Assistant: b.assistant, Channel: b.Protocol.ScanChannel, Params: b.Protocol.Params}
	if method.Translates(b.Protocol.On) {
		if err := b.translateOnce(s); err != nil {
			return request, err
		}
		request.Translation = s.translation.channel // which is grey, so any channel reads it
	}
	if s.memos[method] == nil && method.Uses(outline.UsesPicture) {
		s.memos[method] = &outline.Memo{}
	}
	request.Memo = cmp.Or(s.memos[method], &outline.Memo{})
	return request, nil
}

// outlineLesions asks an assistant about each click by itself, since it would take them all for one lesion's.
func outlineLesions(ctx context.Context, method outline.MethodName, request outline.Request, clicks []image.Point) (*mask.Mask, error) {
	prompts := [][]image.Point{clicks}
	if method.Uses(outline.UsesAssistant) {
		prompts = slices.Collect(slices.Chunk(clicks, 1))
	}
	union := mask.New(request.Input.Frame.Size().X, request.Input.Frame.Size().Y)
	for _, request.Prompt.Positive = range prompts {
		found, err := method.Outline(ctx, request)
		if err != nil {
			return nil, err
		}
		union.Union(found.Mask)
	}
	return union, nil
}

func (b *openJob) translatedBy() string {
	return fmt.Sprint(b.recipe.Translator.SHA256, b.Range, b.Protocol.TranslationChannel)
}

// translateOnce keeps in the sample what scoring needs of its translation.
func (b *openJob) translateOnce(s *sample) error {
	if s.translation.by == b.translatedBy() {
		return nil
	}
	translation, err := pipeline.Translate(b.translator, s.in)
	if err != nil {
		return err
	}
	channel := frame.New(translation.Picture.Gray(b.Protocol.TranslationChannel))
	s.translation = translated{by: b.translatedBy(), channel: &pipeline.Translation{Picture: channel}}
	s.translation.trust = trust.Against(s.traced, s.in, translation)
	if s.status == Normal {
		s.translation.finding = s.finding(outline.Translation, pipeline.PaleMasses(s.in, translation))
	} else {
		s.translation.finding = s.finding(outline.Translation, pipeline.LesionColored(translation))
	}
	return nil
}

// predict is for a method that is a network alone. That sees the scan at its own size, as in the window, and no setting changes its mask.
func (b *openJob) predict(ctx context.Context, method outline.MethodName, c entry, s *sample) (found parts, err error) {
	by := fmt.Sprint(batch.Digest[any](b.recipe.Assistant, b.labels), b.Protocol.Corrections)
	if kept := s.predictions[method]; kept.masks != nil && kept.by == by {
		return kept.masks, nil
	}
	own, err := s.ownInput(c)
	if err != nil {
		return nil, err
	}
	request := outline.Request{Input: own, Assistant: b.assistant, Memo: &outline.Memo{}}
	if method.Uses(outline.UsesClicks) {
		found, err = s.corrected(ctx, request, b.Protocol.Corrections)
	} else {
		found, err = b.unprompted(ctx, method, request)
		found = found.each(s.working)
	}
	if err != nil {
		return nil, err
	}
	s.predictions[method] = prediction{by, found}
	return found, nil
}

// unprompted takes a network's classes for the study's labels.
func (b *openJob) unprompted(ctx context.Context, method outline.MethodName, request outline.Request) (parts, error) {
	found, err := method.Outline(ctx, request)
	if err != nil {
		return nil, err
	}
	model, all := b.assistant.Model(), b.recipe.structures()
	if len(all) == 1 && isUnlabelled(model) {
		return parts{found.Mask}, nil
	}
	return all.inFound(pipeline.LabelsFor(model, b.labels).Place(found.Layers), found.Mask.Size()), nil
}

// isUnlabelled is true for a network whose one mask could be of anything.
func isUnlabelled(model inference.Model) bool {
	return !model.SeveralClasses() && len(model.Labels) == 0
}

// ownInput is the case at its own size.
func (s *sample) ownInput(c entry) (*pipeline.Input, error) {
	if !s.resized {
		return s.in, nil
	}
	return pipeline.LoadInput(*c.Case, s.frame)
}

// stored gives the whole frames' masks from the annotations or the folder. It is nil if there are none for the case.
func (b *openJob) stored(method outline.MethodName, c entry, s *sample) (frames map[int]annotation.Layers, err error) {
	if frames, read := c.stored[method]; read {
		return frames, nil
	}
	if method.Uses(outline.UsesAnnotations) {
		frames, err = b.annotated(c, s.frames)
	} else {
		frames, err = b.inFolder(c, s.size)
	}
	if err != nil {
		return nil, err
	} else if c.stored != nil {
		c.stored[method] = frames
	}
	return frames, nil
}

func (b *openJob) annotated(c entry, wanted []int) (frames map[int]annotation.Layers, err error) {
	if !slices.Contains(b.library.Store.Annotators(*c.Case), b.Protocol.Annotator) {
		return nil, nil
	}
	frames = map[int]annotation.Layers{}
	err = pipeline.VisitCase(b.library, *c.Case, func(_ *pipeline.Source, doc *edit.Document) (err error) {
		for _, i := range wanted {
			// Until then the document shows the reference itself.
			if _, edited := doc.Record().Frames[i]; err == nil && (edited || edit.IsOpinion(doc.Record(), i)) {
				frames[i], err = doc.Layers(i)
			}
		}
		return err
	})
	if len(frames) == 0 {
		return nil, err
	}
	return frames, err
}

func (b *openJob) inFolder(c entry, size image.Point) (map[int]annotation.Layers, error) {
	theirs := *c.Case
	if theirs.MaskPaths = b.elsewhere[c.Path]; theirs.MaskPaths == nil {
		return nil, nil
	}
	frames, err := edit.SuppliedFrames(theirs, size)
	return maps.Collect(slices.All(frames)), err
}
