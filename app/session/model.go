package session

import (
	"context"
	"io"

	"sonolens/inference"
)

// model is a network that may still be loading.
type model[T io.Closer] struct {
	options inference.Options
	loaded  chan struct{}
	network T
	err     error
	ready   bool // loaded, as the session's goroutine knows it
}

type (
	translatorModel = model[*inference.Translator]
	assistantModel  = model[*inference.Assistant]
)

func loadModel[T io.Closer](s *Session, options inference.Options, open func(inference.Options) (T, error)) *model[T] {
	m := &model[T]{options: options, loaded: make(chan struct{})}
	s.workers.Go(func(context.Context) func() {
		m.network, m.err = open(options)
		close(m.loaded)
		return func() { s.update(func() { m.ready = true }) }
	})
	return m
}

func (m *model[T]) wait(ctx context.Context) (network T, err error) {
	select {
	case <-m.loaded:
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return network, err
	}
	return m.network, m.err
}

// Close waits for the network to load, and for its run in progress. m may be nil.
func (m *model[T]) Close() error {
	if m == nil {
		return nil
	}
	if <-m.loaded; m.err != nil {
		return nil //nolint:nilerr // there is nothing to close
	}
	return m.network.Close()
}
