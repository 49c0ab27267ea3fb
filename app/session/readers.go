package session

import (
	"cmp"
	"context"
	"image/color"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/viewer"
)

var readerColors = []color.NRGBA{{0xff, 0x5c, 0xd0, 0xff}, {0x9d, 0xff, 0x5c, 0xff}, {0xff, 0x8a, 0x3d, 0xff}, {0xb6, 0x9c, 0xff, 0xff}, {0x5c, 0xff, 0xf2, 0xff}}

type readersState struct {
	comparing   *background.Job
	compared    *loadedFrame
	others      edit.Opinions // of the frame on screen
	showReaders bool
}

// Reader is another annotator who has a mask of the frame on screen.
type Reader struct {
	Name  string
	Color color.NRGBA
	Dice  float64 // against the mask on screen
}

// syncReaders reads the other annotators' masks.
func (s *Session) syncReaders() {
	var wanted *loadedFrame
	if s.shown != nil && !s.Playing() {
		wanted = s.shown.loadedFrame
	}
	if wanted == s.compared {
		return
	}
	if s.compared, s.others = wanted, nil; wanted == nil {
		s.comparing.Drop()
		return
	}
	library, doc, me := s.loader.library, s.shown.doc, s.Annotator()
	s.comparing.Start(func(context.Context) func() {
		if !slices.ContainsFunc(library.Store.Annotators(doc.Case), func(name string) bool { return name != me }) {
			return nil
		}
		var opinions edit.Opinions
		panel, err := library.Panel(doc.Case, doc.Size)
		if err == nil {
			delete(panel.Records, me)
			opinions, err = panel.Opinions(doc.Case, wanted.key.index)
		}
		if consensus := panel.Records[edit.ConsensusReader]; err == nil && consensus != nil {
			if f, has := consensus.Frames[wanted.key.index]; has {
				opinions[edit.ConsensusReader] = f.Layers
			}
		}
		return func() {
			if err != nil {
				s.Say("Annotators cannot be compared: %v", err)
			}
			s.update(func() { s.others = opinions })
		}
	})
}

// Readers lists the other annotators of the frame on screen.
func (s *Session) Readers() (readers []Reader) {
	for i, name := range slices.Sorted(maps.Keys(s.others)) {
		pair := edit.Opinions{name: s.others[name], s.Annotator(): s.layers()}
		readers = append(readers, Reader{name, readerColors[i%len(readerColors)], pair.Agreements(s.shown.doc.Size)[0].Dice})
	}
	return readers
}

// ShowsReaders reports whether their outlines are drawn. They are not at first, so that a reader is not led by them.
func (s *Session) ShowsReaders() bool { return s.showReaders }

// ShowReaders draws the other annotators' outlines, or stops doing so.
func (s *Session) ShowReaders(show bool) { s.update(func() { s.showReaders = show }) }

func (s *Session) readerShapes() (shapes []viewer.Shape) {
	for i, name := range slices.Sorted(maps.Keys(s.others)) {
		for _, id := range s.others[name].IDs() {
			shapes = append(shapes, viewer.Shape{Mask: s.others[name][id], Outline: readerColors[i%len(readerColors)]})
		}
	}
	return shapes
}

// UseReader makes another annotator's mask this one's, as a step that can be undone.
func (s *Session) UseReader(name string) {
	s.edit(func() {
		if layers, ok := s.others[name]; ok {
			s.adoptLayers(layers, annotation.Event{Tool: "mask of " + name})
		}
	})
}

// SaveConsensus saves the majority of all annotators as a reader of its own, who is then listed among the others.
func (s *Session) SaveConsensus() {
	if s.shown == nil {
		return
	}
	library, doc := s.loader.library, s.shown.doc
	if s.Annotator() == edit.ConsensusReader {
		s.Say("A consensus cannot be made while it is open for correction")
		return
	}
	s.runOnCase("Consensus", func(context.Context, *pipeline.Source, progressFunc) (string, error) {
		panel, err := library.Panel(doc.Case, doc.Size)
		if err = cmp.Or(err, library.ReadOnly()); err != nil {
			return "", err
		}
		panel.Records[library.Store.Annotator()] = doc.Record()
		count, err := library.SaveConsensus(doc.Case, panel, edit.ConsensusReader)
		if count == 0 {
			return "A consensus needs the masks of two annotators", err
		}
		return "Saved as the reader " + edit.ConsensusReader, err
	}, func() { s.update(func() { s.compared, s.showReaders = nil, true }) })
}

func (s *Session) adoptLayers(layers annotation.Layers, event annotation.Event) {
	if len(s.lesions.Kept) > 0 {
		s.Say("That would replace a lesion that is locked or hidden")
		return
	}
	s.dropRequest()
	s.selected = 0
	s.commit(edit.LesionsOf(annotation.Frame{Layers: layers}, s.shown.doc.Size), event, nil)
}
