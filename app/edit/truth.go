package edit

import (
	"fmt"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/study"
)

// Standard says which of an annotator's masks are ground truth. By the zero value it is those that a person drew,
// imported or accepted by marking the case done, and under them the masks that came with the case.
type Standard struct {
	// Unaccepted also counts a model's and carried masks that nobody has accepted.
	Unaccepted bool
	// Finished counts only the cases that are done, and a consensus.
	Finished bool
}

// Truth is what a case is known to show.
type Truth struct {
	Frames  map[int]annotation.Frame // with their labels and origin; one without layers is known to show nothing
	LeftOut int                      // frames whose masks nobody has accepted
}

// NormalClass is the class of a scan without lesions.
const NormalClass = "normal"

// counts reports whether an annotator's own mask of a frame is true.
func (s Standard) counts(state annotation.State, f annotation.Frame) bool {
	switch {
	case state == annotation.Done || f.Origin == annotation.Consensus:
		return true
	case f.Origin == annotation.ModelLabelled || f.Origin == annotation.Carried:
		return s.Unaccepted
	}
	return !s.Finished || s.Unaccepted
}

// fallsBack reports whether what came with a case, its masks or its class, counts where the annotator has no mask.
func (s Standard) fallsBack(state annotation.State) bool {
	return !s.Finished || state == annotation.Done
}

// Known is TruthOf without reading a mask: whether a case has any truth, and how many frames are left out of it.
// A scan that nobody has outlined must not pass for a healthy one.
func (s Standard) Known(c study.Case, record annotation.Summary) (known bool, leftOut int) {
	for _, f := range record.Frames {
		if s.counts(record.State, f) {
			known = true
		} else if !IsProtected(f.Origin) {
			leftOut++
		}
	}
	return known || record.State == annotation.Done || s.fallsBack(record.State) && (len(c.MaskPaths) > 0 || c.Class == NormalClass), leftOut
}

// KnownAmong keeps the cases that have a truth, and counts the frames that are left out.
func (s Standard) KnownAmong(store *annotation.Store, cases []study.Case) (known []study.Case, leftOut int) {
	summaries, _ := store.Summaries(cases) // an unreadable record is reported when its case is read
	for i, c := range cases {
		isKnown, frames := s.Known(c, summaries[i])
		if leftOut += frames; isKnown {
			known = append(known, c)
		}
	}
	return known, leftOut
}

// TruthOf is the one answer to which masks are a case's, given an annotator's record of it and its number of frames.
func (s Standard) TruthOf(c study.Case, record *annotation.Record, frames int) (Truth, error) {
	known, leftOut := s.Known(c, record.Summary())
	truth := Truth{map[int]annotation.Frame{}, leftOut}
	for index, f := range record.Frames {
		if s.counts(record.State, f) {
			truth.Frames[index] = f
		}
	}
	if s.fallsBack(record.State) && len(truth.Frames) < frames {
		supplied, err := SuppliedFrames(c, record.Size())
		if err != nil {
			return Truth{}, err
		}
		for index, layers := range supplied {
			if _, own := truth.Frames[index]; !own {
				truth.Frames[index] = annotation.Frame{Layers: layers}
			}
		}
	}
	if known && len(truth.Frames) == 0 {
		truth.Frames[0] = annotation.Frame{}
		if record.State == annotation.Done {
			truth.Frames[0] = annotation.Frame{Origin: annotation.ByHand}
		}
	}
	return truth, nil
}

// Outlined lists the frames to learn from or to score. A supplied mask of many frames is blank
// where nobody outlined it, so its blank frames are left out, unless there is nothing else.
func (t Truth) Outlined() []int {
	all := slices.Sorted(maps.Keys(t.Frames))
	outlined := slices.DeleteFunc(slices.Clone(all), func(i int) bool { return t.Frames[i].Origin == annotation.Supplied && len(t.Frames[i].Layers) == 0 })
	if len(outlined) == 0 {
		return all[:min(len(all), 1)]
	}
	return outlined
}

// LeftOutMessage counts the masks that were not taken for truth, and is empty if there were none.
func LeftOutMessage(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("masks from a model or carried through a cine that nobody has accepted were left out: %d; mark their cases done to accept them", count)
}
