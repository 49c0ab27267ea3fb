package evaluate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"sonolens/app/batch"
	"sonolens/app/outline"
	"sonolens/segmenter"
)

// diskStudy has lesions of many sizes, each traced a little too small.
func diskStudy(t testing.TB, count int) string {
	t.Helper()
	root := t.TempDir()
	for i := range count {
		name, radius := fmt.Sprint("case", i), float64(12+i%20)
		writeCase(t, root, name, disk(40+i%7, 50, radius))
		writePNG(t, filepath.Join(root, name+"_mask.png"), disk(40+i%7, 50, radius-float64(i%4)).Gray())
	}
	return root
}

// interrupted returns a context that ends once the job has done some cases.
func interrupted(t *testing.T, job *Job, after int) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	job.Progress = func(done, _ int) {
		if done == after {
			cancel()
		}
	}
	return ctx
}

func TestAnInterruptedRunGoesOnWhereItStopped(t *testing.T) {
	root := diskStudy(t, 24)
	job := newJob(t, root)
	job.Journal.Folder = filepath.Join(t.TempDir(), "progress")
	if result, err := job.Run(interrupted(t, &job, 10)); result != nil || !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	// The last line is cut short, as by a crash, and a mask is traced again.
	path := must(filepath.Glob(filepath.Join(job.Journal.Folder, "*")))[0]
	if err := os.Truncate(path, must(os.Stat(path)).Size()-9); err != nil {
		t.Fatal(err)
	}
	writePNG(t, filepath.Join(root, "case0_mask.png"), disk(40, 50, 3).Gray())

	calls := counted(&job)
	job.Progress = nil
	resumed := run(t, job)
	if n := calls.Load() - 1; n < 7 || n > 16 {
		t.Errorf("%d of 24 cases were done again", n)
	}
	if resumed.Record().Digest != run(t, newJob(t, root)).Record().Digest {
		t.Error("the resumed run differs from a whole one")
	}
	job.Protocol.Params.Alpha++
	calls.Store(0)
	other := run(t, job)
	if calls.Load()-1 != 24 {
		t.Error("a run with other settings took cases from the journal")
	}
	resumed.ClearJournal()
	other.ClearJournal()
	if _, err := os.Stat(job.Journal.Folder); err == nil {
		t.Error("the journal is left")
	}
}

func TestShardsAddUpToTheWhole(t *testing.T) {
	job := newJob(t, mixedStudy(t))
	plan := Plan{Axes: []Axis{must(ParseAxis("balloon=-1,1"))}, Metric: HD95Pixels}
	whole, wholeSweep := run(t, job), must(job.Sweep(t.Context(), plan, nil))
	folder := t.TempDir()
	for index := 3; index >= 1; index-- {
		job.Journal = batch.Journal{Folder: folder, Merge: true}
		_, err := job.Run(t.Context())
		wantError(t, err, "are in no shard")
		job.Journal = batch.Journal{Folder: folder, Shard: batch.Shard{Index: index, Count: 3}}
		_, err = job.Run(t.Context())
		if _, sweepErr := job.Sweep(t.Context(), plan, nil); !errors.Is(err, batch.ErrShardDone) || !errors.Is(sweepErr, batch.ErrShardDone) {
			t.Fatal(err, sweepErr)
		}
	}
	job.Journal = batch.Journal{Folder: folder, Merge: true}
	calls := counted(&job)
	if merged := run(t, job); merged.Record().Digest != whole.Record().Digest || merged.String() != whole.String() {
		t.Errorf("merged:\n%s\nwhole:\n%s", merged, whole)
	}
	if merged := must(job.Sweep(t.Context(), plan, nil)); merged.Record().Digest != wholeSweep.Record().Digest || merged.String() != wholeSweep.String() {
		t.Errorf("merged:\n%s\nwhole:\n%s", merged, wholeSweep)
	}
	if calls.Load() != 2 {
		t.Errorf("merging translated %d pictures beside its two trials", calls.Load()-2)
	}
}

func TestACacheSparesTranslationsAndChangesNoScore(t *testing.T) {
	root := diskStudy(t, 5)
	job := newJob(t, root)
	job.Cache = &Cache{}
	calls := counted(&job)
	for _, step := range []struct {
		change       func()
		translations int64
	}{
		{func() {}, 1 + 5},
		{func() { job.Protocol.Params = job.Protocol.Params.With(segmenter.Sigma, 4) }, 0},
		{func() { job.Protocol.Methods = []outline.MethodName{outline.Scan} }, 0},
		{func() { job.Protocol.Methods, job.Protocol.Params.Alpha = []outline.MethodName{outline.Translation}, 9 }, 0},
		{func() { writeCase(t, root, "case2", disk(20, 20, 9)) }, 1},
		{func() { job.Protocol.TranslationChannel = "red" }, 5},
		{func() { job.Protocol.Size = 48 }, 5},
	} {
		step.change()
		cached, plain := run(t, job), newJob(t, root)
		plain.Protocol = job.Protocol
		if got := calls.Swap(0); got != step.translations || cached.Record().Digest != run(t, plain).Record().Digest {
			t.Errorf("%s: %d translations, want %d and the same scores", job.Protocol, got, step.translations)
		}
	}
}
