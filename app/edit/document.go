// Package edit changes a case's annotations, with undo, and has every change saved.
package edit

import (
	"errors"
	"image"
	"reflect"
	"slices"
	"sync"

	"sonolens/app/annotation"
	"sonolens/app/study"
)

// Document is one case as one annotator edits it. Goroutines may share it.
type Document struct {
	Case study.Case
	Size image.Point
	// Problem is what was wrong with the stored files, if anything.
	Problem error

	readOnly error
	saved    func(d *Document, record *annotation.Record, setup *annotation.Setup)

	changing sync.Mutex
	record   *annotation.Record
	setup    annotation.Setup
	history  history
}

// ReadOnly says why the document cannot be changed, or is nil.
func (d *Document) ReadOnly() error { return d.readOnly }

// Record returns the present state, which later edits do not change.
func (d *Document) Record() *annotation.Record {
	d.changing.Lock()
	defer d.changing.Unlock()
	return d.record
}

// Setup returns how the case is prepared and measured.
func (d *Document) Setup() annotation.Setup {
	d.changing.Lock()
	defer d.changing.Unlock()
	return d.setup
}

// Layers returns a frame's current mask: the one that came with it until it is edited.
func (d *Document) Layers(frameIndex int) (annotation.Layers, error) {
	return currentLayers(d.Case, d.Record(), frameIndex)
}

func currentLayers(c study.Case, record *annotation.Record, frameIndex int) (annotation.Layers, error) {
	if f, edited := record.Frames[frameIndex]; edited {
		return f.Layers, nil
	}
	return Supplied(c, record.Size(), frameIndex)
}

// SetLayers replaces one frame's mask; see SetFrames.
func (d *Document) SetLayers(layers annotation.Layers, origin annotation.Origin, event annotation.Event) error {
	_, err := d.SetFrames(map[int]annotation.Layers{event.Frame: layers}, origin, event)
	return err
}

// SetFrames replaces the masks of some frames as one step, and returns how many it changed.
// An automatic mask never replaces one that was made by hand or imported.
func (d *Document) SetFrames(frames map[int]annotation.Layers, origin annotation.Origin, event annotation.Event) (int, error) {
	return d.setFrames(frames, origin, nil, event)
}

// SetPrelabel is SetFrames for a model's masks of one frame, with how certain it is of them.
func (d *Document) SetPrelabel(index int, layers annotation.Layers, certainty *float64, event annotation.Event) (int, error) {
	return d.setFrames(map[int]annotation.Layers{index: layers}, annotation.ModelLabelled, certainty, event)
}

func (d *Document) setFrames(frames map[int]annotation.Layers, origin annotation.Origin, certainty *float64, event annotation.Event) (int, error) {
	automatic := !IsProtected(origin)
	var changes []frameChange
	err := d.change(func(record *annotation.Record) bool {
		for index, layers := range frames {
			old := record.Frames[index]
			if automatic && IsProtected(old.Origin) || old.Origin == origin && old.Layers.Equal(layers) && reflect.DeepEqual(old.Certainty, certainty) {
				continue
			}
			changed := annotation.Frame{Layers: layers, Origin: origin, Certainty: certainty}
			changes = append(changes, diffFrame(index, old, changed, d.Size))
			record.Frames[index] = changed
		}
		if len(changes) == 0 {
			return false
		}
		// Marking the case done accepted only the masks that it had then.
		if record.State == annotation.ToDo && origin != annotation.ModelLabelled || record.State == annotation.Done && automatic {
			record.State = annotation.InProgress
		}
		record.Log(event)
		d.history.add(step{frame: event.Frame, frames: changes})
		return true
	})
	return len(changes), err
}

// IsProtected reports whether automatic steps must leave a mask of this origin alone.
func IsProtected(origin annotation.Origin) bool {
	return origin == annotation.ByHand || origin == annotation.Imported
}

// SetReview changes the state, verdict or note. It is not a step that Undo takes back.
func (d *Document) SetReview(change func(*annotation.Review)) error {
	return d.change(func(record *annotation.Record) bool {
		before := record.Review
		change(&record.Review)
		return record.Review != before
	})
}

// SetCalipers replaces the calipers of all frames, as a step made on the given one.
func (d *Document) SetCalipers(calipers []annotation.Caliper, frameIndex int) error {
	return d.change(func(record *annotation.Record) bool {
		if slices.Equal(record.Calipers, calipers) {
			return false
		}
		d.history.add(step{frame: frameIndex, calipers: &[2][]annotation.Caliper{record.Calipers, calipers}})
		record.Calipers = calipers
		return true
	})
}

// SetSetup replaces the case's setup, as a step made on the given frame.
func (d *Document) SetSetup(setup annotation.Setup, frameIndex int) error {
	return d.change(func(*annotation.Record) bool {
		d.history.add(step{frame: frameIndex, setup: &[2]annotation.Setup{d.setup, setup}})
		d.putSetup(setup)
		return false
	})
}

func (d *Document) putSetup(setup annotation.Setup) {
	d.setup = setup
	d.saved(d, nil, &setup)
}

// ErrNoStep is returned when there is nothing to undo or redo.
var ErrNoStep = errors.New("there is no further step")

// Undo takes back the last step, and returns the frame that it was made on.
func (d *Document) Undo() (int, error) { return d.travel("undo", before, d.history.back) }

// Redo makes the last undone step again, and returns the frame that it was made on.
func (d *Document) Redo() (int, error) { return d.travel("redo", after, d.history.forward) }

func (d *Document) travel(tool string, to side, take func() (step, bool)) (frameIndex int, err error) {
	found := false
	err = d.change(func(record *annotation.Record) bool {
		var s step
		if s, found = take(); !found {
			return false
		}
		frameIndex = s.frame
		switch {
		case s.setup != nil:
			d.putSetup(s.setup[to])
			return false
		case s.calipers != nil:
			record.Calipers = s.calipers[to]
			return true
		case s.review != nil:
			record.State, record.Verdict = s.review[to].State, s.review[to].Verdict
			return true
		}
		for _, change := range s.frames {
			change.apply(record, to)
		}
		record.Log(annotation.Event{Tool: tool, Frame: s.frame})
		return true
	})
	if err == nil && !found {
		err = ErrNoStep
	}
	return frameIndex, err
}

// change runs edit on a copy of the record, which is kept and saved if edit returns true.
func (d *Document) change(edit func(*annotation.Record) bool) error {
	if d.readOnly != nil {
		return d.readOnly
	}
	d.changing.Lock()
	defer d.changing.Unlock()
	if record := d.record.Clone(); edit(record) {
		d.record = record
		d.saved(d, record, nil)
	}
	return nil
}
