package session

import (
	"context"
	"fmt"
	"hash/maphash"
	"image"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const (
	openFiles         = 8
	frameBudget       = 32 << 20
	translationBudget = 56 << 20
	unreliableBudget  = 8 << 20
)

// loader reads a study's frames and translations through bounded caches. Goroutines may share it.
type loader struct {
	library      *edit.Library
	sources      *cache[string, *pipeline.Source]
	frames       *cache[frameKey, *loadedFrame]
	translations *cache[translationKey, *pipeline.Translation]
	unreliable   *cache[translationKey, *mask.Mask]
}

type frameKey struct {
	path  string
	index int
	area  image.Rectangle
	fill  uint64
}

type translationKey struct {
	frameKey
	model *translatorModel
}

// loadedFrame is all that comes from the disk for one frame.
type loadedFrame struct {
	key                         frameKey
	input                       *pipeline.Input
	overlaid                    *frame.Frame // with the file's overlay planes; nil if it has none
	supplied                    annotation.Layers
	reference                   *mask.Mask // nil if the frame came without a mask
	maskProblem, overlayProblem error
}

// shown is a frame with the case that it belongs to.
type shown struct {
	*loadedFrame
	source *pipeline.Source
	doc    *edit.Document
}

func newLoader(library *edit.Library) *loader {
	return &loader{
		library: library,
		sources: newCache[string](openFiles, func(*pipeline.Source) int { return 1 }, func(s *pipeline.Source) { _ = s.Close() }),
		frames: newCache[frameKey](frameBudget, func(f *loadedFrame) int {
			return bytesOf(f.input.Frame) + bytesOf(f.input.Prepared)
		}, nil),
		translations: newCache[translationKey](translationBudget, func(t *pipeline.Translation) int { return bytesOf(t.Picture) }, nil),
		unreliable:   newCache[translationKey](unreliableBudget, func(m *mask.Mask) int { return 8 * len(m.Words) }, nil),
	}
}

func bytesOf(f *frame.Frame) int {
	pixels := f.Size().X * f.Size().Y
	if _, narrow := f.Image.(*image.Gray); narrow {
		return pixels
	}
	return 4 * pixels
}

var fillSeed = maphash.MakeSeed()

func keyOf(c study.Case, index int, setup annotation.Setup) frameKey {
	key := frameKey{path: c.Path, index: index}
	key.area, _ = setup.ChosenArea()
	for _, run := range setup.Fill {
		key.fill = maphash.Comparable(fillSeed, [4]uint64{key.fill, uint64(run[0]), uint64(run[1]), uint64(run[2])})
	}
	return key
}

// usableSetup leaves out a scan area that does not fit: the scan was replaced, and showing it lets the user choose again.
func usableSetup(doc *edit.Document) annotation.Setup {
	setup := doc.Setup()
	if area, chosen := setup.ChosenArea(); chosen && !area.In(image.Rectangle{Max: doc.Size}) {
		return setup.WithArea(image.Rectangle{})
	}
	return setup
}

func (l *loader) load(c study.Case, index int) (*shown, error) {
	source, err := l.sources.get(c.Path, func() (*pipeline.Source, error) { return pipeline.OpenSource(c) })
	if err != nil {
		return nil, err
	}
	doc := l.library.Open(c, source.Size)
	setup := usableSetup(doc)
	key := keyOf(c, index, setup)
	loaded, err := l.frames.get(key, func() (*loadedFrame, error) {
		input, err := source.Input(index, setup)
		if err != nil {
			return nil, err
		}
		f := &loadedFrame{key: key, input: input}
		if source.HasOverlay() {
			f.overlaid, f.overlayProblem = source.WithOverlay(input.Frame, index)
		}
		if f.supplied, f.maskProblem = edit.Supplied(c, source.Size, index); f.supplied != nil {
			f.reference = f.supplied.Union(source.Size)
		}
		return f, nil
	})
	if err != nil {
		return nil, err
	}
	return &shown{loaded, source, doc}, nil
}

func (l *loader) translate(ctx context.Context, m *translatorModel, f *loadedFrame) (*pipeline.Translation, error) {
	translator, err := m.wait(ctx)
	if err != nil {
		return nil, err
	}
	return l.translations.get(translationKey{f.key, m}, func() (*pipeline.Translation, error) {
		return pipeline.Translate(translator, f.input)
	})
}

// lesions is the frame's mask as the record has it now.
func (f *shown) lesions(record *annotation.Record) edit.Lesions {
	stored, edited := record.Frames[f.key.index]
	if !edited {
		stored.Layers = f.supplied
	}
	return edit.LesionsOf(stored, f.doc.Size)
}

func (l *loader) close() error {
	l.sources.trim(0, 0)
	if err := l.library.Close(); err != nil {
		return fmt.Errorf("annotations were not saved: %w", err)
	}
	return nil
}
