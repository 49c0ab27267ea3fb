package synthesis

import (
	"context"
	"fmt"
	"hash/fnv"
	"image"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// toleratedErasure is the share of labelled pixels that may be black, as the darkest speckle is.
const toleratedErasure = 0.02

// A sample is one image or cine of a data set.
type sample struct {
	job               *Job
	heart             *heart.Heart
	view              tee.View
	slice             *tee.Slice // in a cine, the one that the probe was aimed at
	params            tee.Params
	texture           rand.PCG // every frame is drawn with a copy, so the look stays the same
	image, label      string
	erased, labelled  float64
	missing, unwanted []heart.Part // from every frame, and in any
}

// writeSample returns the sample's row of the table. Its random numbers depend
// only on the seed, the view and n, so it is the same whatever else is asked for.
func (job *Job) writeSample(ctx context.Context, folder *output.Folder, h *heart.Heart, view tee.View, n int) (row []string, err error) {
	name := fmt.Sprintf("%s_%04d", view.Name, n)
	stream := fnv.New64a()
	_, _ = io.WriteString(stream, name+".png") // a hash does not fail
	s := &sample{job: job, heart: h, view: view, texture: *rand.NewPCG(job.Seed, stream.Sum64())}
	acquire, write := view.Acquire, s.writeStill
	if job.Frames > 1 {
		acquire, write = view.AcquireCine, s.writeCine
	}
	if s.slice, s.params, err = acquire(h, job.Ranges, job.Size, rand.New(&s.texture)); err != nil {
		return nil, err
	}
	s.missing = slices.Clone(view.Shows)
	s.image, s.label = imageFolder+"/"+name, labelFolder+"/"+name
	if err := write(ctx, folder, pipeline.ModelledMark+job.Hearts.Description); err != nil {
		return nil, err
	}
	return s.row(), nil
}

// render draws a frame, and notes its faults.
func (s *sample) render(slice *tee.Slice) (*image.Gray, error) {
	missing := s.view.Missing(slice)
	s.missing = slices.DeleteFunc(s.missing, func(p heart.Part) bool { return !slices.Contains(missing, p) })
	s.unwanted = slices.Compact(slices.Sorted(slices.Values(append(s.unwanted, s.view.Unwanted(slice)...))))
	texture := s.texture
	picture, err := Render(slice, s.params, s.job.Renderer, s.job.Generator, rand.New(&texture))
	if err == nil && s.job.Generator != nil {
		erased, labelled := countErased(slice, picture)
		s.erased, s.labelled = s.erased+erased, s.labelled+labelled
	}
	return picture, err
}

func (s *sample) writeStill(_ context.Context, folder *output.Folder, mark string) error {
	s.image, s.label = s.image+".png", s.label+".png"
	picture, err := s.render(s.slice)
	if err != nil {
		return err
	}
	if err := folder.Write(s.label, output.DataSet, pipeline.PNG(s.slice.Labels, mark)); err != nil {
		return err
	}
	return folder.Write(s.image, output.DataSet, pipeline.PNG(picture, mark))
}

// writeCine writes one beat, a second long. Each frame is cut once for each file, so that none need be kept in memory.
func (s *sample) writeCine(ctx context.Context, folder *output.Folder, mark string) error {
	s.image, s.label = s.image+".dcm", s.label+".nii.gz"
	frames, bounds, mm := s.job.Frames, s.slice.Labels.Rect, s.slice.MMPerPixel
	cut := func(i int) *tee.Slice { return s.slice.CineFrame(s.heart, s.params, i, frames) }
	labels := scan.Volume{
		Grid: scan.PlainGrid(bounds.Size(), frames).WithSpacing(mm, mm), Labelled: true, Synthetic: mark,
		Slice: func(i int) (*image.Gray, error) { return cut(i).Labels, ctx.Err() },
	}
	if err := folder.Write(s.label, output.DataSet, func(w io.Writer) error { return scan.WriteNIfTI(w, labels) }); err != nil {
		return err
	}
	clip := scan.Clip{Frames: frames, FrameRate: float64(frames), Synthetic: mark, Regions: []scan.Region{{Bounds: bounds, MMPerPixelX: mm, MMPerPixelY: mm}}}
	clip.Frame = func(i int) (*frame.Frame, error) {
		picture, err := s.render(cut(i))
		if err != nil {
			return nil, err
		}
		return frame.New(picture), ctx.Err()
	}
	return folder.Write(s.image, output.DataSet, func(w io.Writer) error { return scan.WriteDerivedDICOM(w, clip) })
}

// columns are followed by one for each tee.Setting.
var columns = []string{
	"image", "label", "view", "heart", "mm_per_pixel", "probe", "missing", "renderer", "generator", "erased", "random_seed",
	"unwanted", "frames", "end_systole_frame",
}

func (s *sample) row() []string {
	var erased, systole string
	if s.erased > toleratedErasure*s.labelled {
		erased = fmt.Sprintf("%.2f", s.erased/s.labelled)
	}
	var settings []string
	for _, value := range s.params {
		settings = append(settings, strconv.FormatFloat(value, 'f', -1, 64))
	}
	job := s.job
	if job.Frames > 1 {
		systole, settings[tee.Phase] = strconv.Itoa(tee.EndSystoleFrame(job.Frames)), ""
	}
	return slices.Concat([]string{
		s.image, s.label, s.view.Name, output.Cell(s.heart.Name), strconv.FormatFloat(s.slice.MMPerPixel, 'f', 6, 64),
		s.view.Probe, keys(s.missing), job.Renderer.String(), output.Cell(job.GeneratorName), erased, strconv.FormatUint(job.Seed, 10),
		keys(s.unwanted), strconv.Itoa(job.Frames), systole,
	}, settings)
}

func keys(parts []heart.Part) string {
	var keys []string
	for _, part := range parts {
		keys = append(keys, part.Key())
	}
	return strings.Join(keys, " ")
}
