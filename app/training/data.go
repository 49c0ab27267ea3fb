package training

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference/train"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// domain is one side of a run: pictures to learn from, and those to measure and show progress on.
type domain struct {
	examples   []train.Example
	validation []valSplit
	heldOut    map[string][]study.Case // by the file to write it to: each case with the split that the run gave it
}

// samples are the few scans that a sheet shows.
func (d domain) samples() []train.Example {
	var shown []train.Example
	for _, split := range d.validation {
		shown = append(shown, split.scans...)
	}
	if len(shown) == 0 {
		shown = d.examples
	}
	return spread(shown, sheetScans)
}

type prepareFunc func(picture *frame.Frame, lesions *mask.Mask, size int) train.Example

// Studies lists the folders of scans.
func (job Job) Studies() []string { return append([]string{job.Scans}, job.MoreScans...) }

// readScans joins the studies, each divided by its own split.
func (job Job) readScans(ctx context.Context) (domain, error) {
	prepare := train.NewScan
	if job.Settings.Kind == train.UNet {
		prepare = train.NewDetailedScan
	}
	r, err := newReader(job.Reading, job.Settings.NeedsMasks(), job.Warn)
	if err != nil {
		return domain{}, err
	}
	r.hideGraphics = job.Settings.GraphicsHidden
	all := domain{heldOut: map[string][]study.Case{}}
	for i, folder := range slices.Concat(job.Studies(), job.PromptedScans) {
		promptedOnly := i >= len(job.Studies())
		part, err := job.readStudy(ctx, folder, r, prepare, !promptedOnly)
		if err != nil {
			return domain{}, err
		}
		for _, example := range part.training {
			if promptedOnly {
				example = example.PromptedOnly()
			}
			all.examples = append(all.examples, example)
		}
		name, table := filepath.Base(absolute(folder)), splitFile
		if slices.ContainsFunc(all.validation, func(split valSplit) bool { return split.study == name }) || name == AllStudies {
			name = fmt.Sprint(name, " ", i+1)
		}
		if len(part.validation) > 0 {
			all.validation = append(all.validation, valSplit{name, part.validation})
		}
		if i > 0 {
			table = fmt.Sprintf("split-%d.csv", i+1)
		}
		if part.heldOut != nil {
			all.heldOut[table] = part.heldOut
		}
	}
	return all, nil
}

// wholePictures is how pictures other than the scans are read.
var wholePictures = Reading{Area: pipeline.AreaChoice{Whole: true}}

func (job Job) readTargets(ctx context.Context) ([]train.Example, error) {
	if !job.Settings.NeedsTissue() {
		return nil, nil
	}
	r, err := newReader(wholePictures, job.Settings.NeedsMasks(), job.Warn)
	if err != nil {
		return nil, err
	}
	targets, err := job.readStudy(ctx, job.Tissue, r, train.NewTissue, false)
	return targets.training, err
}

// divided is one study's pictures.
type divided struct {
	training, validation []train.Example
	heldOut              []study.Case // every case with its split, if the run made one
}

func (job Job) readStudy(ctx context.Context, folder string, r reader, prepare prepareFunc, validates bool) (d divided, err error) {
	cases, err := openCases(folder, job.Warn)
	if err != nil {
		return d, err
	}
	if r.HoldOut && !hasSplit(cases) {
		cases = holdOut(cases, job.Settings.Seed)
		d.heldOut = cases
	}
	training, validation, err := divide(folder, cases)
	if err != nil {
		return d, err
	}
	if r.needsMasks {
		if training, err = r.labelled(folder, training); err != nil && job.Settings.Guided {
			return d, fmt.Errorf("%w; add them, or turn guidance off", err)
		} else if err != nil {
			return d, err
		}
		validation, _ = r.known(validation)
	}
	convert := func(picture *frame.Frame, lesions *mask.Mask) train.Example {
		return prepare(picture, lesions, job.Settings.Size)
	}
	if d.training, err = readCases(ctx, r, training, convert); err != nil || !validates {
		return d, err
	}
	if job.Settings.MaskSteps() == 0 {
		validation = spread(validation, sheetScans)
	}
	d.validation, err = readCases(ctx, r, validation, convert)
	return d, err
}

func openCases(folder string, warn func(string)) ([]study.Case, error) {
	s, err := study.Open(folder)
	if err != nil {
		return nil, err
	}
	for _, warning := range s.Warnings {
		warn(warning)
	}
	return s.Cases, nil
}

// openTraining lists the cases of a folder that may be learned from.
func openTraining(folder string, warn func(string)) ([]study.Case, error) {
	cases, err := openCases(folder, warn)
	if err != nil {
		return nil, err
	}
	training, _, err := divide(folder, cases)
	return training, err
}

// spread picks up to count items at even intervals, so that each class of a sorted study is seen.
func spread[T any](items []T, count int) []T {
	picked := make([]T, min(count, len(items)))
	for i := range picked {
		picked[i] = items[(2*i+1)*len(items)/(2*len(picked))]
	}
	return picked
}
