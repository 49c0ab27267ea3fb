package augment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sonolens/app/batch"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/realism/imageset"
	"sonolens/inference"
	"sonolens/inference/train"
	"sonolens/segmenter/metrics"
)

// modelFolder holds each U-Net, and beside it the scores that mark it as done.
const modelFolder = "unets"

// scores are one U-Net's Dice on each picture.
type scores struct {
	Stamp      string    `json:"stamp"`
	Validation []float64 `json:"validation"`
	Test       []float64 `json:"test"`
}

func (p *plan) path(c cell, extension string) string {
	return filepath.Join(p.Output, modelFolder, c.name()+extension)
}

// Run trains the U-Nets that Output lacks, and saves the result there. A cancelled run loses only the U-Net in training.
func (job Job) Run(ctx context.Context) (*Result, error) {
	p, err := job.plan(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := p.readQuiz(); err != nil { // rather now than after the training
		return nil, err
	}
	folder, err := output.Claim(job.Output, output.Run{Command: "augment-study", Shard: job.Shard.Count > 0})
	if err != nil {
		return nil, err
	}
	defer folder.Release()
	done, untrained, err := p.resume()
	if err != nil {
		return nil, err
	}
	if job.Merge && len(untrained) > 0 {
		return nil, fmt.Errorf("%d of %d U-Nets, such as %s, are not in %s; run the missing shards, or leave out --merge to train them here",
			len(untrained), len(p.cells()), untrained[0].name(), job.Output)
	}
	w := unetTrainer{p, map[*sample]train.Example{}}
	total := len(done) + len(untrained)
	for _, c := range untrained {
		if done[c], err = w.make(ctx, c, Progress{Done: len(done), Total: total, Name: c.name()}); err != nil {
			return nil, err
		}
	}
	job.Progress(Progress{Done: total, Total: total})
	if job.Shard.Count > 0 {
		return nil, batch.ErrShardDone
	}
	result := p.tabulate(done)
	if result.Ranking, err = p.standings(ctx, done); err != nil {
		return nil, err
	}
	return result, p.files(result, done).SaveIn(ctx, folder)
}

// resume reads the scores of this shard's U-Nets, and lists those that have none.
func (p *plan) resume() (done map[cell]scores, untrained []cell, err error) {
	done = map[cell]scores{}
	for i, c := range p.cells() {
		if !p.Shard.Holds(i) {
			continue
		}
		var saved scores
		text, err := os.ReadFile(p.path(c, ".json"))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			untrained = append(untrained, c)
		case err != nil:
			return nil, nil, err
		case json.Unmarshal(text, &saved) == nil && saved.Stamp != p.stamp(c):
			return nil, nil, fmt.Errorf("%s holds a study with other settings or pictures, or of another version; repeat those, or choose another folder", p.Output)
		case len(saved.Test) != len(p.test) || len(saved.Validation) != len(p.validation(c.fold)):
			return nil, nil, fmt.Errorf("%s is damaged; delete it to train that U-Net again", p.path(c, ".json"))
		default:
			done[c] = saved
		}
	}
	return done, untrained, nil
}

// score outlines each picture as pre-labelling does, and gives its Dice from 0 to 100.
func score(ctx context.Context, unet pipeline.Predictor, samples []*sample) ([]float64, error) {
	dice := make([]float64, len(samples))
	problems := imageset.Reading{}.Read(ctx, pictures(samples), func(i int, in *pipeline.Input) error {
		found, err := pipeline.Predict(unet, in, inference.Prompt{})
		if err != nil {
			return err
		}
		compared, err := metrics.Compare(samples[i].truth, found)
		dice[i] = 100 * compared.Dice
		return err
	})
	return dice, cmp.Or(problems...)
}
