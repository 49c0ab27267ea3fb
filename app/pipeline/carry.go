package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/track"
)

// Carry asks for masks to be tracked through a cine. Key frames are never changed, and the frames between two are tracked from both.
type Carry struct {
	// From, and the frames up to To that were edited by hand or imported, are the key frames.
	From, To int
	// Fill has it instead track between all such frames, and those that came with a mask. From then only chooses a 4-D volume's slice.
	Fill    bool
	Refiner Refiner // nil for none
}

// Carried is what became of a Carry.
type Carried struct {
	Changed int
	Lost    []Lost
}

// Lost is a run of frames that were left as they were, since a label could not be followed into them.
type Lost struct {
	First  int        `json:"first_frame"` // in the order of carrying
	Last   int        `json:"last_frame"`
	Label  int        `json:"label"`
	Reason track.Loss `json:"reason"`
}

// Describe says what happened and what to do, to someone who counts frames from base.
func (l Lost) Describe(labels annotation.Labels, base int) string {
	left := "That frame was not changed"
	if l.Last != l.First {
		left = fmt.Sprintf("Frames %d to %d were not changed", l.First+base, l.Last+base)
	}
	return fmt.Sprintf("“%s” was lost at frame %d: %s. %s; outline it there to go on", labels.ByID(l.Label).Name, l.First+base, l.Reason, left)
}

// apart is the loss of what was followed from two key frames to different places.
const apart track.Loss = "the key frames on either side put it in different places"

// gap is the frames after a key frame, up to the next one if there is any.
type gap struct {
	frames   []int
	from, to int
	closed   bool // to is a key frame
}

// Run changes the frames as one step. Where an object is lost it keeps what it had done, and goes on from the next key frame.
func (c Carry) Run(ctx context.Context, source *Source, doc *edit.Document, progress func(done, total int)) (Carried, error) {
	plan, event := c.planRange, annotation.Event{Tool: fmt.Sprintf("carry to frame %d", c.To), Frame: c.From}
	if c.Fill {
		plan, event.Tool = c.planFill, "fill between key frames"
	}
	path, keys, err := plan(source, doc)
	if err != nil {
		return Carried{}, err
	}
	gaps, done, total := gapsOf(path, keys), 0, 0
	for _, g := range gaps {
		if total += len(g.frames); g.closed {
			total += len(g.frames)
		}
	}
	f := follower{source, doc.Setup(), c.Refiner, func() { done++; progress(min(done, total), total) }}
	var result Carried
	carried := map[int]annotation.Layers{}
	for _, g := range gaps {
		lost, err := g.fill(ctx, f, doc.Record(), keys, carried)
		if err != nil {
			return Carried{}, err
		}
		result.Lost = append(result.Lost, lost...)
	}
	if c.Refiner != nil {
		c.Refiner.record(&event)
	}
	result.Changed, err = doc.SetFrames(carried, annotation.Carried, event)
	return result, err
}

// Series lists the frames that follow one another with the given one: all of a cine or a volume, or one slice's in a 4-D volume.
func (s *Source) Series(frameIndex int) (frames []int) {
	stride := 1
	if s.Slices > 0 && s.Frames > s.Slices {
		stride = s.Slices
	}
	for index := frameIndex % stride; index < s.Frames; index += stride {
		frames = append(frames, index)
	}
	return frames
}

func (c Carry) planRange(source *Source, doc *edit.Document) (path []int, keys map[int]annotation.Layers, err error) {
	if min(c.From, c.To) < 0 || max(c.From, c.To) >= source.Frames || c.From == c.To {
		return nil, nil, fmt.Errorf("%s has frames 0 to %d, so a mask cannot be carried from %d to %d", source.Case.Name, source.Frames-1, c.From, c.To)
	}
	start, err := doc.Layers(c.From)
	if err != nil {
		return nil, nil, err
	} else if len(start) == 0 {
		return nil, nil, fmt.Errorf("frame %d of %s has no mask to carry", c.From, source.Case.Name)
	}
	stride := 1
	if series := source.Series(c.From); slices.Contains(series, c.To) {
		stride = series[1] - series[0]
	}
	keys, record := map[int]annotation.Layers{c.From: start}, doc.Record()
	for index := min(c.From, c.To); index <= max(c.From, c.To); index += stride {
		if path = append(path, index); edit.IsProtected(record.Frames[index].Origin) {
			keys[index] = record.Frames[index].Layers
		}
	}
	if c.To < c.From {
		slices.Reverse(path)
	}
	return path, keys, nil
}

func (c Carry) planFill(source *Source, doc *edit.Document) (path []int, keys map[int]annotation.Layers, err error) {
	frames, err := CurrentFrames(doc)
	if err != nil {
		return nil, nil, err
	}
	keys, series := map[int]annotation.Layers{}, source.Series(c.From)
	for _, index := range series {
		if f, has := frames[index]; has && (edit.IsProtected(f.Origin) || f.Origin == annotation.Supplied) {
			keys[index] = f.Layers
		}
	}
	if len(keys) < 2 {
		return nil, nil, fmt.Errorf("filling in takes two key frames, and %s has %d: outline the object in another frame", source.Case.Name, len(keys))
	}
	indices := slices.Sorted(maps.Keys(keys))
	return series[slices.Index(series, indices[0]) : slices.Index(series, indices[len(indices)-1])+1], keys, nil
}

// gapsOf divides a path that starts at a key frame.
func gapsOf(path []int, keys map[int]annotation.Layers) []gap {
	gaps := []gap{{from: path[0]}}
	for _, index := range path[1:] {
		last := &gaps[len(gaps)-1]
		if _, isKey := keys[index]; isKey {
			last.to, last.closed = index, true
			gaps = append(gaps, gap{from: index})
		} else {
			last.frames = append(last.frames, index)
		}
	}
	return slices.DeleteFunc(gaps, func(g gap) bool { return len(g.frames) == 0 })
}

// lead lists the frames along which the gap's first mask was carried, ending in its own.
func (g gap) lead(record *annotation.Record) []int {
	const most = 60 // which keeps a step to the next frame quick
	lead, stride := []int{g.from}, g.frames[0]-g.from
	for at := g.from; record.Frames[at].Origin == annotation.Carried && len(record.Frames[at-stride].Layers) > 0 && len(lead) <= most; at -= stride {
		lead = append(lead, at-stride)
	}
	slices.Reverse(lead)
	return lead
}

// fill adds to carried those of the gap's frames in which every label was found.
func (g gap) fill(ctx context.Context, f follower, record *annotation.Record, keys, carried map[int]annotation.Layers) (lost []Lost, err error) {
	lead := g.lead(record)
	forward, err := f.resume(ctx, lead, record.Frames[lead[0]].Layers, keys[g.from], g.frames)
	var backward map[int]trail
	if err == nil && g.closed {
		reversed := slices.Clone(g.frames)
		slices.Reverse(reversed)
		backward, err = f.trails(ctx, g.to, keys[g.to], reversed, 0)
	}
	if err != nil {
		return nil, err
	}
	ids := slices.AppendSeq(slices.Collect(maps.Keys(forward)), maps.Keys(backward))
	slices.Sort(ids)
	ids = slices.Compact(ids)
	for i, index := range g.frames {
		var layers annotation.Layers
		var missing Lost
		for _, id := range ids {
			m, reason := meet(forward[id], backward[id], i, len(g.frames))
			if m == nil {
				missing = Lost{index, index, id, reason}
				break
			}
			layers = layers.With(id, m)
		}
		switch n := len(lost); {
		case missing.Reason != "" && n > 0 && lost[n-1].Last == g.frames[i-1]:
			lost[n-1].Last = index
		case missing.Reason != "":
			lost = append(lost, missing)
		case len(layers) > 0:
			carried[index] = layers
		}
	}
	return lost, nil
}

// meet gives the mask for frame i of count: from the trail that reaches it, or from both, the nearer key frame counting for more.
func meet(forward, backward trail, i, count int) (*mask.Mask, track.Loss) {
	const leastAgreement = 0.5
	j := count - 1 - i
	switch ahead, behind := i < len(forward.masks), j < len(backward.masks); {
	case !ahead && !behind:
		return nil, cmp.Or(forward.lost, backward.lost)
	case !behind:
		return forward.masks[i], ""
	case !ahead:
		return backward.masks[j], ""
	}
	a, b := forward.masks[i], backward.masks[j]
	// A small section of what is large in the other key frame lies within it, and is no disagreement.
	if float64(a.Clone().Intersect(b).Area()) < leastAgreement*float64(min(a.Area(), b.Area())) || a.Empty() || b.Empty() {
		return nil, apart
	}
	return track.Between(a, b, float64(i+1)/float64(count+1)), ""
}
