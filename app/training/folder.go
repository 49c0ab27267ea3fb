package training

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/safefile"
	"sonolens/inference/train"
	"sonolens/viewer/scan"
)

// What a run's folder holds.
const (
	recipeFile     = "run.json"
	checkpointFile = "checkpoint"
	lossFile       = "losses.csv"
	splitFile      = "split.csv"
	sheetFolder    = "samples"
)

var modelFiles = map[train.Direction]string{train.ToTissue: "to-tissue.onnx", train.ToScan: "to-scan.onnx", train.ToMask: "segmenter.onnx"}

// A sample sheet shows this many scans, two to a row.
const sheetScans, sheetColumns = 12, 2

// recipe describes a run.
type recipe struct {
	// These must not change when it is resumed, nor must its data.
	train.Settings
	Reading
	From []string `json:"from,omitempty"`

	// These are as they were last time.
	Scans     string `json:"scans"`
	Tissue    string `json:"target,omitempty"`
	Title     string `json:"title"`
	SaveEvery int    `json:"save_every"`
}

func (job Job) path(name string) string { return filepath.Join(job.Output, name) }

func (job Job) writeRecipe() error {
	return safefile.Write(job.path(recipeFile), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(recipe{job.Settings, job.Reading, job.From, absolute(job.Scans), absolute(job.Tissue), job.Title, job.SaveEvery})
	})
}

// absolute makes a path hold from any working folder, where it can.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}

// Reopen returns the job that a run's folder holds, without its callbacks.
func Reopen(folder string) (Job, error) {
	path := filepath.Join(folder, recipeFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return Job{}, err
	}
	var r recipe
	if err := json.Unmarshal(text, &r); err != nil {
		return Job{}, fmt.Errorf("%s: %w", path, err)
	}
	return Job{
		Settings: r.Settings, Reading: r.Reading, From: r.From,
		Scans: r.Scans, Tissue: r.Tissue, Output: folder, Title: r.Title, SaveEvery: r.SaveEvery,
	}, nil
}

// checkFolder refuses a folder that holds anything but this same run.
func (job Job) checkFolder() error {
	saved, err := Reopen(job.Output)
	if errors.Is(err, fs.ErrNotExist) {
		return requireEmpty(job.Output)
	} else if err != nil {
		return err
	}
	if saved.Settings != job.Settings || saved.Reading != job.Reading || !slices.Equal(saved.From, job.From) {
		return fmt.Errorf("%s holds a run with other settings: repeat those in its %s to resume it, or choose another folder",
			job.Output, recipeFile)
	}
	return nil
}

// requireEmpty accepts a folder that is missing, or has only hidden files.
func requireEmpty(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }) {
		return fmt.Errorf("%s already holds other files: choose a new folder", folder)
	}
	return nil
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

// Checkpoint is a moment of a run whose samples and main network have been kept, to choose from.
type Checkpoint struct {
	Step         int
	Sheet, Model string
}

func (job Job) checkpointAt(step int) Checkpoint {
	stem := filepath.Join(job.Output, sheetFolder, fmt.Sprintf("%07d", step))
	return Checkpoint{step, stem + ".png", stem + ".onnx"}
}

// Checkpoints lists those that the run has made, oldest first.
func (job Job) Checkpoints() []Checkpoint {
	entries, _ := os.ReadDir(job.path(sheetFolder)) // a new run has none
	var all []Checkpoint
	for _, entry := range entries {
		stem, isSheet := strings.CutSuffix(entry.Name(), ".png")
		if step, err := strconv.Atoi(stem); isSheet && err == nil {
			all = append(all, job.checkpointAt(step))
		}
	}
	return all
}

// save writes the checkpoint, the networks and a sample sheet, each atomically.
func (job Job) save(trainer *train.Trainer, samples []train.Example) error {
	state, err := trainer.Checkpoint()
	if err != nil {
		return err
	}
	export := func(path string, direction train.Direction) error {
		title := job.Title
		if direction == train.ToScan {
			title += ", reversed"
		}
		return safefile.Write(path, func(w io.Writer) error { return trainer.Export(w, direction, title) })
	}
	if err := safefile.Write(job.path(checkpointFile), state.Write); err != nil {
		return err
	}
	directions, checkpoint := job.Settings.Kind.Directions(), job.checkpointAt(state.Done)
	for _, direction := range directions {
		if err := export(job.path(modelFiles[direction]), direction); err != nil {
			return err
		}
	}
	if err := export(checkpoint.Model, directions[0]); err != nil {
		return err
	}
	sheet, err := drawSheet(trainer, samples, job.Settings.Size)
	if err == nil {
		err = writeSynthetic(checkpoint.Sheet, sheet, "sonolens train")
	}
	if err == nil && job.OnSave != nil {
		job.OnSave(checkpoint)
	}
	return err
}

func drawSheet(trainer *train.Trainer, samples []train.Example, size int) (image.Image, error) {
	var sheet *image.RGBA
	for i, sample := range samples {
		panels, err := trainer.Preview(sample)
		if err != nil {
			return nil, err
		}
		if sheet == nil {
			rows := (len(samples) + sheetColumns - 1) / sheetColumns
			sheet = image.NewRGBA(image.Rect(0, 0, sheetColumns*len(panels)*size, rows*size))
		}
		for j, panel := range panels {
			corner := image.Pt(i%sheetColumns*len(panels)+j, i/sheetColumns).Mul(size)
			draw.Draw(sheet, panel.Bounds().Add(corner), panel, image.Point{}, draw.Src)
		}
	}
	return sheet, nil
}

func writeSynthetic(path string, picture image.Image, maker string) error {
	return safefile.Write(path, func(w io.Writer) error {
		return scan.EncodePNG(w, picture, map[string]string{scan.SyntheticKey: maker})
	})
}
