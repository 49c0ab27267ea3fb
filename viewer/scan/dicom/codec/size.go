package codec

import (
	"bytes"
	"encoding/binary"
	"image"
)

// StreamSize gives the size that a JPEG, JPEG-LS or JPEG 2000 stream declares.
func StreamSize(data []byte) (size image.Point, ok bool) {
	if header, err := ReadJPEGHeader(data); err == nil {
		return header.Size, true
	}
	// The SIZ segment (ITU-T T.800 A.5.1) opens the code stream, which JP2 boxes may precede.
	_, siz, found := bytes.Cut(data, []byte("\xff\x4f\xff\x51"))
	if !found || len(siz) < 20 {
		return image.Point{}, false
	}
	field := func(i int) int { return int(binary.BigEndian.Uint32(siz[4+4*i:])) }
	return image.Pt(field(0)-field(2), field(1)-field(3)), true
}
