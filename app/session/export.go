package session

import (
	"context"

	"sonolens/app/output"
	"sonolens/app/pipeline"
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

// ExportMask saves the preview, or else the mask, as a black and white PNG.
func (s *Session) ExportMask(path string) {
	if s.finishDrawing(); s.shown != nil {
		m := s.measured()
		s.exportCase(path, func(context.Context, *pipeline.Source, progressFunc) error { return pipeline.WriteMask(path, m) })
	}
}

// ExportView saves what is shown as a PNG, or the whole cine as a video.
func (s *Session) ExportView(path string) {
	if s.shown == nil {
		return
	}
	view := pipeline.View{Doc: s.shown.doc, Labels: s.Labels(), Look: s.look, Frame: s.FrameIndex(), Preview: s.preview}
	wait := s.translatorIf(s.look.Comparison != viewer.ScanOnly)
	s.exportCase(path, func(ctx context.Context, source *pipeline.Source, progress progressFunc) (err error) {
		if view.Translator, err = wait(ctx); err != nil {
			return err
		}
		view.Source = source
		return view.Write(ctx, path, progress)
	})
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
