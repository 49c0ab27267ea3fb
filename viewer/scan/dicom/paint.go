package dicom

import (
	"encoding/binary"
	"image"
	"math"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

// painter turns samples into frames.
type painter struct {
	layout
	decode  decoder
	palette []uint32
	display display
	depth   func(img *image.Gray16, offset int) *source.Depth
}

func newPainter(l layout, set dataset, decode decoder) (paint func(i int) (*frame.Frame, error), err error) {
	p := &painter{layout: l, decode: decode, display: readDisplay(set)}
	p.depth = source.SampledDepth(l.frames, func(i int, depth *source.Depth) {
		if s, err := decode(i); err == nil { // a damaged frame is reported when it is asked for
			depth.AddImage(l.deepImage(s), l.offset())
		}
	})
	if l.model == paletteColor {
		p.palette, err = readPalette(set, l)
	}
	return p.frame, err
}

func (p *painter) frame(i int) (*frame.Frame, error) {
	s, err := p.decode(i)
	if err != nil {
		return nil, err
	}
	if p.samples == 1 && p.palette == nil {
		return p.grayFrame(s), nil
	}
	defer recycle(s.bytes)
	if p.palette != nil {
		p.normalize(s)
		return &frame.Frame{Image: applyPalette(p.palette, p.layout, s.bytes), White: math.MaxUint8}, nil
	}
	img, err := p.colorImage(s)
	return &frame.Frame{Image: img, White: math.MaxUint8}, err
}

// offset is what makes signed values unsigned.
func (l layout) offset() int {
	if l.signed {
		return 1 << (l.bitsStored - 1)
	}
	return 0
}

// normalize leaves only the stored bits of each sample, plus the offset, in big-endian order.
func (l layout) normalize(s samples) {
	keep, flip, shift := uint16(1<<l.bitsStored-1), uint16(l.offset()), l.lowBit&15
	switch {
	case l.sampleBytes == 2:
		high := 1
		if s.bigEndian {
			high = 0
		}
		for word := s.bytes; len(word) >= 2; word = word[2:] {
			value := uint16(word[high&1])<<8 | uint16(word[^high&1])
			binary.BigEndian.PutUint16(word, value>>shift&keep^flip)
		}
	case l.bitsStored < 8 || l.signed:
		for i, value := range s.bytes {
			s.bytes[i] = value>>shift&byte(keep) ^ byte(flip)
		}
	}
}

func (l layout) deepImage(s samples) *image.Gray16 {
	l.normalize(s)
	return &image.Gray16{Pix: s.bytes, Stride: 2 * l.size.X, Rect: image.Rectangle{Max: l.size}}
}

func (p *painter) grayFrame(s samples) *frame.Frame {
	f := &frame.Frame{White: 1<<p.bitsStored - 1, Offset: p.offset()}
	if p.sampleBytes == 1 {
		p.normalize(s)
		f.Image = &image.Gray{Pix: s.bytes, Stride: p.size.X, Rect: image.Rectangle{Max: p.size}}
	} else {
		// Headers often claim more bits than the picture uses, which would show it nearly black.
		img := p.deepImage(s)
		black, white := p.display.narrow(p.depth(img, f.Offset).Range())
		f.Image, f.Black, f.White = img, black+f.Offset, min(white+f.Offset, f.White)
	}
	if (p.model == monochrome1) != p.display.reversed {
		f.Black, f.White = f.White, f.Black
	}
	return f
}
