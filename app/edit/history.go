package edit

import (
	"image"
	"slices"

	"sonolens/app/annotation"
	"sonolens/segmenter/mask"
)

const (
	// MaxUndo is how many steps each case keeps.
	MaxUndo = 2000
	// MaxUndoCases is how many of the cases edited last keep their steps.
	MaxUndoCases = 50
)

type side int

const (
	before side = iota
	after
)

// A step is one undoable change: to some frames' masks, the calipers, the setup or the review.
type step struct {
	frame    int
	frames   []frameChange
	calipers *[2][]annotation.Caliper
	setup    *[2]annotation.Setup
	review   *[2]annotation.Review

	gesture any // see SetLesions
}

type frameChange struct {
	index   int
	origins [2]annotation.Origin
	lesions [2][]annotation.Lesion
	deltas  map[int]mask.Delta // by label
}

func diffFrame(index int, old, changed annotation.Frame, size image.Point) frameChange {
	change := frameChange{index, [2]annotation.Origin{old.Origin, changed.Origin}, [2][]annotation.Lesion{old.Lesions, changed.Lesions}, map[int]mask.Delta{}}
	for _, id := range slices.Concat(old.Layers.IDs(), changed.Layers.IDs()) {
		if _, seen := change.deltas[id]; !seen {
			change.deltas[id] = mask.Diff(old.Layers.Of(id, size), changed.Layers.Of(id, size))
		}
	}
	return change
}

func (c frameChange) apply(record *annotation.Record, to side) {
	if c.origins[to] == annotation.Supplied {
		delete(record.Frames, c.index)
		return
	}
	layers := annotation.Layers{}
	for id, delta := range c.deltas {
		if m := delta.Apply(record.Frames[c.index].Layers.Of(id, record.Size())); !m.Empty() {
			layers[id] = m
		}
	}
	record.Frames[c.index] = annotation.Frame{Layers: layers, Lesions: c.lesions[to], Origin: c.origins[to]}
}

type history struct {
	steps []step
	done  int // steps past this one have been undone

	forgotten int // steps that were dropped from the front
}

func (h *history) add(s step) {
	excess := max(h.done+1-MaxUndo, 0)
	h.steps = append(h.steps[excess:h.done], s)
	h.done, h.forgotten = len(h.steps), h.forgotten+excess
}

func (h *history) back() (step, bool) {
	if h.done == 0 {
		return step{}, false
	}
	h.done--
	return h.steps[h.done], true
}

func (h *history) forward() (step, bool) {
	if h.done == len(h.steps) {
		return step{}, false
	}
	h.done++
	return h.steps[h.done-1], true
}
