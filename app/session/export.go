package session

import (
	"context"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/trust"
	"sonolens/viewer"
)

// exportCase writes a file made from the current case, unless that would replace one that is not Sonolens's to replace.
func (s *Session) exportCase(path string, write func(context.Context, *pipeline.Source, progressFunc) error) {
	s.runOnCase("Saving", func(ctx context.Context, source *pipeline.Source, progress progressFunc) (string, error) {
		if err := output.Check(path, output.Translation, source.Case.Path); err != nil {
			return "", err
		}
		return "Saved " + path, write(ctx, source, progress)
	}, nil)
}

// ExportMask saves the mask as a black and white PNG.
func (s *Session) ExportMask(path string) {
	s.edit(func() {
		m := s.Mask()
		s.exportCase(path, func(context.Context, *pipeline.Source, progressFunc) error { return pipeline.WriteMask(path, m) })
	})
}

// ExportView saves what is shown as a PNG, or the whole cine as a video.
func (s *Session) ExportView(path string) {
	s.edit(func() {
		doc, frameIndex, view := s.shown.doc, s.FrameIndex(), s.view()
		s.exportCase(path, func(ctx context.Context, source *pipeline.Source, progress progressFunc) error {
			view, err := view(ctx)
			if err != nil {
				return err
			}
			view.Source, view.Doc, view.Frame = source, doc, frameIndex
			return view.Write(ctx, path, progress)
		})
	})
}

// view returns a function, for any goroutine, that gives the present look with its networks. The caller names the case.
func (s *Session) view() func(context.Context) (pipeline.View, error) {
	view, model := pipeline.View{Labels: s.Labels(), Look: s.look, Warning: trust.Warning}, s.model
	translates := s.look.Comparison != viewer.ScanOnly && s.translationErr == nil
	return func(ctx context.Context) (pipeline.View, error) {
		if !translates {
			return view, nil
		}
		var err error
		view.Translator, err = model.wait(ctx)
		return view, err
	}
}

// ExportTranslation saves the frame's translation as a PNG, or that of every frame as derived DICOM.
func (s *Session) ExportTranslation(path string, asDICOM bool) {
	wait, setup, frameIndex := s.model.wait, s.Setup().ForSharing(), s.FrameIndex()
	s.exportCase(path, func(ctx context.Context, source *pipeline.Source, _ progressFunc) error {
		translator, err := wait(ctx)
		if err != nil {
			return err
		}
		if asDICOM {
			return pipeline.WriteDICOM(path, source.Translations(ctx, translator, pipeline.AllFrames, setup))
		}
		_, translation, err := source.Pictures(frameIndex, setup, translator)
		if err != nil {
			return err
		}
		return pipeline.WritePNG(path, output.Translation, pipeline.PNG(translation.Picture.Image, pipeline.SyntheticMark(translation.Model)))
	})
}
