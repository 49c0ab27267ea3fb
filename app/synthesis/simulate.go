package synthesis

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"

	"sonolens/app"
	"sonolens/app/batch"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/inference/synth"
)

// Simulation asks for simulated breast scans.
type Simulation struct {
	Count int
	Size  image.Point
	Seed  uint64
}

// DefaultSimulation is the built-in samples.
var DefaultSimulation = Simulation{Count: 6, Size: image.Pt(520, 440), Seed: 1}

const (
	maxSimulatedScans = 100_000
	minSimulatedSide  = 64
	maxSimulatedSide  = 4096
	simulatedMark     = "simulated by the Sonolens speckle simulator"
	simulatedTable    = "simulated.csv"
)

var simulatedClasses = []synth.ScanClass{synth.BenignScan, synth.MalignantScan, synth.BenignScan, synth.MalignantScan, synth.BenignScan, synth.NormalScan}

// Simulate writes scans with their true masks into folder, and last a table of their classes and scale.
func Simulate(ctx context.Context, folder string, want Simulation, progress func(done, total int)) error {
	if want.Count < 1 || want.Count > maxSimulatedScans {
		return fmt.Errorf("count %d is not from 1 to %d", want.Count, maxSimulatedScans)
	}
	if min(want.Size.X, want.Size.Y) < minSimulatedSide || max(want.Size.X, want.Size.Y) > maxSimulatedSide {
		return fmt.Errorf("size %d×%d is not from %d to %d a side", want.Size.X, want.Size.Y, minSimulatedSide, maxSimulatedSide)
	}
	return output.WriteAll(folder, output.Run{Command: "synth scan"}, func(out *output.Folder) error {
		rows := make([][]string, want.Count)
		problems := batch.ForEach(ctx, want.Count, progress, func(i int) error {
			class := simulatedClasses[i%len(simulatedClasses)]
			stem := fmt.Sprintf("simulated %d %s", i+1, class)
			rows[i] = []string{stem + ".png", fmt.Sprint(class), fmt.Sprint(synth.ScanWidthMM / float64(want.Size.X))}
			picture, truth := synth.SimulateScan(class, want.Size, want.Seed*maxSimulatedScans+uint64(i))
			return errors.Join(
				out.Write(stem+"_mask.png", output.DataSet, pipeline.PNG(truth.Gray(), simulatedMark)),
				out.Write(stem+".png", output.DataSet, pipeline.PNG(picture, simulatedMark)))
		})
		if len(problems) > 0 {
			return problems[0]
		}
		return out.Write(simulatedTable, output.DataSet, output.CSV(slices.Insert(rows, 0, []string{"file", "class", "mm_per_pixel"})))
	})
}

// Samples returns the folder of the built-in samples, which it simulates the first time.
func Samples(ctx context.Context) (string, error) {
	folder := filepath.Join(app.Home(), "samples")
	if _, err := os.Stat(filepath.Join(folder, simulatedTable)); err == nil {
		return folder, nil
	}
	return folder, Simulate(ctx, folder, DefaultSimulation, nil)
}
