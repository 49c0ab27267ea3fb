package batch

import (
	"context"
	"errors"

	"sonolens/viewer/scan"
)

// Work is ForEach for a job that can be split into shards. T is its result for a case, and must survive JSON.
type Work[T any] struct {
	Cases
	Do func(i int) (T, error)
	// Intact, unless it is nil, reports whether what a shard wrote for a case is still there.
	Intact func(i int, result T) bool
	// Redact takes the patient out of a failure, before that is written to the journal.
	Redact func(i int, message string) string
	// Finish, unless it is nil, completes the output from every case's result. A shard does not call it.
	Finish func(results []T) error
}

// attempt is a Work's outcome for one case.
type attempt[T any] struct {
	Result  T      `json:"result"`
	Failure string `json:"failure,omitempty"`
	err     error  // in the process that made the attempt
}

// Run returns the cases' results, which are zero outside the shard, and their failures in order.
// The error is for the run as a whole, and is ErrShardDone for a shard that has been through its cases.
func (w Work[T]) Run(ctx context.Context) (results []T, failures []error, err error) {
	attempts := make([]attempt[T], len(w.Names))
	pass := &Pass[attempt[T]]{
		Cases:   w.Cases,
		Compute: w.attempt,
		Failed:  func(a attempt[T]) bool { return a.Failure != "" },
		Intact:  func(i int, a attempt[T]) bool { return w.Intact == nil || w.Intact(i, a.Result) },
		Take:    func(i int, a attempt[T], _ bool) { attempts[i] = a },
	}
	if !w.Journal.IsSharded() {
		pass.Journal = Journal{} // a whole run has nobody to tell
	}
	err = pass.Run(ctx)
	for _, a := range attempts {
		if results = append(results, a.Result); a.err != nil {
			failures = append(failures, a.err)
		} else if a.Failure != "" {
			failures = append(failures, errors.New(a.Failure))
		}
	}
	if err != nil {
		return results, failures, err
	}
	if w.Finish != nil {
		if err := w.Finish(results); err != nil {
			failures = append(failures, err)
		}
	}
	if !w.Journal.Merge || len(failures) == 0 { // else one shard can be run again, and the merge after it
		w.Journal.Clear(w.Recipe)
	}
	return results, failures, nil
}

func (w Work[T]) attempt(i int) attempt[T] {
	result, err := w.Do(i)
	if !isFailure(err, len(w.Names)) {
		return attempt[T]{Result: result}
	}
	return attempt[T]{result, w.Redact(i, err.Error()), err}
}

// isFailure passes over a DICOM file without a picture, unless it is the only case.
func isFailure(err error, cases int) bool {
	return err != nil && (cases == 1 || !errors.Is(err, scan.ErrNoImage))
}
