package pipeline

import (
	"fmt"
	"image"

	"sonolens/app/annotation"
	"sonolens/inference"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Predictor is the part of *inference.Assistant that outlines.
type Predictor interface {
	Find(*frame.Frame, inference.Prompt) (inference.Finding, error)
	Model() inference.Model
}

// Finding is an inference.Finding in the whole frame's coordinates. Its layers have the network's IDs: see LabelsFor.
type Finding struct {
	Layers    annotation.Layers
	Certainty *float64
}

// Find asks the assistant about a frame's scan area. The prompt is in the whole frame's coordinates.
func Find(assistant Predictor, in *Input, prompt inference.Prompt) (Finding, error) {
	positive, err := in.inArea(prompt.Positive)
	if err != nil {
		return Finding{}, err
	}
	negative, err := in.inArea(prompt.Negative)
	if err != nil {
		return Finding{}, err
	}
	inArea := inference.Prompt{Positive: positive, Negative: negative}
	if !prompt.Box.Empty() {
		if inArea.Box = prompt.Box.Intersect(in.Area).Sub(in.Area.Min); inArea.Box.Empty() {
			return Finding{}, fmt.Errorf("the box %s is outside the scan area %s", FormatArea(prompt.Box), FormatArea(in.Area))
		}
	}
	found, err := assistant.Find(in.ShownTo(assistant.Model()).Frame, inArea)
	if err != nil {
		return Finding{}, err
	}
	layers := annotation.Layers{}
	for id, m := range found.Masks {
		if m = in.MaskInFrame(m); !m.Empty() {
			layers[id] = m
		}
	}
	return Finding{layers, found.Certainty}, nil
}

// Predict is Find with every class in one mask.
func Predict(assistant Predictor, in *Input, prompt inference.Prompt) (*mask.Mask, error) {
	found, err := Find(assistant, in, prompt)
	if err != nil {
		return nil, err
	}
	return found.Layers.Union(in.Frame.Size()), nil
}

// Prepare has the assistant do ahead what it can, so that a click on the frame is answered at once.
func Prepare(assistant *inference.Assistant, in *Input) error {
	if !assistant.Prepares() {
		return nil
	}
	return assistant.Prepare(in.ShownTo(assistant.Model()).Frame)
}

func (in *Input) inArea(seeds []image.Point) ([]image.Point, error) {
	moved := make([]image.Point, len(seeds))
	for i, seed := range seeds {
		if size := in.Frame.Size(); !seed.In(in.Frame.Bounds()) {
			return nil, fmt.Errorf("seed %d,%d is outside the %d×%d image", seed.X, seed.Y, size.X, size.Y)
		}
		if !in.Contains(seed) {
			return nil, fmt.Errorf("seed %d,%d is outside the scan area, which is the ultrasound image within %s; --area whole uses the whole frame", seed.X, seed.Y, FormatArea(in.Area))
		}
		moved[i] = seed.Sub(in.Area.Min)
	}
	return moved, nil
}

// MaskInFrame puts a mask of the scan area in its place. It cuts m to the echoes, since in the black surround no edge stops a contour.
func (in *Input) MaskInFrame(m *mask.Mask) *mask.Mask {
	if in.Footprint != nil {
		m.Intersect(in.Footprint)
	}
	return m.Place(in.Frame.Size(), in.Area.Min)
}

// PromptOf records what an assistant was asked.
func PromptOf(assistant Predictor, prompt inference.Prompt) *annotation.Prompt {
	model := assistant.Model()
	stored := &annotation.Prompt{
		Model: model.Name, ModelSHA256: model.SHA256,
		Positive: annotation.PointsOf(prompt.Positive), Negative: annotation.PointsOf(prompt.Negative),
	}
	if box := prompt.Box; !box.Empty() {
		stored.Box = &[4]int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()}
	}
	return stored
}
