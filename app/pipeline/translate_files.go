package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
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
	Journal    batch.Journal // for its Shard and Merge
}

// Translated is what came of Translations.
type Translated struct {
	Files  []string
	Reused int // how many of them were up to date already
	// Device is where the network ran. If shards ran on several kinds, its Provider names them all.
	Device   inference.Placement
	Failures []error
}

// translatedCase is a case's part of Translated.
type translatedCase struct {
	Stem   string              `json:"stem"`
	Files  []output.Receipt    `json:"files"`
	Reused int                 `json:"reused"`
	Device inference.Placement `json:"device"`
}

// translationRun is one case of Translations.Write.
type translationRun struct {
	Translations
	out    *output.Folder
	room   chan struct{} // holds a token for each frame, of any case, on its way from decoding to its file
	reused atomic.Int64
}

// Write translates each case into NAME.png, NAME_0000.png and so on for all frames of a cine, or NAME.dcm.
// The error is for the run as a whole; see batch.Work.
func (t Translations) Write(ctx context.Context, s *study.Study, progress func(done, total int)) (Translated, error) {
	run := output.Run{Command: "translate", Inputs: t.Inputs, Variant: fmt.Sprint(t.DICOM), Adds: true, Shard: t.Journal.Shard.Count > 0}
	out, err := output.Claim(t.Folder, run)
	if err != nil {
		return Translated{}, err
	}
	defer out.Release()
	stems, room := s.OutputStems(), make(chan struct{}, batch.Lanes())
	t.Journal.Folder = out.Join(batch.ProgressFolder)
	work := StudyWork[translatedCase](s, t.Journal, progress, run.Command, ModelRecipe(t.Translator.Model()), t.DICOM, t.KeepText, t.Frame, t.Area)
	work.Do = func(i int) (translatedCase, error) {
		b := &translationRun{Translations: t, out: out, room: room}
		names, err := b.writeCase(ctx, s.Cases[i], stems[i])
		return translatedCase{stems[i], out.Receipts(names...), int(b.reused.Load()), t.Translator.Placement()}, err
	}
	work.Intact = func(i int, c translatedCase) bool { return c.Stem == stems[i] && out.Holds(c.Files) }
	work.Finish = func(cases []translatedCase) error {
		for _, c := range cases {
			out.Adopt(c.Files)
		}
		return out.Finish()
	}
	cases, failures, err := work.Run(ctx)
	return joinTranslated(out, cases, failures), err
}

func joinTranslated(out *output.Folder, cases []translatedCase, failures []error) Translated {
	all, providers := Translated{Failures: failures}, map[string]bool{}
	for _, c := range cases {
		for _, file := range c.Files {
			all.Files, all.Device = append(all.Files, out.Join(file.Name)), c.Device
			providers[c.Device.Provider] = true
		}
		all.Reused += c.Reused
	}
	all.Device.Provider = strings.Join(slices.Sorted(maps.Keys(providers)), " and ")
	return all
}

// writeCase returns the names of the files that it wrote.
func (b *translationRun) writeCase(ctx context.Context, c study.Case, stem string) ([]string, error) {
	source, setup, err := OpenWithSetup(c)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()
	setup.HideText = !b.KeepText
	setup = b.Area.Apply(setup, source.Size)
	if b.DICOM {
		return b.writeDICOM(ctx, source, setup, stem)
	}
	return b.writePNGs(ctx, source, setup, stem)
}

func (b *translationRun) writeDICOM(ctx context.Context, source *Source, setup annotation.Setup, stem string) ([]string, error) {
	name := stem + ".dcm"
	if err := b.checkInput(name, source); err != nil {
		return nil, err
	}
	if err := b.out.Write(name, output.Translation, derivedDICOM(source.Translations(ctx, b.Translator, b.Frame, setup))); err != nil {
		return nil, err
	}
	return []string{name}, nil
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
				written[i] = name
			}
			return err
		})
	}
	err := cmp.Or(frames.Wait(), unread)
	return slices.DeleteFunc(written, func(name string) bool { return name == "" }), err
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
