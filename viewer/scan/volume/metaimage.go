package volume

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"io"
	"os"
	"regexp"
	"strings"

	"sonolens/viewer/scan/internal/source"
)

var (
	metaTypes = map[string]voxelType{
		"met_uchar": byteVoxel, "met_char": {signed, 1}, "met_ushort": {unsigned, 2}, "met_short": {signed, 2},
		"met_uint": {unsigned, 4}, "met_int": {signed, 4}, "met_ulong": {unsigned, 4}, "met_long": {signed, 4},
		"met_ulong_long": {unsigned, 8}, "met_long_long": {signed, 8}, "met_float": {floating, 4}, "met_double": {floating, 8},
		"met_uchar_array": byteVoxel,
	}
	metaFlags = map[string]bool{"": false, "false": false, "0": false, "true": true, "1": true}
	metaStart = regexp.MustCompile(`(?im)^\x{feff}?\s*(ObjectType\s*=\s*Image|NDims\s*=)`)
)

// MatchesMetaImage reports whether a file that starts with head is a MetaImage header.
func MatchesMetaImage(head []byte) bool { return metaStart.Match(head) }

// OpenMetaImage reads the header of a .mha or .mhd file.
func OpenMetaImage(file *os.File, length int64) (*source.Source, error) {
	return open("MetaImage", func(v *volume) error {
		h, err := readTextHeader(file, length, "=", func(key string) bool { return key == "elementdatafile" })
		if err != nil {
			return err
		}
		v.readMetaGeometry(h)
		v.readTrackedSequence(h)
		compressed, name := choice(h, "CompressedData", metaFlags), h.text("ElementDataFile")
		skip := int64(max(h.integer("HeaderSize", 0), atEnd))
		if name == "" {
			h.fail("ElementDataFile", "is missing")
		}
		if h.text("BinaryData") != "" && !choice(h, "BinaryData", metaFlags) {
			h.fail("BinaryData", "must be True")
		}
		if h.err != nil {
			return h.err
		}
		data := h.rest
		if strings.EqualFold(name, "LOCAL") {
			skip = min(skip, 0)
		} else if data, err = v.openDataFile(file, name); err != nil {
			return err
		}
		if !compressed {
			v.data, v.start = source.Section(data, 0, data.Size()), skip
			return nil
		}
		packed := bufio.NewReader(io.NewSectionReader(data, max(skip, 0), data.Size()))
		if magic, _ := packed.Peek(len(gzipMagic)); string(magic) == gzipMagic {
			return v.gunzip(packed)
		}
		return v.unpack(zlib.NewReader(packed))
	})
}

func (v *volume) readMetaGeometry(h *textHeader) {
	v.axes = h.axes("DimSize", "NDims")
	v.voxel, v.channels = choice(h, "ElementType", metaTypes), h.integer("ElementNumberOfChannels", 1)
	v.isColor = v.voxel == byteVoxel && (v.channels == 3 || v.channels == 4)
	if choice(h, "BinaryDataByteOrderMSB", metaFlags) || choice(h, "ElementByteOrderMSB", metaFlags) {
		v.order = binary.BigEndian
	}
	spacing := h.numbers("ElementSpacing")
	if len(spacing) == 0 {
		spacing = h.numbers("ElementSize")
	}
	if len(spacing) >= 2 {
		v.mmX, v.mmY = spacing[0], spacing[1]
	}
	v.placeMetaImage(h, spacing)
}
