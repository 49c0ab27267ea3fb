package inference

import (
	"cmp"
	"fmt"
	"image"

	"sonolens/viewer/frame"
)

// maxFreeSide bounds the memory of a network with free sizes: larger scans are scaled down for it.
const maxFreeSide = 1536

// Translator runs one image-to-image network. Goroutines may share it.
type Translator struct{ *runner }

// OpenTranslator loads a network on the first provider that takes it.
func OpenTranslator(options Options) (*Translator, error) {
	r, err := open(options, DefaultModel, Translates)
	if err != nil {
		return nil, err
	}
	return &Translator{r}, nil
}

// OpenContent is OpenTranslator for an ONNX file in memory, which options only name.
// Taps are further float32 outputs of the network, for Observe to return.
func OpenContent(content []byte, options Options, taps ...string) (*Translator, error) {
	model, err := loadModel(options, content)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", options.Model, err)
	}
	model.outputs = append(model.outputs, taps...)
	r, err := place(model, options.Model, providersFor(options))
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
		picture, taps, err = t.runPadded(working)
		return err
	})
	return picture, taps, err
}

// WorkingSize is the size that a scan is resized to for the network.
func (m Model) WorkingSize(scan image.Point) image.Point {
	if long := max(scan.X, scan.Y); long > maxFreeSide {
		scan = image.Pt(max(scan.X*maxFreeSide/long, 1), max(scan.Y*maxFreeSide/long, 1))
	}
	return image.Pt(cmp.Or(m.size.X, scan.X), cmp.Or(m.size.Y, scan.Y))
}

// runPadded pads free axes to a size that the network can halve and double
// again. ONNX does not record that multiple: ResNet generators need 4, U-Nets up to 256.
func (t *Translator) runPadded(working *frame.Frame) (picture *frame.Frame, taps map[string][]float32, err error) {
	size := working.Size()
	var tried image.Point
	for _, multiple := range []int{4, 32, 256} {
		roundUp := func(n int) int { return (n + multiple - 1) / multiple * multiple }
		padded := image.Pt(cmp.Or(t.model.size.X, roundUp(size.X)), cmp.Or(t.model.size.Y, roundUp(size.Y)))
		if padded == tried {
			continue
		}
		tried = padded
		if picture, taps, err = t.run(working, padded); err != nil {
			continue
		}
		// Only a whole multiple of the input is certain to be in register with it.
		out := picture.Size()
		if factor := out.X / padded.X; out == padded.Mul(factor) {
			return picture.Crop(image.Rectangle{Max: size.Mul(factor)}), taps, nil
		}
		err = fmt.Errorf("it turns %d×%d pixels into %d×%d, so its output cannot be laid over the scan",
			padded.X, padded.Y, out.X, out.Y)
	}
	return nil, nil, err
}

func (t *Translator) run(working *frame.Frame, padded image.Point) (picture *frame.Frame, taps map[string][]float32, err error) {
	m := t.model
	outputs, err := t.session.run([]tensor{{m.layout.shape(padded), toTensor(working, m.layout, padded, m.values)}})
	if err != nil {
		return nil, nil, err
	}
	outLayout, size, err := imageShape(outputs[0].shape)
	if err != nil || size.X == 0 || size.Y == 0 {
		return nil, nil, fmt.Errorf("its output has shape %v, which is not one grey or colour image", outputs[0].shape)
	}
	taps = map[string][]float32{}
	for i, name := range m.outputs[1:] {
		taps[name] = outputs[1+i].data
	}
	picture, err = fromTensor(outputs[0].data, outLayout, size, m.values)
	return picture, taps, err
}
