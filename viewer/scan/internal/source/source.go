// Package source holds what the readers of all formats share.
package source

import (
	"errors"
	"fmt"
	"image"

	"sonolens/viewer/frame"
)

// The limits, checked against headers before any pixels are allocated.
const (
	MaxSide   = 16384
	MaxPixels = 64 << 20 // in one frame
	MaxFrames = 100_000
)

// SyntheticKey names the metadata entry that says what made a synthetic image.
const SyntheticKey = "Synthetic"

// ErrNoImage marks a sound file that holds something other than pictures.
var ErrNoImage = errors.New("holds no image")

// Region is a two-dimensional image inside a frame.
type Region struct {
	Bounds image.Rectangle
	// The size of a pixel, or 0 when the region is not calibrated.
	MMPerPixelX, MMPerPixelY float64
}

// Source is an open file: its header and the way to its frames.
type Source struct {
	Format, Encoding string
	Size             image.Point
	Frames           int
	Slices           int // frames per volume; 0 if the file is not a volume
	FrameRate        float64
	Regions          []Region
	Synthetic        string

	// Frame decodes a frame whose index is in range. Several goroutines may call it at once.
	Frame func(i int) (*frame.Frame, error)
	// Alpha decodes a frame's opacity as grey. It is nil for formats that have none.
	Alpha func(i int) (*frame.Frame, error)
	// Close releases what the reader holds besides the file it was given. It may be nil.
	Close func() error
}

// CheckSize refuses dimensions that are empty or past the limits.
func CheckSize(size image.Point, frames int) error {
	switch {
	case size.X < 1 || size.Y < 1 || frames < 1:
		return fmt.Errorf("the header gives %d frames of %d×%d pixels", frames, size.X, size.Y)
	case size.X > MaxSide || size.Y > MaxSide || size.X*size.Y > MaxPixels:
		return fmt.Errorf("%d×%d pixels is past the limit of %d a side and %d megapixels", size.X, size.Y, MaxSide, MaxPixels>>20)
	case frames > MaxFrames:
		return fmt.Errorf("%d frames is past the limit of %d", frames, MaxFrames)
	}
	return nil
}

// CutShort is the error for a file that holds fewer whole frames than it declares.
func CutShort(present, declared int) error {
	if declared == 1 {
		return errors.New("the file is cut short: its only frame is incomplete")
	}
	return fmt.Errorf("the file is cut short: %d of its %d frames are missing", declared-present, declared)
}
