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
	s.workers.spawn(s.workers.ctx, func(context.Context) func() {
		m.network, m.err = open(options)
		close(m.loaded)
		return func() {
			m.ready = true
			s.notify(ControlsChanged | StatusChanged)
		}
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

func (m *model[T]) close() {
	if <-m.loaded; m.err == nil {
		_ = m.network.Close() // nothing more can be done with it
	}
}

// retire closes a model in the background, since that waits for its run in progress.
func (s *Session) retire(closeModel func()) {
	s.workers.spawn(s.workers.ctx, func(context.Context) func() {
		closeModel()
		return nil
	})
}
