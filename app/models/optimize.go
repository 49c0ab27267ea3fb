package models

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"sonolens/app/output"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/inference/optimize"
)

// Optimization asks for a faster version of a translator.
type Optimization struct {
	Model     inference.Options
	Precision inference.Precision // empty for the fastest
	Study     *study.Study
	Progress  func(done, total int) // may be nil
}

func (o Optimization) run(ctx context.Context) (optimize.Result, error) {
	calibration, check, err := sample(ctx, o.Study)
	if err != nil {
		return optimize.Result{}, err
	}
	return optimize.Run(ctx, optimize.Request{Model: o.Model, Precision: o.Precision, Calibration: calibration, Check: check, Progress: o.Progress})
}

// Write saves the result at path. If it is refused, nothing is written.
func (o Optimization) Write(ctx context.Context, path string) (optimize.Result, error) {
	if !strings.EqualFold(filepath.Ext(path), extension) {
		return optimize.Result{}, fmt.Errorf("%s: the name must end in %s", path, extension)
	}
	if err := output.Check(path, output.Result, o.Model.Model); err != nil {
		return optimize.Result{}, err
	}
	result, err := o.run(ctx)
	if err != nil {
		return result, err
	}
	return result, output.File(path, output.Result, output.Bytes(result.Content))
}

// Keep puts the result among the user's models, if it is faster. Otherwise the entry is zero.
func (o Optimization) Keep(ctx context.Context) (Entry, optimize.Result, error) {
	result, err := o.run(ctx)
	if err != nil || !result.Faster() {
		return Entry{}, result, err
	}
	original := cmp.Or(o.Model.Model, inference.DefaultModel)
	name := strings.TrimSuffix(filepath.Base(original), extension)
	card, _ := Card(original) // a foreign network may have none
	card = fmt.Sprintf("# %s, optimised\n\n%s\n**For research, not diagnosis.**\n\n%s", name, result, card)
	entry, err := keep(inference.Translates, result.Content, name+" fast", card)
	return entry, result, err
}
