package dicom

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"sonolens/viewer/scan/dicom/codec"
	"sonolens/viewer/scan/internal/source"
)

// samples is a decompressed frame with every sample present. Whoever receives it may keep or change the bytes.
type samples struct {
	bytes     []byte
	bigEndian bool
	planar    bool
	model     string // decoding can change the header's
}

type decoder func(i int) (samples, error)

func (f *file) decoder() (decoder, error) {
	if f.pixels.length != undefinedLength {
		return f.nativeDecoder()
	}
	coded, err := f.groupFragments()
	if err != nil {
		return nil, err
	}
	if f.syntax.compression == runLength {
		return func(i int) (samples, error) { return f.decodeRLE(coded, i) }, nil
	}
	child := newReadAhead(f.layout, gdcm{f.layout, f.syntax.uid, coded}.decode)
	f.closers = append(f.closers, child.close)
	if f.syntax.compression == gdcmCoded {
		return child.frame, nil
	}
	return func(i int) (samples, error) { return f.decodeJPEG(coded, i, child.frame) }, nil
}

func (f *file) nativeDecoder() (decoder, error) {
	l := f.layout
	length := int64(l.frameLength())
	// Some converters expand the chroma and leave the tag.
	halved := (l.model == ybrFull422 || l.model == ybrPartial422) && f.pixels.length < length*int64(l.frames)
	if halved {
		if l.sampleBytes != 1 || l.pixels()%2 != 0 {
			return nil, errors.New("4:2:2 colour needs 8 bits a sample and an even number of pixels")
		}
		length = length / 3 * 2
	}
	if f.pixels.length < length*int64(l.frames) {
		return nil, source.CutShort(int(f.pixels.length/length), l.frames)
	}
	if err := source.CheckWhole(f.data, f.pixelsAt, length, l.frames); err != nil {
		return nil, err
	}
	bigEndian := f.syntax.order() == binary.BigEndian
	read := source.ReadFull
	if bigEndian && l.sampleBytes == 1 && f.pixels.vr == "OW" {
		read = f.readSwapped
	}
	return func(i int) (samples, error) {
		s := samples{bytes: scratch(int(length)), bigEndian: bigEndian, planar: l.planar, model: l.model}
		if err := read(f.data, s.bytes, f.pixelsAt+int64(i)*length); err != nil {
			return samples{}, err
		}
		if halved {
			s.bytes, s.planar = expand422(s.bytes), true
		}
		return s, nil
	}, nil
}

// readSwapped reads bytes that were stored in pairs as big-endian words.
func (f *file) readSwapped(data io.ReaderAt, p []byte, at int64) error {
	lead := int((at - f.pixelsAt) % 2)
	words := make([]byte, (lead+len(p)+1)&^1)
	if err := source.ReadFull(data, words, at-int64(lead)); err != nil {
		return err
	}
	for i := range p {
		p[i] = words[(lead+i)^1]
	}
	return nil
}

// expand422 turns groups of Y, Y, Cb, Cr into three full planes.
func expand422(packed []byte) []byte {
	defer recycle(packed)
	pixels := len(packed) / 2
	planes := scratch(3 * pixels)
	y, cb, cr := planes[:pixels], planes[pixels:2*pixels], planes[2*pixels:]
	for i := 0; i < pixels; i += 2 {
		group := binary.LittleEndian.Uint32(packed[2*i:])
		binary.LittleEndian.PutUint16(y[i:], uint16(group))
		binary.LittleEndian.PutUint16(cb[i:], uint16(group>>16&0xff)*0x101)
		binary.LittleEndian.PutUint16(cr[i:], uint16(group>>24)*0x101)
	}
	return planes
}

func (f *file) decodeRLE(coded *codedFrames, i int) (samples, error) {
	data, err := coded.read(i)
	if err != nil {
		return samples{}, err
	}
	l := f.layout
	planes, err := codec.RLE(data, l.pixels(), l.samples*l.sampleBytes)
	if err != nil {
		return samples{}, err
	}
	if l.sampleBytes == 2 {
		words := make([]byte, len(planes))
		for at := 0; at < len(planes); at += 2 * l.pixels() {
			for p := range l.pixels() {
				words[at+2*p], words[at+2*p+1] = planes[at+p], planes[at+l.pixels()+p]
			}
		}
		planes = words
	}
	return samples{bytes: planes, bigEndian: true, planar: true, model: l.model}, nil
}

func (f *file) decodeJPEG(coded *codedFrames, i int, otherwise decoder) (samples, error) {
	data, err := coded.read(i)
	if err != nil {
		return samples{}, err
	}
	header, err := codec.ReadJPEGHeader(data)
	if err != nil {
		return samples{}, err
	}
	l := f.layout
	if header.Size != l.size || header.Components != l.samples || header.Precision > 8*l.sampleBytes {
		return samples{}, fmt.Errorf("the JPEG data (%d×%d, %d samples of %d bits) does not fit the DICOM header",
			header.Size.X, header.Size.Y, header.Components, header.Precision)
	}
	s := samples{bigEndian: true, planar: true, model: l.model}
	switch {
	case header.IsLossless():
		s.bytes, err = codec.LosslessJPEG(data, header, l.sampleBytes)
	case header.IsBaseline() && l.sampleBytes == 1:
		var isYCbCr bool
		s.bytes, isYCbCr, err = codec.BaselineJPEG(data, header, l.model == rgb)
		if isYCbCr && l.model != ybrPartial422 {
			s.model = ybrFull
		} else if !isYCbCr && l.samples == 3 {
			s.model = rgb
		}
	default:
		return otherwise(i)
	}
	return s, err
}
