package inference

import (
	"bytes"
	"image"
	"math"
	"testing"

	"sonolens/inference/synth"
	"sonolens/viewer/frame"
)

func TestBytesDrawWhatFloatsDoOnEveryProcessor(t *testing.T) {
	content, err := ReadModel(DefaultModel)
	if err != nil {
		t.Fatal(err)
	}
	simulated, _ := synth.SimulateScan(synth.BenignScan, image.Pt(320, 240), 1)
	draw := func(content []byte, unrounded bool) []byte {
		translator, err := OpenContent(content, Options{Device: CPU, Unrounded: unrounded})
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = translator.Close() }()
		picture, err := translator.Translate(frame.New(simulated))
		if err != nil {
			t.Fatal(err)
		}
		return picture.Gray(frame.Green).Pix
	}
	unsigned, err := inBytes(content, false)
	if err != nil {
		t.Fatal(err)
	}
	usual := draw(content, false)
	if !bytes.Equal(usual, draw(unsigned, true)) {
		t.Error("this processor draws another picture than one without VNNI")
	}
	squares := 0.0
	for i, want := range draw(content, true) {
		squares += math.Pow(float64(usual[i])-float64(want), 2)
	}
	if psnr := 10 * math.Log10(255*255*float64(len(usual))/squares); psnr < 38 || squares == 0 {
		t.Errorf("against float32 the PSNR is %.1f dB", psnr)
	}
}
