package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"sonolens/app/batch"
	"sonolens/app/report"
)

// Tuning is a sweep's best cell, judged on cases that the sweep has not seen.
type Tuning struct {
	Tuned *Result  `json:"held_out"`
	Gain  *Pairing `json:"gain"` // of the best cell over the settings that the sweep started from
}

// Tune sweeps the protocol's split, and then evaluates the best cell and the starting settings on plan.ReportOn.
func (j Job) Tune(ctx context.Context, plan Plan, watch func(*Sweep)) (*Sweep, error) {
	plan.ReportOn = strings.ToLower(plan.ReportOn)
	j.Protocol.Split = cmp.Or(strings.ToLower(j.Protocol.Split), j.Study.TuningSplit(plan.ReportOn))
	plan.ReportOn = cmp.Or(plan.ReportOn, j.Study.ReportingSplit(j.Protocol.Split))
	heldOut := j
	heldOut.Protocol.Split, heldOut.Journal, heldOut.Cache = plan.ReportOn, batch.Journal{}, cmp.Or(j.Cache, &Cache{})
	if _, err := heldOut.Protocol.resolved(j.Study); err != nil {
		return nil, err
	}
	if err := j.Study.CheckTuning(j.Protocol.Split, plan.ReportOn); err != nil {
		return nil, err
	}
	sweep, err := j.Sweep(ctx, plan, watch)
	if err != nil {
		return nil, err
	}
	if sweep.Best() < 0 {
		return nil, errors.New("no case has a score to tune by. " + sweep.Census())
	}
	heldOut.Protocol.Methods = sweep.Protocol.Methods
	before, err := heldOut.Run(ctx)
	if err != nil {
		return nil, err
	}
	heldOut.Protocol.Params = sweep.Params(sweep.Best())
	tuned, err := heldOut.Run(ctx)
	if err != nil {
		return nil, err
	}
	method := sweep.Protocol.Methods[0]
	sweep.Tuning = &Tuning{tuned, Pair(Side{"Tuned", method, tuned}, Side{"Untuned", method, before}, Traced, plan.Metric)}
	return sweep, nil
}

func (t *Tuning) String() string {
	mean := func(side Side) string {
		return report.Interval(class{cases: side.Result.With(Scored)}.estimate(Traced, side.Method, t.Gain.Metric), "%.3f")
	}
	return fmt.Sprintf("On the held-out split %s, mean %s is %s tuned and %s untuned. %s",
		t.Tuned.Protocol.Split, t.Gain.Metric.Title(), mean(t.Gain.First), mean(t.Gain.Second), t.Gain)
}
