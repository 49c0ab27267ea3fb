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
	toTissueFile   = "to-tissue.onnx"
	toScanFile     = "to-scan.onnx"
	sheetFolder    = "samples"
)

// A sample sheet shows this many scans, two to a row.
const sheetScans, sheetColumns = 12, 2

// recipe is what must not change when a run is resumed, besides its data.
type recipe struct {
	train.Settings
	From []string `json:"from,omitempty"`
}

func (job Job) path(name string) string { return filepath.Join(job.Output, name) }

func (job Job) writeRecipe() error {
	return safefile.Write(job.path(recipeFile), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(recipe{job.Settings, job.From})
	})
}

// checkFolder refuses a folder that holds anything but this same run.
func (job Job) checkFolder() error {
	text, err := os.ReadFile(job.path(recipeFile))
	if errors.Is(err, fs.ErrNotExist) {
		return requireEmpty(job.Output)
	} else if err != nil {
		return err
	}
	var saved recipe
	if err := json.Unmarshal(text, &saved); err != nil {
		return fmt.Errorf("%s: %w", job.path(recipeFile), err)
	}
	if saved.Settings != job.Settings || !slices.Equal(saved.From, job.From) {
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

// save writes the checkpoint, both generators and a sample sheet, each atomically.
func (job Job) save(trainer *train.Trainer, samples []train.Example) error {
	checkpoint, err := trainer.Checkpoint()
	if err != nil {
		return err
	}
	export := func(name string, direction train.Direction, title string) error {
		return safefile.Write(job.path(name), func(w io.Writer) error { return trainer.Export(w, direction, title) })
	}
	if err := safefile.Write(job.path(checkpointFile), checkpoint.Write); err != nil {
		return err
	}
	if err := export(toTissueFile, train.ToTissue, job.Title); err != nil {
		return err
	}
	if err := export(toScanFile, train.ToScan, job.Title+", reversed"); err != nil {
		return err
	}
	sheet, err := drawSheet(trainer, samples, job.Settings.Size)
	if err != nil {
		return err
	}
	return writeSynthetic(filepath.Join(job.Output, sheetFolder, fmt.Sprintf("%07d.png", checkpoint.Done)), sheet, "sonolens train")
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
