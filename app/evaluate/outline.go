package evaluate

import (
	"context"
	"slices"

	"sonolens/app/outline"
	"sonolens/segmenter/mask"
)

// Outline makes again the mask that a method was scored on in a case's Frame, in the whole frame's pixels. It is nil if there was none.
// A run keeps only the scores, so this takes its networks, which must still be open.
func (r *Result) Outline(ctx context.Context, c *Case, method outline.MethodName) (*mask.Mask, error) {
	if r.openJob == nil || c.Status != Scored {
		return nil, nil
	}
	scored := entry{Case: &r.openJob.Study.Cases[c.Index], index: c.Index}
	s, err := r.openJob.keySample(scored)
	if err != nil || s.status != Scored {
		return nil, err
	}
	found, err := r.openJob.maskBy(ctx, method, scored, s)
	if found == nil || err != nil {
		return nil, err
	}
	if i := slices.Index(r.Labels(), r.label); i >= 0 {
		found = found[i : i+1]
	}
	return s.whole(found.union(), s.size), nil
}
