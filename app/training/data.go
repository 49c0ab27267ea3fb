package training

import (
	"context"
	"fmt"

	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference/train"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// domain is one side of a run: pictures to learn from, and a few to show progress on.
type domain struct {
	examples, samples []train.Example
	heldOut           []study.Case // every case with its split, if the run made one
}

type prepareFunc func(picture *frame.Frame, lesions *mask.Mask, size int) train.Example

func (job Job) readScans(ctx context.Context) (domain, error) {
	if job.Settings.Kind == train.UNet {
		return job.readDomain(ctx, job.Scans, job.Reading, train.NewDetailedScan)
	}
	return job.readDomain(ctx, job.Scans, job.Reading, train.NewScan)
}

// wholePictures is how pictures other than the scans are read.
var wholePictures = Reading{Area: pipeline.AreaChoice{Whole: true}}

func (job Job) readTargets(ctx context.Context) (domain, error) {
	if !job.Settings.NeedsTissue() {
		return domain{}, nil
	}
	return job.readDomain(ctx, job.Tissue, wholePictures, train.NewTissue)
}

func (job Job) readDomain(ctx context.Context, folder string, reading Reading, prepare prepareFunc) (d domain, err error) {
	cases, err := openCases(folder, job.Warn)
	if err != nil {
		return domain{}, err
	}
	r, err := newReader(reading, job.Settings.NeedsMasks(), job.Warn)
	if err != nil {
		return domain{}, err
	}
	if reading.HoldOut && !hasSplit(cases) {
		cases = holdOut(cases, job.Settings.Seed)
		d.heldOut = cases
	}
	training, validation, err := divide(folder, cases)
	if err != nil {
		return domain{}, err
	}
	if r.needsMasks {
		if training, err = r.labelled(folder, training); err != nil && job.Settings.Guided {
			return domain{}, fmt.Errorf("%w; add them, or turn guidance off", err)
		} else if err != nil {
			return domain{}, err
		}
	}
	convert := func(picture *frame.Frame, lesions *mask.Mask) train.Example {
		return prepare(picture, lesions, job.Settings.Size)
	}
	if d.examples, err = readCases(ctx, r, training, convert); err != nil {
		return domain{}, err
	}
	shown := d.examples
	if len(validation) > 0 {
		shown, err = readCases(ctx, r, spread(validation, sheetScans), convert)
	}
	d.samples = spread(shown, sheetScans)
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
