package session

import (
	"context"
	"image"
	"slices"

	"github.com/disintegration/imaging"

	"sonolens/app/background"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

const (
	thumbnailSide  = 96
	keptThumbnails = 600
	// wantedThumbnails is a little over a tall window's rows; older requests have scrolled away.
	wantedThumbnails = 64
)

type thumbnailState struct {
	thumbnailing *background.Job
	thumbnails   *cache[int, *image.RGBA]
	wanted       []int
}

func (s *Session) resetThumbnails() {
	s.thumbnailing.Drop()
	s.thumbnails, s.wanted = newCache[int](keptThumbnails, func(*image.RGBA) int { return 1 }, nil), nil
}

// Thumbnail returns a small picture of a case, or nil while it is being made or if the file is unreadable.
func (s *Session) Thumbnail(caseIndex int) *image.RGBA {
	if thumbnail, ready := s.thumbnails.peek(caseIndex); ready {
		return thumbnail
	}
	if !slices.Contains(s.wanted, caseIndex) {
		s.wanted = append(s.wanted[max(len(s.wanted)+1-wantedThumbnails, 0):], caseIndex)
	}
	if !s.thumbnailing.Awaited() {
		s.makeThumbnails()
	}
	return nil
}

// makeThumbnails works in small batches, so that the list is not redrawn for each one.
func (s *Session) makeThumbnails() {
	const batchSize = 4
	batch := slices.Clone(s.wanted[:min(batchSize, len(s.wanted))])
	thumbnails, cases := s.thumbnails, s.Study().Cases
	s.thumbnailing.Start(func(context.Context) func() {
		for _, index := range batch {
			_, _ = thumbnails.get(index, func() (*image.RGBA, error) { return thumbnailOf(cases[index].Path), nil })
		}
		return func() {
			s.wanted = slices.DeleteFunc(s.wanted, func(index int) bool { return slices.Contains(batch, index) })
			if len(s.wanted) > 0 {
				s.makeThumbnails()
			}
			s.notify(ListChanged)
		}
	})
}

func thumbnailOf(path string) *image.RGBA {
	f, err := scan.ReadFrame(path, 0)
	if err != nil {
		return nil // opening the case shows the error
	}
	return frame.New(imaging.Fit(f.EightBit(), thumbnailSide, thumbnailSide, imaging.Box)).RGBA()
}
