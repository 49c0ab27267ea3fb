// Package training turns folders of pictures into training runs: it reads the data and keeps the run's folder.
package training

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sonolens/app/annotation"
	"sonolens/app/output"
	"sonolens/inference"
	"sonolens/inference/train"
)

// Job is a training run to start, or to resume if Output already holds it.
type Job struct {
	Settings train.Settings
	Reading  Reading
	// Scans and Tissue are the folders of the two domains, and Output the run's own.
	Scans, Tissue, Output string
	// MoreScans are further studies to learn from. PromptedScans teach a segmenter only to follow clicks and boxes.
	MoreScans, PromptedScans []string
	// Weights is the safetensors file that Settings.Encoder starts from.
	Weights string
	// From lists other runs' folders, or models, whose weights this run starts with.
	From []string
	// Title is how the window names the exported model.
	Title string
	train.Hardware
	// SaveEvery is the number of steps between checkpoints.
	SaveEvery int

	// Warn and OnStep are required. They are called on Run's goroutine.
	Warn   func(message string)
	OnStep func(record train.Record, total int)
	// OnStart, OnSave and OnValidation, if set, hear where the run trains, and of each checkpoint and each validation.
	OnStart      func(placement string)
	OnSave       func(Checkpoint)
	OnValidation func(ValidationLog)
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
	// Best is the validation of the step whose weights the model has, if the scans have a val split.
	Best []Validation `json:"best,omitempty"`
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
	case job.Settings.Encoder.Used() != (job.Weights != ""):
		return errors.New("an encoder needs both its settings and a file of weights")
	case len(job.PromptedScans) > 0 && !job.Settings.Prompts:
		return errors.New("scans for clicks only are of no use to a network that learns no prompts")
	case job.Reading.Label < 0 || job.Reading.Label > annotation.MaxLabel:
		return fmt.Errorf("label %d is not from 1 to %d", job.Reading.Label, annotation.MaxLabel)
	case job.Output == "":
		return errors.New("no folder for the run was given")
	case job.Tissue == "" && job.Settings.NeedsTissue():
		return errors.New("no folder of target pictures was given; `sonolens synth tissue` makes tissue pictures")
	}
	if !job.Settings.Encoder.Used() { // the acoustic loss, which allows fewer sizes, may yet be dropped
		return job.Settings.WithAcoustic(false).Validate()
	}
	return job.Settings.Validate()
}

// Run trains to the last step. If cancelled, it saves its place before it returns.
func (job Job) Run(ctx context.Context) (Result, error) {
	if err := job.validate(); err != nil {
		return Result{}, err
	}
	tissue, err := job.readTargets(ctx)
	if err != nil {
		return Result{}, err
	}
	// Grey targets have no lesion to draw, and a run that 0.1.0 began goes on without the loss that it lacked.
	if train.AllGrey(tissue) || job.format() == 0 {
		job.Settings = job.Settings.WithAcoustic(false)
	}
	if err := job.Settings.Validate(); err != nil {
		return Result{}, err
	}
	if job.Settings.FullResolution, err = job.fullResolution(); err != nil {
		return Result{}, err
	}
	if err := job.checkFolder(); err != nil {
		return Result{}, err
	}
	var weights []byte
	if job.Weights != "" {
		if weights, err = os.ReadFile(job.Weights); err != nil {
			return Result{}, err
		}
	}
	scans, err := job.readScans(ctx)
	if err != nil {
		return Result{}, err
	}
	trainer, err := train.New(job.Settings, scans.examples, tissue, job.Hardware)
	if err != nil {
		return Result{}, err
	}
	defer trainer.Close()
	trainer.Metadata = job.drawing()
	if err := job.nameLabels(trainer, scans.labels); err != nil {
		return Result{}, err
	}
	if job.Weights != "" {
		if err := trainer.Import(weights); err != nil {
			return Result{}, fmt.Errorf("%s: %w", job.Weights, err)
		}
	}
	folder, err := job.claimFolder()
	if err != nil {
		return Result{}, err
	}
	defer folder.Release()
	if err := job.restore(trainer); err != nil {
		return Result{}, err
	}
	if err := cmp.Or(job.writeRecipe(), folder.Reuse(recipeFile, output.Result)); err != nil {
		return Result{}, err
	}
	for table, s := range scans.heldOut {
		if err := writeSplit(job.path(table), s); err != nil {
			return Result{}, err
		}
	}
	directions := job.Settings.Kind.Directions()
	result := Result{Scans: len(scans.examples), Tissue: len(tissue), Device: trainer.Device(), Model: job.path(modelFiles[directions[0]])}
	if len(directions) > 1 {
		result.Reverse = job.path(modelFiles[directions[1]])
	}
	result.ResumedAt, result.Steps = trainer.Progress()
	if job.OnStart != nil {
		job.OnStart(trainer.Placement())
	}
	err = job.loop(ctx, trainer, scans)
	if errors.Is(err, train.ErrDiverged) {
		err = fmt.Errorf("%s: %w; what was saved before is kept, and a new run with a lower rate may hold", job.Output, err)
	}
	if err != nil {
		return result, err
	}
	log, err := job.ReadValidations()
	result.Best = log.At(log.Best)
	return result, err
}

// restore loads the run's own checkpoint or, failing that, the weights it starts from.
func (job Job) restore(trainer *train.Trainer) error {
	err := useCheckpoint(job.path(checkpointFile), trainer.Resume)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, source := range job.From {
		if err := useWeights(source, trainer.StartFrom); err != nil {
			return err
		}
	}
	return nil
}

// useWeights reads those of a run's folder or of a model.
func useWeights(source string, use func(train.Weights) error) error {
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		return useCheckpoint(filepath.Join(source, checkpointFile), func(c *train.Checkpoint) error { return use(c.Weights()) })
	}
	content, err := inference.ReadModel(source)
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	weights, err := train.ModelWeights(content)
	if err == nil {
		err = use(weights)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}

// fullResolution reports whether the run's generator draws at the scan's own size. A new compact one with a lesion branch does.
// One that is resumed, or that goes on from other weights, stays as it was.
func (job Job) fullResolution() (full bool, err error) {
	if !job.Settings.HasLesionBranch() || job.Settings.Architecture != train.Compact {
		return false, nil
	}
	if saved, err := Reopen(job.Output); err == nil {
		return saved.Settings.FullResolution, nil
	}
	full = true
	for _, source := range job.From {
		err = errors.Join(err, useWeights(source, func(w train.Weights) error {
			if theirs, trained := w.FullResolution(); trained {
				full = theirs
			}
			return nil
		}))
	}
	return full, err
}

func (job Job) loop(ctx context.Context, trainer *train.Trainer, scans domain) (err error) {
	samples, maskSteps := scans.samples(), job.Settings.MaskSteps()
	scored := slices.DeleteFunc(slices.Clone(scans.validation), func(split valSplit) bool { return !split.scored })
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
		done = record.Step
		due := done%job.SaveEvery == 0 || done == maskSteps
		if due && done <= maskSteps && len(scored) > 0 {
			rows, err := validate(trainer, scored)
			if err != nil {
				return err
			}
			if job.Settings.NeedsMasks() { // else no mask may choose the weights
				trainer.Offer(rows[len(rows)-1].score())
			}
			best, _ := trainer.Best()
			if err := job.logValidation(rows, best); err != nil {
				return err
			}
		}
		if due && done < total {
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
