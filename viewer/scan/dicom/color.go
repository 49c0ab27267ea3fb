package dicom

import (
	"encoding/binary"
	"fmt"
	"image"

	"sonolens/viewer/scan/internal/source"
)

// colorImage converts three samples a pixel to 8-bit RGB.
func (l layout) colorImage(s samples) (*image.RGBA, error) {
	pixels, bytes := l.pixels(), s.bytes
	if l.bitsStored != 8 || l.sampleBytes != 1 {
		bytes = l.eightBits(s)
	}
	if !s.planar {
		if s.model == rgb {
			return source.InterleavedRGB(l.size, bytes), nil
		}
		bytes = separate(bytes)
	}
	img := image.NewRGBA(image.Rectangle{Max: l.size})
	first, second, third := bytes[:pixels], bytes[pixels:][:pixels], bytes[2*pixels:][:pixels]
	switch s.model {
	case rgb:
		for i := range first {
			binary.LittleEndian.PutUint32(img.Pix[4*i:4*i+4], pack(first[i], second[i], third[i]))
		}
	case ybrPartial422:
		stretch(first, 16, 0, 219)
		stretch(bytes[pixels:], 128, 128, 224)
		fallthrough
	case ybrFull, ybrFull422:
		convertYBR(img.Pix, first, second, third)
	default:
		return nil, fmt.Errorf("%s is not possible with this compression", s.model)
	}
	return img, nil
}

func pack(r, g, b byte) uint32 { return uint32(r) | uint32(g)<<8 | uint32(b)<<16 | source.Opaque }

func (l layout) eightBits(s samples) []byte {
	l.normalize(s)
	bytes, top := make([]byte, 3*l.pixels()), 1<<l.bitsStored-1
	for i := range bytes {
		bytes[i] = byte((l.sample(s.bytes, i)*255 + top/2) / top)
	}
	return bytes
}

// sample reads from normalized bytes.
func (l layout) sample(bytes []byte, i int) int {
	if l.sampleBytes == 2 {
		return int(binary.BigEndian.Uint16(bytes[2*i:]))
	}
	return int(bytes[i])
}

func separate(interleaved []byte) []byte {
	pixels := len(interleaved) / 3
	planes := make([]byte, len(interleaved))
	for i := range pixels {
		planes[i], planes[pixels+i], planes[2*pixels+i] = interleaved[3*i], interleaved[3*i+1], interleaved[3*i+2]
	}
	return planes
}

// stretch widens the span levels of video range to 255, moving the level from to the level to.
func stretch(plane []byte, from, to, span int32) {
	for i, value := range plane {
		plane[i] = clamp(to + ((int32(value)-from)*(255<<16/span)+1<<15)>>16)
	}
}

// convertYBR applies the equations of PS3.3 C.7.6.3.1.2 in 16-bit fixed point.
func convertYBR(pix, luma, blue, red []byte) {
	const half, neutral = 1 << 15, 128
	blue, red = blue[:len(luma)], red[:len(luma)]
	for i, y := range luma {
		pixel := uint32(y)*0x010101 | source.Opaque
		if cb, cr := int32(blue[i])-neutral, int32(red[i])-neutral; cb|cr != 0 { // most of a scan is grey
			pixel = pack(clamp(int32(y)+(91881*cr+half)>>16), clamp(int32(y)+(half-22554*cb-46802*cr)>>16),
				clamp(int32(y)+(116130*cb+half)>>16))
		}
		binary.LittleEndian.PutUint32(pix[4*i:4*i+4], pixel)
	}
}

func clamp(value int32) byte { return byte(min(max(value, 0), 255)) }
