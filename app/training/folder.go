package training

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sonolens/app/output"
	"sonolens/inference/train"
)

// What a run's folder holds.
const (
	recipeFile     = "run.json"
	checkpointFile = "checkpoint"
	lossFile       = "losses.csv"
	validationFile = "validation.json"
	splitFile      = "split.csv"
	sheetFolder    = "samples"
)

var modelFiles = map[train.Direction]string{train.ToTissue: "to-tissue.onnx", train.ToScan: "to-scan.onnx", train.ToMask: "segmenter.onnx"}

// recipe describes a run.
type recipe struct {
	Format int `json:"format_version,omitempty"` // absent from a run that 0.1.0 began

	// These must not change when it is resumed, nor must its data.
	train.Settings
	Reading
	From []string `json:"from,omitempty"`

	// These are as they were last time.
	Scans         string   `json:"scans"`
	MoreScans     []string `json:"more_scans,omitempty"`
	PromptedScans []string `json:"clicks_only,omitempty"`
	Weights       string   `json:"encoder_file,omitempty"`
	Tissue        string   `json:"target,omitempty"`
	Title         string   `json:"title"`
	SaveEvery     int      `json:"save_every"`
}

func (job Job) path(name string) string { return filepath.Join(job.Output, name) }

const recipeFormat = 2

// format is that of the run in the job's folder, which a resumed run keeps.
func (job Job) format() int {
	var saved recipe
	if text, err := os.ReadFile(job.path(recipeFile)); err != nil || json.Unmarshal(text, &saved) != nil {
		return recipeFormat
	}
	return saved.Format
}

func (job Job) writeRecipe() error {
	return output.WriteJSON(job.path(recipeFile), recipe{
		Format: job.format(), Settings: job.Settings, Reading: job.Reading, From: job.From,
		Scans: absolute(job.Scans), MoreScans: absolutes(job.MoreScans), PromptedScans: absolutes(job.PromptedScans),
		Weights: absolute(job.Weights), Tissue: absolute(job.Tissue), Title: job.Title, SaveEvery: job.SaveEvery,
	})
}

// absolute makes a path hold from any working folder, where it can.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}

func absolutes(paths []string) (full []string) {
	for _, path := range paths {
		full = append(full, absolute(path))
	}
	return full
}

var errNoRun = errors.New("holds no training run: it has no " + recipeFile)

// Reopen returns the job that a run's folder holds, without its callbacks.
func Reopen(folder string) (Job, error) {
	path := filepath.Join(folder, recipeFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Job{}, fmt.Errorf("%s %w", folder, errNoRun)
	} else if err != nil {
		return Job{}, err
	}
	var r recipe
	if err := json.Unmarshal(text, &r); err != nil {
		return Job{}, fmt.Errorf("%s: %w", path, err)
	}
	if r.Format > recipeFormat {
		return Job{}, fmt.Errorf("%s was written by a newer Sonolens", path)
	}
	return Job{
		Settings: r.Settings, Reading: r.Reading, From: r.From,
		Scans: r.Scans, MoreScans: r.MoreScans, PromptedScans: r.PromptedScans, Weights: r.Weights,
		Tissue: r.Tissue, Output: folder, Title: r.Title, SaveEvery: r.SaveEvery,
	}, nil
}

// checkFolder refuses a folder that holds anything but this same run.
func (job Job) checkFolder() error {
	saved, err := Reopen(job.Output)
	if errors.Is(err, errNoRun) {
		return output.RequireEmpty(job.Output)
	} else if err != nil {
		return err
	}
	if saved.Settings != job.Settings || saved.Reading != job.Reading || !slices.Equal(saved.From, job.From) {
		return fmt.Errorf("%s holds a run with other settings: repeat those in its %s to resume it, or choose another folder",
			job.Output, recipeFile)
	}
	return nil
}

// claimFolder keeps other windows and commands out of the run's folder. All in it is the run's own, and none of it goes stale.
func (job Job) claimFolder() (*output.Folder, error) {
	folder, err := output.Claim(job.Output, output.Run{Command: "train"})
	if err != nil {
		return nil, err
	}
	if err := job.checkFolder(); err != nil { // another run may have begun while the pictures were read
		folder.Release()
		return nil, err
	}
	return folder, nil
}

// UnusedFolder returns path, with a number added if something is there.
func UnusedFolder(path string) string {
	for unused, number := path, 2; ; number++ {
		if _, err := os.Lstat(unused); err != nil {
			return unused
		}
		unused = fmt.Sprint(path, "-", number)
	}
}

func useCheckpoint(path string, use func(*train.Checkpoint) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	checkpoint, err := train.ReadCheckpoint(bufio.NewReader(file))
	if err == nil {
		err = use(checkpoint)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
