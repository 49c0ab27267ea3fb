package training

import (
	"context"
	"fmt"
	"image"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Reading says how a study's scans become training pictures.
type Reading struct {
	// Area overrides each case's stored scan area.
	Area pipeline.AreaChoice `json:"area,omitzero"`
	// HideText also fills in the lettering that is found, besides what has been marked.
	HideText bool `json:"hide_text,omitempty"`
	// Patch is the side of the overlapping squares that a scan is cut into; with 0 it stays whole.
	Patch int `json:"patch,omitempty"`
	// HoldOut makes a split for a study that has none.
	HoldOut bool `json:"hold_out,omitempty"`
	// Unaccepted also learns from a model's and carried masks that nobody has accepted.
	Unaccepted bool `json:"include_unaccepted,omitempty"`
	// Label, unless 0, is the only one to learn. JoinLabels learns them all as one.
	Label      int  `json:"label,omitempty"`
	JoinLabels bool `json:"join_labels,omitempty"`
}

// reader reads scans as the window shows them to a network, with the user's own masks where there are any.
type reader struct {
	Reading
	store      *annotation.Store
	needsMasks bool // else a mask that cannot be read is no reason to leave out its scan
	warn       func(string)

	hideGraphics bool
	finishedOnly bool
	released     bool // choose frames as version 0.1.0 did, to resume a run of that version
}

func newReader(reading Reading, needsMasks bool, warn func(string)) (reader, error) {
	store, err := annotation.OpenStore("")
	return reader{Reading: reading, store: store, needsMasks: needsMasks, warn: warn}, err
}

func (r reader) standard() edit.Standard {
	return edit.Standard{Unaccepted: r.Unaccepted, Finished: r.finishedOnly}
}

// known keeps the cases whose lesions are known.
func (r reader) known(cases []study.Case) []study.Case {
	known, _ := r.standard().KnownAmong(r.store, cases)
	return known
}

func (r reader) hasMask(c study.Case) bool {
	c.Class = ""
	return len(r.known([]study.Case{c})) > 0
}

// labelled is known for the cases to learn from, which must have masks.
func (r reader) labelled(folder string, cases []study.Case) ([]study.Case, error) {
	known, leftOut := r.standard().KnownAmong(r.store, cases)
	if leftOut > 0 && !r.released {
		r.warn(fmt.Sprintf("%s: %s, or train with them included (--include-unaccepted)", folder, edit.LeftOutMessage(leftOut)))
	}
	if !slices.ContainsFunc(known, r.hasMask) {
		return nil, fmt.Errorf("%s has no masks for training", folder)
	}
	if left := len(cases) - len(known); left > 0 {
		r.warn(fmt.Sprintf("%s: left out %d of %d pictures, which have no mask and are neither of class normal nor done", folder, left, len(cases)))
	}
	return known, nil
}

// readCases converts each picture of the cases with its joined masks, passing over cases that cannot be read.
func readCases[T any](ctx context.Context, r reader, cases []study.Case, convert func(*frame.Frame, *mask.Mask) T) ([]T, error) {
	return readLayers(ctx, r, cases, func(picture *frame.Frame, layers annotation.Layers) T {
		return convert(picture, layers.Union(picture.Size()))
	})
}

// readLayers is readCases with each label's own mask.
func readLayers[T any](ctx context.Context, r reader, cases []study.Case, convert func(*frame.Frame, annotation.Layers) T) ([]T, error) {
	byCase := make([][]T, len(cases))
	problems := batch.ForEach(ctx, len(cases), nil, func(i int) error {
		var converted []T
		err := r.visit(cases[i], func(in *pipeline.Input, layers annotation.Layers) {
			picture := in.Prepared
			if r.hideGraphics {
				picture = in.Echoes().Frame
			}
			for _, patch := range patches(picture.Size(), r.Patch) {
				converted = append(converted, convert(picture.Crop(patch), cropped(layers, patch.Add(in.Area.Min))))
			}
		})
		if err == nil {
			byCase[i] = converted
		}
		return err
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	all := slices.Concat(byCase...)
	if len(all) == 0 && len(problems) > 0 {
		return nil, problems[0]
	}
	for _, problem := range problems {
		r.warn("left out " + problem.Error())
	}
	return all, nil
}

// visit shows each frame of a case that has a true mask, or else its first.
func (r reader) visit(c study.Case, show func(*pipeline.Input, annotation.Layers)) error {
	source, setup, err := pipeline.OpenWithSetup(c)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	setup = r.Area.Apply(setup, source.Size)
	if r.HideText {
		setup = setup.ForSharing()
	}
	masks, err := r.masks(source)
	if err != nil && r.needsMasks {
		return err
	} else if err != nil {
		masks = map[int]annotation.Layers{0: nil}
	}
	for _, i := range slices.Sorted(maps.Keys(masks)) {
		in, err := source.Input(i, setup)
		if err != nil {
			return err
		}
		if err := in.CheckCovers(masks[i].Union(source.Size)); err != nil && r.needsMasks && r.Area == (pipeline.AreaChoice{}) {
			return fmt.Errorf("%s: %w", c.Path, err)
		}
		show(in, masks[i])
	}
	return nil
}

func cropped(layers annotation.Layers, area image.Rectangle) (part annotation.Layers) {
	part = annotation.Layers{}
	for label, m := range layers {
		part = part.With(label, m.Crop(area))
	}
	return part
}

// masks returns the lesions of each frame to learn from.
func (r reader) masks(source *pipeline.Source) (map[int]annotation.Layers, error) {
	record, err := r.store.Load(source.Case, source.Size)
	if err != nil {
		return nil, err
	}
	truth, err := r.standard().TruthOf(source.Case, record, source.Frames)
	frames := truth.Outlined()
	if r.released && err == nil {
		frames = releasedFrames(record, truth)
	}
	if len(frames) == 0 {
		frames = []int{0}
	}
	masks := map[int]annotation.Layers{}
	for _, i := range frames {
		if masks[i] = truth.Frames[i].Layers; r.Label != 0 {
			masks[i] = annotation.Layers{}.With(r.Label, masks[i].Of(r.Label, source.Size))
		}
	}
	return masks, err
}

// releasedFrames are those that version 0.1.0 learned from: the annotator's, carried ones too, and of a supplied mask only the first.
func releasedFrames(record *annotation.Record, truth edit.Truth) (frames []int) {
	for i, f := range record.Frames {
		if f.Origin != annotation.ModelLabelled || record.State == annotation.Done {
			frames, truth.Frames[i] = append(frames, i), f
		}
	}
	return frames
}

// patches covers a picture with the fewest evenly spaced squares of the given side, or of its own shorter one.
func patches(size image.Point, side int) []image.Rectangle {
	if side == 0 {
		return []image.Rectangle{{Max: size}}
	}
	side = min(side, size.X, size.Y)
	starts := func(length int) []int {
		starts := make([]int, (length+side-1)/side)
		for i := 1; i < len(starts); i++ {
			starts[i] = i * (length - side) / (len(starts) - 1)
		}
		return starts
	}
	var squares []image.Rectangle
	for _, y := range starts(size.Y) {
		for _, x := range starts(size.X) {
			squares = append(squares, image.Rect(x, y, x+side, y+side))
		}
	}
	return squares
}
