// Package dicom reads the pictures in DICOM files a frame at a time, and writes derived ones.
package dicom

import (
	"cmp"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/scan/internal/source"
	"sonolens/viewer/scan/video"
)

const (
	preambleLength = 128
	magic          = "DICM"
	storageRoot    = "1.2.840.10008.5.1.4.1.1."
)

// Matches reports whether a file that starts with head is DICOM.
func Matches(head []byte) bool {
	if hasPreamble(head) {
		return true
	}
	// A bare data set starts with one of the first elements of group 2 or 8, which are short.
	if len(head) < 16 || head[0] != 2 && head[0] != 8 || head[1] != 0 || binary.LittleEndian.Uint16(head[2:]) > 0x18 {
		return false
	}
	return isVR(head[4:]) || binary.LittleEndian.Uint32(head[4:]) < 256
}

func hasPreamble(head []byte) bool {
	return len(head) >= preambleLength+len(magic) && string(head[preambleLength:][:len(magic)]) == magic
}

// file is a DICOM file that has been read up to its pixels.
type file struct {
	data     source.Data
	set      dataset
	syntax   syntax
	pixels   element
	pixelsAt int64
	layout   layout
	closers  []func() error
}

// Open reads a file's header and makes sure that all its frames are there.
func Open(r io.ReaderAt, length int64) (*source.Source, error) {
	f := &file{}
	src, err := f.open(r, length)
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return src, nil
}

func (f *file) open(r io.ReaderAt, length int64) (*source.Source, error) {
	if err := f.readHeader(r, length); err != nil {
		return nil, err
	}
	src := &source.Source{
		Format: "DICOM", Encoding: f.syntax.name + ", " + f.layout.String(), Size: f.layout.size, Frames: f.layout.frames,
		Synthetic: synthetic(f.set), PixelAspect: pixelAspect(f.set), Loss: loss(f.set, f.syntax), Close: f.close,
	}
	if src.Frames > 1 {
		src.FrameRate = frameRate(f.set)
	}
	var err error
	if f.syntax.compression == videoCoded {
		err = f.openVideo(src)
	} else {
		err = f.openFrames(src)
	}
	src.Regions, src.Overlay = regions(f.set, src.Size), f.overlays(src.Size)
	placeFrames(f.set, src)
	return src, err
}

func (f *file) readHeader(r io.ReaderAt, length int64) (err error) {
	if err := f.readElements(r, length, keep{maxKeptBytes, wanted}); err != nil {
		return err
	}
	if class := f.set.class(); class == segmentationClass || class == labelMapClass {
		return fmt.Errorf("this DICOM file %w but a segmentation; import it as dicom-seg", source.ErrNoImage)
	}
	f.layout, err = readLayout(f.set)
	return err
}

func (f *file) readElements(r io.ReaderAt, length int64, k keep) (err error) {
	f.data = source.Section(r, 0, length)
	p := &parser{keep: k, data: f.data}
	if head, _ := p.peek(preambleLength + len(magic)); hasPreamble(head) {
		p.at = int64(len(head))
	}
	if f.set, err = p.meta(); err != nil {
		return err
	}
	f.syntax = findSyntax(f.set.text(tag.TransferSyntaxUID))
	if f.syntax.compression == deflated {
		unpacked := source.Unpack(flate.NewReader(io.NewSectionReader(r, p.at, length-p.at)))
		f.data, f.closers = unpacked, append(f.closers, unpacked.Close)
		p = &parser{keep: k, data: f.data}
	}
	pixels, err := p.upToPixels(f.syntax.order(), f.set)
	switch {
	case err != nil:
		return err
	case pixels == nil && f.promisesPixels():
		return errCutHeader
	case pixels == nil:
		return fmt.Errorf("this DICOM file %w (it may be a report, a presentation state or a directory)", source.ErrNoImage)
	}
	f.pixels, f.pixelsAt = *pixels, p.at
	return f.syntax.check(f.pixels)
}

// promisesPixels reports whether the header is that of an ultrasound or secondary capture image, or describes pixels.
func (f *file) promisesPixels() bool {
	class := strings.TrimPrefix(f.set.text(tag.MediaStorageSOPClassUID), storageRoot)
	family, _, _ := strings.Cut(class, ".")
	return family == "3" || family == "6" || family == "7" || f.set.integer(tag.BitsAllocated) > 0
}

func (f *file) openFrames(src *source.Source) error {
	decode, err := f.decoder()
	if err != nil {
		return err
	}
	src.Frame, err = newPainter(f.layout, f.set, decode)
	return err
}

func (f *file) openVideo(src *source.Source) error {
	fragments, _, err := readFragments(f.data, f.pixelsAt)
	if err != nil {
		return err
	}
	parts := make([]io.Reader, len(fragments))
	for i, fragment := range fragments {
		parts[i] = io.NewSectionReader(f.data, fragment.at, fragment.length)
	}
	clip, err := video.OpenStream(io.MultiReader(parts...), src.Frames)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, clip.Close)
	src.Encoding, src.Size, src.Frames, src.Frame = f.syntax.name, clip.Size, clip.Frames, clip.Frame
	src.FrameRate, src.PixelAspect = cmp.Or(src.FrameRate, clip.FrameRate), cmp.Or(src.PixelAspect, clip.PixelAspect)
	return nil
}

func (f *file) close() (err error) {
	for _, release := range f.closers {
		err = errors.Join(err, release())
	}
	return err
}
