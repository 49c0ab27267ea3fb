package session

import (
	"context"
	"errors"
	"image"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/segmenter/mask"
)

// layers is the mask of the frame on screen, without what is being drawn.
func (s *Session) layers() annotation.Layers { return s.shown.layers() }

func (f *shown) layers() annotation.Layers {
	if edited, ok := f.doc.Record().Frames[f.key.index]; ok {
		return edited.Layers
	}
	return f.supplied
}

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

// commit makes m the current label's mask, and reports whether that was allowed.
func (s *Session) commit(m *mask.Mask, event annotation.Event) bool {
	event.Frame, event.Label = s.FrameIndex(), s.label
	return s.changed(s.shown.doc.SetLayers(s.layers().With(s.label, m), annotation.ByHand, event))
}

// commitIfChanged is commit for tools that may have done nothing, which is then no edit and no undo step.
func (s *Session) commitIfChanged(m *mask.Mask, tool string) {
	if !m.Equal(s.layers().Of(s.label, m.Size())) {
		s.commit(m, annotation.Event{Tool: tool})
	}
}

// changed shows the outcome of an edit to the current case.
func (s *Session) changed(err error) bool {
	if err != nil {
		s.Say("Not changed: %v", err)
		return false
	}
	change := OverlayChanged | ControlsChanged | StatusChanged
	before := s.summaries[s.index]
	if s.summarize(s.index, s.shown.doc.Record()); before.Review != s.summaries[s.index].Review || before.Frames[0].Origin != s.summaries[s.index].Frames[0].Origin {
		change |= ListChanged
	}
	if !s.edited { // the first edit makes the folder that a bookmark can travel in
		s.loader.library.Bookmark(s.shown.doc.Case)
	}
	s.edited, s.message = true, ""
	if keyOf(s.shown.doc.Case, s.FrameIndex(), s.shown.doc.Setup()) != s.shown.key {
		s.load()
	}
	if s.fromMask {
		s.outline()
	}
	s.notify(change)
	return true
}

// Apply runs an operation on the current label's mask.
func (s *Session) Apply(operation edit.Operation) {
	if s.finishDrawing(); s.shown != nil {
		s.commitIfChanged(operation.Apply(s.layers().Of(s.label, s.shown.doc.Size)), operation.Name)
	}
}

// Undo takes back a polygon's last corner or the last seed if there is one, and else the case's last edit.
func (s *Session) Undo() {
	switch {
	case len(s.corners) > 0:
		s.corners = s.corners[:len(s.corners)-1]
		s.notify(OverlayChanged)
	case s.cancelDrawing():
	case !isEmpty(s.prompt()) && s.tool == SeedTool:
		s.setPrompt(shortened(s.prompt()))
	default:
		s.travel("undo", (*edit.Document).Undo)
	}
}

// Redo makes the last undone edit again.
func (s *Session) Redo() {
	s.finishDrawing()
	s.travel("redo", (*edit.Document).Redo)
}

func (s *Session) travel(verb string, step func(*edit.Document) (int, error)) {
	if s.shown == nil {
		return
	}
	frameIndex, err := step(s.shown.doc)
	if errors.Is(err, edit.ErrNoStep) {
		s.Say("Nothing to %s", verb)
	} else if s.changed(err) {
		s.ShowFrame(frameIndex)
	}
}

// Save accepts the preview and writes at once, as autosave would within a moment.
func (s *Session) Save() {
	s.accept(false, func() {
		if !s.edited {
			s.Say("Nothing has been edited")
			return
		}
		library := s.loader.library
		s.workers.spawn(s.workers.ctx, func(context.Context) func() {
			if library.Flush() != nil {
				return nil // the notice says why
			}
			return func() { s.Say("Saved %s", s.lastSaved) }
		})
	})
}

// Labels lists the study's labels, and any others that the mask on screen has.
func (s *Session) Labels() annotation.Labels {
	switch {
	case s.loader == nil:
		return nil
	case s.shown == nil:
		return s.loader.library.Labels()
	}
	return s.loader.library.Labels().Covering(s.layers())
}

// Label is the one that the tools draw.
func (s *Session) Label() annotation.Label { return s.Labels().ByID(s.label) }

// ChooseLabel makes the tools draw the label with an ID, if there is one.
func (s *Session) ChooseLabel(id int) {
	if slices.ContainsFunc(s.Labels(), func(l annotation.Label) bool { return l.ID == id }) {
		s.finishDrawing()
		s.label = id
		s.outline()
		s.notify(ControlsChanged | OverlayChanged)
	}
}

// SetLabel adds or changes a label, and chooses it.
func (s *Session) SetLabel(label annotation.Label) {
	if s.loader != nil && !s.Warn(s.loader.library.SetLabel(label)) {
		s.ChooseLabel(label.ID)
	}
}

// Setup is how the current case is prepared and measured.
func (s *Session) Setup() annotation.Setup {
	if s.shown == nil {
		return annotation.Setup{}
	}
	return s.shown.doc.Setup()
}

func (s *Session) setSetup(setup annotation.Setup) {
	if s.shown != nil {
		s.changed(s.shown.doc.SetSetup(setup, s.FrameIndex()))
		s.notify(PictureChanged) // a scale can change the pixels' shape
	}
}

// SetArea chooses the scan area; an empty one has it found in the picture again.
func (s *Session) SetArea(area image.Rectangle) { s.setSetup(s.Setup().WithArea(area)) }

// ClearFill takes back all marks of text to fill in.
func (s *Session) ClearFill() {
	setup := s.Setup()
	setup.Fill = nil
	s.setSetup(setup)
}

// SetScale calibrates the case by hand; 0 goes back to the file's own scale.
func (s *Session) SetScale(mmPerPixel float64) {
	setup := s.Setup()
	setup.MMPerPixel, s.calibrating = mmPerPixel, nil
	s.setSetup(setup)
}

// ClearCalipers removes the calipers of the frame on screen.
func (s *Session) ClearCalipers() {
	if s.shown != nil {
		s.setCalipers(slices.DeleteFunc(slices.Clone(s.shown.doc.Record().Calipers), func(c annotation.Caliper) bool {
			return c.Frame == s.FrameIndex()
		}))
	}
}

func (s *Session) setCalipers(calipers []annotation.Caliper) {
	s.changed(s.shown.doc.SetCalipers(calipers, s.FrameIndex()))
}

// changedCase is changed for an edit that ran in the background, whose case may no longer be the current one.
func (s *Session) changedCase(doc *edit.Document, err error) {
	if s.shown != nil && s.shown.doc == doc {
		s.changed(err)
	} else if index := s.Study().Index(doc.Case.Path); !s.Warn(err) && index >= 0 {
		s.summarize(index, doc.Record())
		s.notify(ListChanged)
	}
}
