package edit

import (
	"image"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// Opinions is each annotator's mask of one frame.
type Opinions map[string]annotation.Layers

// IsOpinion reports whether an annotator has a vote on a frame, by the usual standard.
func IsOpinion(record *annotation.Record, frameIndex int) bool {
	return Standard{}.isOpinion(record, frameIndex)
}

// isOpinion is true if the annotator's mask of the frame counts, or its case is done. A consensus is made of the others.
func (s Standard) isOpinion(record *annotation.Record, frameIndex int) bool {
	f, edited := record.Frames[frameIndex]
	return !isConsensus(record) && f.Origin != annotation.Consensus && (record.State == annotation.Done || edited && s.counts(record.State, f))
}

// Panel is every annotator's record of one case.
type Panel struct {
	Records  map[string]*annotation.Record
	Standard Standard
	size     image.Point
}

// Panel reads the records of a case whose scan has the given size.
func (l *Library) Panel(c study.Case, size image.Point) (Panel, error) {
	panel := Panel{Records: map[string]*annotation.Record{}, size: size}
	for _, name := range l.Store.Annotators(c) {
		store, err := l.Store.As(name)
		if err == nil {
			panel.Records[name], err = store.Load(c, size)
		}
		if err != nil {
			return Panel{}, err
		}
	}
	return panel, nil
}

// Frames lists the first frame and all that anyone has edited.
func (p Panel) Frames() []int {
	indices := []int{0}
	for _, record := range p.Records {
		indices = slices.AppendSeq(indices, maps.Keys(record.Frames))
	}
	slices.Sort(indices)
	return slices.Compact(indices)
}

// LeftOut counts the annotators' masks that nobody has accepted.
func (p Panel) LeftOut(c study.Case) (count int) {
	for _, record := range p.Records {
		_, leftOut := p.Standard.Known(c, record.Summary())
		count += leftOut
	}
	return count
}

// Opinions gathers the annotators' opinions of a frame.
func (p Panel) Opinions(c study.Case, frameIndex int) (Opinions, error) {
	opinions, outlined := Opinions{}, false
	for name, record := range p.Records {
		if !p.Standard.isOpinion(record, frameIndex) {
			continue
		}
		layers, err := currentLayers(c, record, frameIndex)
		if err != nil {
			return nil, err
		}
		_, edited := record.Frames[frameIndex]
		opinions[name], outlined = layers, outlined || edited || len(layers) > 0
	}
	if !outlined && len(p.Frames()) > 1 { // they worked on other frames of a cine, and do not agree that this one is empty
		clear(opinions)
	}
	return opinions, nil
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
