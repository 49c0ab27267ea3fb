package session

import (
	"context"
	"image/color"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/background"
	"sonolens/app/edit"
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
			delete(panel, me)
			opinions, err = panel.Opinions(doc.Case, wanted.key.index)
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

// UseConsensus does so with the majority of all annotators.
func (s *Session) UseConsensus() {
	s.edit(func() {
		opinions := maps.Clone(s.others)
		if len(opinions) > 0 && edit.IsOpinion(s.shown.doc.Record(), s.FrameIndex()) {
			opinions[s.Annotator()] = s.layers()
		}
		if len(opinions) < 2 {
			s.Say("A consensus needs the masks of two annotators")
			return
		}
		s.adoptLayers(opinions.Consensus(s.shown.doc.Size), edit.ConsensusEvent(slices.Collect(maps.Keys(opinions)), s.FrameIndex()))
	})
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
