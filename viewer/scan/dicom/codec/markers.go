package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
)

// JPEG's markers (ITU-T T.81 table B.1).
const (
	sofBaseline    = 0xc0
	sofProgressive = 0xc2
	sofLossless    = 0xc3
	defineHuffman  = 0xc4
	firstRestart   = 0xd0
	lastRestart    = 0xd7
	startOfScan    = 0xda
	defineRestart  = 0xdd
	appJFIF        = 0xe0
	sofJPEGLS      = 0xf7
	appAdobe       = 0xee
)

var errDamagedJPEG = errors.New("the JPEG data is damaged")

// JPEGHeader is what the segments before a JPEG's first scan say.
type JPEGHeader struct {
	Size       image.Point
	Precision  int
	Components int

	process      byte // the start-of-frame marker
	componentIDs []byte
	subsampled   bool
	markedYCbCr  bool
}

// IsLossless reports whether LosslessJPEG decodes the picture.
func (h JPEGHeader) IsLossless() bool { return h.process == sofLossless && !h.subsampled }

// IsBaseline reports whether BaselineJPEG decodes the picture.
func (h JPEGHeader) IsBaseline() bool { return h.process <= sofProgressive && h.Precision == 8 }

// ReadJPEGHeader reads up to the first scan.
func ReadJPEGHeader(data []byte) (JPEGHeader, error) {
	var header JPEGHeader
	data, ok := bytes.CutPrefix(data, []byte{0xff, 0xd8})
	for ok {
		var marker byte
		var body []byte
		marker, body, data, ok = nextSegment(data)
		switch {
		case marker == startOfScan && header.process != 0:
			return header, nil
		case marker == appJFIF && bytes.HasPrefix(body, []byte("JFIF")):
			header.markedYCbCr = true
		case marker == appAdobe && len(body) >= 12 && bytes.HasPrefix(body, []byte("Adobe")):
			header.markedYCbCr = body[11] == 1
		case marker == sofJPEGLS, marker&0xf0 == sofBaseline && (marker == sofBaseline || marker&3 != 0):
			ok = header.process == 0 && header.readFrame(marker, body)
		}
	}
	return JPEGHeader{}, errDamagedJPEG
}

func (h *JPEGHeader) readFrame(marker byte, body []byte) bool {
	if len(body) < 6 || len(body) < 6+3*int(body[5]) {
		return false
	}
	h.process, h.Precision, h.Components = marker, int(body[0]), int(body[5])
	h.Size = image.Pt(int(binary.BigEndian.Uint16(body[3:])), int(binary.BigEndian.Uint16(body[1:])))
	for c := range h.Components {
		h.componentIDs = append(h.componentIDs, body[6+3*c])
		h.subsampled = h.subsampled || h.Components > 1 && body[7+3*c] != 0x11
	}
	return h.Precision >= 2 && h.Precision <= 16
}

// nextSegment splits off a marker, which fill bytes may precede, and its body.
func nextSegment(data []byte) (marker byte, body, rest []byte, ok bool) {
	for len(data) > 1 && data[1] == 0xff {
		data = data[1:]
	}
	if len(data) < 4 || data[0] != 0xff {
		return 0, nil, nil, false
	}
	end := 2 + int(binary.BigEndian.Uint16(data[2:]))
	if end < 4 || end > len(data) {
		return 0, nil, nil, false
	}
	return data[1], data[4:end], data[end:], true
}
