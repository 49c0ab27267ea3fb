package dicom

import (
	"errors"
	"image"
	"math/bits"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/segmenter/mask"
	"sonolens/viewer/scan/internal/source"
)

// The elements of an overlay plane, which may be in any even group from 6000 to 601E.
const (
	firstOverlayGroup, lastOverlayGroup = 0x6000, 0x601e

	overlayRows, overlayColumns, overlayFrames    = 0x0010, 0x0011, 0x0015
	overlayOrigin, overlayFirstFrame, overlayData = 0x0050, 0x0051, 0x3000
)

// overlays returns the way to the graphics that are stored beside the pixels, or nil if there are none.
func (f *file) overlays(size image.Point) func(frame int) (*mask.Mask, error) {
	var groups []uint16
	for group := uint16(firstOverlayGroup); group <= lastOverlayGroup; group += 2 {
		if f.set[tag.Tag{Group: group, Element: overlayData}].length > 0 {
			groups = append(groups, group)
		}
	}
	if groups == nil {
		return nil
	}
	return func(frame int) (*mask.Mask, error) {
		graphics := mask.New(size.X, size.Y)
		for _, group := range groups {
			if err := f.drawOverlay(graphics, group, frame); err != nil {
				return nil, err
			}
		}
		return graphics, nil
	}
}

func (f *file) drawOverlay(graphics *mask.Mask, group uint16, frame int) error {
	of := func(element uint16) tag.Tag { return tag.Tag{Group: group, Element: element} }
	size, data := image.Pt(f.set.integer(of(overlayColumns)), f.set.integer(of(overlayRows))), f.set[of(overlayData)]
	plane := 0 // one that counts no frames is on all of them
	if count, first := int(f.set.decimal(of(overlayFrames))), f.set.integer(of(overlayFirstFrame)); count > 0 || first > 0 {
		if plane = frame + 1 - max(first, 1); plane < 0 || plane >= max(count, 1) {
			return nil
		}
	}
	if source.CheckSize(size, 1) != nil || int64(plane+1)*int64(size.X*size.Y) > 8*data.length {
		return errors.New("its overlay plane is damaged or cut short")
	}
	m, err := f.readBits(data.at, data.swapped, size, plane)
	if err != nil {
		return err
	}
	var corner image.Point
	if origin := f.set.words(of(overlayOrigin)); len(origin) == 2 {
		corner = image.Pt(int(int16(origin[1]))-1, int(int16(origin[0]))-1)
	}
	graphics.Union(m.Place(graphics.Size(), corner))
	return nil
}

// readBits reads one of the planes of one bit a pixel that follow each other from at, without padding and low bits first.
func (f *file) readBits(at int64, swapped bool, size image.Point, plane int) (*mask.Mask, error) {
	pixels := size.X * size.Y
	start := int64(plane) * int64(pixels)
	lead := int(start % 16)
	packed, m := make([]byte, (lead+pixels+7)/8), mask.New(size.X, size.Y)
	if swapped {
		packed = append(packed, make([]byte, len(packed)%2)...)
	}
	if err := source.ReadFull(f.data, packed, at+start/16*2); err != nil {
		return nil, err
	}
	for i, set := range packed {
		if swapped {
			i ^= 1
		}
		for ; set != 0; set &= set - 1 {
			n := 8*i + bits.TrailingZeros8(set) - lead
			m.Set(n%size.X, n/size.X, true) // the neighbouring planes' bits fall outside
		}
	}
	return m, nil
}
