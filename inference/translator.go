package inference

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"

	"sonolens/viewer/frame"
)

// maxFreeSide bounds the memory of a network with free sizes: larger scans are scaled down for it.
const maxFreeSide = 1536

// minFreeSide leaves a network enough pixels to mirror at its edges.
const minFreeSide = 8

// Translator runs one image-to-image network. Goroutines may share it.
type Translator struct{ *runner }

// OpenTranslator loads a network on the first provider that takes it.
func OpenTranslator(options Options) (*Translator, error) {
	options.Model = cmp.Or(options.Model, DefaultModel)
	return OpenContent(nil, options)
}

// OpenContent is OpenTranslator for an ONNX file in memory, which options only name.
// Taps are further float32 outputs of the network, for Observe to return.
func OpenContent(content []byte, options Options, taps ...string) (*Translator, error) {
	r, err := open(options, content, func(m *Model) error {
		m.outputs = append(m.outputs, taps...)
		return m.takeAsTranslator()
	})
	if err != nil {
		return nil, err
	}
	return &Translator{r}, nil
}

// Translate runs the network on a frame of any size and returns a picture of that size.
func (t *Translator) Translate(scan *frame.Frame) (*frame.Frame, error) {
	picture, _, err := t.Draw(scan)
	return picture, err
}

// Draw is Translate with what the network says of its own picture.
func (t *Translator) Draw(scan *frame.Frame) (*frame.Frame, Signs, error) {
	picture, outputs, err := t.Observe(scan)
	if err != nil {
		return nil, Signs{}, err
	}
	return picture.Resize(scan.Size()), signsOf(outputs), nil
}

// Observe returns the picture at the size that the network drew it, and its further outputs by name.
func (t *Translator) Observe(scan *frame.Frame) (picture *frame.Frame, taps map[string][]float32, err error) {
	working := scan.Resize(t.model.WorkingSize(scan.Size()))
	err = t.anywhere(func() (err error) {
		picture, taps, err = t.draw(working)
		return err
	})
	return picture, taps, err
}

// WorkingSize is the size that a scan is resized to for the network.
func (m Model) WorkingSize(scan image.Point) image.Point {
	if long := max(scan.X, scan.Y); long > maxFreeSide {
		scan = image.Pt(max(scan.X*maxFreeSide/long, 1), max(scan.Y*maxFreeSide/long, 1))
	}
	return image.Pt(cmp.Or(m.size.X, max(scan.X, minFreeSide)), cmp.Or(m.size.Y, max(scan.Y, minFreeSide)))
}

// ONNX does not record the multiple that a network can halve and double again: ResNet generators need 4, U-Nets up to 256.
var pictureMultiples = []int{4, 32, 256}

func (t *Translator) draw(working *frame.Frame) (picture *frame.Frame, taps map[string][]float32, err error) {
	m := t.model
	var outLayout layout
	var size image.Point
	multiples := pictureMultiples
	if m.metadata[NetworksKey] != "" {
		multiples = []int{1} // our trainer's generators pad for themselves
	}
	outputs, padded, err := t.runPadded(working, multiples, func(output tensor, padded image.Point) (err error) {
		if outLayout, size, err = imageShape(output.shape); err != nil || size.X == 0 || size.Y == 0 {
			if m.kindByOutput(output.shape) == Segments {
				return errors.New("it is " + Segments.described() + ", not " + Translates.described())
			}
			return fmt.Errorf("its output has shape %v, which is not one grey or colour image", output.shape)
		}
		// Only a whole multiple of the input is certain to be in register with it.
		if size != padded.Mul(size.X/padded.X) {
			return errOutOfRegister(padded, size)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if err := m.checkDrawn(outputs[0].data); err != nil {
		return nil, nil, err
	}
	if picture, err = fromTensor(outputs[0].data, outLayout, size, m.OutputRange()); err != nil {
		return nil, nil, err
	}
	taps = map[string][]float32{}
	for i, name := range m.outputs[1:] {
		taps[name] = outputs[1+i].data
	}
	return picture.Crop(image.Rectangle{Max: working.Size().Mul(size.X / padded.X)}), taps, nil
}

// checkDrawn refuses an output of which much is so far outside its range that the picture would be black or white.
func (m *Model) checkDrawn(output []float32) error {
	const mostShare = 0.05
	if m.ending == "Tanh" || m.isOurs() {
		return nil
	}
	drawn, far := m.OutputRange(), 0
	margin := (drawn.High - drawn.Low) / 2
	for _, value := range output {
		if value < drawn.Low-margin || value > drawn.High+margin {
			far++
		}
	}
	if float64(far) <= mostShare*float64(len(output)) {
		return nil
	}
	seen := Range{slices.Min(output), slices.Max(output)}
	if seen.Low >= 0 && seen.High > 32 && seen.High <= 255 {
		seen = Range{0, 255} // no one scan need reach the ends
	}
	return m.otherOutputRange(seen)
}
