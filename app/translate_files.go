package app

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/safefile"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// AllFrames stands for every frame of a cine.
const AllFrames = -1

// Translations asks for a study's translations as files.
type Translations struct {
	Translator *inference.Translator
	Folder     string
	DICOM      bool // in place of PNG
	Frame      int  // or AllFrames
	Area       AreaChoice
}

// Write translates each case into NAME.png, NAME_0000.png and so on for all frames
// of a cine, or NAME.dcm. It returns the files written and what went wrong with the rest.
func (t Translations) Write(ctx context.Context, s *study.Study, progress func(done, total int)) ([]string, []error) {
	stems, isSource := s.OutputStems(), s.Sources()
	written := make([][]string, len(s.Cases))
	problems := ForEach(ctx, len(s.Cases), progress, func(i int) error {
		source, setup, err := OpenWithSetup(s.Cases[i])
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		setup.HideText = t.DICOM // such a file is made to be sent on
		clip := source.Translations(ctx, t.Translator, t.Frame, t.Area.Apply(setup, source.Size))
		for index, path := range t.paths(stems[i], clip.Frames) {
			if mark, isPicture := markOf(path); isSource(path) || isPicture && mark == "" {
				return fmt.Errorf("%s is a scan or an input, and is not overwritten; choose another folder", path)
			}
			if err := t.write(path, clip, index); err != nil {
				return err
			}
			written[i] = append(written[i], path)
		}
		return nil
	})
	return append([]string{}, slices.Concat(written...)...), problems
}

func (t Translations) paths(stem string, frames int) []string {
	stem = filepath.Join(t.Folder, stem)
	switch {
	case t.DICOM:
		return []string{stem + ".dcm"}
	case frames == 1:
		return []string{stem + ".png"}
	}
	paths := make([]string, frames)
	for index := range paths {
		paths[index] = fmt.Sprintf("%s_%04d.png", stem, index)
	}
	return paths
}

func (t Translations) write(path string, clip scan.Clip, index int) error {
	if t.DICOM {
		return WriteDICOM(path, clip)
	}
	picture, err := clip.Frame(index)
	if err != nil {
		return err
	}
	return WritePNG(path, picture.Image, clip.Synthetic)
}

// WriteDICOM saves translations as a derived DICOM file.
func WriteDICOM(path string, clip scan.Clip) error {
	return safefile.Write(path, func(w io.Writer) error { return scan.WriteDerivedDICOM(w, clip) })
}

// Translations returns one frame's translation, or those of AllFrames, as a clip that makes each on demand.
func (s *Source) Translations(ctx context.Context, translator *inference.Translator, frameIndex int, setup annotation.Setup) scan.Clip {
	clip := scan.Clip{Frames: 1, FrameRate: s.FrameRate, Regions: s.Regions, Synthetic: SyntheticMark(translator.Model())}
	if frameIndex == AllFrames {
		clip.Frames, frameIndex = s.Frames, 0
	}
	if mm := s.chosenScale(setup); mm > 0 {
		clip.Regions = []scan.Region{{Bounds: s.bounds(), MMPerPixelX: mm, MMPerPixelY: mm}}
	}
	clip.Frame = func(i int) (*frame.Frame, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		_, translation, err := s.Pictures(frameIndex+i, setup, translator)
		if err != nil {
			return nil, err
		}
		return translation.Picture, nil
	}
	return clip
}
