// Package scan turns files into frames with their calibration. A file's format is known by its content.
// Errors name the file and the cause, and hold nothing from the file that could identify a patient.
package scan

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io/fs"
	"os"
	"slices"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

// The limits on a file. Open refuses anything larger from its header alone.
const (
	MaxSide   = source.MaxSide
	MaxPixels = source.MaxPixels
	MaxFrames = source.MaxFrames
)

// SyntheticKey is the PNG text key whose value says what made a synthetic image.
const SyntheticKey = source.SyntheticKey

// ErrNoImage is wrapped by Open for DICOM without pixels, such as a report or a presentation state.
var ErrNoImage = source.ErrNoImage

// Region is a two-dimensional image inside a frame, with the size of its pixels if that is known.
type Region = source.Region

// Loss is the lossy compression that a picture has been through.
type Loss = source.Loss

// Grid is where a volume's voxels lie.
type Grid = source.Grid

// Scan is an open file of one or more frames of one size.
type Scan struct {
	Format    string // "PNG", "DICOM", "NIfTI", ...
	Encoding  string // how the pixels are stored, for people to read; may be empty
	Size      image.Point
	Frames    int
	Slices    int     // frames per volume, or 0 if the file is not a volume
	FrameRate float64 // frames a second, or 0 if unrecorded
	Regions   []Region
	// PixelAspect is a pixel's height over its width: in the first calibrated region, else as the header says, else 1.
	PixelAspect float64
	Loss        Loss
	Synthetic   string  // what the file's metadata says made it; empty for a real scan
	Grid        *Grid   // where the voxels lie; nil unless the file says so
	Reversed    [2]bool // columns and rows are shown in the opposite order to that stored
	Labelled    bool    // the values are known to be the numbers of labels; a caller may set it for Masks

	path   string
	file   *os.File
	source *source.Source
}

// Open reads a file's headers. The caller closes the scan.
func Open(path string) (*Scan, error) {
	file, length, err := source.OpenFile(path)
	if err != nil {
		return nil, named(path, err)
	}
	src, err := openSource(file, length)
	if err != nil {
		return nil, named(path, errors.Join(err, file.Close()))
	}
	aspect := cmp.Or(src.PixelAspect, 1)
	if at := slices.IndexFunc(src.Regions, func(r Region) bool { return r.MMPerPixelX > 0 }); at >= 0 {
		aspect = src.Regions[at].MMPerPixelY / src.Regions[at].MMPerPixelX
	}
	return &Scan{
		PixelAspect: aspect, Loss: src.Loss, Reversed: src.Reversed,
		Format: src.Format, Encoding: src.Encoding, Size: src.Size, Frames: src.Frames, Slices: src.Slices,
		FrameRate: src.FrameRate, Regions: src.Regions, Synthetic: src.Synthetic, Grid: src.Grid, Labelled: src.Labelled,
		path: path, file: file, source: src,
	}, nil
}

// Frame decodes frame i, counting from 0. It keeps no cache, and several goroutines may call it at once.
// All frames of a scan have the same Black and White.
func (s *Scan) Frame(i int) (*frame.Frame, error) { return s.checked(i, s.source.Frame) }

func (s *Scan) checked(i int, decode func(i int) (*frame.Frame, error)) (*frame.Frame, error) {
	if i < 0 || i >= s.Frames {
		return nil, named(s.path, fmt.Errorf("there is no frame %d: the frames run from 0 to %d", i, s.Frames-1))
	}
	f, err := decode(i)
	if err == nil && f.Size() != s.Size {
		err = fmt.Errorf("the pixels measure %d×%d but the header says %d×%d", f.Size().X, f.Size().Y, s.Size.X, s.Size.Y)
	}
	if err != nil {
		if s.Frames > 1 {
			err = fmt.Errorf("frame %d: %w", i, err)
		}
		return nil, named(s.path, err)
	}
	return f, nil
}

// HasOverlay reports whether graphics, such as calipers, are stored beside the pixels.
func (s *Scan) HasOverlay() bool { return s.source.Overlay != nil }

// WithOverlay is frame i's picture with its overlay planes drawn in white, or the picture itself if there are none.
// They may show a patient's name.
func (s *Scan) WithOverlay(picture *frame.Frame, i int) (*frame.Frame, error) {
	if !s.HasOverlay() {
		return picture, nil
	}
	graphics, err := s.source.Overlay(i)
	if err != nil {
		return nil, named(s.path, err)
	}
	drawn := image.NewRGBA(picture.Bounds())
	draw.Draw(drawn, drawn.Rect, picture.EightBit(), image.Point{}, draw.Src)
	draw.DrawMask(drawn, drawn.Rect, image.White, image.Point{}, (*image.Alpha)(graphics.Gray()), image.Point{}, draw.Over)
	return frame.New(drawn), nil
}

// Close releases the file and stops any program that is decoding it.
func (s *Scan) Close() error {
	var err error
	if s.source.Close != nil {
		err = s.source.Close()
	}
	return errors.Join(err, s.file.Close())
}

// Calibration gives the size of a pixel in the calibrated region that holds all the points, with no inset over any of them.
// There is none if regions of different scales hold them all; with no points, every region counts.
func (s *Scan) Calibration(points ...image.Point) (mmX, mmY float64, ok bool) {
	for _, region := range s.Regions {
		outside := func(p image.Point) bool { return !p.In(region.Bounds) }
		hides := func(inset Region) bool {
			return liesOver(inset, region) && slices.ContainsFunc(points, func(p image.Point) bool { return p.In(inset.Bounds) })
		}
		if region.MMPerPixelX == 0 || slices.ContainsFunc(points, outside) || slices.ContainsFunc(s.Regions, hides) {
			continue
		}
		if ok && (!sameScale(mmX, region.MMPerPixelX) || !sameScale(mmY, region.MMPerPixelY)) {
			return 0, 0, false
		}
		if !ok {
			mmX, mmY, ok = region.MMPerPixelX, region.MMPerPixelY, true
		}
	}
	return mmX, mmY, ok
}

// liesOver reports whether an inset of another scale is drawn over a region: by their priorities, or by lying within it.
func liesOver(inset, region Region) bool {
	if inset.MMPerPixelX == 0 || sameScale(inset.MMPerPixelX, region.MMPerPixelX) && sameScale(inset.MMPerPixelY, region.MMPerPixelY) {
		return false
	}
	if inset.Behind != region.Behind {
		return region.Behind
	}
	return inset.Bounds != region.Bounds && inset.Bounds.In(region.Bounds)
}

// RegionBounds lists the rectangles of the regions.
func (s *Scan) RegionBounds() []image.Rectangle {
	bounds := make([]image.Rectangle, len(s.Regions))
	for i, region := range s.Regions {
		bounds[i] = region.Bounds
	}
	return bounds
}

// sameScale allows for the rounding between a colour box's scale and that of the image under it.
func sameScale(a, b float64) bool { return max(a, b) <= 1.005*min(a, b) }

// ReadFrame decodes frame i of a file.
func ReadFrame(path string, i int) (*frame.Frame, error) {
	s, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	return s.Frame(i)
}

func named(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
