package edit

import (
	"image"
	"maps"
	"slices"
	"strings"

	"sonolens/app/annotation"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// Opinions is each annotator's mask of one frame.
type Opinions map[string]annotation.Layers

// IsOpinion reports whether an annotator edited a frame or marked its case done. A model's
// label that nobody has accepted is not an opinion, and a consensus is made of the others.
func IsOpinion(record *annotation.Record, frameIndex int) bool {
	f, edited := record.Frames[frameIndex]
	return f.Origin != annotation.Consensus && (record.State == annotation.Done || edited && f.Origin != annotation.ModelLabelled)
}

// Panel is every annotator's record of one case.
type Panel map[string]*annotation.Record

// Panel reads the records of a case whose scan has the given size.
func (l *Library) Panel(c study.Case, size image.Point) (Panel, error) {
	panel := Panel{}
	for _, name := range l.Store.Annotators(c) {
		store, err := l.Store.As(name)
		if err == nil {
			panel[name], err = store.Load(c, size)
		}
		if err != nil {
			return nil, err
		}
	}
	return panel, nil
}

// Frames lists the first frame and all that anyone has edited.
func (p Panel) Frames() []int {
	indices := []int{0}
	for _, record := range p {
		indices = slices.AppendSeq(indices, maps.Keys(record.Frames))
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

// Opinions gathers the annotators' opinions of a frame.
func (p Panel) Opinions(c study.Case, frameIndex int) (Opinions, error) {
	opinions := Opinions{}
	for name, record := range p {
		if !IsOpinion(record, frameIndex) {
			continue
		}
		layers, err := currentLayers(c, record, frameIndex)
		if err != nil {
			return nil, err
		}
		opinions[name] = layers
	}
	return opinions, nil
}

// ConsensusEvent is the provenance of a consensus.
func ConsensusEvent(annotators []string, frameIndex int) annotation.Event {
	return annotation.Event{Tool: "consensus of " + strings.Join(slices.Sorted(slices.Values(annotators)), ", "), Frame: frameIndex}
}

// Agreement is the Dice of two annotators' masks, averaged over the labels that either used.
type Agreement struct {
	First  string  `json:"first"`
	Second string  `json:"second"`
	Dice   float64 `json:"dice"`
}

// Agreements compares every pair of annotators.
func (o Opinions) Agreements(size image.Point) []Agreement {
	var agreements []Agreement
	names := slices.Sorted(maps.Keys(o))
	for i, first := range names {
		for _, second := range names[i+1:] {
			ids := Opinions{first: o[first], second: o[second]}.labels()
			if len(ids) == 0 {
				ids = []int{1} // both found nothing, and so agree
			}
			sum := 0.0
			for _, id := range ids {
				scores, _ := metrics.Compare(o[first].Of(id, size), o[second].Of(id, size)) // the sizes are equal
				sum += scores.Dice
			}
			agreements = append(agreements, Agreement{first, second, sum / float64(len(ids))})
		}
	}
	return agreements
}

// Consensus gives each pixel the label that more than half of the annotators gave it.
func (o Opinions) Consensus(size image.Point) annotation.Layers {
	consensus := annotation.Layers{}
	for _, id := range o.labels() {
		// above[n] is the pixels with more than n votes so far.
		above := make([]*mask.Mask, len(o)/2+1)
		for n := range above {
			above[n] = mask.New(size.X, size.Y)
		}
		for _, layers := range o {
			vote := layers.Of(id, size)
			for n := len(above) - 1; n > 0; n-- {
				above[n].Union(above[n-1].Clone().Intersect(vote))
			}
			above[0].Union(vote)
		}
		consensus = consensus.With(id, above[len(above)-1])
	}
	return consensus
}

func (o Opinions) labels() []int {
	var ids []int
	for _, layers := range o {
		ids = append(ids, layers.IDs()...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
