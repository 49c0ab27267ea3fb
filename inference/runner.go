package inference

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// Options choose a network and where it runs. The zero value is the default model on the best device.
type Options struct {
	Model  string // a built-in model's name, or an ONNX file
	Device Device
	Range  Range // for a network that records none; zero means -1,1
}

// runner keeps a network on the best provider that works.
type runner struct {
	model *Model

	running sync.Mutex // GPU sessions take one run at a time, and the CPU's uses every core
	session *ort.DynamicAdvancedSession
	untried []provider

	placing   sync.Mutex // apart from running, so that asking never waits for a run
	placement Placement
}

// open loads a network of one kind, or of any if kind is empty, on the first provider that takes it.
func open(options Options, fallback string, kind Kind) (*runner, error) {
	if err := Start(); err != nil {
		return nil, err
	}
	name := cmp.Or(options.Model, fallback)
	r, err := openOn(providersFor(options.Device), name, kind, cmp.Or(options.Range, Range{-1, 1}))
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", name, err)
	}
	return r, nil
}

func openOn(providers []provider, name string, kind Kind, values Range) (*runner, error) {
	model, err := findModel(name)
	if err != nil {
		return nil, err
	}
	model.values = values
	if err := model.readSignature(); err != nil {
		return nil, err
	}
	if kind != "" && model.Kind != kind {
		return nil, fmt.Errorf("it is %s, not %s", model.Kind.described(), kind.described())
	}
	r := &runner{model: model, untried: providers}
	if err := r.nextProvider(); err != nil {
		return nil, err
	}
	if err := model.readMetadata(r.session); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Describe loads a network of either kind just long enough to say what it is.
func Describe(name string) (Model, error) {
	r, err := open(Options{Model: name, Device: CPU}, DefaultModel, "")
	if err != nil {
		return Model{}, err
	}
	return r.Model(), r.Close()
}

// anywhere calls run, which uses the session. If a GPU fails and the device is Auto, the next provider takes over.
func (r *runner) anywhere(run func() error) (err error) {
	r.running.Lock()
	defer r.running.Unlock()
	defer func() {
		if err != nil {
			err = fmt.Errorf("model %s: %s", r.model.Name, brief(err))
		}
	}()
	if r.session == nil {
		return errors.New("it has been closed")
	}
	for {
		err := run()
		if err == nil || len(r.untried) == 0 {
			return err
		}
		r.passOver(r.Placement().Provider, err)
		if err := r.nextProvider(); err != nil {
			return err
		}
	}
}

// tensor is a network's input or output in Go's memory.
type tensor struct {
	shape ort.Shape
	data  []float32
}

// compute runs the network once. It is called within anywhere.
func (r *runner) compute(inputs ...tensor) (tensor, error) {
	values := make([]ort.Value, len(inputs))
	for i, input := range inputs {
		value, err := ort.NewTensor(input.shape, input.data)
		if err != nil {
			return tensor{}, err
		}
		defer func() { _ = value.Destroy() }()
		values[i] = value
	}
	outputs := []ort.Value{nil}
	if err := r.session.Run(values, outputs); err != nil {
		return tensor{}, err
	}
	defer func() { _ = outputs[0].Destroy() }()
	output, ok := outputs[0].(*ort.Tensor[float32])
	if !ok {
		return tensor{}, errors.New("its output is not an image")
	}
	return tensor{output.GetShape(), slices.Clone(output.GetData())}, nil
}

// nextProvider moves the network to the next provider that takes it.
func (r *runner) nextProvider() error {
	for len(r.untried) > 0 {
		p := r.untried[0]
		r.untried = r.untried[1:]
		session, err := r.model.newSession(p)
		if err != nil {
			r.passOver(p.name, err)
			continue
		}
		if r.session != nil {
			_ = r.session.Destroy() // it has already failed
		}
		r.session = session
		r.placing.Lock()
		r.placement.Provider = p.name
		r.placing.Unlock()
		return nil
	}
	return fmt.Errorf("no device of the kind asked for can run it (%s)", r.Placement().Why())
}

func (r *runner) passOver(provider string, cause error) {
	r.placing.Lock()
	defer r.placing.Unlock()
	r.placement.Passed = append(r.placement.Passed, Refusal{provider, brief(cause)})
}

// Model describes the network.
func (r *runner) Model() Model { return *r.model }

// Placement says where the network runs now.
func (r *runner) Placement() Placement {
	r.placing.Lock()
	defer r.placing.Unlock()
	return Placement{r.placement.Provider, slices.Clone(r.placement.Passed)}
}

// Close waits for the run in progress and frees the network.
func (r *runner) Close() error {
	r.running.Lock()
	defer r.running.Unlock()
	session := r.session
	if r.session = nil; session == nil {
		return nil
	}
	return session.Destroy()
}
