package synthesis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"sonolens/app/annotation"
	"sonolens/app/batch"
	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/tee"
)

// Limits of a data set.
const (
	MaxImages        = 1_000_000
	MaxFrames        = 240
	MinSize, MaxSize = 64, 2048
)

// What a data set's folder holds.
const (
	IndexFile   = study.IndexFile
	imageFolder = "images"
	labelFolder = "labels"
)

// Seeds are the hearts from First to Last.
type Seeds struct{ First, Last int }

func (s Seeds) String() string { return fmt.Sprintf("%d-%d", s.First, s.Last) }

// ParseSeeds reads "FIRST-LAST", or one seed.
func ParseSeeds(text string) (Seeds, error) {
	first, last, two := strings.Cut(text, "-")
	if !two {
		last = first
	}
	a, errFirst := strconv.ParseUint(strings.TrimSpace(first), 10, 30)
	b, errLast := strconv.ParseUint(strings.TrimSpace(last), 10, 30)
	if errFirst != nil || errLast != nil || b < a {
		return Seeds{}, errors.New("it must be FIRST-LAST in rising whole numbers, or one number")
	}
	return Seeds{int(a), int(b)}, nil
}

// Job asks for a data set.
type Job struct {
	Hearts     *Hearts
	HeartSeeds Seeds // the pictures of each view go through these in turn
	Views      []tee.View
	Count      int // pictures of each view
	Size       int
	Frames     int // 1 for still images; more for cines of one beat
	Seed       uint64
	Ranges     tee.Ranges
	Renderer   Renderer
	// Generator may be nil. GeneratorName is what the table calls it.
	Generator     Generator
	GeneratorName string
	Progress      func(done, total int) // may be nil; called from any goroutine
}

// DefaultJob has the paper's 99 hearts and size. It still needs Hearts and Views.
func DefaultJob() Job {
	return Job{HeartSeeds: Seeds{1, 99}, Count: 10, Size: 256, Frames: 1, Seed: 1, Ranges: tee.DefaultRanges(), Renderer: Echo}
}

// Result describes a data set.
type Result struct {
	Images int    `json:"images"`
	Frames int    `json:"frames"` // of each
	Views  int    `json:"views"`
	Hearts int    `json:"hearts"`
	Source string `json:"source"`
	Output string `json:"output"`
	// Incomplete counts the pictures that lack one of their view's structures, or show an unwanted one.
	Incomplete int `json:"incomplete"`
	// Erased counts those in which the generator blackened labelled pixels.
	Erased int `json:"erased"`
}

func (r Result) String() string {
	return fmt.Sprintf("%s from %s in %s", r.Contents(), r.Source, r.Output)
}

// Contents counts the images or cines.
func (r Result) Contents() string {
	if r.Frames > 1 {
		return fmt.Sprintf("%d labelled cines of %d frames", r.Images, r.Frames)
	}
	return fmt.Sprintf("%d labelled images", r.Images)
}

// Warning is empty unless some pictures are incomplete or erased.
func (r Result) Warning() string {
	var faults []string
	if r.Incomplete > 0 {
		faults = append(faults, fmt.Sprintf("%d of %d images lack a structure of their view or show one that is not in it; see the columns \"missing\" and \"unwanted\" of %s", r.Incomplete, r.Images, IndexFile))
	}
	if r.Erased > 0 {
		faults = append(faults, fmt.Sprintf("the generator blackened labelled pixels in %d of %d images (column \"erased\" of %s); use the cone that it was trained on", r.Erased, r.Images, IndexFile))
	}
	return strings.Join(faults, "; ")
}

// Validate names the first impossible setting.
func (job Job) Validate() error {
	switch {
	case len(job.Views) == 0:
		return errors.New("no view is chosen")
	case job.Count < 1 || job.Count > MaxImages/len(job.Views):
		return fmt.Errorf("count %d is not from 1 to %d", job.Count, MaxImages/len(job.Views))
	case job.Size < MinSize || job.Size > MaxSize:
		return fmt.Errorf("size %d is not from %d to %d", job.Size, MinSize, MaxSize)
	case job.Frames < 1 || job.Frames > MaxFrames:
		return fmt.Errorf("frames %d is not from 1 to %d", job.Frames, MaxFrames)
	}
	return job.Ranges.Validate()
}

// Run writes the data set into a folder of its own, and leaves nothing in it if it fails or is cancelled.
func (job Job) Run(ctx context.Context, folder string) (Result, error) {
	if err := job.Validate(); err != nil {
		return Result{}, err
	}
	var result Result
	// Any other file there would be taken for part of the study.
	err := output.WriteAll(folder, output.Run{Command: "synth tee", Alone: true}, func(out *output.Folder) (err error) {
		result, err = job.write(ctx, out)
		return err
	})
	return result, err
}

func (job Job) write(ctx context.Context, folder *output.Folder) (Result, error) {
	result := Result{Images: job.Count * len(job.Views), Frames: job.Frames, Views: len(job.Views), Source: job.Hearts.Description, Output: folder.Path}
	result.Hearts = min(job.HeartSeeds.Last-job.HeartSeeds.First+1, job.Count)
	if members := job.Hearts.Members(); members > 0 {
		result.Hearts = min(result.Hearts, members)
	}
	rows := make([][]string, result.Images)
	var done atomic.Int64
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// Each worker makes a heart, and then all of its pictures.
	batch.ForEach(ctx, result.Hearts, nil, func(turn int) error {
		h, err := job.Hearts.Heart(job.HeartSeeds.First + turn)
		for n := turn; n < job.Count && err == nil; n += result.Hearts {
			for v := 0; v < len(job.Views) && err == nil; v++ {
				if err = ctx.Err(); err == nil {
					rows[v*job.Count+n], err = job.writeSample(ctx, folder, h, job.Views[v], n+1)
				}
				if err == nil && job.Progress != nil {
					job.Progress(int(done.Add(1)), result.Images)
				}
			}
		}
		if err != nil {
			fail(err)
		}
		return nil
	})
	if err := context.Cause(ctx); err != nil {
		return Result{}, err
	}
	for _, row := range rows {
		if row[slices.Index(columns, "missing")] != "" || row[slices.Index(columns, "unwanted")] != "" {
			result.Incomplete++
		}
		if row[slices.Index(columns, "erased")] != "" {
			result.Erased++
		}
	}
	if err := writeLabelNames(folder); err != nil {
		return Result{}, err
	}
	return result, writeIndex(folder, rows)
}

func writeIndex(folder *output.Folder, rows [][]string) error {
	heading := slices.Clone(columns)
	for s := range tee.SettingCount {
		heading = append(heading, strings.ReplaceAll(s.String(), "-", "_"))
	}
	return folder.Write(IndexFile, output.DataSet, output.CSV(append([][]string{heading}, rows...)))
}

// writeLabelNames writes the study's list of labels without the time that a Store would put in it.
func writeLabelNames(folder *output.Folder) error {
	file := struct {
		annotation.Header
		Labels annotation.Labels `json:"labels"`
	}{Header: annotation.Header{Version: annotation.FormatVersion}}
	for part := heart.LVWall; part < heart.PartCount; part++ {
		c := part.Color()
		file.Labels = append(file.Labels, annotation.Label{ID: int(part), Name: part.Label(), Color: fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)})
	}
	return folder.WriteJSON(study.AnnotationFolder+"/labels.json", output.DataSet, file)
}
