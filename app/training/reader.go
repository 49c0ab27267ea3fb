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
}

// reader reads scans as the window shows them to a network, with the user's own masks where there are any.
type reader struct {
	Reading
	store      *annotation.Store
	needsMasks bool // else a mask that cannot be read is no reason to leave out its scan
	warn       func(string)

	hideGraphics bool
}

func newReader(reading Reading, needsMasks bool, warn func(string)) (reader, error) {
	store, err := annotation.OpenStore("")
	return reader{Reading: reading, store: store, needsMasks: needsMasks, warn: warn}, err
}

// annotatedFrames lists the frames whose saved masks a person made or accepted.
func annotatedFrames(record *annotation.Record) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(record.Frames)), func(i int) bool {
		return !edit.IsOpinion(record, i) && record.Frames[i].Origin != annotation.Consensus
	})
}

// known keeps the cases whose lesions are known. A scan that nobody has outlined must not be taught as healthy.
func (r reader) known(cases []study.Case) (known []study.Case, anyMask bool) {
	summaries, _ := r.store.Summaries(cases) // an unreadable record is reported when its case is read
	for i, c := range cases {
		record := &annotation.Record{Review: summaries[i].Review, Frames: summaries[i].Frames}
		hasMask := len(c.MaskPaths) > 0 || len(annotatedFrames(record)) > 0
		if anyMask = anyMask || hasMask; hasMask || c.Class == "normal" || record.State == annotation.Done {
			known = append(known, c)
		}
	}
	return known, anyMask
}

// labelled is known for the cases to learn from, which must have masks.
func (r reader) labelled(folder string, cases []study.Case) ([]study.Case, error) {
	known, anyMask := r.known(cases)
	if !anyMask {
		return nil, fmt.Errorf("%s has no masks for training", folder)
	}
	if left := len(cases) - len(known); left > 0 {
		r.warn(fmt.Sprintf("%s: left out %d of %d pictures, which have no mask and are neither of class normal nor done", folder, left, len(cases)))
	}
	return known, nil
}

// readCases converts each picture of the cases with its joined masks, passing over cases that cannot be read.
func readCases[T any](ctx context.Context, r reader, cases []study.Case, convert func(*frame.Frame, *mask.Mask) T) ([]T, error) {
	byCase := make([][]T, len(cases))
	problems := batch.ForEach(ctx, len(cases), nil, func(i int) error {
		var converted []T
		err := r.visit(cases[i], func(picture *frame.Frame, lesions *mask.Mask) {
			for _, patch := range patches(picture.Size(), r.Patch) {
				converted = append(converted, convert(picture.Crop(patch), lesions.Crop(patch)))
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

// visit shows each annotated frame of a case, or else its first with the masks that it came with.
func (r reader) visit(c study.Case, show func(*frame.Frame, *mask.Mask)) error {
	source, setup, err := pipeline.OpenWithSetup(c)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	setup = r.Area.Apply(setup, source.Size)
	if r.HideText {
		setup = setup.ForSharing()
	}
	masks, err := r.masks(c, source.Size)
	if err != nil && r.needsMasks {
		return err
	} else if err != nil {
		masks = map[int]*mask.Mask{0: mask.New(source.Size.X, source.Size.Y)}
	}
	for _, i := range slices.Sorted(maps.Keys(masks)) {
		in, err := source.Input(i, setup)
		if err != nil {
			return err
		}
		picture := in.Prepared
		if r.hideGraphics {
			picture = in.Echoes().Frame
		}
		show(picture, masks[i].Crop(in.Area))
	}
	return nil
}

// masks returns the lesions of each frame to learn from.
func (r reader) masks(c study.Case, size image.Point) (map[int]*mask.Mask, error) {
	record, err := r.store.Load(c, size)
	if err != nil {
		return nil, err
	}
	masks := map[int]*mask.Mask{}
	for _, i := range annotatedFrames(record) {
		masks[i] = record.Frames[i].Layers.Union(size)
	}
	if len(masks) > 0 {
		return masks, nil
	}
	supplied, err := edit.Supplied(c, size, 0)
	masks[0] = supplied.Union(size)
	return masks, err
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
