// Package source holds what the readers of all formats share.
package source

import (
	"errors"
	"fmt"
	"image"
	"image/color"

	"sonolens/segmenter/mask"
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

// SyntheticPrefix stands before the maker in formats that have only a free description.
const SyntheticPrefix = SyntheticKey + ": "

// ErrNoImage marks a sound file that holds something other than pictures.
var ErrNoImage = errors.New("holds no image")

// Region is a two-dimensional image inside a frame.
type Region struct {
	Bounds image.Rectangle
	// The size of a pixel, or 0 when the region is not calibrated.
	MMPerPixelX, MMPerPixelY float64
	Behind                   bool // other regions are drawn over it
}

// Loss is the lossy compression that a picture has been through. It is zero if none is known.
type Loss struct {
	Lossy           bool
	Methods, Ratios []string // as DICOM lists them
}

// JPEGLoss is that of a JPEG file.
var JPEGLoss = Loss{Lossy: true, Methods: []string{"ISO_10918_1"}}

// Aspect is a pixel's height over its width, or 0 if that could not be a picture's.
func Aspect(width, height float64) float64 {
	if aspect := height / width; aspect >= 0.01 && aspect <= 100 {
		return aspect
	}
	return 0
}

// Source is an open file: its header and the way to its frames.
type Source struct {
	Format, Encoding string
	Size             image.Point
	Frames           int
	Slices           int // frames per volume; 0 if the file is not a volume
	FrameRate        float64
	Regions          []Region
	PixelAspect      float64 // height over width where the file gives it apart from a size, or 0
	Loss             Loss
	Synthetic        string
	Grid             *Grid   // nil unless the file says where its frames lie
	Reversed         [2]bool // columns and rows
	Labelled         bool    // the file says that its values are the numbers of labels
	Labels           []Label
	Layers           int           // of a segmentation, each with all its frames; 0 for anything else
	LayerOf          []int         // for each of Labels
	Own              bool          // Sonolens wrote it
	Palette          color.Palette // that Indices are into
	LabelPalette     bool          // the palette is one in which data sets save labels' numbers

	// Frame decodes a frame whose index is in range. Several goroutines may call it at once.
	Frame func(i int) (*frame.Frame, error)
	// Alpha decodes a frame's opacity as grey. It is nil for formats that have none.
	Alpha func(i int) (*frame.Frame, error)
	// Overlay decodes the graphics that are stored beside a frame's pixels. It is nil if there are none.
	Overlay func(i int) (*mask.Mask, error)
	// Indices decodes a frame's palette indices as grey. It is nil unless they could be labels.
	Indices func(i int) (*frame.Frame, error)
	// Scale gives the pixel value of a stored 1, once a frame has been decoded. It is nil where that is always 1.
	Scale func() float64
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

// WholeFrame gives the region of a file that has one pixel size throughout. Exactly 1 mm is what
// writers put when they know no size, so it counts as none.
func WholeFrame(size image.Point, mmX, mmY float64) []Region {
	if !IsScale(mmX) || !IsScale(mmY) || mmX == 1 && mmY == 1 {
		return nil
	}
	return []Region{{Bounds: image.Rectangle{Max: size}, MMPerPixelX: mmX, MMPerPixelY: mmY}}
}

// IsScale reports whether mm could be the size of a pixel.
func IsScale(mm float64) bool { return mm > 1e-6 && mm < 1e3 }

// Rate turns the seconds between frames into frames a second, or 0 if they make no sense.
func Rate(seconds float64) float64 {
	if seconds > 1e-6 && seconds < 1e5 {
		return 1 / seconds
	}
	return 0
}

// Clip is one or more frames to be written.
type Clip struct {
	Frames int
	// Frame is called once for each frame, in order. All must have one size.
	Frame     func(i int) (*frame.Frame, error)
	FrameRate float64  // frames a second, or 0 if unknown
	Regions   []Region // in these frames' pixels
	Synthetic string   // what made the frames; empty for a real scan

	PixelAspect float64 // height over width; 0 for square
	Loss        Loss
	Grid        *Grid  // where the frames lie; nil if they have no place
	Slices      int    // frames per volume; 0 if they are no volume
	Cleaning    string // how the frames were rid of patient details, if they were
}

// Each calls begin with the first frame, then write with every frame.
func (c Clip) Each(begin, write func(*frame.Frame) error) error {
	if c.Frames < 1 {
		return errors.New("there are no frames to write")
	}
	var size image.Point
	for i := range c.Frames {
		f, err := c.Frame(i)
		if err == nil && i == 0 {
			if size, err = f.Size(), CheckSize(f.Size(), c.Frames); err == nil {
				err = begin(f)
			}
		}
		if err != nil {
			return err
		}
		if f.Size() != size {
			return fmt.Errorf("frame %d is not the size of the first", i)
		}
		if err := write(f); err != nil {
			return err
		}
	}
	return nil
}
