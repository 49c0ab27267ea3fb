package picture

import (
	"encoding/binary"
	"errors"
	"image"
	"io"

	"golang.org/x/image/tiff"

	"sonolens/viewer/scan/internal/source"
)

const tiffEntryLength = 12

// tiffStart reads the header of a TIFF file or an EXIF block. Without one, order is nil.
func tiffStart(r io.ReaderAt) (order binary.ByteOrder, directory int64) {
	var head [8]byte
	if source.ReadFull(r, head[:], 0) != nil {
		return nil, 0
	}
	if order = map[string]binary.ByteOrder{"II*\x00": binary.LittleEndian, "MM\x00*": binary.BigEndian}[string(head[:4])]; order == nil {
		return nil, 0
	}
	return order, int64(order.Uint32(head[4:]))
}

// nextTIFFDirectory gives the place of the directory after the one at at, or 0 if that is the last.
func nextTIFFDirectory(r io.ReaderAt, order binary.ByteOrder, at int64) (int64, error) {
	var field [4]byte
	if err := source.ReadFull(r, field[:2], at); err != nil {
		return 0, err
	}
	err := source.ReadFull(r, field[:], at+2+tiffEntryLength*int64(order.Uint16(field[:])))
	return int64(order.Uint32(field[:])), err
}

// tiffOrientation reads the first directory of a TIFF file or an EXIF block.
func tiffOrientation(r io.ReaderAt) orientation {
	const orientationTag = 0x0112
	order, at := tiffStart(r)
	if order == nil {
		return 0
	}
	var entry [tiffEntryLength]byte
	if source.ReadFull(r, entry[:2], at) != nil {
		return 0
	}
	for i := range int64(order.Uint16(entry[:])) {
		if source.ReadFull(r, entry[:], at+2+tiffEntryLength*i) != nil {
			break
		}
		if order.Uint16(entry[:]) == orientationTag {
			return orientation(order.Uint16(entry[8:]))
		}
	}
	return 0
}

// tiffPage shows a file as if it began with another directory, as the library reads only the first.
type tiffPage struct {
	file *io.SectionReader
	head [8]byte
}

func newTIFFPage(file *io.SectionReader, order binary.ByteOrder, directory int64) *io.SectionReader {
	page := &tiffPage{file: file}
	_, _ = file.ReadAt(page.head[:4], 0) // tiffStart has read it
	order.PutUint32(page.head[4:], uint32(directory))
	return io.NewSectionReader(page, 0, file.Size())
}

func (t *tiffPage) ReadAt(p []byte, at int64) (int, error) {
	n, err := t.file.ReadAt(p, at)
	if at < int64(len(t.head)) {
		copy(p[:n], t.head[at:])
	}
	return n, err
}

// openTIFF takes the pages of the first one's size for frames; others are thumbnails.
func openTIFF(file *io.SectionReader) (*source.Source, error) {
	order, at := tiffStart(file)
	p := pages{turn: tiffOrientation(file)}
	var directories []int64
	for seen := map[int64]bool{}; at != 0 && !seen[at] && len(seen) <= source.MaxFrames; {
		seen[at] = true
		next, err := nextTIFFDirectory(file, order, at)
		if err != nil {
			return nil, errors.New("the file is cut short: some of its pages are missing")
		}
		config, err := tiff.DecodeConfig(newTIFFPage(file, order, at))
		if len(directories) == 0 {
			if err != nil {
				return nil, explain(err)
			}
			p.size, p.model = image.Pt(config.Width, config.Height), config.ColorModel
		}
		if err == nil && image.Pt(config.Width, config.Height) == p.size {
			directories = append(directories, at)
		}
		at = next
	}
	p.count = len(directories)
	p.decode = func(i int) (image.Image, error) { return tiff.Decode(newTIFFPage(file, order, directories[i])) }
	return p.source("TIFF")
}
