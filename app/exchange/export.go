package exchange

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/edit"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// A writer is one export in one format.
type writer struct {
	// write is called from several goroutines, for each case that has a mask.
	write func(*subject) error
	// finish, if set, writes what describes the cases that succeeded. It returns
	// the labels under the values that they have in the files.
	finish func(written []*outcome, labels annotation.Labels) (annotation.Labels, error)
}

type export struct {
	notices
	ctx   context.Context
	lib   *edit.Library
	out   *destination
	stems []string

	standard edit.Standard
}

// Export writes each case's true masks into dir, with a table of the cases and a list of the labels.
// A case of which nothing is known gets no file. progress may be nil.
func Export(ctx context.Context, lib *edit.Library, standard edit.Standard, format Format, dir string, progress func(done, total int)) (Result, error) {
	codec, err := format.codec()
	if err != nil {
		return Result{}, err
	}
	if lib.Problem != nil {
		return Result{}, lib.Problem // the masks would go out under the wrong names
	}
	if format == NNUNet { // which trains and tests on it as it is divided
		err = lib.Study.CheckSplits()
	}
	if err = cmp.Or(err, lib.Study.SaveKey()); err != nil {
		return Result{}, err
	}
	folder, err := output.Claim(dir, output.Run{Command: "export", Inputs: []string{lib.Study.Root}, Variant: format.String()})
	if err != nil {
		return Result{}, err
	}
	defer folder.Release()
	e := &export{ctx: ctx, lib: lib, stems: lib.Study.OutputStems(), standard: standard}
	e.out = newDestination(lib.Study, folder, &e.notices)
	w := codec.start(e)
	outcomes := make([]*outcome, len(lib.Study.Cases))
	var leftOut atomic.Int64
	problems := e.eachCase(progress, func(s *subject) error {
		if len(s.frames) > 0 {
			if err := w.write(s); err != nil {
				return err
			}
		}
		outcomes[s.index] = s.outcome()
		leftOut.Add(int64(s.leftOut))
		return nil
	})
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	result, err := e.finish(w, outcomes, problems)
	err = errors.Join(err, folder.Finish())
	if result.Unaccepted = int(leftOut.Load()); result.Unaccepted > 0 {
		e.notice("%s, or export with them included (--include-unaccepted)", edit.LeftOutMessage(result.Unaccepted))
	}
	e.checkAnnotator()
	if lib.Study.MaskKey.MetIgnored() {
		e.notice(`the pixels that the study's masks mark as "ignore" went out as background`)
	}
	result.Notices = e.sorted()
	return result, err
}

func (e *export) finish(w writer, outcomes []*outcome, problems []error) (Result, error) {
	result, labels, unmasked := Result{Problems: problems}, e.lib.Labels(), 0
	var written []*outcome
	for _, o := range outcomes {
		switch {
		case o == nil:
		case len(o.frames) == 0:
			unmasked++
		default:
			written, labels = append(written, o), labels.Merge(o.labels)
			result.Cases, result.Frames = result.Cases+1, result.Frames+len(o.frames)
		}
	}
	if unmasked > 0 {
		e.notice("left out %s with no accepted mask yet; a case that is marked done exports an empty one", counted(unmasked, "case"))
	}
	if len(written) == 0 && len(problems) > 0 {
		return result, nil
	}
	var err error
	if w.finish != nil {
		if labels, err = w.finish(written, labels); err != nil {
			return result, err
		}
	}
	return result, errors.Join(e.writeLegend(labels), e.writeTable(outcomes))
}

// checkAnnotator catches a mistyped name, under which the study would pass for unedited.
func (e *export) checkAnnotator() {
	var names []string
	for _, c := range e.lib.Study.Cases {
		names = append(names, e.lib.Store.Annotators(c)...)
	}
	if own := e.lib.Store.Annotator(); len(names) > 0 && !slices.Contains(names, own) && e.lib.Unsaved() == 0 {
		slices.Sort(names)
		e.notice("%q has edited nothing here, and the edits of %q were not exported", own, slices.Compact(names))
	}
}

// subject is a case that is being exported, as it was at one moment.
type subject struct {
	*pipeline.Source
	index    int
	stem     string
	setup    annotation.Setup
	review   annotation.Review
	leftOut  int                      // frames whose masks nobody has accepted
	frames   map[int]annotation.Frame // those that have a mask, which may be empty
	labels   annotation.Labels        // those that the masks use
	mmX, mmY float64                  // 0 if unknown
}

func (e *export) eachCase(progress func(done, total int), use func(*subject) error) []error {
	return batch.ForEach(e.ctx, len(e.lib.Study.Cases), progress, func(i int) error {
		source, err := pipeline.OpenSource(e.lib.Study.Cases[i])
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		s := &subject{Source: source, index: i, stem: e.stems[i]}
		if err := s.load(e.lib, e.standard); err != nil {
			return err
		}
		return use(s)
	})
}

func (s *subject) load(lib *edit.Library, standard edit.Standard) error {
	// The window cannot open a case during a visit, so the files are read and written outside it.
	var record *annotation.Record
	err := lib.Visit(s.Case, s.Size, func(d *edit.Document) error {
		record, s.setup = d.Record(), d.Setup()
		return d.Problem
	})
	if err != nil {
		return err
	}
	truth, err := standard.TruthOf(s.Case, record, s.Frames)
	if err != nil {
		return err
	}
	s.review, s.frames, s.leftOut = record.Review, truth.Frames, truth.LeftOut
	all := lib.Labels()
	var masks []*mask.Mask
	for index, f := range s.frames {
		if index < 0 || index >= s.Frames {
			return fmt.Errorf("%s has %s but there is a mask for frame %d", s.Case.Path, counted(s.Frames, "frame"), index)
		}
		for id, m := range f.Layers {
			s.labels, masks = s.labels.Merge(annotation.Labels{all.ByID(id)}), append(masks, m)
		}
	}
	s.mmX, s.mmY = s.PixelSize(s.setup, masks...)
	return nil
}

// masked lists the frames that have a mask, in order.
func (s *subject) masked() []int { return slices.Sorted(maps.Keys(s.frames)) }

// frameStem names the files of one frame.
func (s *subject) frameStem(stem string, index int) string {
	if s.Frames == 1 {
		return stem
	}
	return fmt.Sprintf("%s_frame%04d", stem, index)
}

// picture is a frame without the scanner's surround and without lettering, at the size of its mask.
func (e *export) picture(s *subject, index int) (*frame.Frame, error) {
	input, err := s.Input(index, s.setup.ForSharing())
	if err != nil {
		return nil, err
	}
	if input.CheckCovers(s.frames[index].Layers.Union(s.Size)) != nil {
		e.notice("%s: its mask reaches outside the scan area, where the picture is black; widen that with `sonolens prepare --area`", s.Case.Name)
	}
	return input.InFrame(input.Prepared), nil
}

// eachFrame calls write from several goroutines with each frame that has a mask, and its place among them.
func (e *export) eachFrame(s *subject, write func(place, index int) error) error {
	indices := s.masked()
	return cmp.Or(batch.ForEach(e.ctx, len(indices), nil, func(i int) error { return write(i, indices[i]) })...)
}
