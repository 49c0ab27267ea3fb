package inference

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Most U-Nets halve their input up to five times, and nnU-Net's more often.
var maskMultiples = []int{32, 256}

// SeveralClasses reports whether an open network's masks may have more than one label.
func (m Model) SeveralClasses() bool {
	if len(m.Labels) > 0 {
		return len(m.Labels) > 1
	}
	return m.classes() > 1 || m.ending == "ArgMax"
}

func (m Model) classes() int {
	if m.hasBackground {
		return m.channels - 1
	}
	return m.channels
}

// NameOf is the name that the network has for a label.
func (m Model) NameOf(id int) string {
	if i := slices.IndexFunc(m.Labels, func(label Label) bool { return label.ID == id }); i >= 0 {
		return m.Labels[i].Name
	}
	return fmt.Sprint("class ", id)
}

// labelOf is the ID of the label of a class, counting from 1.
func (m Model) labelOf(class int) int {
	if class <= len(m.Labels) {
		return m.Labels[class-1].ID
	}
	return class
}

func (a *Assistant) score(scan *frame.Frame) (s scores, err error) {
	m := a.model
	working := scan.Resize(m.WorkingSize(scan.Size()))
	err = a.anywhere(func() error {
		_, _, err := a.runPadded(working, maskMultiples, func(output tensor, padded image.Point) (err error) {
			s, err = scoresOf(output, m.layout, working.Size(), padded)
			return err
		})
		return err
	})
	return s, err
}

// learnChannels runs a segmenter once, to count its channels and see whether the first is the background's.
// It is, as after a softmax, unless each channel has a label or a sigmoid of its own.
func (a *Assistant) learnChannels() error {
	m := a.model
	trial, err := a.score(trialPicture(m))
	if err != nil {
		return err
	}
	m.channels = len(trial.maps)
	isSoftmax := m.channels > 1 && trial.areProbabilities() && trial.sumToOne()
	switch named := len(m.Labels); {
	case m.channels == 1:
	case named == 0:
		m.hasBackground = isSoftmax || !trial.areProbabilities()
	case named == m.channels-1:
		m.hasBackground = true
	case named != m.channels || isSoftmax && m.ending != "Sigmoid":
		return fmt.Errorf("model %s: it has %d labels for %d channels, of which the first is the background's and takes none", m.Name, named, m.channels)
	}
	return nil
}

// segment finds all that a segmenter sees in a scan.
func (a *Assistant) segment(scan *frame.Frame) (Finding, error) {
	s, err := a.score(scan)
	if err != nil {
		return Finding{}, err
	}
	found, err := a.model.interpret(s, scan.Size())
	if err != nil {
		return Finding{}, fmt.Errorf("model %s: %w", a.model.Name, err)
	}
	return found, nil
}

// interpret turns a label map, logits or probabilities into masks of the scan's size.
func (m *Model) interpret(s scores, size image.Point) (Finding, error) {
	var classes map[int]*mask.Mask
	found, areLogits := Finding{Masks: map[int]*mask.Mask{}}, !s.areProbabilities()
	switch {
	case len(s.maps) != m.channels:
		return found, fmt.Errorf("its output has %d channels for one picture and %d for another", m.channels, len(s.maps))
	case m.ending != "Sigmoid" && s.isLabelMap():
		classes = s.labelled(size)
	case len(s.maps) == 1 && len(m.Labels) > 1:
		return found, fmt.Errorf("it has %d labels, but its one channel is no label map", len(m.Labels))
	case len(s.maps) == 1 && areLogits && s.all(func(value float32) bool { return value >= 0 }):
		return found, errors.New("its output is nowhere below 0 and passes 1, so it is neither logits, probabilities nor a label map")
	case m.hasBackground:
		classes, found.Certainty = s.winners(size), new(certaintyOf(s.beliefs(areLogits)...))
	default:
		classes, found.Certainty = separately(s, areLogits, size)
	}
	for class, region := range classes {
		if class == mostClasses && len(classes) == 1 && len(m.Labels) <= 1 { // white on black
			class = 1
		}
		if len(m.Labels) > 0 && class > len(m.Labels) {
			return found, fmt.Errorf("it found class %d, and has labels for %d", class, len(m.Labels))
		}
		found.Masks[m.labelOf(class)] = region
	}
	return found, nil
}

// separately reads channels that each have their own threshold. Where two overlap the smaller wins, so that a lesion survives its organ.
func separately(s scores, areLogits bool, size image.Point) (classes map[int]*mask.Mask, certainty *float64) {
	classes = map[int]*mask.Mask{}
	threshold := float32(0.5)
	if areLogits {
		threshold = 0
	}
	var beliefs []belief
	for channel := range s.maps {
		alone := s.against(threshold, channel)
		if region := alone.winners(size)[1]; region != nil {
			classes[channel+1] = region
		}
		beliefs = append(beliefs, alone.beliefs(areLogits)...)
	}
	smallestFirst := slices.Sorted(maps.Keys(classes))
	slices.SortStableFunc(smallestFirst, func(a, b int) int { return classes[a].Area() - classes[b].Area() })
	taken := mask.New(size.X, size.Y)
	for _, class := range smallestFirst {
		if taken.Union(classes[class].Subtract(taken)); classes[class].Empty() {
			delete(classes, class)
		}
	}
	return classes, new(certaintyOf(beliefs...))
}

// choose picks among a segmenter's finds, into new masks: the pieces that were clicked, or else the one that best fills the box,
// or else all that were not rejected. A click on nothing marks its own spot, with the label fallback unless another click chose one.
func (p Prompt) choose(all Finding, size image.Point, fallback int) Finding {
	chosen, pointed := Finding{Masks: map[int]*mask.Mask{}}, marked(size, p.Positive)
	if p.unprompted() {
		chosen.Certainty = all.Certainty
	} else if len(p.Positive) == 0 {
		pointed = bestInBox(all, p.Box, size)
	}
	ids := slices.Sorted(maps.Keys(all.Masks))
	for _, id := range ids {
		region := all.Masks[id]
		if p.unprompted() {
			chosen.Masks[id] = region.Clone().Subtract(region.Touching(marked(size, p.Negative)))
		} else {
			chosen.Masks[id] = region.Touching(pointed)
		}
	}
	if !p.unprompted() {
		picked := chosen.Union(size)
		obeyed := p.obey(picked.Clone())
		if i := slices.IndexFunc(ids, func(id int) bool { return !chosen.Masks[id].Empty() }); i >= 0 {
			fallback = ids[i]
		}
		for _, region := range chosen.Masks {
			region.Intersect(obeyed)
		}
		if obeyed.Subtract(picked); chosen.Masks[fallback] != nil {
			obeyed.Union(chosen.Masks[fallback])
		}
		chosen.Masks[fallback] = obeyed
	}
	maps.DeleteFunc(chosen.Masks, func(_ int, region *mask.Mask) bool { return region.Empty() })
	return chosen
}

// bestInBox marks the piece whose bounds are most like a box. It is empty if none is near.
func bestInBox(all Finding, box image.Rectangle, size image.Point) *mask.Mask {
	area := func(r image.Rectangle) float64 { return float64(r.Dx() * r.Dy()) }
	var best mask.Piece
	var bestOverlap float64
	for _, id := range slices.Sorted(maps.Keys(all.Masks)) {
		for _, piece := range all.Masks[id].Pieces() {
			shared := area(piece.Bounds().Intersect(box))
			if overlap := shared / (area(piece.Bounds()) + area(box) - shared); overlap > bestOverlap {
				best, bestOverlap = piece, overlap
			}
		}
	}
	pointed := mask.New(size.X, size.Y)
	pointed.SetPiece(best, true)
	return pointed
}
