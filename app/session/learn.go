package session

import (
	"context"
	"fmt"

	"sonolens/app/edit"
	"sonolens/app/pipeline"
	"sonolens/app/training"
	"sonolens/inference"
)

// Learn trains the assistant further on the finished cases, while the user works on. If that gains, it pre-labels
// the rest again, lists the least certain first, and calls kept with the new model's path.
func (s *Session) Learn(threads int, kept func(path string)) {
	if s.loader == nil {
		return
	}
	library := s.loader.library
	tuning := training.Tuning{Library: library, Assistant: s.assistant.options, Steps: training.TuningSteps, Threads: threads}
	var gain training.Gain
	s.runTask("Learning from your finished cases", func(ctx context.Context, progress progressFunc) (_ string, problems []error) {
		tuning.Progress, tuning.Warn = progress, func(message string) { s.workers.Post(func() { s.Say("%s", message) }) }
		var err error
		if gain, err = tuning.Run(ctx); err != nil {
			return "", []error{err}
		} else if gain.Kept.Path == "" {
			return gain.String(), nil
		}
		assistant, err := inference.OpenAssistant(inference.Options{Model: gain.Kept.Path, Device: tuning.Assistant.Device})
		if err != nil {
			return "", []error{err}
		}
		defer func() { _ = assistant.Close() }()
		count, problems := pipeline.Prelabel(ctx, library, assistant, pipeline.Prelabelling{Replace: true}, s.relister(library), progress)
		return fmt.Sprintf("%s Cases pre-labelled by %s: %d.", gain, gain.Kept.Name, count), problems
	}, func() {
		if gain.Kept.Path != "" && s.loader.library == library {
			kept(gain.Kept.Path)
			s.SetFilter(edit.LeastCertain())
		}
	})
}
