package evaluate

import (
	"context"
	"fmt"
	"image"
	"slices"

	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/inference"
	"sonolens/segmenter"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// maskBy returns a method's mask at the working size, or nil if it has none for the case.
func (b *bench) maskBy(ctx context.Context, method Method, c entry, s *sample) (*mask.Mask, error) {
	switch method {
	case Assisted, Automatic:
		return b.predict(method, c, s)
	case Annotations, Folder:
		stored, err := b.stored(method, c)
		if stored == nil {
			return nil, err
		}
		return s.working(stored), nil
	}
	outliner, err := b.outliner(method, s)
	if err != nil {
		return nil, err
	}
	params := b.Protocol.Params
	if method == Blank {
		params.Sigma = segmenter.Sigma.Spec().Low // no blur changes a blank image, and this one costs least
	}
	return outliner.FromSeeds(ctx, s.clicks, params)
}

// outliner returns the one for a method's picture, which keeps its gradients.
func (b *bench) outliner(method Method, s *sample) (*pipeline.Outliner, error) {
	if method == Blank {
		blank := *s.in
		blank.Prepared = frame.New(image.NewGray(s.in.Prepared.Bounds()))
		return pipeline.NewOutliner(&blank, nil, frame.Luma), nil
	}
	var picture *pipeline.Translation
	if method == Translation {
		if err := b.translateOnce(s); err != nil {
			return nil, err
		}
		picture = &pipeline.Translation{Picture: s.translation.channel}
	}
	if s.outliners[method] == nil {
		s.outliners[method] = pipeline.NewOutliner(s.in, picture, b.Protocol.ScanChannel) // a translation is grey by now
	}
	return s.outliners[method], nil
}

func (b *bench) translatedBy() string {
	return fmt.Sprint(b.recipe.Translator.SHA256, b.Range, b.Protocol.TranslationChannel)
}

func (b *bench) translateOnce(s *sample) error {
	if s.translation.by == b.translatedBy() {
		return nil
	}
	_, err := b.translate(s)
	return err
}

// translate returns the translation in colour, and keeps in the sample what scoring needs of it.
func (b *bench) translate(s *sample) (*frame.Frame, error) {
	picture, err := b.translator.Translate(s.in.Prepared)
	if err != nil {
		return nil, err
	}
	translation := &pipeline.Translation{Picture: s.in.InFrame(picture)}
	s.translation = translated{by: b.translatedBy(), channel: frame.New(translation.Picture.Gray(b.Protocol.TranslationChannel))}
	delete(s.outliners, Translation)
	if s.status == Normal {
		s.translation.finding = s.finding(Translation, pipeline.PaleMasses(s.in, translation))
	} else {
		s.translation.finding = s.finding(Translation, pipeline.LesionColored(translation))
	}
	return translation.Picture, nil
}

// predict shows the assistant the scan at its own size, as the window does, once for each click.
func (b *bench) predict(method Method, c entry, s *sample) (*mask.Mask, error) {
	by := b.recipe.Assistant.SHA256
	if kept := s.predictions[method]; kept.mask != nil && kept.by == by {
		return kept.mask, nil
	}
	own, err := s.ownInput(c)
	if err != nil {
		return nil, err
	}
	prompts := []inference.Prompt{{}}
	if method == Assisted {
		prompts = nil
		for _, click := range s.ownClicks() {
			prompts = append(prompts, inference.Prompt{Positive: []image.Point{click}})
		}
	}
	union := mask.New(own.Frame.Size().X, own.Frame.Size().Y)
	for _, prompt := range prompts {
		found, err := pipeline.Predict(b.assistant, own, prompt)
		if err != nil {
			return nil, err
		}
		union.Union(found)
	}
	s.predictions[method] = prediction{by, s.working(union)}
	return s.predictions[method].mask, nil
}

// ownInput is the case at its own size.
func (s *sample) ownInput(c entry) (*pipeline.Input, error) {
	if !s.resized {
		return s.in, nil
	}
	return pipeline.LoadInput(*c.Case, 0)
}

// stored reads the whole frame's mask from the annotations or the folder. It is nil if there is none.
func (b *bench) stored(method Method, c entry) (stored *mask.Mask, err error) {
	if method == Annotations {
		if !slices.Contains(b.library.Store.Annotators(*c.Case), b.Protocol.Annotator) {
			return nil, nil
		}
		err := pipeline.VisitCase(b.library, *c.Case, func(_ *pipeline.Source, doc *edit.Document) error {
			// Until then the document shows the reference itself.
			if _, edited := doc.Record().Frames[0]; !edited && !edit.IsOpinion(doc.Record(), 0) {
				return nil
			}
			layers, err := doc.Layers(0)
			stored = layers.Union(doc.Size)
			return err
		})
		return stored, err
	}
	theirs := *c.Case
	if theirs.MaskPaths = b.elsewhere[c.Path]; theirs.MaskPaths == nil {
		return nil, nil
	}
	source, err := pipeline.OpenSource(theirs)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	layers, err := edit.Supplied(theirs, source.Size, 0)
	if err != nil {
		return nil, err
	}
	return layers.Union(source.Size), nil
}
