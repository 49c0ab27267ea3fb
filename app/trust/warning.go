package trust

import (
	"context"
	"strings"

	"sonolens/app/pipeline"
)

// Warning assesses a translation, for pipeline.View.
func (j Judge) Warning(ctx context.Context, in *pipeline.Input, translation *pipeline.Translation) (string, error) {
	assessment, err := j.Assess(ctx, in, translation)
	return assessment.Warning(), err
}

// Warning is what the reader is told, on the translation and in exports of it. It is "" unless a, which may be nil, is flagged.
func (a *Assessment) Warning() string {
	if a == nil || !a.Flagged() {
		return ""
	}
	return "Check the translation against the scan: " + strings.Join(a.Reasons, "; ") + "."
}
