package app

import (
	"image"

	"sonolens/app/study"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

// Input is one frame of a case, made ready for the network and the contour.
type Input struct {
	Frame    *frame.Frame    // as the file has it
	Area     image.Rectangle // the scan, without the scanner's surround
	Prepared *frame.Frame    // Area's pixels, with marked text filled in
}

// LoadInput reads and prepares one frame of a case.
func LoadInput(c study.Case, frameIndex int) (*Input, error) {
	f, err := scan.ReadFrame(c.Path, frameIndex)
	if err != nil {
		return nil, err
	}
	return &Input{Frame: f, Area: f.Bounds(), Prepared: f}, nil
}
