package pipeline

import (
	"image"

	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer/area"
	"sonolens/viewer/frame"
)

// Echoes is a prepared scan with its calipers, Doppler and body marks filled in.
type Echoes struct {
	*frame.Frame
	// Seen leaves out the panels that hid part of the scan. It is nil if there are none.
	Seen *mask.Mask
}

func withoutGraphics(prepared *frame.Frame) Echoes {
	graphics, panels := area.Graphics(prepared)
	echoes := Echoes{Frame: area.Fill(frame.New(prepared.Gray(frame.Luma)), graphics)}
	if !panels.Empty() {
		echoes.Seen = panels.Inverse()
	}
	return echoes
}

// Echoes fills in the scanner's graphics. An input from a Source does that only once.
func (in *Input) Echoes() Echoes {
	if in.echoes == nil {
		return withoutGraphics(in.Prepared)
	}
	return in.echoes()
}

// ShownTo is the scan as a network has learned to see it.
func (in *Input) ShownTo(model inference.Model) Echoes {
	if model.GraphicsHidden {
		return in.Echoes()
	}
	return Echoes{Frame: in.Prepared}
}

// Resized is the scan area alone, at another size. Its graphics are found at its own, where they are still sharp.
func (in *Input) Resized(size image.Point) *Input {
	small, echoes := in.Prepared.Resize(size), in.Echoes()
	if echoes.Frame = echoes.Resize(size); echoes.Seen != nil {
		echoes.Seen = echoes.Seen.Resize(size)
	}
	resized := &Input{Frame: small, Area: small.Bounds(), Prepared: small, echoes: func() Echoes { return echoes }}
	if in.Footprint != nil {
		resized.Footprint = in.Footprint.Resize(size)
	}
	return resized
}
