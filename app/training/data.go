package training

import (
	"context"
	"fmt"
	"slices"

	"sonolens/app/study"
	"sonolens/inference/train"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// openSplit lists a folder's training and validation cases. Without a split, every case is for training.
func openSplit(folder string, warn func(string)) (training, validation []study.Case, err error) {
	s, err := study.Open(folder)
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range s.Warnings {
		warn(warning)
	}
	if !slices.ContainsFunc(s.Cases, func(c study.Case) bool { return c.Split != "" }) {
		return s.Cases, nil, nil
	}
	for _, c := range s.Cases {
		switch c.Split {
		case "train", "training":
			training = append(training, c)
		case "val", "valid", "validation":
			validation = append(validation, c)
		}
	}
	if len(training) == 0 {
		return nil, nil, fmt.Errorf("%s has a split, but no case in it is marked train", folder)
	}
	return training, validation, nil
}

// labelled keeps the cases whose lesions are known. A scan that nobody has outlined must not be taught as healthy.
func labelled(folder string, cases []study.Case, warn func(string)) ([]study.Case, error) {
	known := slices.DeleteFunc(slices.Clone(cases), func(c study.Case) bool { return len(c.MaskPaths) == 0 && c.Class != "normal" })
	if !slices.ContainsFunc(known, func(c study.Case) bool { return len(c.MaskPaths) > 0 }) {
		return nil, fmt.Errorf("%s has no masks for training", folder)
	}
	if left := len(cases) - len(known); left > 0 {
		warn(fmt.Sprintf("%s: left out %d of %d pictures, which have no mask and are not of class normal", folder, left, len(cases)))
	}
	return known, nil
}

// readCases converts the first frame and joined masks of each case, passing over those that cannot be read.
func readCases[T any](ctx context.Context, cases []study.Case, warn func(string), convert func(*frame.Frame, *mask.Mask) T) ([]T, error) {
	var converted []T
	for i, c := range cases {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		picture, lesions, err := readCase(c)
		switch {
		case err == nil:
			converted = append(converted, convert(picture, lesions))
		case i == len(cases)-1 && len(converted) == 0:
			return nil, err
		default:
			warn("left out " + err.Error())
		}
	}
	return converted, nil
}

func readCase(c study.Case) (*frame.Frame, *mask.Mask, error) {
	picture, err := scan.ReadFrame(c.Path, 0)
	if err != nil {
		return nil, nil, err
	}
	references, err := c.References(picture.Size())
	if err != nil {
		return nil, nil, err
	}
	lesions := mask.New(picture.Size().X, picture.Size().Y)
	for _, reference := range references {
		lesions.Union(reference)
	}
	return picture, lesions, nil
}

// domain is one side of the translation: pictures to learn from, and a few to show progress on.
type domain struct{ examples, samples []train.Example }

type prepareFunc func(picture *frame.Frame, lesions *mask.Mask, size int) train.Example

func (job Job) readDomain(ctx context.Context, folder string, prepare prepareFunc) (domain, error) {
	training, validation, err := openSplit(folder, job.Warn)
	if err != nil {
		return domain{}, err
	}
	if job.Settings.Guided {
		if training, err = labelled(folder, training, job.Warn); err != nil {
			return domain{}, fmt.Errorf("%w; add them, or turn guidance off", err)
		}
	}
	convert := func(picture *frame.Frame, lesions *mask.Mask) train.Example {
		return prepare(picture, lesions, job.Settings.Size)
	}
	var d domain
	if d.examples, err = readCases(ctx, training, job.Warn, convert); err != nil {
		return domain{}, err
	}
	if len(validation) == 0 {
		d.samples = spread(d.examples, sheetScans)
		return d, nil
	}
	d.samples, err = readCases(ctx, spread(validation, sheetScans), job.Warn, convert)
	return d, err
}

// spread picks up to count items at even intervals, so that each class of a sorted study is seen.
func spread[T any](items []T, count int) []T {
	picked := make([]T, min(count, len(items)))
	for i := range picked {
		picked[i] = items[(2*i+1)*len(items)/(2*len(picked))]
	}
	return picked
}
