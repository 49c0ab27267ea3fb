package training

import (
	"fmt"
	"image"
	"image/draw"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/inference/train"
	"sonolens/viewer/scan"
)

// A sample sheet shows this many scans, two to a row.
const sheetScans, sheetColumns = 12, 2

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

// Checkpoint finds the run's checkpoint at a step, or its latest for step 0.
func (job Job) Checkpoint(step int) (Checkpoint, error) {
	all := job.Checkpoints()
	for _, checkpoint := range slices.Backward(all) {
		if step == 0 || checkpoint.Step == step {
			return checkpoint, nil
		}
	}
	if len(all) == 0 {
		return Checkpoint{}, fmt.Errorf("%s has no checkpoint yet", job.Output)
	}
	return Checkpoint{}, fmt.Errorf("%s has no checkpoint at step %d; %s shows those it has", job.Output, step, job.path(sheetFolder))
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
		return output.Write(path, func(w io.Writer) error { return trainer.Export(w, direction, title) })
	}
	if err := output.Write(job.path(checkpointFile), state.Write); err != nil {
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
		err = output.File(checkpoint.Sheet, output.Result, pipeline.PNG(sheet, "sonolens train"))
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

// Samples cuts a checkpoint's sheet into the strip of each scan.
func (job Job) Samples(checkpoint Checkpoint) ([]image.Image, error) {
	sheet, err := scan.ReadFrame(checkpoint.Sheet, 0)
	if err != nil {
		return nil, err
	}
	width := max(sheet.Size().X/sheetColumns, 1)
	height := max(width/len(job.Settings.Panels()), 1)
	var strips []image.Image
	for i := range min(sheet.Size().Y/height*sheetColumns, sheetScans) {
		corner := image.Pt(i%sheetColumns*width, i/sheetColumns*height)
		strips = append(strips, sheet.Crop(image.Rect(0, 0, width, height).Add(corner)).RGBA())
	}
	return strips, nil
}
