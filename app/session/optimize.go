package session

import (
	"context"
	"fmt"

	"sonolens/app/models"
	"sonolens/app/trust"
)

// OptimizeModel rewrites the translator for speed, with the open study's scans. If the result is faster,
// it joins the user's models, and kept is called with its path.
func (s *Session) OptimizeModel(kept func(path string)) {
	if s.loader == nil {
		s.Say("Open some scans first: they are needed to check the faster model")
		return
	}
	job := models.Optimization{Model: s.model.options, Study: s.Study()}
	var entry models.Entry
	s.runTask("Optimising the model", func(ctx context.Context, progress progressFunc) (string, []error) {
		job.Progress = progress
		made, result, err := job.Keep(ctx)
		if reverse := trust.ReverseOf(job.Model.Model); err == nil && made.Path != "" && reverse != "" {
			err = models.KeepReverse(made, reverse)
		}
		if err != nil {
			return "", []error{err}
		}
		if entry = made; entry.Path == "" {
			return result.String(), nil
		}
		return fmt.Sprintf("%s is %.1f times as fast, at %.0f dB or better. Its card has more.", entry.Name, result.Speedup, result.WorstPSNR), nil
	}, func() {
		if entry.Path != "" && s.model.options == job.Model {
			kept(entry.Path)
		}
	})
}
