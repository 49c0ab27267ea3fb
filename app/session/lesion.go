package session

import (
	"image"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/segmenter/mask"
	"sonolens/viewer/measure"
)

type lesionState struct {
	lesions    edit.Lesions // of the frame on screen, as its record has them
	lesionsOf  lesionsKey
	selected   int // a lesion's number, or 0
	label      int // that of new lesions
	guards     map[frameID]map[int]guard
	layersMade annotation.Layers // from lesions
}

type lesionsKey struct {
	record *annotation.Record
	frame  *loadedFrame
}

type frameID struct {
	path  string
	index int
}

// A guard keeps the tools off a lesion, until the study is closed.
type guard struct{ hidden, locked bool }

func (s *Session) frameID() frameID { return frameID{s.shown.key.path, s.shown.key.index} }

func (s *Session) syncLesions() {
	if s.shown == nil {
		s.lesions, s.lesionsOf, s.layersMade = edit.Lesions{}, lesionsKey{}, nil
		return
	}
	if key := (lesionsKey{s.shown.doc.Record(), s.shown.loadedFrame}); key != s.lesionsOf {
		s.lesions, s.lesionsOf = s.shown.lesions(key.record), key
		s.layersMade = s.lesions.Layers()
		s.viewed[s.FrameIndex()] = s.layersMade
		s.summarize(s.index, key.record.Summary())
	}
	guards, kept := s.guards[s.frameID()], map[int]bool{}
	for number, g := range guards {
		if _, exists := s.lesions.Find(number); !exists || g == (guard{}) {
			delete(guards, number)
		} else {
			kept[number] = true
		}
	}
	s.lesions.Kept = kept
	if _, exists := s.lesions.Find(s.selected); !exists && s.request == nil && s.draft.lesions == nil {
		s.selected = 0
	}
}

// layers is the saved mask of the frame on screen.
func (s *Session) layers() annotation.Layers { return s.layersMade }

// Mask returns every labelled pixel of the frame on screen, or nil if there is no frame.
func (s *Session) Mask() *mask.Mask {
	if s.shown == nil {
		return nil
	}
	return s.layers().Union(s.shown.doc.Size)
}

// Origin says what last made the mask on screen.
func (s *Session) Origin() annotation.Origin {
	if s.shown == nil {
		return annotation.Supplied
	}
	return s.shown.doc.Record().Frames[s.FrameIndex()].Origin
}

// Lesion is a row of the list of lesions.
type Lesion struct {
	Number                   int
	Label                    annotation.Label
	Size                     measure.Lesion // zero if it has no pixels
	Selected, Hidden, Locked bool
}

// LesionCount counts those of the frame on screen.
func (s *Session) LesionCount() int { return len(s.lesions.All) }

// Lesion describes the one at a place in the list.
func (s *Session) Lesion(place int) Lesion {
	lesion := s.lesions.All[place]
	g := s.guards[s.frameID()][lesion.Number]
	row := Lesion{Number: lesion.Number, Label: s.Labels().ByID(lesion.Label), Selected: lesion.Number == s.selected, Hidden: g.hidden, Locked: g.locked}
	if len(lesion.Pixels) > 0 {
		row.Size = measure.Piece(mask.Piece(lesion.Pixels), s.scale())
	}
	return row
}

// Selected is the number of the lesion that the tools refine, or 0.
func (s *Session) Selected() int { return s.selected }

// SelectedPlace is that lesion's place in the list, or −1.
func (s *Session) SelectedPlace() int {
	return slices.IndexFunc(s.lesions.All, func(l annotation.Lesion) bool { return l.Number == s.selected })
}

// SelectLesion has the tools refine a lesion; with 0 they start a new one.
func (s *Session) SelectLesion(number int) {
	s.edit(func() {
		lesion, _ := s.lesions.Find(number)
		s.choose(lesion)
	})
}

// NextLesion selects each lesion in turn, and then none.
func (s *Session) NextLesion() {
	next := 0
	if i := slices.IndexFunc(s.lesions.All, func(l annotation.Lesion) bool { return l.Number > s.selected }); i >= 0 {
		next = s.lesions.All[i].Number
	}
	s.SelectLesion(next)
}

func (s *Session) choose(lesion annotation.Lesion) {
	if s.selected = lesion.Number; lesion.Number != 0 {
		s.label = lesion.Label
	}
}

// HideLesion takes a lesion off the screen and out of the tools' reach, or brings it back. It is still part of the mask.
func (s *Session) HideLesion(number int, hidden bool) {
	s.setGuard(number, func(g *guard) { g.hidden = hidden })
}

// LockLesion keeps the tools off a lesion, or lets them at it again.
func (s *Session) LockLesion(number int, locked bool) {
	s.setGuard(number, func(g *guard) { g.locked = locked })
}

func (s *Session) setGuard(number int, change func(*guard)) {
	s.edit(func() {
		s.dropRequest()
		if s.guards == nil {
			s.guards = map[frameID]map[int]guard{}
		}
		if s.guards[s.frameID()] == nil {
			s.guards[s.frameID()] = map[int]guard{}
		}
		g := s.guards[s.frameID()][number]
		change(&g)
		s.guards[s.frameID()][number] = g
	})
}

// free reports whether a lesion may be changed, and says so if not.
func (s *Session) free(lesion annotation.Lesion) bool {
	if s.lesions.Kept[lesion.Number] {
		s.Say("Lesion %d is locked or hidden", lesion.Number)
	}
	return !s.lesions.Kept[lesion.Number]
}

// target is the lesion that a tool acts on at a pixel: the one that is there, or else the selected one unless that is far away.
// A tool that adds passes over lesions of other labels, so that one can be drawn inside another.
func (s *Session) target(at image.Point, adding bool) (annotation.Lesion, bool) {
	if lesion, ok := s.lesions.At(at); ok && !s.lesions.Kept[lesion.Number] && (!adding || lesion.Label == s.label) {
		return lesion, true
	}
	if lesion, ok := s.lesions.Find(s.selected); ok && !s.lesions.Kept[lesion.Number] && s.isNear(lesion, at) {
		return lesion, true
	}
	return s.lesions.New(s.label), false
}

// isNear reports whether a pixel is within half the lesion's size of it, or a tenth of the scan's.
func (s *Session) isNear(lesion annotation.Lesion, at image.Point) bool {
	bounds, area := lesion.Pixels.Bounds(), s.shown.input.Area
	return bounds.Empty() || at.In(bounds.Inset(-max(bounds.Dx()/2, bounds.Dy()/2, area.Dx()/10)))
}

// unguarded lists the lesions that may be changed.
func (s *Session) unguarded() []annotation.Lesion {
	return slices.DeleteFunc(slices.Clone(s.lesions.All), func(l annotation.Lesion) bool { return s.lesions.Kept[l.Number] })
}

// commit saves lesions as the frame's mask, and reports whether that was allowed. See SetLesions for gesture.
//
// Whoever tries clicks and settings on a scan that came with a mask is not yet correcting that mask. The outline is
// saved as a model's, so exports and training keep the mask that came until it is accepted or touched by hand.
func (s *Session) commit(lesions edit.Lesions, event annotation.Event, gesture any) bool {
	event.Frame, event.Label = s.FrameIndex(), s.label
	origin := annotation.ByHand
	if old := s.Origin(); event.Tool == outlineTool && s.shown.reference != nil && (old == annotation.Supplied || old == annotation.ModelLabelled) {
		origin = annotation.ModelLabelled
	}
	s.showMasks()
	return s.changed(s.shown.doc.SetLesions(lesions, origin, event, gesture))
}

// OnTrial reports whether the mask on screen is an outline that has yet to be accepted in place of the one that came with the scan.
func (s *Session) OnTrial() bool {
	return s.Origin() == annotation.ModelLabelled && s.shown.reference != nil && s.Review().State != annotation.Done
}

func (s *Session) acceptTrial() {
	if s.OnTrial() && s.request == nil && s.seen(annotation.Done) {
		s.dropRequest()
		s.commit(s.lesions, annotation.Event{Tool: "accept"}, nil)
	}
}

// commitByHand is commit for tools that may have done nothing, which is then no edit and no undo step.
func (s *Session) commitByHand(lesions edit.Lesions, tool string) {
	if s.dropRequest(); len(lesions.All) != len(s.lesions.All) || !lesions.Layers().Equal(s.layers()) {
		s.commit(lesions, annotation.Event{Tool: tool}, nil)
	}
}

// Apply runs an operation on the selected lesion, or with none on all that are not locked or hidden.
func (s *Session) Apply(operation edit.Operation) {
	s.edit(func() {
		targets, lesions := s.unguarded(), s.lesions
		if selected, ok := s.lesions.Find(s.selected); ok {
			if targets = []annotation.Lesion{selected}; !s.free(selected) {
				return
			}
		} else if operation.Name == edit.KeepLargest.Name && len(targets) > 1 {
			largest := slices.MaxFunc(targets, func(a, b annotation.Lesion) int { return a.Pixels.Area() - b.Pixels.Area() })
			for _, other := range targets {
				if other.Number != largest.Number && other.Label == largest.Label {
					lesions = lesions.Without(other.Number)
				}
			}
			targets = []annotation.Lesion{largest}
		}
		for _, lesion := range targets {
			lesions = lesions.Apply(lesion, operation)
		}
		s.commitByHand(lesions, operation.Name)
	})
}

// DeleteLesion removes one from the mask.
func (s *Session) DeleteLesion(number int) {
	s.edit(func() {
		if lesion, ok := s.lesions.Find(number); ok && s.free(lesion) {
			s.commitByHand(s.lesions.Without(number), "delete")
		}
	})
}

// Relabel gives a whole lesion another label.
func (s *Session) Relabel(number, label int) {
	s.edit(func() {
		if lesion, ok := s.lesions.Find(number); !ok {
			s.Say("Select a lesion first")
		} else if s.hasLabel(label) && label != lesion.Label && s.free(lesion) {
			s.dropRequest()
			s.selected, s.label = number, label
			s.commit(s.lesions.Relabel(lesion, label), annotation.Event{Tool: "relabel"}, nil)
		}
	})
}

// Labels lists the study's labels, and any others that the mask on screen has.
func (s *Session) Labels() annotation.Labels {
	if s.loader == nil {
		return nil
	}
	return s.loader.library.Labels().Covering(s.layers())
}

func (s *Session) hasLabel(id int) bool {
	return slices.ContainsFunc(s.Labels(), func(l annotation.Label) bool { return l.ID == id })
}

// Label is the one that new lesions get.
func (s *Session) Label() annotation.Label { return s.Labels().ByID(s.label) }

// ChooseLabel makes the tools draw the label with an ID, if there is one. They start a new lesion with it.
func (s *Session) ChooseLabel(id int) {
	s.act(func() {
		if s.hasLabel(id) && id != s.label {
			s.label, s.selected = id, 0
		}
	})
}

// SetLabel adds or changes a label, and chooses it.
func (s *Session) SetLabel(label annotation.Label) {
	if s.loader != nil && !s.Warn(s.loader.library.SetLabel(label)) {
		s.ChooseLabel(label.ID)
	}
}
