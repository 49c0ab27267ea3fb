package inference

import (
	"context"
	"errors"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/semaphore"
)

// tensor is a network's input or output in Go's memory.
type tensor struct {
	shape ort.Shape
	data  []float32
}

// A session is a network that has been loaded on one provider. Goroutines may share it.
type session interface {
	run(inputs []tensor) ([]tensor, error)
	close() error
}

// gate admits runs by their pixels, so that those at once are few, and their memory is bounded.
type gate struct {
	free  *semaphore.Weighted
	lanes int64
}

const pixelsAtOnce = 2 * maxFreeSide * maxFreeSide

func newGate(lanes int) gate { return gate{semaphore.NewWeighted(pixelsAtOnce), int64(lanes)} }

// enter waits for room, and returns the function that gives it back.
func (g gate) enter(pixels int64) (leave func()) {
	share := min(max(pixels, pixelsAtOnce/g.lanes), pixelsAtOnce)
	_ = g.free.Acquire(context.Background(), share) // fails only when the context ends
	return func() { g.free.Release(share) }
}

// gpuGate serves the GPU sessions that share a device which only one thread may use at a time, as with DirectML and WebGPU.
var gpuGate = newGate(1)

type ortSession struct {
	session *ort.DynamicAdvancedSession
	model   *Model
	gate    gate
}

func newSession(m *Model, g gate, configure func(*ort.SessionOptions) error) (session, error) {
	defer g.enter(pixelsAtOnce)()
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	if err := configure(options); err != nil {
		return nil, err
	}
	loaded, err := ort.NewDynamicAdvancedSessionWithONNXData(m.content, m.inputs, m.outputs, options)
	if err != nil {
		return nil, err
	}
	return ortSession{loaded, m, g}, nil
}

func (s ortSession) run(inputs []tensor) ([]tensor, error) {
	defer s.gate.enter(int64(len(inputs[0].data) / s.model.layout.channels))()
	in, out := make([]ort.Value, len(inputs)), make([]ort.Value, len(s.model.outputs))
	defer destroy(in)
	defer destroy(out)
	for i, input := range inputs {
		value, err := ort.NewTensor(input.shape, input.data)
		if err != nil {
			return nil, err
		}
		in[i] = value
	}
	if err := s.session.Run(in, out); err != nil {
		return nil, err
	}
	outputs := make([]tensor, len(out))
	for i, value := range out {
		output, ok := value.(*ort.Tensor[float32])
		if !ok {
			return nil, errors.New("its output is not an image")
		}
		outputs[i] = tensor{output.GetShape(), output.GetData()} // the binding has copied it to Go's memory
	}
	return outputs, nil
}

func destroy(values []ort.Value) {
	for _, value := range values {
		if value != nil {
			_ = value.Destroy()
		}
	}
}

func (s ortSession) close() error {
	defer s.gate.enter(pixelsAtOnce)()
	return s.session.Destroy()
}
