// Package training turns folders of pictures into training runs: it reads the data and keeps the run's folder.
package training

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"sonolens/inference/train"
)

// Job is a training run to start, or to resume if Output already holds it.
type Job struct {
	Settings train.Settings
	// Scans and Tissue are the folders of the two domains, and Output the run's own.
	Scans, Tissue, Output string
	// From lists other runs' folders, whose weights this run starts with.
	From []string
	// Title is how the window names the exported model.
	Title string
	// Threads limits the cores used; 0 means all.
	Threads int
	// SaveEvery is the number of steps between checkpoints.
	SaveEvery int

	// Warn and OnStep are required. They are called on Run's goroutine.
	Warn   func(message string)
	OnStep func(record train.Record, total int)
}

// Result describes a finished run.
type Result struct {
	Steps     int    `json:"steps"`
	ResumedAt int    `json:"resumed_at"`
	Scans     int    `json:"scans"`
	Tissue    int    `json:"tissue"`
	ToTissue  string `json:"to_tissue"`
	ToScan    string `json:"to_scan"`
}

func (job Job) validate() error {
	switch {
	case job.SaveEvery < 1:
		return fmt.Errorf("cannot save every %d steps", job.SaveEvery)
	case job.Threads < 0 || job.Threads > 1024:
		return fmt.Errorf("cannot train on %d threads", job.Threads)
	case job.Tissue == "" && job.Settings.NeedsTissue():
		return errors.New("no folder of tissue pictures was given; `sonolens synth tissue` makes one")
	}
	return job.Settings.Validate()
}

// Run trains to the last step. If cancelled, it saves its place before it returns.
func (job Job) Run(ctx context.Context) (Result, error) {
	if err := job.validate(); err != nil {
		return Result{}, err
	}
	if err := job.checkFolder(); err != nil {
		return Result{}, err
	}
	scans, err := job.readDomain(ctx, job.Scans, train.NewScan)
	if err != nil {
		return Result{}, err
	}
	var tissue domain
	if job.Settings.NeedsTissue() {
		if tissue, err = job.readDomain(ctx, job.Tissue, train.NewTissue); err != nil {
			return Result{}, err
		}
	}
	trainer, err := train.NewCycleGAN(job.Settings, scans.examples, tissue.examples, job.Threads)
	if err != nil {
		return Result{}, err
	}
	defer trainer.Close()
	if err := job.restore(trainer); err != nil {
		return Result{}, err
	}
	if err := job.writeRecipe(); err != nil {
		return Result{}, err
	}
	result := Result{
		Scans: len(scans.examples), Tissue: len(tissue.examples),
		ToTissue: job.path(toTissueFile), ToScan: job.path(toScanFile),
	}
	result.ResumedAt, result.Steps = trainer.Progress()
	err = job.loop(ctx, trainer, scans.samples)
	if errors.Is(err, train.ErrDiverged) {
		err = fmt.Errorf("%s: %w; what was saved before is kept, and a new run with a lower rate may hold", job.Output, err)
	}
	return result, err
}

// restore loads the run's own checkpoint or, failing that, the weights it starts from.
func (job Job) restore(trainer *train.Trainer) error {
	err := useCheckpoint(job.path(checkpointFile), trainer.Resume)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, folder := range job.From {
		if err := useCheckpoint(filepath.Join(folder, checkpointFile), trainer.StartFrom); err != nil {
			return err
		}
	}
	return nil
}

func (job Job) loop(ctx context.Context, trainer *train.Trainer, samples []train.Example) (err error) {
	done, total := trainer.Progress()
	log, err := openLossLog(job.path(lossFile), done)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.close()) }()
	for done < total && ctx.Err() == nil {
		record, err := trainer.Step()
		if err != nil {
			return err
		}
		if err := log.add(record); err != nil {
			return err
		}
		job.OnStep(record, total)
		if done = record.Step; done%job.SaveEvery == 0 && done < total {
			if err := job.save(trainer, samples); err != nil {
				return err
			}
		}
	}
	if err := job.save(trainer, samples); err != nil || done == total {
		return err
	}
	return ctx.Err()
}
