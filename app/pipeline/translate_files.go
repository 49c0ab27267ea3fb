package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/output"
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
	Inputs     []string // as the user named them; a run on the same ones removes what it no longer makes
	DICOM      bool     // in place of PNG
	KeepText   bool     // leave lettering on the echoes, which stays legible in a translation
	Frame      int      // or AllFrames
	Area       AreaChoice
}

// translationRun is one call of Translations.Write.
type translationRun struct {
	Translations
	out    *output.Folder
	room   chan struct{} // holds a token for each frame on its way from decoding to its file
	reused atomic.Int64
}

// Write translates each case into NAME.png, NAME_0000.png and so on for all frames of a cine, or NAME.dcm.
// It returns the files, how many of them were up to date already, and what went wrong with the rest.
func (t Translations) Write(ctx context.Context, s *study.Study, progress func(done, total int)) (files []string, reused int, problems []error) {
	out, err := output.Claim(t.Folder, output.Run{Command: "translate", Inputs: t.Inputs, Variant: fmt.Sprint(t.DICOM), Adds: true})
	if err != nil {
		return nil, 0, []error{err}
	}
	defer out.Release()
	b := &translationRun{Translations: t, out: out, room: make(chan struct{}, batch.Lanes())}
	stems, written := s.OutputStems(), make([][]string, len(s.Cases))
	problems = batch.ForEach(ctx, len(s.Cases), progress, func(i int) error {
		source, setup, err := OpenWithSetup(s.Cases[i])
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		setup.HideText = !t.KeepText
		write := b.writePNGs
		if t.DICOM {
			write = b.writeDICOM
		}
		written[i], err = write(ctx, source, t.Area.Apply(setup, source.Size), stems[i])
		return err
	})
	if ctx.Err() == nil {
		if err := out.Finish(); err != nil {
			problems = append(problems, err)
		}
	}
	return append([]string{}, slices.Concat(written...)...), int(b.reused.Load()), problems
}

func (b *translationRun) writeDICOM(ctx context.Context, source *Source, setup annotation.Setup, stem string) ([]string, error) {
	name := stem + ".dcm"
	if err := b.checkInput(name, source); err != nil {
		return nil, err
	}
	if err := b.out.Write(name, output.Translation, derivedDICOM(source.Translations(ctx, b.Translator, b.Frame, setup))); err != nil {
		return nil, err
	}
	return []string{b.out.Join(name)}, nil
}

// checkInput is for a translation of translations, whose marks would not protect them.
func (b *translationRun) checkInput(name string, source *Source) error {
	return output.Check(b.out.Join(name), output.Translation, source.Case.Path)
}

// writePNGs decodes frames in order, as a video needs, while earlier ones are translated and encoded.
func (b *translationRun) writePNGs(ctx context.Context, source *Source, setup annotation.Setup, stem string) ([]string, error) {
	first, written := b.Frame, make([]string, 1)
	if b.Frame == AllFrames {
		first, written = 0, make([]string, source.Frames)
	}
	frames, going := errgroup.WithContext(ctx)
	var unread error
	for i := 0; i < len(written) && going.Err() == nil; i++ {
		name := stem + ".png"
		if len(written) > 1 {
			name = fmt.Sprintf("%s_%04d.png", stem, i)
		}
		b.room <- struct{}{}
		var in *Input
		if in, unread = source.Input(first+i, setup); unread != nil {
			<-b.room
			break
		}
		frames.Go(func() error {
			defer func() { <-b.room }()
			err := b.writePNG(name, source, in)
			if err == nil {
				written[i] = b.out.Join(name)
			}
			return err
		})
	}
	err := cmp.Or(frames.Wait(), unread)
	return slices.DeleteFunc(written, func(path string) bool { return path == "" }), err
}

// writePNG uses the output folder as its cache, so that no second copy of a patient's pictures is kept anywhere.
func (b *translationRun) writePNG(name string, source *Source, in *Input) error {
	if err := b.checkInput(name, source); err != nil {
		return err
	}
	model := b.Translator.Model()
	synthetic := fmt.Sprintf("%s; key %s", SyntheticMark(model), translationKey(model, in))
	if isUpToDate(b.out.Join(name), synthetic) {
		b.reused.Add(1)
		return b.out.Reuse(name, output.Translation)
	}
	translation, err := Translate(b.Translator, in)
	if err != nil {
		return fmt.Errorf("%s: %w", source.Case.Path, err)
	}
	return b.out.Write(name, output.Translation, PNG(translation.Picture.Image, synthetic))
}

// isUpToDate also decodes the picture, which fails for one that was cut short in copying.
func isUpToDate(path, synthetic string) bool {
	file, err := scan.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	_, err = file.Frame(0)
	return err == nil && file.Synthetic == synthetic
}

// Translations returns one frame's translation, or those of AllFrames, as a clip that makes each on demand.
func (s *Source) Translations(ctx context.Context, translator *inference.Translator, frameIndex int, setup annotation.Setup) scan.Clip {
	clip := s.Clip(setup)
	clip.Frames, clip.Synthetic = 1, SyntheticMark(translator.Model())
	if frameIndex == AllFrames {
		clip.Frames, frameIndex = s.Frames, 0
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
