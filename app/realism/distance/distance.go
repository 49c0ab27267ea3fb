// Package distance measures how far folders of pictures lie from a real set.
package distance

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"

	"sonolens/app/pipeline"
	"sonolens/app/realism/imageset"
	"sonolens/inference"
	"sonolens/inference/realism"
	"sonolens/viewer/frame"
)

// MaxPictures is the most that are taken from a set, at even intervals.
const MaxPictures = 10_000

// A set shows this many of its pictures, at even intervals, with sides of at most this many pixels.
const examples, exampleSide = 8, 200

// Job asks for the distance of each of some sets from a real one.
type Job struct {
	Real    string
	Others  []string
	Exclude imageset.Exclusion
	Area    pipeline.AreaChoice
	// Network gives the features. Without a Model they are radiomic.
	Network inference.Options

	Warn     func(message string)
	Progress func(set string, done, total int) // may be nil; called from any goroutine
}

// Run opens the folders and measures them.
func (job Job) Run(ctx context.Context) (Results, error) {
	if job.Real == "" || len(job.Others) == 0 {
		return nil, errors.New("a distance needs a real set and another")
	}
	realSet, err := imageset.Open(job.Real, job.Warn)
	if err != nil {
		return nil, err
	}
	others, err := imageset.OpenAll(job.Others, job.Warn)
	if err != nil {
		return nil, err
	}
	realSet, excluded, err := job.Exclude.Apply(realSet, others)
	if err != nil {
		return nil, err
	}
	results, err := job.Measure(ctx, realSet, others)
	for i := range results {
		results[i].Excluded = len(excluded)
		if len(job.Exclude.Unaccounted(others[i:i+1])) > 0 {
			results[i].Notes = append(results[i].Notes, fmt.Sprintf(
				"%s was made by %s, and looks closer than it is if that learned from these real patients: exclude them.", others[i].Name, others[i].Generator))
		}
	}
	return results, err
}

// Measure is Run for sets that are open already, and from which nobody is to be excluded.
func (job Job) Measure(ctx context.Context, realSet *imageset.Set, others []*imageset.Set) (Results, error) {
	features, frechet := radiomicFeatures(), realism.StandardFrechet
	describe := func(picture *frame.Frame) ([]float64, error) { return realism.Radiomic(picture), nil }
	if job.Network.Model != "" {
		job.Network.Lanes = inference.LanesFor(len(realSet.Cases))
		network, err := openNetwork(job.Network)
		if err != nil {
			return nil, err
		}
		defer func() { _ = network.Close() }()
		features, frechet, describe = network.features(), realism.Frechet, network.describe
	}
	reference, err := job.read(ctx, realSet, describe)
	if err != nil {
		return nil, err
	}
	var results Results
	for _, set := range others {
		other, err := job.read(ctx, set, describe)
		if err != nil {
			return nil, err
		}
		r := Result{Features: features, Real: reference.Side, Other: other.Side, Notes: slices.Concat(reference.notes, other.notes)}
		r.Frechet, err = realism.Compare(ctx, frechet, reference.groups, other.groups)
		if err == nil && features.Network != nil {
			r.Kernel = &realism.Comparison{}
			*r.Kernel, err = realism.Compare(ctx, realism.Kernel, reference.groups, other.groups)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", set.Root, err)
		}
		r.Distance, r.Frechet.Whole.Low = r.Frechet.Whole.Value, max(r.Frechet.Whole.Low, 0)
		results = append(results, r)
	}
	return results, nil
}

// described is a set's features.
type described struct {
	Side
	groups []realism.Group
	notes  []string
}

func (job Job) read(ctx context.Context, set *imageset.Set, describe func(*frame.Frame) ([]float64, error)) (described, error) {
	pictures, err := set.Pictures(ctx, job.Warn)
	if err != nil {
		return described{}, err
	}
	d := described{Side: Side{Name: set.Name}}
	if all := len(pictures); all > MaxPictures {
		for i := range MaxPictures {
			pictures[i] = pictures[i*all/MaxPictures]
		}
		pictures, d.notes = pictures[:MaxPictures], []string{fmt.Sprintf("Of the %d images of %s, %d were taken.", all, set.Name, MaxPictures)}
	}
	reading, rows := imageset.Reading{Area: job.Area}, make([][]float64, len(pictures))
	if job.Progress != nil {
		reading.Progress = func(done, total int) { job.Progress(set.Name, done, total) }
	}
	shown := make([]image.Image, len(pictures))
	problems := reading.Read(ctx, pictures, func(i int, in *pipeline.Input) (err error) {
		if rows[i], err = describe(in.Prepared); err != nil {
			return fmt.Errorf("%s: %w", pictures[i].Path, err)
		}
		if size := in.Prepared.Size(); i*examples%len(pictures) < examples {
			small := size.Mul(exampleSide).Div(max(size.X, size.Y))
			shown[i] = in.Prepared.Resize(image.Pt(max(small.X, 1), max(small.Y, 1))).RGBA()
		}
		return nil
	})
	d.Examples = slices.Clone(slices.DeleteFunc(shown, func(picture image.Image) bool { return picture == nil }))
	places := map[string]int{}
	for i, row := range rows {
		if row == nil {
			continue
		}
		patient := pictures[i].Unit()
		if _, known := places[patient]; !known {
			places[patient], d.groups = len(d.groups), append(d.groups, nil)
		}
		d.groups[places[patient]], d.Images = append(d.groups[places[patient]], row), d.Images+1
	}
	if err := imageset.WarnOnly(ctx, problems, d.Images, job.Warn); err != nil {
		return described{}, err
	}
	if d.Images < realism.FewestGroups {
		return described{}, fmt.Errorf("a distance needs at least %d images, and %s has %d", realism.FewestGroups, set.Root, d.Images)
	}
	if d.Groups = len(d.groups); d.Groups < realism.FewestGroups {
		d.groups = slices.Collect(slices.Chunk(slices.Concat(d.groups...), 1))
		d.notes = append(d.notes, fmt.Sprintf("%s has only %d patients or files, so its images count as independent, and the interval is too narrow.", set.Name, d.Groups))
	}
	return d, nil
}
