package app

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"sonolens/app/edit"
	"sonolens/app/study"
	"sonolens/viewer/scan"
)

// maxWorkers bounds the frames that a batch holds in memory at once.
const maxWorkers = 8

// ForEach calls work for 0 to count−1 on every core, and returns the failures in order.
// One failure does not stop the rest, and a DICOM file without a picture is none.
// If ctx ends first, its error is the only one. progress may be nil.
func ForEach(ctx context.Context, count int, progress func(done, total int), work func(i int) error) []error {
	problems := make([]error, count)
	var next, done atomic.Int64
	var workers sync.WaitGroup
	// One more than the cores, so that one can wait for the disk.
	for range min(runtime.GOMAXPROCS(0)+1, maxWorkers, count) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				problems[i] = work(i)
				if finished := int(done.Add(1)); progress != nil {
					progress(finished, count)
				}
			}
		})
	}
	workers.Wait()
	if err := ctx.Err(); err != nil {
		return []error{err}
	}
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil || count > 1 && errors.Is(err, scan.ErrNoImage) })
}

// VisitCase opens a case's file and annotations for a job over a whole study. Unsound annotations are an error.
func VisitCase(library *edit.Library, c study.Case, use func(*Source, *edit.Document) error) error {
	source, err := OpenSource(c)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	return library.Visit(c, source.Size, func(doc *edit.Document) error {
		if doc.Problem != nil {
			return doc.Problem
		}
		return use(source, doc)
	})
}
