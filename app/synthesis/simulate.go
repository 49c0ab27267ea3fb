package synthesis

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"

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
	class := func(i int) synth.ScanClass { return simulatedClasses[i%len(simulatedClasses)] }
	stem := func(i int) string { return fmt.Sprintf("simulated %d %s", i+1, class(i)) }
	problems := batch.ForEach(ctx, want.Count, progress, func(i int) error {
		picture, truth := synth.SimulateScan(class(i), want.Size, want.Seed*maxSimulatedScans+uint64(i))
		return errors.Join(
			pipeline.WritePNG(filepath.Join(folder, stem(i)+"_mask.png"), truth.Gray(), simulatedMark),
			pipeline.WritePNG(filepath.Join(folder, stem(i)+".png"), picture, simulatedMark))
	})
	if len(problems) > 0 {
		return problems[0]
	}
	return output.Write(filepath.Join(folder, simulatedTable), func(w io.Writer) error {
		_, err := fmt.Fprintln(w, "file,class,mm_per_pixel")
		for i := 0; i < want.Count && err == nil; i++ {
			_, err = fmt.Fprintf(w, "%s.png,%s,%v\n", stem(i), class(i), synth.ScanWidthMM/float64(want.Size.X))
		}
		return err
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
