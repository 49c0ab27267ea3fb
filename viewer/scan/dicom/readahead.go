package dicom

import (
	"context"
	"os"
	"runtime"
	"slices"
	"sync"
)

const (
	maxBatchFrames = 16
	maxBatchBytes  = 24 << 20
	maxBatchesRun  = 4
)

// readAhead hides the start of a child process: while frames are asked for in order, it decodes
// the following ones in batches, several at once. Any other frame is decoded alone.
type readAhead struct {
	decode      func(ctx context.Context, first, end int) ([]samples, error)
	frames      int
	batchFrames int
	running     sync.WaitGroup

	mutex    sync.Mutex
	batches  []*batch // consecutive
	previous int      // the frame asked for last
	life     context.Context
	stop     context.CancelFunc
}

type batch struct {
	first, end int
	done       chan struct{}
	cancel     context.CancelFunc
	samples    []samples
	err        error
}

func newReadAhead(l layout, decode func(ctx context.Context, first, end int) ([]samples, error)) *readAhead {
	r := &readAhead{
		decode: decode, frames: l.frames, previous: -maxBatchFrames,
		batchFrames: min(max(maxBatchBytes/l.frameLength(), 1), maxBatchFrames),
	}
	r.life, r.stop = context.WithCancel(context.Background())
	return r
}

func (r *readAhead) frame(i int) (samples, error) {
	ahead, err := r.plan(i)
	if err != nil {
		return samples{}, err
	}
	defer r.running.Done()
	if ahead != nil {
		// A batch fails if it was dropped or if any frame in it is damaged, which need not be this one.
		if <-ahead.done; ahead.err == nil {
			s := ahead.samples[i-ahead.first]
			s.bytes = append(scratch(len(s.bytes))[:0], s.bytes...)
			return s, nil
		}
	}
	decoded, err := r.decode(r.life, i, i+1)
	if err != nil {
		return samples{}, err
	}
	return decoded[0], nil
}

// plan starts and drops batches, and returns the one that holds frame i, if any. It counts the caller as running.
func (r *readAhead) plan(i int) (*batch, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.life.Err() != nil {
		return nil, os.ErrClosed
	}
	r.running.Add(1)
	const maxStep = 3 // a player may drop frames
	inOrder := i > r.previous && i <= r.previous+maxStep
	r.previous = i
	at := slices.IndexFunc(r.batches, func(b *batch) bool { return b.first <= i && i < b.end })
	if at < 0 {
		if !inOrder {
			return nil, nil
		}
		r.drop(len(r.batches))
		r.start(i, min(4, r.batchFrames))
	} else {
		r.drop(at)
	}
	for len(r.batches) <= min(runtime.GOMAXPROCS(0), maxBatchesRun) {
		last := r.batches[len(r.batches)-1]
		if last.end == r.frames {
			break
		}
		r.start(last.end, min(2*(last.end-last.first), r.batchFrames))
	}
	return r.batches[0], nil
}

func (r *readAhead) start(first, count int) {
	ctx, cancel := context.WithCancel(r.life)
	b := &batch{first: first, end: min(first+count, r.frames), done: make(chan struct{}), cancel: cancel}
	r.batches = append(r.batches, b)
	r.running.Go(func() {
		defer close(b.done)
		b.samples, b.err = r.decode(ctx, b.first, b.end)
	})
}

func (r *readAhead) drop(count int) {
	for _, b := range r.batches[:count] {
		b.cancel()
	}
	r.batches = slices.Delete(r.batches, 0, count)
}

// close returns when the child processes have ended and their files are gone.
func (r *readAhead) close() error {
	r.mutex.Lock()
	r.stop()
	r.drop(len(r.batches))
	r.mutex.Unlock()
	r.running.Wait()
	return nil
}
