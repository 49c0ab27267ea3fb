package evaluate

import (
	"context"
	"image"

	"sonolens/app/outline"
	"sonolens/segmenter/mask"
	"sonolens/segmenter/metrics"
)

// mostCorrections limits Protocol.Corrections.
const mostCorrections = 20

// corrected plays a user who clicks each lesion, and then each time the deepest point of the largest error left.
// The request is for the scan at its own size; the masks are at the working size.
func (s *sample) corrected(ctx context.Context, request outline.Request, corrections int) (parts, error) {
	all := s.nothing()
	for i, lesion := range s.lesions {
		request.Prompt.Positive, request.Prompt.Negative = []image.Point{s.own(s.clicks[i])}, nil
		var found *mask.Mask
		for made := 0; ; made++ {
			outlined, err := outline.Assistant.Outline(ctx, request)
			if err != nil {
				return nil, err
			}
			if found = s.working(outlined.Mask); made == corrections {
				break
			}
			click, positive, wrong := s.worstError(lesion, found)
			if !wrong || !request.Input.Contains(click) {
				break
			}
			if positive {
				request.Prompt.Positive = append(request.Prompt.Positive, click)
			} else {
				request.Prompt.Negative = append(request.Prompt.Negative, click)
			}
		}
		all[s.owners[i]].Union(found)
	}
	return all, nil
}

// worstError returns the file's pixel deepest in the largest piece that is missed, which is positive, or added.
func (s *sample) worstError(lesion, found *mask.Mask) (click image.Point, positive, wrong bool) {
	missed := s.in.MaskInFrame(lesion.Clone().Subtract(found).Crop(s.in.Area)).Largest()
	worst := found.Clone().Subtract(lesion).Largest()
	if positive = missed.Area() >= worst.Area(); positive {
		worst = missed
	}
	click, wrong = metrics.DeepestPoint(worst)
	return s.own(click), positive, wrong
}
