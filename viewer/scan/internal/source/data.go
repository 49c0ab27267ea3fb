package source

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"sonolens/viewer/scan/internal/helper"
)

const (
	// MaxUnpacked limits a file that is compressed as one stream.
	MaxUnpacked = 4 << 30
	// Past this many bytes, an unpacked stream moves to a temporary file.
	maxInMemory = 64 << 20
	// What is reserved on the word of a header alone.
	maxReserved = 4 << 20
	leastRead   = 32 << 10
)

var errTooMuchUnpacked = fmt.Errorf("the compressed data unpacks past the limit of %d GiB", MaxUnpacked>>30)

// Data is bytes that goroutines may read at any offset.
type Data interface {
	io.ReaderAt
	// Available gives how many of the first want bytes exist.
	Available(want int64) (int64, error)
}

// Section is the Data of r from start to end.
func Section(r io.ReaderAt, start, end int64) Data {
	return section{io.NewSectionReader(r, start, max(end-start, 0))}
}

type section struct{ *io.SectionReader }

func (s section) Available(want int64) (int64, error) { return min(want, s.Size()), nil }

// CheckWhole makes sure that data holds all its frames, the first of them at start.
func CheckWhole(data Data, start, frameLength int64, frames int) error {
	want := start + frameLength*int64(frames)
	have, err := data.Available(want)
	if err == nil && have < want {
		return CutShort(int(max(have-start, 0)/frameLength), frames)
	}
	if unpacked, ok := data.(*Unpacked); ok && err == nil {
		return unpacked.finish()
	}
	return err
}

// ReadFull fills p from the given offset.
func ReadFull(r io.ReaderAt, p []byte, at int64) error {
	n, err := r.ReadAt(p, at)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file is cut short")
	}
	return err
}

// Unpacked gives random access to a stream, which it reads only as far as it is asked to.
type Unpacked struct {
	mutex  sync.Mutex
	stream io.Reader
	err    error // what ended the stream
	length int64
	memory []byte
	spill  *helper.Temporary
}

// Unpack wraps a stream. The caller closes the result.
func Unpack(stream io.Reader) *Unpacked { return &Unpacked{stream: stream} }

// Available implements Data.
func (u *Unpacked) Available(want int64) (int64, error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	return u.fill(want)
}

// ReadAt implements Data.
func (u *Unpacked) ReadAt(p []byte, at int64) (int, error) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	have, err := u.fill(at + int64(len(p)))
	switch {
	case err != nil:
		return 0, err
	case u.spill != nil:
		return u.spill.ReadAt(p, at)
	case have < at+int64(len(p)):
		return copy(p, u.memory[min(at, have):]), io.EOF
	}
	return copy(p, u.memory[at:]), nil
}

// finish reads on to the stream's checksum, which damage can move past the end of the frames.
func (u *Unpacked) finish() error {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.err == nil {
		if _, u.err = io.CopyN(io.Discard, u.stream, MaxUnpacked-u.length); u.err == nil {
			u.err = errTooMuchUnpacked
		}
	}
	if errors.Is(u.err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short: it ends before its checksum")
	}
	return u.fault()
}

// fault leaves out the ways in which a stream just ends. Padding after gzip data reads as a bad header.
func (u *Unpacked) fault() error {
	if u.err == nil || errors.Is(u.err, io.EOF) || errors.Is(u.err, io.ErrUnexpectedEOF) || errors.Is(u.err, gzip.ErrHeader) {
		return nil
	}
	return fmt.Errorf("the data cannot be unpacked: %w", u.err)
}

func (u *Unpacked) fill(want int64) (int64, error) {
	if want > MaxUnpacked {
		return 0, errTooMuchUnpacked
	}
	for u.length <= want && u.err == nil {
		if u.spill == nil {
			u.memory = slices.Grow(u.memory, int(min(want-u.length, maxReserved))+leastRead)
		}
		_, u.err = io.CopyN(appender{u}, u.stream, max(want+1-u.length, leastRead))
	}
	if err := u.fault(); err != nil {
		return 0, err
	}
	return min(want, u.length), nil
}

type appender struct{ *Unpacked }

func (a appender) Write(p []byte) (n int, err error) {
	if a.spill == nil && len(a.memory) > maxInMemory {
		spill, err := helper.NewTemporary()
		if err != nil {
			return 0, err
		}
		a.spill = &spill
		_ = os.Remove(spill.Name()) // no other program needs the name; Windows refuses
		if _, err = a.spill.Write(a.memory); err != nil {
			return 0, err
		}
		a.memory = nil
	}
	a.length += int64(len(p))
	if a.spill != nil {
		return a.spill.Write(p)
	}
	a.memory = append(a.memory, p...)
	return len(p), nil
}

// Close removes the temporary file, if there is one.
func (u *Unpacked) Close() error {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.memory, u.err = nil, os.ErrClosed
	if u.spill == nil {
		return nil
	}
	return u.spill.Close()
}
