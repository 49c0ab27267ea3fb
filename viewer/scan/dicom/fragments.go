package dicom

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/scan/internal/source"
)

const maxFragments = 20 * source.MaxFrames

// fragment is one item of encapsulated pixel data.
type fragment struct {
	at, length  int64
	startsImage bool // with the signature of a JPEG, JPEG-LS or JPEG 2000 stream
}

// readFragments lists the items after the offset table, which is often empty or wrong and so is not used.
// If the file ends early, closed is false and the last fragment may reach past its end.
func readFragments(data io.ReaderAt, at int64) (fragments []fragment, closed bool, err error) {
	var head [16]byte
	for first := true; len(fragments) <= maxFragments; first = false {
		n, err := data.ReadAt(head[:], at)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, false, err
		}
		if n < 8 {
			return fragments, false, nil
		}
		item := tag.Tag{Group: binary.LittleEndian.Uint16(head[:]), Element: binary.LittleEndian.Uint16(head[2:])}
		if item != tag.Item { // the delimiter, or the zeros of an unfinished copy
			return fragments, item == tag.SequenceDelimitationItem, nil
		}
		length := int64(binary.LittleEndian.Uint32(head[4:]))
		if !first && length > 0 {
			fragments = append(fragments, fragment{at + 8, length, startsImage(head[8:n])})
		}
		at += 8 + length
	}
	return nil, false, fmt.Errorf("the pixel data is past the limit of %d fragments", maxFragments)
}

func startsImage(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xd8\xff")) || bytes.HasPrefix(head, []byte("\xff\x4f\xff\x51")) ||
		bytes.HasPrefix(head, []byte("\x00\x00\x00\x0cjP  "))
}

// codedFrames reads the compressed bytes of frames.
type codedFrames struct {
	data   source.Data
	frames [][]fragment
	limit  int64 // on one frame's bytes
}

// groupFragments finds the fragments of each frame, and checks the count against the header's.
func (f *file) groupFragments() (*codedFrames, error) {
	fragments, closed, err := readFragments(f.data, f.pixelsAt)
	if err != nil {
		return nil, err
	}
	coded := &codedFrames{data: f.data, limit: 3*int64(f.layout.frameLength()) + 1<<20}
	isRLE := f.syntax.compression == runLength
	for i, fragment := range fragments {
		if i == 0 || fragment.startsImage && !isRLE || isRLE && f.layout.frames > 1 {
			coded.frames = append(coded.frames, nil)
		}
		last := len(coded.frames) - 1
		coded.frames[last] = append(coded.frames[last], fragment)
	}
	whole := len(coded.frames)
	if !closed && whole > 0 && !endsFrame(f.data, fragments[len(fragments)-1], isRLE) {
		whole--
	}
	switch {
	case whole < f.layout.frames:
		return nil, source.CutShort(whole, f.layout.frames)
	case whole > f.layout.frames:
		return nil, fmt.Errorf("the pixel data holds %d frames but the header says %d", whole, f.layout.frames)
	}
	return coded, nil
}

// endsFrame reports whether a fragment is all there and is the last of its frame.
func endsFrame(data io.ReaderAt, last fragment, isRLE bool) bool {
	var tail [3]byte // the end-of-image marker, and perhaps a byte of padding
	if source.ReadFull(data, tail[:], last.at+last.length-int64(len(tail))) != nil {
		return false
	}
	return isRLE || bytes.Contains(tail[:], []byte("\xff\xd9"))
}

func (c *codedFrames) read(i int) ([]byte, error) {
	var length int64
	for _, fragment := range c.frames[i] {
		length += fragment.length
	}
	if length > c.limit {
		return nil, errors.New("the compressed data is far larger than the picture in the header")
	}
	coded := make([]byte, length)
	rest := coded
	for _, fragment := range c.frames[i] {
		if err := source.ReadFull(c.data, rest[:fragment.length], fragment.at); err != nil {
			return nil, err
		}
		rest = rest[fragment.length:]
	}
	return coded, nil
}
