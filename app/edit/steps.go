package edit

import (
	"errors"

	"sonolens/app/annotation"
)

// SetLesions makes some lesions a frame's mask. Calls in a row with the same gesture, unless that is nil,
// are one step and one event: a slider's drag is undone whole.
func (d *Document) SetLesions(lesions Lesions, origin annotation.Origin, event annotation.Event, gesture any) error {
	return d.change(func(record *annotation.Record) bool {
		if h := &d.history; gesture != nil && h.done > 0 && h.done == len(h.steps) && h.steps[h.done-1].gesture == gesture {
			earlier, _ := h.back()
			earlier.frames[0].apply(record, before)
			record.History = record.History[:len(record.History)-1]
		}
		changed := annotation.Frame{Layers: lesions.Layers(), Lesions: lesions.All, Origin: origin}
		change := diffFrame(event.Frame, record.Frames[event.Frame], changed, d.Size)
		d.history.add(step{frame: event.Frame, frames: []frameChange{change}, gesture: gesture})
		record.Frames[event.Frame] = changed
		if record.State == annotation.ToDo && origin != annotation.ModelLabelled {
			record.State = annotation.InProgress
		}
		record.Log(event)
		return true
	})
}

// Revert gives a frame back the mask that it came with, if any, as a step.
func (d *Document) Revert(frameIndex int) error {
	edited := false
	err := d.change(func(record *annotation.Record) bool {
		var old annotation.Frame
		if old, edited = record.Frames[frameIndex]; edited {
			d.history.add(step{frame: frameIndex, frames: []frameChange{diffFrame(frameIndex, old, annotation.Frame{}, d.Size)}})
			delete(record.Frames, frameIndex)
			record.Log(annotation.Event{Tool: "revert", Frame: frameIndex})
		}
		return edited
	})
	if err == nil && !edited {
		return errors.New("this frame has not been edited")
	}
	return err
}

// Conclude sets the state and the verdict, as a step made on the given frame.
func (d *Document) Conclude(state annotation.State, verdict annotation.Verdict, frameIndex int) error {
	return d.change(func(record *annotation.Record) bool {
		old := record.Review
		record.State, record.Verdict = state, verdict
		d.history.add(step{frame: frameIndex, review: &[2]annotation.Review{old, record.Review}})
		return true
	})
}

// Steps counts the steps that have been made and not undone.
func (d *Document) Steps() int {
	d.changing.Lock()
	defer d.changing.Unlock()
	return d.history.forgotten + d.history.done
}
