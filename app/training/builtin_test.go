package training

import (
	"image"
	"math"
	"testing"

	"sonolens/app/study"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

func openBuiltIn(t *testing.T, name string) *inference.Translator {
	translator := must(inference.OpenTranslator(inference.Options{Model: name, Device: inference.CPU}))
	t.Cleanup(func() { _ = translator.Close() })
	return translator
}

// The reverse model's card takes its figures from this test's log.
func TestBuiltInRoundTripGivesTheScanBack(t *testing.T) {
	for _, name := range []string{inference.DefaultModel, "cyclegan"} {
		t.Run(name, func(t *testing.T) { checkRoundTrip(t, openBuiltIn(t, name), openBuiltIn(t, name+"-reverse")) })
	}
}

func checkRoundTrip(t *testing.T, forward, reverse *inference.Translator) {
	var scans, roundTrip, control float64
	for _, c := range must(study.Open(sharedtest.Path(t, "busi"))).Cases {
		if c.Split != "val" {
			continue
		}
		picture := must(scan.ReadFrame(c.Path, 0)).Resize(image.Pt(256, 256))
		tissue := must(forward.Translate(picture))
		scans++
		roundTrip += meanDifference(picture, must(reverse.Translate(tissue)))
		control += meanDifference(picture, tissue)
	}
	t.Logf("%.0f scans differ from their round trip by %.1f grey levels, and from their translation by %.1f", scans, roundTrip/scans, control/scans)
	if !(3*roundTrip < control) {
		t.Error("the round trip is too far from the scan")
	}
}

func meanDifference(a, b *frame.Frame) float64 {
	first, second := a.Gray(frame.Luma).Pix, b.Gray(frame.Luma).Pix
	total := 0.0
	for i := range first {
		total += math.Abs(float64(first[i]) - float64(second[i]))
	}
	return total / float64(len(first))
}
