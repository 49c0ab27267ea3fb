package evaluate

import (
	"cmp"
	"context"
	"image"
	"io"
	"math"
	"path/filepath"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/app/report"
	"sonolens/viewer/scan"
)

// MakesMasks reports whether a method's masks are worth saving: it is no stored one, and looks at the scan.
func MakesMasks(method outline.MethodName) bool {
	return method.Spec().Method != nil && method != outline.Blank
}

// addMasks adds each method's masks, in a folder that --masks can read. A run keeps only its scores, so they are made again.
func (r *Result) addMasks(ctx context.Context, files report.Bundle) {
	b := *r.openJob
	b.Cache = nil // another run may be using it
	stems := b.Study.OutputStems()
	for _, c := range r.Cases {
		for _, method := range r.Protocol.Methods {
			if !MakesMasks(method) || c.Status != Scored && (c.Status != Normal || method.Uses(outline.UsesClicks)) {
				continue
			}
			name, write := filepath.Join("masks", method.String(), stems[c.Index]), b.writePicture
			if c.Frames > 0 || c.Frame > 0 {
				name, write = name+".nrrd", b.writeFrames
			} else {
				name += ".png"
			}
			files[name] = func(w io.Writer) error {
				scored := entry{Case: &b.Study.Cases[c.Index], index: c.Index}
				frames, err := b.labelledFrames(ctx, method, scored)
				if err != nil {
					return err
				}
				return write(w, scored, frames)
			}
		}
	}
}

// numbers are the structures' in a saved mask: of each its first label that no earlier one has.
func (all structures) numbers() (numbers []int) {
	if all.areMerged() {
		return []int{1}
	}
	for _, structure := range all {
		free := slices.IndexFunc(structure.IDs, func(id int) bool { return !slices.Contains(numbers, id) })
		numbers = append(numbers, structure.IDs[max(free, 0)])
	}
	return numbers
}

// labelledFrames are a method's masks of the whole frames. Where two labels' overlap, the smaller keeps the pixels.
func (b *openJob) labelledFrames(ctx context.Context, method outline.MethodName, c entry) (map[int]annotation.Layers, error) {
	frames, numbers := map[int]annotation.Layers{}, b.recipe.structures().numbers()
	return frames, b.eachSample(c, func(s *sample) error {
		found, err := b.maskBy(ctx, method, c, s)
		if err != nil {
			return err
		}
		order := make([]int, len(found))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return found[b].Area() - found[a].Area() })
		for _, i := range order {
			frames[s.frame] = frames[s.frame].With(numbers[i], s.whole(found[i], s.size))
		}
		return nil
	})
}

func (b *openJob) writePicture(w io.Writer, c entry, frames map[int]annotation.Layers) error {
	source, err := pipeline.OpenSource(*c.Case)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	layers := frames[0]
	if b.recipe.structures().areMerged() {
		layers = annotation.Layers{math.MaxUint8: layers.Union(source.Size)}
	}
	return scan.EncodePNG(w, layers.Map(source.Size), nil)
}

func (b *openJob) writeFrames(w io.Writer, c entry, frames map[int]annotation.Layers) error {
	source, err := pipeline.OpenSource(*c.Case)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	slice := func(i int) (*image.Gray, error) { return frames[i].Map(source.Size), nil }
	return scan.WriteNRRD(w, scan.Volume{Grid: cmp.Or(source.Grid, scan.PlainGrid(source.Size, source.Frames)), Labelled: true, Slice: slice})
}
