// Package batch runs a job over many cases: on every core, and in shards on several machines.
package batch

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// maxLanes bounds the frames that a batch holds in memory at once.
const maxLanes = 8

// Lanes is how many cases are worked on at once: one more than the cores, so that one can wait for the disk.
func Lanes() int { return min(runtime.GOMAXPROCS(0)+1, maxLanes) }

// ForEach calls work for 0 to count−1 on every core, and returns the failures in order.
// One failure does not stop the rest, and a DICOM file without a picture is none.
// If ctx ends first, its error is the only one. progress may be nil.
func ForEach(ctx context.Context, count int, progress func(done, total int), work func(i int) error) []error {
	problems := make([]error, count)
	var done atomic.Int64
	var workers errgroup.Group
	workers.SetLimit(Lanes())
	for i := 0; i < count && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if problems[i] = work(i); progress != nil {
				progress(int(done.Add(1)), count)
			}
			return nil
		})
	}
	_ = workers.Wait() // ctx and problems have the errors
	if err := ctx.Err(); err != nil {
		return []error{err}
	}
	return slices.DeleteFunc(problems, func(err error) bool { return !isFailure(err, count) })
}
