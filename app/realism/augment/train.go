package augment

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/realism/imageset"
	"sonolens/inference"
	"sonolens/inference/train"
)

// unetTrainer trains and scores U-Nets, and keeps the pictures that it has prepared for them.
type unetTrainer struct {
	*plan
	prepared map[*sample]train.Example
}

func (w unetTrainer) make(ctx context.Context, c cell, progress Progress) (scores, error) {
	w.Progress(progress)
	var learned *train.Checkpoint
	for _, stage := range w.stages(c) {
		var err error
		if learned, err = w.train(ctx, c, stage, learned, &progress); err != nil {
			return scores{}, fmt.Errorf("U-Net %s: %w", c.name(), err)
		}
	}
	unet, err := inference.OpenAssistant(inference.Options{Model: w.path(c, ".onnx"), Device: inference.CPU})
	if err != nil {
		return scores{}, err
	}
	defer func() { _ = unet.Close() }()
	validation := w.validation(c.fold)
	dice, err := score(ctx, unet, slices.Concat(validation, w.test))
	if err != nil {
		return scores{}, err
	}
	made := scores{w.stamp(c), dice[:len(validation)], dice[len(validation):]}
	return made, output.Write(w.path(c, ".json"), func(out io.Writer) error { return json.NewEncoder(out).Encode(made) })
}

// stage is a stretch of one U-Net's training. Whatever its stages, every U-Net takes the same number of steps.
type stage struct {
	samples []*sample // drawn evenly
	steps   int
}

func (p *plan) stages(c cell) []stage {
	realSamples, synthetic := p.trainingSamples(c)
	if c.mix == "" || c.mix == Union {
		return []stage{{slices.Concat(realSamples, synthetic), p.Steps}}
	}
	asMany := slices.Repeat(realSamples, max((len(synthetic)+len(realSamples)/2)/len(realSamples), 1))
	last := p.Steps / 3
	if c.mix == Even || last == 0 {
		return []stage{{slices.Concat(asMany, synthetic), p.Steps}}
	}
	return []stage{{slices.Concat(asMany, synthetic), p.Steps - last}, {realSamples, last}}
}

// train goes on from what has been learned, if anything, and writes the U-Net once it has taken all its steps.
func (w unetTrainer) train(ctx context.Context, c cell, s stage, learned *train.Checkpoint, progress *Progress) (*train.Checkpoint, error) {
	examples, err := w.examples(ctx, s.samples)
	if err != nil {
		return nil, err
	}
	trainer, err := train.New(w.settings(c.fold).WithSteps(s.steps), examples, nil, w.Hardware)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	if learned != nil {
		if err := trainer.StartFrom(learned.Weights()); err != nil {
			return nil, err
		}
	}
	for range s.steps {
		if _, err := trainer.Step(); cmp.Or(err, ctx.Err()) != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		progress.Step++
		w.Progress(*progress)
	}
	if progress.Step < w.Steps {
		return trainer.Checkpoint()
	}
	return nil, output.File(w.path(c, ".onnx"), output.Result, func(out io.Writer) error { return trainer.Export(out, train.ToMask, c.name()) })
}

func (w unetTrainer) examples(ctx context.Context, samples []*sample) ([]train.Example, error) {
	var fresh []*sample
	for _, s := range samples {
		if _, known := w.prepared[s]; !known {
			w.prepared[s], fresh = train.Example{}, append(fresh, s)
		}
	}
	made := make([]train.Example, len(fresh))
	problems := imageset.Reading{}.Read(ctx, pictures(fresh), func(i int, in *pipeline.Input) error {
		made[i] = train.NewDetailedScan(in.Prepared, fresh[i].truth.Crop(in.Area), w.Size)
		return nil
	})
	for i, s := range fresh {
		w.prepared[s] = made[i]
	}
	examples := make([]train.Example, len(samples))
	for i, s := range samples {
		examples[i] = w.prepared[s]
	}
	return examples, cmp.Or(problems...)
}
