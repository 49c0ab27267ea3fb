package background_test

import (
	"context"
	"slices"
	"testing"

	"sonolens/app/apptest"
	"sonolens/app/background"
)

func start(t *testing.T) (*background.Workers, apptest.Loop) {
	loop := apptest.NewLoop()
	workers := background.New(loop.Post)
	t.Cleanup(workers.Close)
	return workers, loop
}

func TestOnlyTheNewestRequestIsApplied(t *testing.T) {
	workers, loop := start(t)
	job := workers.NewJob()
	var ran, applied []int
	for i := range 5 {
		job.Start(func(context.Context) func() {
			ran = append(ran, i)
			return func() { applied = append(applied, i) }
		})
	}
	loop.Until(t, workers.Idle)
	if !slices.Equal(ran, []int{0, 4}) || !slices.Equal(applied, []int{4}) {
		t.Errorf("it ran %v and applied %v", ran, applied)
	}
}

func TestAStoppedTaskIsHeardOutAndADroppedOneIsNot(t *testing.T) {
	workers, loop := start(t)
	task := workers.NewTask(func() {})
	for _, c := range []struct {
		end  func()
		want []string
	}{{task.Stop, []string{"saved", "ended"}}, {task.Drop, nil}, {workers.Close, nil}} {
		var heard []string
		task.Start("Starting", func(ctx context.Context, r *background.Reporter) func() {
			r.Counter("%d of %d")(1, 4)
			<-ctx.Done()
			r.Post(func() { heard = append(heard, "saved") })
			return func() { heard = append(heard, "ended") }
		})
		loop.Until(t, func() bool { return task.Progress() == background.Progress{Text: "1 of 4", Share: 0.25} })
		c.end()
		loop.Until(t, workers.Idle)
		if !slices.Equal(heard, c.want) {
			t.Errorf("heard %v, want %v", heard, c.want)
		}
	}
}
