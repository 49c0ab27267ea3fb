package training

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"sonolens/app/batch"
	"sonolens/app/output"
	"sonolens/inference/synth/lettering"
	"sonolens/inference/train"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

const letteringFile = "lettering.onnx"

// LetteringJob is a run that learns to find burned-in text. It resumes if Output already holds it.
type LetteringJob struct {
	Scans         []string // folders of scans with no text on them
	Fonts, Output string
	Steps         int
	Seed          uint64
	train.Hardware
	Warn   func(message string)
	OnStep func(record train.Record, total int)
	// OnStart, if set, hears where the run trains.
	OnStart func(placement string)
}

// Run trains to the last step. If cancelled, it saves its place before it returns.
func (job LetteringJob) Run(ctx context.Context) (Result, error) {
	const saveEvery = 500
	fonts, err := lettering.ReadFonts(job.Fonts)
	if err != nil {
		return Result{}, err
	}
	scans, err := job.readScans(ctx)
	if err != nil {
		return Result{}, err
	}
	trainer, err := train.NewLettering(scans, fonts, job.Steps, job.Seed, job.Hardware)
	if err != nil {
		return Result{}, err
	}
	defer trainer.Close()
	folder, err := output.Claim(job.Output, output.Run{Command: "train lettering", Alone: true})
	if err != nil {
		return Result{}, err
	}
	defer folder.Release()
	if err := useCheckpoint(folder.Join(checkpointFile), trainer.Resume); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Result{}, err
	}
	recipe := map[string]any{"scans": len(scans), "fonts": len(fonts), "steps": job.Steps, "seed": job.Seed}
	if err := folder.WriteJSON("lettering.json", output.Result, recipe); err != nil {
		return Result{}, err
	}
	if job.OnStart != nil {
		job.OnStart(trainer.Placement())
	}
	result := Result{Scans: len(scans), Device: trainer.Device(), Model: folder.Join(letteringFile)}
	result.ResumedAt, result.Steps = trainer.Progress()
	for done := result.ResumedAt; done < job.Steps && ctx.Err() == nil; done++ {
		record, err := trainer.Step()
		if err == nil && record.Step%saveEvery == 0 {
			err = saveLettering(trainer, folder)
		}
		if err != nil {
			return result, err
		}
		job.OnStep(record, job.Steps)
	}
	return result, cmp.Or(saveLettering(trainer, folder), ctx.Err())
}

// readScans takes the first frame of each training case without its rim, where even a clean scan has the maker's logo.
func (job LetteringJob) readScans(ctx context.Context) (scans []*frame.Frame, err error) {
	for _, folder := range job.Scans {
		cases, err := openTraining(folder, job.Warn)
		if err != nil {
			return nil, err
		}
		read := make([]*frame.Frame, len(cases))
		problems := batch.ForEach(ctx, len(cases), nil, func(i int) error {
			f, err := scan.ReadFrame(cases[i].Path, 0)
			if err == nil {
				read[i] = f.Crop(f.Bounds().Inset(min(f.Size().X, f.Size().Y) / 12))
			}
			return err
		})
		if err := cmp.Or(ctx.Err(), cmp.Or(problems...)); err != nil {
			return nil, err
		}
		scans = append(scans, read...)
	}
	return scans, nil
}

func saveLettering(trainer *train.Trainer, folder *output.Folder) error {
	checkpoint, err := trainer.Checkpoint()
	if err != nil {
		return err
	}
	return cmp.Or(output.Write(folder.Join(checkpointFile), checkpoint.Write), output.Write(folder.Join(letteringFile), trainer.ExportLettering))
}
