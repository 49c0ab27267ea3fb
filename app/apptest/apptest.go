// Package apptest makes small studies, and a stand-in for the window's goroutine, for tests.
package apptest

import (
	"context"
	"image"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"sonolens/app"
	"sonolens/app/output"
	"sonolens/app/pipeline"
	"sonolens/app/synthesis"
	"sonolens/inference/synth"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// Size is that of the scans in Study and Cine.
var Size = image.Pt(240, 200)

// Check ends the test on an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Study gives the test its own settings, and returns a folder of three simulated scans with masks.
func Study(tb testing.TB) string {
	tb.Helper()
	tb.Setenv(app.HomeVariable, tb.TempDir())
	folder := filepath.Join(tb.TempDir(), "étude 1")
	Check(tb, synthesis.Simulate(context.Background(), folder, synthesis.Simulation{Count: 3, Size: Size, Seed: 1}, nil))
	return folder
}

// First returns the first scan of a Study, its true mask, and a pixel deep inside that.
func First(tb testing.TB, folder string) (path string, truth *mask.Mask, seed image.Point) {
	tb.Helper()
	truth, err := scan.ReadMask(filepath.Join(folder, "simulated 1 benign_mask.png"))
	Check(tb, err)
	seed, _ = metrics.DeepestPoint(truth)
	return filepath.Join(folder, "simulated 1 benign.png"), truth, seed
}

// DropMasks removes the masks that came with a Study.
func DropMasks(tb testing.TB, folder string) {
	tb.Helper()
	masks, err := filepath.Glob(filepath.Join(folder, "*_mask.png"))
	Check(tb, err)
	for _, path := range masks {
		Check(tb, os.Remove(path))
	}
}

// Cine writes a DICOM cine, at 0.2 mm a pixel, whose lesion moves two pixels left in each frame.
// It returns the true masks.
func Cine(tb testing.TB, path string, frames int) []*mask.Mask {
	tb.Helper()
	picture, truth := synth.SimulateScan(synth.BenignScan, Size.Add(image.Pt(2*frames, 0)), 3)
	var truths []*mask.Mask
	clip := scan.Clip{Frames: frames, FrameRate: 50, Synthetic: "simulated"}
	clip.Regions = []scan.Region{{Bounds: image.Rectangle{Max: Size}, MMPerPixelX: 0.2, MMPerPixelY: 0.2}}
	clip.Frame = func(i int) (*frame.Frame, error) {
		window := image.Rectangle{Max: Size}.Add(image.Pt(2*i, 0))
		truths = append(truths, truth.Crop(window))
		return frame.New(picture).Crop(window), nil
	}
	Check(tb, output.Write(path, func(w io.Writer) error { return scan.WriteDerivedDICOM(w, clip) }))
	return truths
}

// WritePNG saves a picture as another program would, without Sonolens's mark.
func WritePNG(tb testing.TB, path string, picture image.Image) {
	tb.Helper()
	Check(tb, output.Write(path, pipeline.PNG(picture, "")))
}

// Dice compares two masks of one size.
func Dice(tb testing.TB, a, b *mask.Mask) float64 {
	tb.Helper()
	if a == nil || b == nil {
		tb.Fatal("a mask is missing")
	}
	scores, err := metrics.Compare(a, b)
	Check(tb, err)
	return scores.Dice
}

// Loop runs posted functions on the test's goroutine.
type Loop chan func()

// NewLoop returns an empty loop.
func NewLoop() Loop { return make(Loop, 1<<14) }

// Post may be called from any goroutine.
func (l Loop) Post(f func()) { l <- f }

// Until runs what is posted until a condition holds.
func (l Loop) Until(tb testing.TB, condition func() bool) {
	tb.Helper()
	giveUp := time.NewTimer(2 * time.Minute)
	defer giveUp.Stop()
	for !condition() {
		select {
		case f := <-l:
			f()
		case <-giveUp.C:
			tb.Fatal("the awaited state never came")
		}
	}
}
