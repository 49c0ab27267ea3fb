package evaluate

import (
	"context"

	"sonolens/app/outline"
	"sonolens/app/pipeline"
	"sonolens/segmenter/mask"
)

// Outline makes again the mask that a method was scored on in a case, in the whole frame's pixels. It is nil if there was none.
// A run keeps only the scores, so this takes its networks, which must still be open.
func (r *Result) Outline(ctx context.Context, c *Case, method outline.MethodName) (*mask.Mask, error) {
	if r.openJob == nil || c.Status != Scored {
		return nil, nil
	}
	scored := entry{&r.openJob.Study.Cases[c.Index], c.Index}
	s, err := loadSample(*scored.Case, r.Protocol)
	if err != nil {
		return nil, err
	}
	found, err := r.openJob.maskBy(ctx, method, scored, s)
	if found == nil {
		return nil, err
	}
	source, err := pipeline.OpenSource(*scored.Case)
	if err != nil {
		return nil, err
	}
	return s.whole(found, source.Size), source.Close()
}
