package pipeline

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// View is a case as it is shown, to be saved for other people to see. Only the scan area
// is drawn, with lettering and marked text filled in, and nothing of the file's header or name.
type View struct {
	Source     *Source
	Doc        *edit.Document
	Labels     annotation.Labels
	Look       Look
	Translator *inference.Translator // nil to show the scan alone
	Frame      int
	Preview    *mask.Mask // on Frame; may be nil
}

// IsVideo reports whether Write makes a video of a path.
func IsVideo(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".mp4" || extension == ".avi"
}

// Write saves Frame as a .png, or every frame as an .mp4 or .avi.
func (v View) Write(ctx context.Context, path string, progress func(done, total int)) error {
	if v.Translator == nil || v.Look.Comparison == viewer.ScanOnly {
		v.Translator, v.Look.Comparison = nil, viewer.ScanOnly
	} else if v.Look.Comparison == viewer.Magnify || v.Look.Comparison == viewer.Flicker {
		v.Look.Comparison = viewer.SideBySide // those two need a reader at the window
	}
	synthetic := v.Source.Synthetic
	if v.Translator != nil {
		synthetic = SyntheticMark(v.Translator.Model())
	}
	if !IsVideo(path) {
		if !strings.EqualFold(filepath.Ext(path), ".png") {
			return fmt.Errorf("%s: the name must end in .png, .mp4 or .avi", path)
		}
		picture, err := v.picture(v.Frame)
		if err != nil {
			return err
		}
		return output.File(path, output.Result, PNG(picture, synthetic))
	}
	clip := scan.Clip{Frames: v.Source.Frames, FrameRate: v.Source.FrameRate, Synthetic: synthetic}
	clip.Frame = func(i int) (*frame.Frame, error) {
		picture, err := v.picture(i)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		progress(i+1, clip.Frames)
		return frame.New(picture), nil
	}
	return output.File(path, output.Result, func(w io.Writer) error { return scan.WriteVideo(ctx, w, filepath.Ext(path), clip) })
}

func (v View) picture(frameIndex int) (*image.RGBA, error) {
	setup := v.Doc.Setup().ForSharing()
	in, translation, err := v.Source.Pictures(frameIndex, setup, v.Translator)
	if err != nil {
		return nil, err
	}
	var translated *image.RGBA
	if translation != nil {
		translated = translation.Picture.RGBA()
	}
	record := v.Doc.Record()
	marks := Marks{Frame: frameIndex, Area: in.Area, Layers: record.Frames[frameIndex].Layers, Labels: v.Labels, Calipers: record.Calipers, Scale: v.Source.Scale(setup)}
	if frameIndex == v.Frame {
		marks.Preview = v.Preview
	}
	if v.Look.Style != Hidden {
		supplied, err := edit.Supplied(v.Source.Case, v.Source.Size, frameIndex)
		if err != nil {
			return nil, err
		}
		if supplied != nil {
			marks.Reference = supplied.Union(v.Source.Size)
		}
		if _, edited := record.Frames[frameIndex]; !edited && ShowsSupplied(supplied, v.Look.Style) {
			marks.Layers = supplied
		}
	}
	shown := in.InFrame(frame.New(v.Look.Levels.Apply(in.Prepared))).RGBA()
	return viewer.Picture(v.Look.Comparison.Panes(shown, translated, v.Look.Amount), in.Area, marks.Scale.Aspect(in.Area), marks.Overlay(v.Look.Style)), nil
}
