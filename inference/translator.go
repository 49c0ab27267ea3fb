package inference

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"sonolens/viewer/frame"
)

// maxFreeSide bounds the memory of a network with free sizes: larger scans are scaled down for it.
const maxFreeSide = 1536

// Options choose a network and where it runs. The zero value is the default model on the best device.
type Options struct {
	Model  string // a built-in model's name, or an ONNX file
	Device Device
	Range  Range // for a network that records none; zero means -1,1
}

// Translator runs one image-to-image network. Goroutines may share it.
type Translator struct {
	model *Model

	running sync.Mutex // GPU sessions take one run at a time, and the CPU's uses every core
	session *ort.DynamicAdvancedSession
	untried []provider

	placing   sync.Mutex // apart from running, so that asking never waits for a run
	placement Placement
}

// OpenTranslator loads a network on the first provider that takes it.
func OpenTranslator(options Options) (*Translator, error) {
	if err := Start(); err != nil {
		return nil, err
	}
	name := cmp.Or(options.Model, DefaultModel)
	t, err := openTranslator(name, cmp.Or(options.Range, Range{-1, 1}), providersFor(options.Device))
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", name, err)
	}
	return t, nil
}

func openTranslator(name string, values Range, providers []provider) (*Translator, error) {
	model, err := findModel(name)
	if err != nil {
		return nil, err
	}
	model.values = values
	if err := model.readSignature(); err != nil {
		return nil, err
	}
	t := &Translator{model: model, untried: providers}
	if err := t.nextProvider(); err != nil {
		return nil, err
	}
	if err := model.readMetadata(t.session); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// nextProvider moves the network to the next provider that takes it.
func (t *Translator) nextProvider() error {
	for len(t.untried) > 0 {
		p := t.untried[0]
		t.untried = t.untried[1:]
		session, err := t.model.newSession(p)
		if err != nil {
			t.passOver(p.name, err)
			continue
		}
		if t.session != nil {
			_ = t.session.Destroy() // it has already failed
		}
		t.session = session
		t.placing.Lock()
		t.placement.Provider = p.name
		t.placing.Unlock()
		return nil
	}
	return fmt.Errorf("no device of the kind asked for can run it (%s)", t.Placement().Why())
}

func (t *Translator) passOver(provider string, cause error) {
	t.placing.Lock()
	defer t.placing.Unlock()
	t.placement.Passed = append(t.placement.Passed, Refusal{provider, brief(cause)})
}

// Model describes the network.
func (t *Translator) Model() Model { return *t.model }

// Placement says where the network runs now.
func (t *Translator) Placement() Placement {
	t.placing.Lock()
	defer t.placing.Unlock()
	return Placement{t.placement.Provider, slices.Clone(t.placement.Passed)}
}

// Close waits for the run in progress and frees the network.
func (t *Translator) Close() error {
	t.running.Lock()
	defer t.running.Unlock()
	session := t.session
	if t.session = nil; session == nil {
		return nil
	}
	return session.Destroy()
}

// Translate runs the network on a frame of any size and returns a picture of that size.
// If a GPU fails and the device is Auto, the next provider takes over.
func (t *Translator) Translate(scan *frame.Frame) (*frame.Frame, error) {
	working := scan.Resize(t.model.workingSize(scan.Size()))
	t.running.Lock()
	picture, err := t.runAnywhere(working)
	t.running.Unlock()
	if err != nil {
		return nil, fmt.Errorf("model %s: %s", t.model.Name, brief(err))
	}
	return picture.Resize(scan.Size()), nil
}

func (t *Translator) runAnywhere(working *frame.Frame) (*frame.Frame, error) {
	if t.session == nil {
		return nil, errors.New("it has been closed")
	}
	for {
		picture, err := t.runPadded(working)
		if err == nil || len(t.untried) == 0 {
			return picture, err
		}
		t.passOver(t.Placement().Provider, err)
		if err := t.nextProvider(); err != nil {
			return nil, err
		}
	}
}

// workingSize is the size that a scan is resized to for the network.
func (m *Model) workingSize(scan image.Point) image.Point {
	if long := max(scan.X, scan.Y); long > maxFreeSide {
		scan = image.Pt(max(scan.X*maxFreeSide/long, 1), max(scan.Y*maxFreeSide/long, 1))
	}
	return image.Pt(cmp.Or(m.size.X, scan.X), cmp.Or(m.size.Y, scan.Y))
}

// runPadded pads free axes to a size that the network can halve and double
// again. ONNX does not record that multiple: ResNet generators need 4, U-Nets up to 256.
func (t *Translator) runPadded(working *frame.Frame) (picture *frame.Frame, err error) {
	size := working.Size()
	var tried image.Point
	for _, multiple := range []int{4, 32, 256} {
		roundUp := func(n int) int { return (n + multiple - 1) / multiple * multiple }
		padded := image.Pt(cmp.Or(t.model.size.X, roundUp(size.X)), cmp.Or(t.model.size.Y, roundUp(size.Y)))
		if padded == tried {
			continue
		}
		tried = padded
		if picture, err = t.run(working, padded); err != nil {
			continue
		}
		// Only a whole multiple of the input is certain to be in register with it.
		out := picture.Size()
		if factor := out.X / padded.X; out == padded.Mul(factor) {
			return picture.Crop(image.Rectangle{Max: size.Mul(factor)}), nil
		}
		err = fmt.Errorf("it turns %d×%d pixels into %d×%d, so its output cannot be laid over the scan",
			padded.X, padded.Y, out.X, out.Y)
	}
	return nil, err
}

func (t *Translator) run(working *frame.Frame, padded image.Point) (*frame.Frame, error) {
	m := t.model
	input, err := ort.NewTensor(m.layout.shape(padded), toTensor(working, m.layout, padded, m.values))
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Destroy() }()
	outputs := []ort.Value{nil}
	if err := t.session.Run([]ort.Value{input}, outputs); err != nil {
		return nil, err
	}
	defer func() { _ = outputs[0].Destroy() }()
	output, ok := outputs[0].(*ort.Tensor[float32])
	if !ok {
		return nil, errors.New("its output is not an image")
	}
	outLayout, size, err := imageShape(output.GetShape())
	if err != nil || size.X == 0 || size.Y == 0 {
		return nil, fmt.Errorf("its output has shape %v, which is not one grey or colour image", output.GetShape())
	}
	return fromTensor(output.GetData(), outLayout, size, m.values)
}
