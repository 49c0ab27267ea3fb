package scan

import (
	"errors"
	"image"
	"math"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

const (
	maxLabel = 63
	// A picture with more levels than this has soft edges or compression noise, unless its levels are labels.
	maxCrispLevels = 16
)

// ReadMask reads the first frame of a file as a mask.
func ReadMask(path string) (*mask.Mask, error) { return ReadMaskFrame(path, 0) }

// ReadMaskFrame reads frame i as a mask: every label or colour that is brighter than the background.
// Soft edges are cut at half height, and a picture that is mostly mid-greys is refused.
func ReadMaskFrame(path string, i int) (*mask.Mask, error) {
	s, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	f, err := s.Frame(i)
	if err != nil {
		return nil, err
	}
	return s.maskOf(f, i)
}

func (s *Scan) maskOf(f *frame.Frame, i int) (m *mask.Mask, err error) {
	levels := maskLevels(f, s.Format == "JPEG")
	if slices.Max(levels) == 0 && s.source.Alpha != nil {
		// Black paint on a clear sheet shows only in the alpha channel.
		if f, err = s.source.Alpha(i); err != nil {
			return nil, named(s.path, err)
		}
		if alpha := maskLevels(f, false); 2*countZeros(alpha) > len(alpha) {
			levels = alpha
		}
	}
	background, err := s.backgroundLevel(levels)
	if err != nil {
		return nil, named(s.path, err)
	}
	return mask.FromFunc(s.Size.X, s.Size.Y, func(x, y int) bool { return levels[y*s.Size.X+x] > background }), nil
}

func (s *Scan) isLossy() bool { return s.Loss.Lossy }

func countZeros(levels []uint16) int {
	count := 0
	for _, level := range levels {
		if level == 0 {
			count++
		}
	}
	return count
}

// maskLevels gives one number a pixel that is 0 only for black.
func maskLevels(f *frame.Frame, lossy bool) []uint16 {
	levels := make([]uint16, f.Size().X*f.Size().Y)
	img := f.Image
	if lossy {
		img = f.Gray(frame.Luma) // JPEG blurs colour more than brightness
	}
	switch img := img.(type) {
	case *image.Gray:
		for i := range levels {
			levels[i] = uint16(max(int(img.Pix[i])-f.Offset, 0))
		}
	case *image.Gray16:
		for i := range levels {
			levels[i] = uint16(max((int(img.Pix[2*i])<<8|int(img.Pix[2*i+1]))-f.Offset, 0))
		}
	case *image.RGBA:
		for i := range levels {
			levels[i] = uint16(max(img.Pix[4*i], img.Pix[4*i+1], img.Pix[4*i+2]))
		}
	}
	return levels
}

// backgroundLevel gives the highest level that is outside the mask.
func (s *Scan) backgroundLevel(levels []uint16) (uint16, error) {
	if s.source.Scale != nil && s.source.Scale() > math.MaxUint16/maxLabel {
		return uint16(s.source.Scale() / 2), nil // labels that were resampled into fractions
	}
	lossy := s.isLossy()
	low, high := int(slices.Min(levels)), int(slices.Max(levels))
	if low == high || high <= maxLabel && !lossy {
		return 0, nil
	}
	counts := make([]int, high+1)
	for _, level := range levels {
		counts[level]++
	}
	distinct, between := 0, 0
	for level, count := range counts {
		if count > 0 {
			distinct++
		}
		if margin := (high - low) / 8; level > low+margin && level < high-margin {
			between += count
		}
	}
	if !lossy && distinct <= maxCrispLevels {
		return uint16(low), nil
	}
	if 4*between > len(levels) {
		return 0, errors.New("is a picture with many greys, not a mask")
	}
	return uint16((low + high) / 2), nil
}
