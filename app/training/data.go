package training

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/edit"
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
	labels     annotation.Labels
	heldOut    map[string]*study.Study // by the file to write it to: each study to which the run gave a split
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
	switch {
	case job.Settings.Kind == train.UNet:
		prepare = train.NewDetailedScan
	case job.Settings.Architecture == train.Residual && job.Settings.Rigid:
		prepare = train.NewRigidScan
	case job.Settings.FullResolution && job.Settings.NeedsTissue():
		prepare = train.NewFullScan
	}
	r, err := newReader(job.Reading, job.Settings.NeedsMasks(), job.Warn)
	if err != nil {
		return domain{}, err
	}
	r.hideGraphics, r.released = job.Settings.GraphicsHidden, job.format() == 0
	all, folders := domain{heldOut: map[string]*study.Study{}}, slices.Concat(job.Studies(), job.PromptedScans)
	studies, err := openStudies(folders, job.Warn, func(i int, s *study.Study) *study.Study {
		if r.HoldOut && !s.HasSplits() {
			s = job.holdOut(i, s)
			all.heldOut[splitName(i)] = s
		}
		return s
	})
	if err != nil {
		return domain{}, err
	}
	for i, folder := range folders {
		promptedOnly := i >= len(job.Studies())
		part, err := job.readStudy(ctx, studies[i], r, prepare, !promptedOnly)
		if err != nil {
			return domain{}, err
		}
		if job.tellsLabelsApart() {
			if all.labels, err = joinLabels(all.labels, r.store, studies[i]); err != nil {
				return domain{}, err
			}
		}
		for _, example := range part.training {
			if promptedOnly {
				example = example.PromptedOnly()
			}
			all.examples = append(all.examples, example)
		}
		name := studies[i].FolderAlias(absolute(folder))
		if slices.ContainsFunc(all.validation, func(split valSplit) bool { return split.study == name }) || name == AllStudies {
			name = fmt.Sprint(name, " ", i+1)
		}
		if len(part.validation) > 0 {
			all.validation = append(all.validation, valSplit{name, part.validation, part.scored})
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
	s, err := openStudy(job.Tissue, job.Warn)
	if err != nil {
		return nil, err
	}
	targets, err := job.readStudy(ctx, s, r, train.NewTissue, false)
	return targets.training, err
}

// divided is one study's pictures.
type divided struct {
	training, validation []train.Example
	scored               bool // the masks of the validation scans are known
}

func (job Job) readStudy(ctx context.Context, s *study.Study, r reader, prepare prepareFunc, validates bool) (d divided, err error) {
	training, validation := s.Training(), s.Part(study.Validation)
	if r.needsMasks {
		if len(s.LabelNames) > 1 {
			job.Warn(fmt.Sprintf("%s: the labels %q are learned as one", s.Root, slices.Sorted(maps.Values(s.LabelNames))))
		}
		if training, err = r.labelled(s.Root, training); err != nil && job.Settings.Guided {
			return d, fmt.Errorf("%w; add them, or turn guidance off", err)
		} else if err != nil {
			return d, err
		}
		validation = r.known(validation)
	}
	convert := func(picture *frame.Frame, layers annotation.Layers) train.Example {
		example := prepare(picture, layers.Union(picture.Size()), job.Settings.Size)
		if job.tellsLabelsApart() && !r.released {
			return example.WithLabels(layers)
		}
		return example
	}
	if job.Settings.Acoustic && validates {
		d.training, err = readFindings(ctx, r, training, convert)
	} else {
		d.training, err = readLayers(ctx, r, training, convert)
	}
	if err != nil || !validates {
		return d, err
	}
	// Unpaired training needs no masks, but is scored on those that there are.
	if d.scored = job.Settings.MaskSteps() > 0 && (r.needsMasks || slices.ContainsFunc(validation, r.hasMask)); d.scored {
		validation = r.known(validation)
	} else {
		validation = spread(validation, sheetScans)
	}
	d.validation, err = readLayers(ctx, r, validation, convert)
	return d, err
}

// readFindings reads scans without their masks, and with what their classes say. Beside the class normal, any other means a lesion.
func readFindings(ctx context.Context, r reader, cases []study.Case, convert func(*frame.Frame, annotation.Layers) train.Example) ([]train.Example, error) {
	hasNormal := slices.ContainsFunc(cases, func(c study.Case) bool { return c.Class == edit.NormalClass })
	byFinding := map[train.Finding][]study.Case{}
	for _, c := range cases {
		finding := train.Unknown
		if c.Class == edit.NormalClass {
			finding = train.Normal
		} else if hasNormal && c.Class != "" {
			finding = train.Abnormal
		}
		byFinding[finding] = append(byFinding[finding], c)
	}
	var all []train.Example
	for _, finding := range slices.Sorted(maps.Keys(byFinding)) {
		examples, err := readLayers(ctx, r, byFinding[finding], func(picture *frame.Frame, _ annotation.Layers) train.Example {
			return convert(picture, nil).WithFinding(finding)
		})
		if err != nil {
			return nil, err
		}
		all = append(all, examples...)
	}
	return all, nil
}

// openTraining lists the cases of a folder that may be learned from.
func openTraining(folder string, warn func(string)) ([]study.Case, error) {
	s, err := openStudy(folder, warn)
	if err != nil {
		return nil, err
	}
	return s.Training(), nil
}

// spread picks up to count items at even intervals, so that each class of a sorted study is seen.
func spread[T any](items []T, count int) []T {
	picked := make([]T, min(count, len(items)))
	for i := range picked {
		picked[i] = items[(2*i+1)*len(items)/(2*len(picked))]
	}
	return picked
}
