package evaluate

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"

	"sonolens/app"
	"sonolens/app/study"
	"sonolens/inference"
	"sonolens/viewer/frame"
)

// Translator is the part of *inference.Translator that an evaluation uses. Goroutines share it.
type Translator interface {
	Translate(*frame.Frame) (*frame.Frame, error)
	Model() inference.Model
}

// Job is one evaluation to run.
type Job struct {
	Study    *study.Study
	Protocol Protocol
	// Translator is called once. If it is nil or fails, the controls run alone and the Result says why.
	Translator func(context.Context) (Translator, error)
	// Progress, if set, is called from any goroutine, one call at a time.
	Progress func(done, total int)
}

// Validate returns the error, if any, with which Run would refuse the job.
func (j Job) Validate() error {
	_, err := j.Protocol.resolved(j.Study)
	return err
}

// Run scores every case of the job's split. A case that cannot be scored is recorded
// as such; only a bad protocol or a cancelled context is an error.
func (j Job) Run(ctx context.Context) (*Result, error) {
	protocol, err := j.Protocol.resolved(j.Study)
	if err != nil {
		return nil, err
	}
	result := newResult(j.Study, protocol)
	translator, err := j.openTranslator(ctx)
	if err != nil {
		result.TranslatorErr = err
	} else {
		result.Model = new(translator.Model())
	}

	advance := j.counter(len(result.Cases))
	scorer := scorer{protocol: protocol, translator: translator, root: j.Study.Root}
	problems := app.ForEach(ctx, len(result.Cases), nil, func(i int) error {
		scorer.score(ctx, &result.Cases[i])
		advance()
		return nil
	})
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return result, nil
}

// openTranslator tries the network once, so that one that loads but cannot run does not fail every case.
func (j Job) openTranslator(ctx context.Context) (Translator, error) {
	if j.Translator == nil {
		return nil, errors.New("no model was given")
	}
	translator, err := j.Translator(ctx)
	if err != nil {
		return nil, err
	}
	size := j.Protocol.workingSize(image.Pt(256, 256))
	if _, err := translator.Translate(frame.New(image.NewGray(image.Rectangle{Max: size}))); err != nil {
		return nil, fmt.Errorf("trial run: %w", err)
	}
	return translator, nil
}

// counter reports that nothing is done yet, and returns a function that reports one case more.
func (j Job) counter(total int) func() {
	if j.Progress == nil {
		return func() {}
	}
	var counting sync.Mutex
	done := 0
	j.Progress(done, total)
	return func() {
		counting.Lock()
		defer counting.Unlock()
		done++
		j.Progress(done, total)
	}
}
