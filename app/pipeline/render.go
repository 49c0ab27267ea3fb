package pipeline

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"runtime/debug"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/inference"
	"sonolens/viewer"
	"sonolens/viewer/area"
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
	// Warning says why a translation should not be trusted, or is "". It must be set if there is a Translator.
	Warning func(*Translation) string
}

// IsVideo reports whether Write makes a video of a path.
func IsVideo(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".mp4" || extension == ".avi"
}

// Write saves Frame as a .png, or every frame as an .mp4 or .avi.
func (v View) Write(ctx context.Context, path string, progress func(done, total int)) error {
	synthetic := v.Source.Synthetic
	if v.translates() {
		synthetic = SyntheticMark(v.Translator.Model())
	}
	if !IsVideo(path) {
		if !strings.EqualFold(filepath.Ext(path), ".png") {
			return fmt.Errorf("%s: the name must end in .png, .mp4 or .avi", path)
		}
		picture, err := v.Picture(v.Frame, false)
		if err != nil {
			return err
		}
		return output.File(path, output.Result, PNG(picture, synthetic))
	}
	clip := scan.Clip{Frames: v.Source.Frames, FrameRate: v.Source.FrameRate, Synthetic: synthetic}
	clip.Frame = func(i int) (*frame.Frame, error) {
		picture, err := v.Picture(i, true)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		progress(i+1, clip.Frames)
		return frame.New(picture), nil
	}
	return output.File(path, output.Result, func(w io.Writer) error { return scan.WriteVideo(ctx, w, filepath.Ext(path), clip) })
}

func (v View) translates() bool { return v.Translator != nil && v.Look.Comparison != viewer.ScanOnly }

// Picture draws one frame. What is synthetic says so in its pixels, above a banner with any warning.
// keepRoom leaves the banner's room under every translation, for the frames of a video.
func (v View) Picture(frameIndex int, keepRoom bool) (*image.RGBA, error) {
	if !v.translates() {
		v.Translator, v.Look.Comparison = nil, viewer.ScanOnly
	} else if v.Look.Comparison == viewer.Magnify || v.Look.Comparison == viewer.Flicker {
		v.Look.Comparison = viewer.SideBySide // those two need a reader at the window
	}
	setup := v.Doc.Setup().ForSharing()
	in, translation, err := v.Source.Pictures(frameIndex, setup, v.Translator)
	if err != nil {
		return nil, err
	}
	var translated *image.RGBA
	var warning string
	captions := []string{SyntheticCaption(v.Source.Synthetic)}
	if translation != nil {
		warning = v.Warning(translation)
		translated, captions = translation.Picture.RGBA(), append(captions, TranslationCaption)
		if v.Look.Comparison != viewer.SideBySide {
			captions = captions[1:]
		}
	}
	record := v.Doc.Record()
	marks := Marks{Frame: frameIndex, Area: in.Area, Layers: record.Frames[frameIndex].Layers, Labels: v.Labels, Calipers: record.Calipers, Scale: v.Source.Scale(setup)}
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
	releaseAfterLarge(in.Frame)
	return viewer.Sheet{
		Panes: v.panes(in, translated), Captions: captions, Area: in.Area, Aspect: marks.Scale.Aspect(in.Area), Overlay: marks.Overlay(v.Look),
		Warning: warning, KeepsRoom: keepRoom && translation != nil,
	}.Picture(), nil
}

// releaseAfterLarge gives back the copies that a very large frame has left behind, which Go would keep beside the next ones.
func releaseAfterLarge(f *frame.Frame) {
	const large = 16 << 20
	if size := f.Size(); size.X*size.Y > large {
		debug.FreeOSMemory()
	}
}

// panes makes a whole frame in colour of the scan only where it is to be mixed with the translation.
func (v View) panes(in *Input, translated *image.RGBA) []image.Image {
	shown := v.Look.Levels.Apply(in.Prepared)
	switch v.Look.Comparison {
	case viewer.ScanOnly:
		return []image.Image{in.placed(shown)}
	case viewer.TranslationOnly:
		return []image.Image{translated}
	case viewer.SideBySide:
		return []image.Image{in.placed(shown), translated}
	}
	return []image.Image{v.Look.Comparison.Panes(in.InFrame(shown).RGBA(), translated, v.Look.Amount)[0]}
}

// placed moves a picture of the scan area to its place in the frame.
func (in *Input) placed(picture *frame.Frame) image.Image {
	if picture.Image != in.Prepared.Image {
		picture = area.Blank(picture, in.Footprint)
	}
	if gray, ok := picture.Image.(*image.Gray); ok {
		return &image.Gray{Pix: gray.Pix, Stride: gray.Stride, Rect: in.Area}
	}
	rgba := picture.RGBA()
	return &image.RGBA{Pix: rgba.Pix, Stride: rgba.Stride, Rect: in.Area}
}

// TranslationCaption stands on every translation that is shown to someone.
const TranslationCaption = "Synthetic translation"

// SyntheticCaption names a file by what its metadata says made it. It is empty for a real scan.
func SyntheticCaption(made string) string {
	switch {
	case strings.HasPrefix(made, "simulated"):
		return "Synthetic scan"
	case made != "":
		return "Synthetic image"
	}
	return ""
}
