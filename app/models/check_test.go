package models

import (
	"image"
	"strings"
	"testing"

	"sonolens/inference"
	"sonolens/inference/onnxtest"
	"sonolens/inference/synth"
	"sonolens/viewer/frame"
)

func TestACheckFailsWhenThePicturesAreNotTheReferences(t *testing.T) {
	scan, _ := synth.SimulateScan(synth.BenignScan, image.Pt(64, 48), 1)
	c := deviceCheck{device: inference.CPU, scans: []*frame.Frame{frame.New(scan)}}
	negative, same := onnxtest.Negative(t), onnxtest.New(1, 3, 32, 32).Then("Identity", nil).Save(t)
	if result, err := c.severalAtOnce(same, same, c.scans)(t.Context()); err != nil || !strings.Contains(result, "100.0 dB") {
		t.Errorf("a network against itself: %s %v", result, err)
	}
	if _, err := c.severalAtOnce(negative, same, c.scans)(t.Context()); err == nil || !strings.Contains(err.Error(), "not the CPU's") {
		t.Errorf("a network against its negative: %v", err)
	}
}
