package annotation

import (
	"errors"
	"maps"
	"sync"
	"time"
)

const (
	saveDelay  = 200 * time.Millisecond // gathers a burst of edits into one write
	retryDelay = 2 * time.Second
)

// SaveStatus is a Saver's news.
type SaveStatus struct {
	Unsaved int // files still to write
	Receipt Receipt
	Err     error
}

// Saver writes in the background, and tries again until a write succeeds.
type Saver struct {
	report func(SaveStatus)

	writing sync.Mutex
	queuing sync.Mutex
	queue   map[string]*func() (Receipt, error)
	timer   *time.Timer
	closed  bool
}

// NewSaver returns a saver that calls report, from any goroutine, after each round of writes.
func NewSaver(report func(SaveStatus)) *Saver {
	return &Saver{report: report, queue: map[string]*func() (Receipt, error){}}
}

// Queue has write called soon, in place of any write waiting under the same key.
func (s *Saver) Queue(key string, write func() (Receipt, error)) {
	s.queuing.Lock()
	defer s.queuing.Unlock()
	s.queue[key] = &write
	s.schedule(saveDelay)
}

func (s *Saver) schedule(delay time.Duration) {
	if s.timer == nil && !s.closed {
		s.timer = time.AfterFunc(delay, func() { _ = s.Flush() }) // Flush reports its error
	}
}

// Unsaved counts the files that are not on the disk yet.
func (s *Saver) Unsaved() int {
	s.queuing.Lock()
	defer s.queuing.Unlock()
	return len(s.queue)
}

// Flush writes everything that is waiting, and returns what could not be written.
func (s *Saver) Flush() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.queuing.Lock()
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
	round := maps.Clone(s.queue)
	s.queuing.Unlock()
	if len(round) == 0 {
		return nil
	}

	var status SaveStatus
	for key, write := range round {
		receipt, err := (*write)()
		if err != nil {
			status.Err = errors.Join(status.Err, err)
			continue
		}
		if receipt.Path != "" && status.Receipt.Notice == "" {
			status.Receipt = receipt
		}
		s.queuing.Lock()
		if s.queue[key] == write {
			delete(s.queue, key)
		}
		s.queuing.Unlock()
	}
	s.queuing.Lock()
	if status.Unsaved = len(s.queue); status.Err != nil {
		s.schedule(retryDelay)
	}
	s.queuing.Unlock()
	s.report(status)
	return status.Err
}

// Close makes a last attempt to write what is waiting.
func (s *Saver) Close() error {
	s.queuing.Lock()
	s.closed = true
	s.queuing.Unlock()
	return s.Flush()
}
