// Package training turns folders of pictures into training runs: it reads the data and keeps the run's folder.
package training

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"sonolens/app/output"
	"sonolens/inference/train"
)

// Job is a training run to start, or to resume if Output already holds it.
type Job struct {
	Settings train.Settings
	Reading  Reading
	// Scans and Tissue are the folders of the two domains, and Output the run's own.
	Scans, Tissue, Output string
	// From lists other runs' folders, whose weights this run starts with.
	From []string
	// Title is how the window names the exported model.
	Title string
	train.Hardware
	// SaveEvery is the number of steps between checkpoints.
	SaveEvery int

	// Warn and OnStep are required. They are called on Run's goroutine.
	Warn   func(message string)
	OnStep func(record train.Record, total int)
	// OnSave, if set, hears of each checkpoint.
	OnSave func(Checkpoint)
}

// Result describes a finished run.
type Result struct {
	Steps     int    `json:"steps"`
	ResumedAt int    `json:"resumed_at"`
	Scans     int    `json:"scans"`
	Tissue    int    `json:"tissue"`
	Device    string `json:"device"`
	// Model is the trained network's file, and Reverse that of a CycleGAN's way back.
	Model   string `json:"model"`
	Reverse string `json:"reverse,omitempty"`
}

func (job Job) validate() error {
	const smallestPatch = 64
	switch {
	case job.SaveEvery < 1:
		return fmt.Errorf("cannot save every %d steps", job.SaveEvery)
	case job.Threads < 0 || job.Threads > 1024:
		return fmt.Errorf("cannot train on %d threads", job.Threads)
	case job.Reading.Patch != 0 && job.Reading.Patch < smallestPatch:
		return fmt.Errorf("a patch of %d pixels is under %d", job.Reading.Patch, smallestPatch)
	case job.Scans == "":
		return errors.New("no folder of scans was given")
	case job.Output == "":
		return errors.New("no folder for the run was given")
	case job.Tissue == "" && job.Settings.NeedsTissue():
		return errors.New("no folder of target pictures was given; `sonolens synth tissue` makes tissue pictures")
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
	scans, err := job.readScans(ctx)
	if err != nil {
		return Result{}, err
	}
	tissue, err := job.readTargets(ctx)
	if err != nil {
		return Result{}, err
	}
	trainer, err := train.New(job.Settings, scans.examples, tissue.examples, job.Hardware)
	if err != nil {
		return Result{}, err
	}
	defer trainer.Close()
	release, err := job.claimFolder()
	if err != nil {
		return Result{}, err
	}
	defer release()
	if err := job.restore(trainer); err != nil {
		return Result{}, err
	}
	if err := job.writeRecipe(); err != nil {
		return Result{}, err
	}
	if scans.heldOut != nil {
		if err := output.Write(job.path(splitFile), func(w io.Writer) error { return writeSplit(w, scans.heldOut) }); err != nil {
			return Result{}, err
		}
	}
	directions := job.Settings.Kind.Directions()
	result := Result{Scans: len(scans.examples), Tissue: len(tissue.examples), Device: trainer.Device(), Model: job.path(modelFiles[directions[0]])}
	if len(directions) > 1 {
		result.Reverse = job.path(modelFiles[directions[1]])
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
