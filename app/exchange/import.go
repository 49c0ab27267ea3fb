package exchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// ImportOptions are the choices of an import.
type ImportOptions struct {
	Overwrite bool // replace frames that were edited by hand too
}

const maxMMPerPixel = 1000

// A matched entry has found its case.
type matched struct {
	entry
	firstFrame int
}

type intake struct {
	*inbox
	lib        *edit.Library
	format     Format
	options    ImportOptions
	labeller   *labeller
	result     Result
	calibrated int
}

// Import takes the masks in dir, which may also be one file, as the annotator's own. progress may be nil.
// If ctx ends first, the cases taken so far stay.
func Import(ctx context.Context, lib *edit.Library, format Format, dir string, options ImportOptions, progress func(done, total int)) (Result, error) {
	codec, err := format.codec()
	if err = errors.Join(err, lib.ReadOnly(), lib.Problem); err != nil {
		return Result{}, err
	}
	in, err := openInbox(ctx, lib.Study, dir)
	if err != nil {
		return Result{}, err
	}
	legend, err := in.readLegend()
	if err != nil {
		return Result{}, err
	}
	entries := codec.list(in)
	if len(entries) == 0 && len(in.problems) == 0 && ctx.Err() == nil {
		return Result{}, fmt.Errorf("%s holds no masks in the %s format", dir, format)
	}
	t := &intake{inbox: in, lib: lib, format: format, options: options, labeller: newLabeller(ctx, lib, legend, &in.notices)}
	byCase := t.matchAll(entries)
	var sources []string
	for _, e := range entries {
		sources = append(sources, e.source)
	}
	lib.Study.MaskKey.Expect(sources)
	// One case at a time, so that new labels get the same numbers on every run.
	for done, index := range slices.Sorted(maps.Keys(byCase)) {
		if err := t.take(lib.Study.Cases[index], byCase[index]); ctx.Err() != nil {
			break
		} else if err != nil {
			in.fail(err)
		}
		if progress != nil {
			progress(done+1, len(byCase))
		}
	}
	if t.calibrated > 0 {
		in.notice("%s with no pixel size took that of the imported mask", counted(t.calibrated, "case"))
	}
	t.result.Notices, t.result.Problems = in.sorted(), in.problems
	return t.result, errors.Join(lib.Flush(), ctx.Err())
}

func (t *intake) matchAll(entries []entry) map[int][]matched {
	m := newMatcher(t.lib.Study, t.format, t.dir)
	byCase := map[int][]matched{}
	for _, e := range entries {
		if index, firstFrame, err := m.match(e); err != nil {
			t.fail(err)
		} else {
			byCase[index] = append(byCase[index], matched{e, firstFrame})
		}
	}
	return byCase
}

// take imports all of a case's entries, or none.
func (t *intake) take(c study.Case, entries []matched) error {
	source, err := pipeline.OpenSource(c)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	drawings, problems := make([]*drawing, len(entries)), make([]error, len(entries))
	batch.ForEach(t.ctx, len(entries), nil, func(i int) error {
		drawings[i], problems[i] = entries[i].read(source, entries[i].firstFrame)
		return nil
	})
	if err := cmp.Or(t.ctx.Err(), cmp.Or(problems...)); err != nil {
		return err
	}
	if err := checkRivals(c, entries, drawings); err != nil {
		return err
	}
	frames := map[int]annotation.Layers{}
	for i, d := range drawings {
		if err := t.addDrawing(frames, d); err != nil {
			return fmt.Errorf("%s: %w", entries[i].source, err)
		}
		if d.overlaps {
			t.notice("%s: labels overlap; what lies inside a larger shape kept its pixels, and else the later label got them", entries[i].source)
		}
		if d.boxes > 0 {
			t.notice("%s: left out %s with only a box, which is not a mask", entries[i].source, counted(d.boxes, "annotation"))
		}
		if d.ignores {
			t.notice("%s: its pixels marked \"ignore\" became background", entries[i].source)
		}
	}
	// A volume has a slice for every frame, so its empty ones say nothing where there is no mask to clear.
	isVolume, supplied := len(drawings[0].frames) > 1, source.Frames
	if isVolume {
		if masks, err := edit.SuppliedFrames(c, source.Size); err == nil { // else the import stands in for all of a bad mask
			supplied = len(masks)
		}
	}
	return t.lib.Visit(c, source.Size, func(d *edit.Document) error {
		if d.Problem != nil {
			return d.Problem
		}
		if isVolume {
			dropIdle(frames, d.Record(), supplied)
		}
		if taken, err := t.store(d, frames); err != nil || !taken {
			return err
		}
		return t.calibrate(d, source, drawings[0])
	})
}

// checkRivals refuses two entries for one frame, unless one is a further lesion beside the other.
func checkRivals(c study.Case, entries []matched, drawings []*drawing) error {
	earlier := map[int][]matched{}
	for i, e := range entries {
		for index := range drawings[i].frames {
			for _, rival := range earlier[index] {
				twin := scan.Stem(rival.source) == scan.Stem(e.source)
				if !e.further && !rival.further || twin || filepath.Dir(rival.source) != filepath.Dir(e.source) {
					return fmt.Errorf("%s and %s are both for %s; remove one", rival.source, e.source, c.Name)
				}
			}
			earlier[index] = append(earlier[index], e)
		}
	}
	return nil
}

// addDrawing lays a drawing over frames, under the study's labels.
func (t *intake) addDrawing(frames map[int]annotation.Layers, d *drawing) error {
	ids := map[int]int{}
	for _, layers := range d.frames {
		for value := range layers {
			ids[value] = 0
		}
	}
	for _, value := range slices.Sorted(maps.Keys(ids)) {
		var err error
		if ids[value], err = t.labeller.id(value, d.labels[value]); err != nil {
			return err
		}
	}
	for index, layers := range d.frames {
		if frames[index] == nil {
			frames[index] = annotation.Layers{}
		}
		for value, m := range layers {
			frames[index] = edit.Overlay(frames[index], annotation.Layers{ids[value]: m})
		}
	}
	return nil
}

// dropIdle removes the empty frames that have no mask now. It leaves one, to record that nothing was found.
func dropIdle(frames map[int]annotation.Layers, record *annotation.Record, supplied int) {
	for _, index := range slices.Backward(slices.Sorted(maps.Keys(frames))) {
		if _, edited := record.Frames[index]; len(frames[index]) == 0 && !edited && index >= supplied && len(frames) > 1 {
			delete(frames, index)
		}
	}
}

// store sets the frames that it may, and reports whether the case now has any of them.
func (t *intake) store(d *edit.Document, frames map[int]annotation.Layers) (bool, error) {
	record, offered, kept := d.Record(), len(frames), 0
	maps.DeleteFunc(frames, func(index int, layers annotation.Layers) bool {
		old, edited := record.Frames[index]
		if !edited || old.Layers.Equal(layers) {
			return edited // an equal mask keeps its provenance
		}
		accepted := record.State == annotation.Done && old.Origin != annotation.Imported
		if t.options.Overwrite || old.Origin != annotation.ByHand && !accepted {
			return false
		}
		kept++
		return true
	})
	if t.result.Kept += kept; kept > 0 {
		t.notice("%s: kept %s edited or accepted by hand; import with overwrite to replace such frames", d.Case.Name, counted(kept, "frame"))
	}
	if len(frames) > 0 {
		event := annotation.Event{Tool: "import " + t.format.String(), Frame: slices.Min(slices.Collect(maps.Keys(frames)))}
		if _, err := d.SetFrames(frames, annotation.Imported, event); err != nil {
			return false, err
		}
	}
	if offered > kept {
		t.result.Cases, t.result.Frames = t.result.Cases+1, t.result.Frames+offered-kept
	}
	return offered > kept, nil
}

// calibrate gives a case that has no pixel size that of its mask. Their pixels must have one shape.
func (t *intake) calibrate(d *edit.Document, source *pipeline.Source, from *drawing) error {
	setup := d.Setup()
	calibrated := setup.MMPerPixel > 0 || d.Case.MMPerPixel > 0 || len(source.Regions) > 0
	if calibrated || from.mmX <= 0 || from.mmX > maxMMPerPixel || from.mmX == 1 || math.Abs(from.mmX*source.PixelAspect-from.mmY) > 1e-4*from.mmY {
		return nil
	}
	setup.MMPerPixel = from.mmX
	t.calibrated++
	return d.SetSetup(setup, 0)
}
