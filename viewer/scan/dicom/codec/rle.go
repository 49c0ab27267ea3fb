// Package codec decodes the compressed frames of DICOM that are read in process.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
)

const (
	rleHeaderLength = 64
	rleBestRatio    = 64 // two bytes make a run of at most 128
)

var errShortRLE = errors.New("the RLE data ends before the picture does")

// RLE decodes a frame (DICOM PS3.5 annex G) into its planes of one byte a pixel:
// for each sample in turn, the most significant byte first.
func RLE(data []byte, pixels, planes int) ([]byte, error) {
	if len(data) < rleHeaderLength || len(data)*rleBestRatio < pixels*planes {
		return nil, errShortRLE
	}
	word := func(i int) int { return int(binary.LittleEndian.Uint32(data[4*i:])) }
	if word(0) != planes {
		return nil, fmt.Errorf("the RLE data has %d segments where the header calls for %d", word(0), planes)
	}
	out := make([]byte, pixels*planes)
	for plane := range planes {
		start, end := word(1+plane), len(data)
		if plane+1 < planes {
			end = word(2 + plane)
		}
		if start < rleHeaderLength || start > end || end > len(data) || !unpackBits(out[plane*pixels:][:pixels], data[start:end]) {
			return nil, errShortRLE
		}
	}
	return out, nil
}

// unpackBits reports whether src was enough to fill dst, which must hold zeros.
func unpackBits(dst, src []byte) bool {
	const word = 8
	out, in := 0, 0
	for out < len(dst) && in+1 < len(src) {
		code := int(int8(src[in]))
		in++
		switch {
		case code >= 0:
			if code < word && in+word <= len(src) && out+word <= len(dst) {
				// Most runs in speckle are short: move one word, with zeros past the run.
				kept := ^uint64(0) >> (64 - 8*(code+1))
				binary.LittleEndian.PutUint64(dst[out:], binary.LittleEndian.Uint64(src[in:])&kept)
				out += code + 1
			} else {
				out += copy(dst[out:], src[in:min(in+code+1, len(src))])
			}
			in += code + 1
		case code != -128:
			run := dst[out:min(out+1-code, len(dst))]
			if value := src[in]; value != 0 {
				for i := range run {
					run[i] = value
				}
			}
			out += len(run)
			in++
		}
	}
	return out == len(dst)
}
