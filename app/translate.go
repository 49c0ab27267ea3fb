package app

import (
	"fmt"
	"time"

	"sonolens/inference"
	"sonolens/viewer/frame"
)

// Translation is a network's picture of one frame.
type Translation struct {
	Picture *frame.Frame // of the whole frame's size, and black outside the scan
	Model   inference.Model
	Took    time.Duration
}

// Translate shows the network a frame's scan area alone.
func Translate(translator *inference.Translator, in *Input) (*Translation, error) {
	start := time.Now()
	picture, err := translator.Translate(in.Prepared)
	if err != nil {
		return nil, err
	}
	return &Translation{in.InFrame(picture), translator.Model(), time.Since(start)}, nil
}

// SyntheticMark is what the metadata of a model's pictures says.
func SyntheticMark(model inference.Model) string {
	return fmt.Sprintf("translated by Sonolens with model %s (SHA-256 %.12s); not for diagnosis", model.Name, model.SHA256)
}
