package inference

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Options choose a network and where it runs. The zero value is the default model on the best device.
type Options struct {
	Model  string // a built-in model's name, or an ONNX file
	Device Device
	// Range and OutputRange are for a network that records none. Zero means -1,1, or 0,1 for a segmenter, and the same for the output.
	Range, OutputRange Range
	// Decoder goes with a SAM's encoder. If it is empty, it is sought beside that.
	Decoder string

	// Lanes is how many runs share out the CPU's cores, or a CUDA device. One lane, the default, gives the quickest single run.
	Lanes int
	// Unrounded makes the CPU compute a transformer in float32, as a GPU does. That takes twice as long, and is for a reference.
	Unrounded bool
}

// LanesFor is the number of lanes that gets through so many pictures soonest.
// Cores do more with a run each than with one between them, until the last few pictures leave some idle.
func LanesFor(pictures int) int {
	const mostLanes, leastRounds = 4, 4
	return max(min(cores(), mostLanes, pictures/leastRounds), 1)
}

// runner keeps a network on the best provider that works.
type runner struct {
	model *Model

	running sync.RWMutex // shared by runs, and held alone to replace the session
	session session
	untried []provider

	placing   sync.Mutex // apart from running, so that asking never waits for a run
	placement Placement
}

// open loads a network, unless take refuses it, on the first provider that runs it. Without content, it reads the one that options name.
func open(options Options, content []byte, take func(*Model) error) (*runner, error) {
	model, err := loadModel(options, content)
	if err == nil {
		err = take(model)
	}
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", options.Model, err)
	}
	return place(model, options.Model, providersFor(options))
}

// place loads a model, which errors call name, on the first of the providers that takes it.
func place(model *Model, name string, providers []provider) (*runner, error) {
	if err := Start(); err != nil {
		return nil, err
	}
	r := &runner{model: model, untried: providers}
	if err := r.nextProvider(); err != nil {
		return nil, fmt.Errorf("model %s: %w", name, err)
	}
	return r, nil
}

var errClosed = errors.New("it has been closed")

// anywhere calls run, which uses the session. If that fails, the next provider takes over.
func (r *runner) anywhere(run func() error) error {
	for {
		used, err := r.attempt(run)
		if err == nil {
			return nil
		}
		if err := r.moveOn(used, err); err != nil {
			return fmt.Errorf("model %s: %s", r.model.Name, brief(err))
		}
	}
}

// attempt also returns the provider that it used.
func (r *runner) attempt(run func() error) (string, error) {
	r.running.RLock()
	defer r.running.RUnlock()
	if r.session == nil {
		return "", errClosed
	}
	return r.Placement().Provider, run()
}

// moveOn leaves a provider that has failed, or returns why there is no other.
func (r *runner) moveOn(failed string, cause error) error {
	r.running.Lock()
	defer r.running.Unlock()
	switch {
	case r.session == nil:
		return errClosed
	case r.Placement().Provider != failed: // another goroutine's run failed first
		return nil
	case len(r.untried) == 0:
		return cause
	}
	r.passOver(failed, cause)
	return r.nextProvider()
}

// compute runs the network once, for its first output. It is called within anywhere.
func (r *runner) compute(inputs ...tensor) (tensor, error) {
	outputs, err := r.session.run(inputs)
	if err != nil {
		return tensor{}, err
	}
	return outputs[0], nil
}

// nextProvider moves the network to the next provider that takes it.
func (r *runner) nextProvider() error {
	for len(r.untried) > 0 {
		p := r.untried[0]
		r.untried = r.untried[1:]
		session, err := p.load(r.model)
		if err != nil && p.name == cpuName {
			return fmt.Errorf("not a usable ONNX network: %s", brief(err))
		} else if err != nil {
			r.passOver(p.name, err)
			continue
		}
		if r.session != nil {
			_ = r.session.close() // it has already failed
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

// Close waits for the runs in progress and frees the network.
func (r *runner) Close() error {
	r.running.Lock()
	defer r.running.Unlock()
	session := r.session
	if r.session = nil; session == nil {
		return nil
	}
	return session.close()
}
