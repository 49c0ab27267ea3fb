package dicom

import (
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/scan/internal/source"
)

type paletteChannel struct{ descriptor, plain, segmented tag.Tag }

var paletteTags = [3]paletteChannel{
	{tag.RedPaletteColorLookupTableDescriptor, tag.RedPaletteColorLookupTableData, tag.SegmentedRedPaletteColorLookupTableData},
	{tag.GreenPaletteColorLookupTableDescriptor, tag.GreenPaletteColorLookupTableData, tag.SegmentedGreenPaletteColorLookupTableData},
	{tag.BluePaletteColorLookupTableDescriptor, tag.BluePaletteColorLookupTableData, tag.SegmentedBluePaletteColorLookupTableData},
}

var errBadPalette = errors.New("the colour palette is missing or damaged")

// readPalette gives an RGBA word for every normalized sample.
func readPalette(set dataset, l layout) ([]uint32, error) {
	var tables [3][]uint16
	var firsts [3]int
	shift := 0
	for c, tags := range paletteTags {
		descriptor := set.words(tags.descriptor)
		if len(descriptor) != 3 {
			return nil, errBadPalette
		}
		count := int(descriptor[0]-1) + 1 // 0 stands for 65536
		if tables[c] = tags.entries(set, count, descriptor[2] == 8); len(tables[c]) < count {
			return nil, errBadPalette
		}
		tables[c], firsts[c] = tables[c][:count], int(descriptor[1])
		if l.signed {
			firsts[c] = int(int16(descriptor[1])) + l.offset()
		}
		// The descriptor's depth is not to be trusted: 8-bit entries turn up in either half of a word.
		if slices.Max(tables[c]) > 0xff {
			shift = 8
		}
	}
	palette := make([]uint32, 1<<(8*l.sampleBytes))
	for c, table := range tables {
		for i := range palette {
			palette[i] |= uint32(table[min(max(i-firsts[c], 0), len(table)-1)]>>shift)<<(8*c) | source.Opaque
		}
	}
	return palette, nil
}

func (c paletteChannel) entries(set dataset, count int, eightBit bool) []uint16 {
	if words := set.words(c.plain); len(words) >= count {
		return words
	} else if len(words) > 0 && (eightBit || len(words) == (count+1)/2) {
		return splitWords(words)
	}
	segments := set.words(c.segmented)
	if eightBit {
		return expandSegments(splitWords(segments), count, 1)
	}
	return expandSegments(segments, count, 2)
}

func splitWords(words []uint16) []uint16 {
	bytes := make([]uint16, 0, 2*len(words))
	for _, word := range words {
		bytes = append(bytes, word&0xff, word>>8)
	}
	return bytes
}

// expandSegments unrolls a segmented table (PS3.3 C.7.9.2) whose units have unitBytes each.
// It stops at count entries or at the first fault.
func expandSegments(units []uint16, count, unitBytes int) []uint16 {
	const discrete, linear, indirect = 0, 1, 2
	table := make([]uint16, 0, count)
	// direct appends one discrete or linear segment and returns what follows it, or nil.
	direct := func(units []uint16) []uint16 {
		if len(units) < 3 || units[1] == 0 {
			return nil
		}
		length := int(units[1])
		switch {
		case units[0] == discrete && len(units) >= 2+length:
			table = append(table, units[2:2+length]...)
			return units[2+length:]
		case units[0] == linear && len(table) > 0:
			from, to := int(table[len(table)-1]), int(units[2])
			for i := 1; i <= length; i++ {
				table = append(table, uint16((from*(length-i)+to*i+length/2)/length))
			}
			return units[3:]
		}
		return nil
	}
	indirectLength := 2 + 4/unitBytes
	for rest := units; len(rest) > 0 && len(table) < count; {
		if rest[0] != indirect || len(rest) < indirectLength {
			rest = direct(rest)
			continue
		}
		offset := 0
		for i, unit := range rest[2:indirectLength] {
			offset |= int(unit) << (8 * unitBytes * i)
		}
		copied := units[min(offset/unitBytes, len(units)):]
		for n := rest[1]; n > 0 && len(table) < count; n-- {
			if copied = direct(copied); copied == nil {
				return table
			}
		}
		rest = rest[indirectLength:]
	}
	return table
}

func applyPalette(palette []uint32, l layout, indices []byte) *image.RGBA {
	img := image.NewRGBA(image.Rectangle{Max: l.size})
	if l.sampleBytes == 1 {
		table := (*[256]uint32)(palette)
		for i, index := range indices {
			binary.LittleEndian.PutUint32(img.Pix[4*i:4*i+4], table[index])
		}
		return img
	}
	for i := range l.pixels() {
		binary.LittleEndian.PutUint32(img.Pix[4*i:4*i+4], palette[binary.BigEndian.Uint16(indices[2*i:])])
	}
	return img
}
