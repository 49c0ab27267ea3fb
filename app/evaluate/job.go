package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sonolens/app"
	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/outline"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// Job is a study with all that it takes to evaluate it, sweep it or tune on it.
type Job struct {
	Study    *study.Study
	Protocol Protocol
	// Translator and Assistant are called only if a method needs them, and goroutines share them. If the translator is
	// nil or fails, an evaluation runs its controls alone, and the Result says why.
	Translator func(context.Context) (pipeline.Translator, error)
	Assistant  func(context.Context) (pipeline.Predictor, error)
	// Range is the one that the translator was opened with, for the record.
	Range inference.Range
	// MaskFolder holds the masks of the method Folder.
	MaskFolder string

	// The rest may be left out.
	Earlier  *Recipe // a run that this one repeats, and whose models it must have
	Cache    *Cache
	Journal  batch.Journal
	Progress func(done, total int) // called from any goroutine, one call at a time
}

// openJob is a job with its models open and its cases chosen. Goroutines share it.
type openJob struct {
	Job
	recipe      Recipe
	cases       []entry
	otherSplits int // cases left out
	unaccepted  int // masks left out of the reference

	translator    pipeline.Translator
	translatorErr error
	assistant     pipeline.Predictor
	library       *edit.Library
	labels        annotation.Labels   // the study's
	elsewhere     map[string][]string // the files of the method Folder, by the scan's path
}

// entry is one of the study's cases, with its place there.
type entry struct {
	*study.Case
	index int
	// stored keeps the masks that were made elsewhere while the case's frames are scored. It may be nil.
	stored map[outline.MethodName]map[int]annotation.Layers
}

// open refuses all that can be refused before the long run.
func (j Job) open(ctx context.Context, kind string) (*openJob, error) {
	err := cmp.Or(j.Study.CheckSplits(), j.Study.SaveKey())
	if err != nil {
		return nil, err
	}
	if j.Protocol, err = j.Protocol.resolved(j.Study); err != nil {
		return nil, err
	}
	b := &openJob{Job: j, recipe: Recipe{Format: formatVersion, Version: app.Version, Kind: kind}}
	b.chooseCases()
	if len(b.cases) == 0 {
		return nil, fmt.Errorf("no case is in split %q", j.Protocol.Split)
	}
	if err := b.openMasks(); err != nil {
		return nil, err
	}
	if err := b.chooseReference(); err != nil {
		return nil, err
	}
	if err := b.openModels(ctx); err != nil {
		return nil, err
	}
	b.recipe.Protocol = b.Protocol
	if err := b.chooseLabels(ctx); err != nil {
		return nil, err
	}
	if j.Earlier != nil {
		return b, errors.Join(b.translatorErr, b.recipe.checkModels(*j.Earlier))
	}
	return b, nil
}

// chooseCases passes over the masks to be scored, which are no scans.
func (b *openJob) chooseCases() {
	masks := ""
	if folder, err := filepath.Abs(b.MaskFolder); b.MaskFolder != "" && err == nil && !strings.HasPrefix(b.Study.Root+separator, folder+separator) {
		masks = folder + separator
	}
	for index := range b.Study.Cases {
		switch c := &b.Study.Cases[index]; {
		case masks != "" && strings.HasPrefix(c.Path, masks):
		case c.In(b.Protocol.Split):
			b.cases = append(b.cases, entry{Case: c, index: index})
		default:
			b.otherSplits++
		}
	}
}

const separator = string(filepath.Separator)

func (b *openJob) openMasks() error {
	if b.Protocol.uses(outline.UsesAnnotations) {
		store, err := annotation.OpenStore(b.Protocol.Annotator)
		if err != nil {
			return err
		}
		b.library, b.Protocol.Annotator = edit.NewReader(b.Study, store), store.Annotator()
	} else {
		b.Protocol.Annotator = ""
	}
	if !b.Protocol.uses(outline.UsesFolder) {
		return nil
	}
	if b.MaskFolder == "" {
		return errors.New("name the folder of masks to score")
	}
	var err error
	if b.elsewhere, err = b.Study.Without(b.MaskFolder).MasksIn(b.MaskFolder); err == nil && len(b.elsewhere) == 0 {
		err = fmt.Errorf("no mask in %s has the name of one of the scans", b.MaskFolder)
	}
	b.Study.MaskKey.Expect(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(b.elsewhere))...))))
	for _, c := range b.cases {
		if scored := b.elsewhere[c.Path]; scored != nil && b.Protocol.Reference == "" && slices.ContainsFunc(c.MaskPaths, func(path string) bool { return output.Same(path, scored[0]) }) {
			return fmt.Errorf("%s is the reference of %s, and would be scored against itself; keep the masks to score apart from the study's", scored[0], c.Name)
		}
	}
	return err
}

var errNoModel = errors.New("no model was given")

func (b *openJob) openModels(ctx context.Context) (err error) {
	if b.Protocol.uses(outline.UsesAssistant) {
		if b.Assistant == nil {
			return errNoModel
		}
		if b.assistant, err = b.Assistant(ctx); err != nil {
			return err
		}
		b.recipe.Assistant = new(b.assistant.Model())
	}
	if !b.Protocol.translates() {
		return nil
	}
	if b.translator, b.translatorErr = b.openTranslator(ctx); b.translatorErr != nil {
		b.Protocol.Methods = slices.DeleteFunc(b.Protocol.Methods, func(m outline.MethodName) bool { return m.Translates(b.Protocol.On) })
	} else {
		b.recipe.Translator, b.recipe.Range = new(b.translator.Model()), b.Range
	}
	return ctx.Err()
}

// openTranslator tries the network once, so that one that loads but cannot run does not fail every case.
func (b *openJob) openTranslator(ctx context.Context) (pipeline.Translator, error) {
	if b.Translator == nil {
		return nil, errNoModel
	}
	translator, err := b.Translator(ctx)
	if err != nil {
		return nil, err
	}
	return translator, b.Cache.tryOnce(translator.Model(), func() error {
		size := b.Protocol.workingSize(image.Pt(256, 256))
		if _, _, err := translator.Draw(frame.New(image.NewGray(image.Rectangle{Max: size}))); err != nil {
			return fmt.Errorf("trial run: %w", err)
		}
		return nil
	})
}

// note is an error's text for results, which are passed on: the folders above a study may name a person.
func (b *openJob) note(c entry, err error) string {
	note := err.Error()
	for _, folder := range []string{b.Study.Root, b.MaskFolder, app.Home()} {
		if len(folder) > 1 {
			note = strings.ReplaceAll(note, filepath.Clean(folder)+separator, "")
		}
	}
	if !strings.Contains(note, scan.Stem(c.Path)) {
		note = c.Name + ": " + note
	}
	return b.Study.Redact(*c.Case, note)
}
