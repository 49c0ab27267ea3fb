package training

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"sonolens/app/annotation"
	"sonolens/app/edit"
	"sonolens/app/models"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/train"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/frame"
)

// TuningSteps take about two minutes of one core with the built-in assistant.
const TuningSteps = 300

// Tuning trains an assistant further on the cases that an annotator has finished.
type Tuning struct {
	Library   *edit.Library
	Assistant inference.Options // the one to start from
	// Label, unless 0, is the only one to learn.
	Label, Steps, Threads int

	// Warn and Progress are required.
	Warn     func(message string)
	Progress func(done, total int)
}

// Gain is how the assistant did with no prompt, before and after, on finished cases that it was not trained on.
type Gain struct {
	Learned int     `json:"learned_from"`
	HeldOut int     `json:"held_out"`
	Before  float64 `json:"dice_before"`
	After   float64 `json:"dice_after"`
	// Kept is the new model, among the user's. It is the zero value if that is no better than the old one.
	Kept models.Entry `json:"model,omitzero"`
}

func (g Gain) String() string {
	text := fmt.Sprintf("Learned from %d finished cases. On %d others, Dice with no prompt went from %.2f to %.2f", g.Learned, g.HeldOut, g.Before, g.After)
	if g.Kept.Path == "" {
		return text + ", so the assistant stays as it was."
	}
	return text + "."
}

// Run keeps the new model if it is the better on the cases held out.
func (t Tuning) Run(ctx context.Context) (Gain, error) {
	if t.Steps < 1 {
		return Gain{}, fmt.Errorf("cannot learn in %d steps", t.Steps)
	}
	r := reader{Reading: Reading{Label: t.Label}, store: t.Library.Store, needsMasks: true, finishedOnly: true, warn: t.Warn}
	taught, heldOut, err := t.divide(r)
	if err != nil {
		return Gain{}, err
	}
	name := cmp.Or(t.Assistant.Model, inference.DefaultAssistant)
	content, labels, err := t.train(ctx, r, name, taught)
	if err != nil {
		return Gain{}, fmt.Errorf("learning with %s: %w", name, err)
	}
	folder, err := os.MkdirTemp("", "sonolens")
	if err != nil {
		return Gain{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	candidate := filepath.Join(folder, "learned.onnx")
	if err := output.Write(candidate, output.Bytes(content)); err != nil {
		return Gain{}, err
	}
	gain := Gain{Learned: len(taught), HeldOut: len(heldOut)}
	if gain.Before, err = t.score(ctx, r, name, labels, heldOut); err != nil {
		return gain, err
	}
	if gain.After, err = t.score(ctx, r, candidate, labels, heldOut); err != nil || gain.After <= gain.Before {
		return gain, err
	}
	card := fmt.Sprintf("# Learned\n\nAn assistant that `sonolens learn` trained further for %d steps; its own data and terms still hold. Add here what data it "+
		"learned from, and their terms.\n**For research, not diagnosis.** Learned from %d finished cases. On %d others, Dice with no prompt went from %.2f to %.2f.\n",
		t.Steps, gain.Learned, gain.HeldOut, gain.Before, gain.After)
	gain.Kept, err = models.Keep(candidate, fmt.Sprint("Learned from ", gain.Learned), card)
	return gain, err
}

// divide holds out a fifth of the finished cases, by patient. The study's own test split takes no part.
func (t Tuning) divide(r reader) (taught, heldOut []study.Case, err error) {
	const fewest = 5
	if err := cmp.Or(t.Library.Flush(), t.Library.Study.CheckSplits()); err != nil {
		return nil, nil, err
	}
	finished := t.Library.Study.Filter(func(c study.Case) bool { return c.Split != study.Test })
	if finished.Cases = r.known(finished.Cases); len(finished.Cases) < fewest {
		return nil, nil, fmt.Errorf("%d cases are done, outside any test split; finish at least %d to learn from", len(finished.Cases), fewest)
	}
	for i := range finished.Cases {
		finished.Cases[i].Class = "" // too few to share out by class
	}
	divided := finished.HoldOut(1)
	taught, heldOut = divided.Part(study.Train), slices.Concat(divided.Part(study.Validation), divided.Part(study.Test))
	if len(taught) == 0 || len(heldOut) == 0 {
		return nil, nil, fmt.Errorf("the %d finished cases are of too few patients to hold any out; finish some of other patients", len(finished.Cases))
	}
	return taught, heldOut, nil
}

// train returns the new model, and the labels that it has learned.
func (t Tuning) train(ctx context.Context, r reader, name string, cases []study.Case) ([]byte, []train.Label, error) {
	model, err := inference.ReadModel(name)
	if err != nil {
		return nil, nil, err
	}
	weights, err := train.ModelWeights(model)
	if err != nil {
		return nil, nil, err
	}
	s, err := weights.SegmenterSettings()
	if err != nil {
		return nil, nil, err
	}
	// Left and right may matter in the user's organ, and so few steps need a bolder encoder.
	s.LesionSteps, s.Batch, s.Unmirrored, s.Encoder.Rate = t.Steps, 8, true, 3*s.Encoder.Rate
	r.hideGraphics = s.GraphicsHidden
	examples, err := readLayers(ctx, r, cases, func(picture *frame.Frame, layers annotation.Layers) train.Example {
		return train.NewDetailedScan(picture, layers.Union(picture.Size()), s.Size).WithLabels(layers)
	})
	if err != nil {
		return nil, nil, err
	}
	switch count := len(train.LabelsOf(examples)); {
	case count == 0:
		return nil, nil, errors.New("no finished case has a mask to learn from")
	case count > 1:
		s.Prompts = false
	}
	trainer, err := train.New(s, examples, nil, train.Hardware{Threads: t.Threads})
	if err != nil {
		return nil, nil, err
	}
	defer trainer.Close()
	if err := trainer.StartFrom(weights); err != nil {
		return nil, nil, err
	}
	for step := range t.Steps {
		if _, err := trainer.Step(); cmp.Or(err, ctx.Err()) != nil {
			return nil, nil, cmp.Or(err, ctx.Err())
		}
		t.Progress(step+1, t.Steps)
	}
	known := t.Library.Labels()
	labels := trainer.NameLabels(func(id int) string { return known.ByID(id).Name })
	var content bytes.Buffer
	err = trainer.Export(&content, train.ToMask, "Learned")
	return content.Bytes(), labels, err
}

// score is the mean Dice, over frames and labels, of the pre-labels that a model would give.
func (t Tuning) score(ctx context.Context, r reader, model string, labels []train.Label, cases []study.Case) (float64, error) {
	assistant, err := inference.OpenAssistant(inference.Options{Model: model, Device: t.Assistant.Device})
	if err != nil {
		return 0, err
	}
	defer func() { _ = assistant.Close() }()
	var scores []float64
	var failed error
	for _, c := range cases {
		err := r.visit(c, func(in *pipeline.Input, truth annotation.Layers) {
			found, err := pipeline.Find(assistant, in, inference.Prompt{})
			size := in.Frame.Size()
			if failed = cmp.Or(failed, err); len(labels) == 1 {
				found.Layers = annotation.Layers{}.With(labels[0].ID, found.Layers.Union(size))
			}
			for _, label := range labels {
				overlap, _ := metrics.Compare(truth.Of(label.ID, size), found.Layers.Of(label.ID, size)) // they have one size
				scores = append(scores, overlap.Dice)
			}
		})
		if err = cmp.Or(err, failed, ctx.Err()); err != nil {
			return 0, err
		}
	}
	return stat.Mean(scores, nil), nil
}
