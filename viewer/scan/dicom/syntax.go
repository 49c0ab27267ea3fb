package dicom

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

type compression int

const (
	uncompressed compression = iota
	deflated
	runLength
	jpegCoded // in process or by GDCM, as each frame's own header decides
	gdcmCoded
	videoCoded
	unsupported
)

const (
	syntaxRoot          = "1.2.840.10008.1.2"
	explicitLittleUID   = syntaxRoot + ".1"
	explicitBigEndianID = ".2"
)

type syntax struct {
	name        string
	compression compression
	lossyMethod string // as LossyImageCompressionMethod names it; empty if nothing is lost
	uid         string
}

// syntaxes has the transfer syntaxes by what follows syntaxRoot in their UIDs.
var syntaxes = map[string]syntax{
	"":                  {name: "uncompressed"},
	".1":                {name: "uncompressed"},
	explicitBigEndianID: {name: "uncompressed, big-endian"},
	".1.99":             {name: "deflate", compression: deflated},
	".5":                {name: "RLE", compression: runLength},
	".4.50":             {name: "baseline JPEG", compression: jpegCoded, lossyMethod: "ISO_10918_1"},
	".4.51":             {name: "extended JPEG", compression: jpegCoded, lossyMethod: "ISO_10918_1"},
	".4.53":             {name: "progressive JPEG", compression: jpegCoded, lossyMethod: "ISO_10918_1"},
	".4.55":             {name: "progressive JPEG", compression: jpegCoded, lossyMethod: "ISO_10918_1"},
	".4.57":             {name: "lossless JPEG", compression: jpegCoded},
	".4.70":             {name: "lossless JPEG", compression: jpegCoded},
	".4.80":             {name: "JPEG-LS", compression: gdcmCoded},
	".4.81":             {name: "near-lossless JPEG-LS", compression: gdcmCoded, lossyMethod: "ISO_14495_1"},
	".4.90":             {name: "lossless JPEG 2000", compression: gdcmCoded},
	".4.91":             {name: "JPEG 2000", compression: gdcmCoded, lossyMethod: "ISO_15444_1"},
	".4.100":            {name: "MPEG-2", compression: videoCoded, lossyMethod: "ISO_13818_2"},
	".4.101":            {name: "MPEG-2", compression: videoCoded, lossyMethod: "ISO_13818_2"},
	".4.102":            {name: "H.264", compression: videoCoded, lossyMethod: "ISO_14496_10"},
	".4.103":            {name: "H.264", compression: videoCoded, lossyMethod: "ISO_14496_10"},
	".4.104":            {name: "H.264", compression: videoCoded, lossyMethod: "ISO_14496_10"},
	".4.105":            {name: "H.264", compression: videoCoded, lossyMethod: "ISO_14496_10"},
	".4.106":            {name: "H.264", compression: videoCoded, lossyMethod: "ISO_14496_10"},
	".4.107":            {name: "HEVC", compression: videoCoded, lossyMethod: "ISO_23008_2"},
	".4.108":            {name: "HEVC", compression: videoCoded, lossyMethod: "ISO_23008_2"},
	".4.110":            {name: "JPEG XL", compression: unsupported},
	".4.111":            {name: "JPEG XL", compression: unsupported},
	".4.112":            {name: "JPEG XL", compression: unsupported},
	".4.201":            {name: htj2k, compression: unsupported},
	".4.202":            {name: htj2k, compression: unsupported},
	".4.203":            {name: htj2k, compression: unsupported},
}

const htj2k = "High-Throughput JPEG 2000 (HTJ2K)"

var standardSyntax = regexp.MustCompile(`^1\.2\.840\.10008\.1\.2(\.\d{1,3}){1,4}$`)

// findSyntax takes a file without a transfer syntax for uncompressed, as files from before part 10 are.
func findSyntax(uid string) syntax {
	id := strings.TrimPrefix(uid, syntaxRoot)
	found, ok := syntaxes[id]
	if whole := syntaxes[strings.TrimSuffix(id, ".1")]; whole.compression == videoCoded {
		found, ok = whole, true // the same video, in several fragments
	}
	if !ok {
		found = syntax{name: "a private transfer syntax", compression: unsupported}
		if standardSyntax.MatchString(uid) {
			found.name = "transfer syntax " + uid
		}
	}
	found.uid = uid
	return found
}

func (s syntax) order() binary.ByteOrder {
	if s.uid == syntaxRoot+explicitBigEndianID {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// check refuses pixel data that cannot be decoded in this syntax.
func (s syntax) check(pixels element) error {
	switch {
	case s.compression == unsupported:
		return fmt.Errorf("DICOM in %s is not supported; export it uncompressed or as JPEG", s.name)
	case (s.compression > deflated) != (pixels.length == undefinedLength):
		return errors.New("the pixel data is not stored as its transfer syntax says")
	}
	return nil
}
