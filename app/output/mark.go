package output

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Mark says that Sonolens wrote a file, and as what. It lies within a picture, a video or a network,
// so it follows a rename; other files have theirs in their Folder's list.
type Mark string

// The marks. Other people's files have none.
const (
	Result      Mark = "result"      // a mask, a view, a plot or a table: never a scan or a reference
	Translation Mark = "translation" // listed only where there are no scans
	Copy        Mark = "copy"        // of a scan's frames; listed only where there are no scans
	DataSet     Mark = "data set"    // an export or a synthetic set, which is meant to be a study
)

func (m Mark) text() []byte { return []byte("Made by Sonolens: " + m + ".") }

// How much of a file's start and end can hold a mark.
const headLength, tailLength = 2048, 64

const dicomPreamble = 128

// MarkOf reads the mark within a file.
func MarkOf(path string) Mark {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	ends := make([]byte, headLength+tailLength)
	_, _ = file.ReadAt(ends[:headLength], 0) // what cannot be read has no mark
	if length, err := file.Seek(0, io.SeekEnd); err == nil && length > headLength {
		_, _ = file.ReadAt(ends[headLength:], length-tailLength)
	}
	for _, mark := range []Mark{Result, Translation, Copy, DataSet} {
		if bytes.Contains(ends, mark.text()) {
			return mark
		}
	}
	return releasedMark(path, ends)
}

// on puts the mark into the content of a file, in a place that its format leaves to comments.
func (m Mark) on(path string, content Content) Content {
	const pngHeader, gzipHeader, gzipHasComment, onnxProducerVersion = 33, 10, 0x10, 3
	text, edit, tail := m.text(), slices.Clone[[]byte], []byte(nil)
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png":
		chunk := append([]byte("tEXtSoftware\x00"), text...)
		chunk = slices.Concat(bigEndian(uint32(len(chunk)-4)), chunk, bigEndian(crc32.ChecksumIEEE(chunk)))
		edit = func(head []byte) []byte { return slices.Insert(head, pngHeader, chunk...) }
	case ".gz":
		edit = func(head []byte) []byte {
			head[3] |= gzipHasComment
			return slices.Insert(head, gzipHeader, append(text, 0)...)
		}
	case ".nrrd":
		edit = func(head []byte) []byte {
			return bytes.Replace(head, []byte("\n"), fmt.Appendf(nil, "\n# %s\n", text), 1)
		}
	case ".mp4":
		tail = slices.Concat(bigEndian(uint32(8+len(text))), []byte("free"), text)
	case ".avi":
		text = append(text, make([]byte, len(text)%2)...)
		tail = append(binary.LittleEndian.AppendUint32([]byte("JUNK"), uint32(len(text))), text...)
	case ".pdf":
		tail = fmt.Appendf(nil, "%% %s\n", text)
	case ".svg":
		tail = fmt.Appendf(nil, "<!-- %s -->\n", text)
	case ".onnx":
		tail = protowire.AppendBytes(protowire.AppendTag(nil, onnxProducerVersion, protowire.BytesType), text)
	default:
		edit = func(head []byte) []byte {
			if bytes.HasPrefix(head[min(dicomPreamble, len(head)):], []byte("DICM")) { // which needs no extension
				copy(head, text)
			}
			return head
		}
	}
	return func(w io.Writer) error {
		marking := &headEditor{w: w, edit: edit}
		if err := content(marking); err != nil {
			return err
		}
		if err := marking.flush(); err != nil {
			return err
		}
		return Bytes(tail)(w)
	}
}

func bigEndian(n uint32) []byte { return binary.BigEndian.AppendUint32(nil, n) }

// headEditor passes a stream on with its start edited.
type headEditor struct {
	w    io.Writer
	edit func(head []byte) []byte // nil once it is done
	head []byte
}

func (h *headEditor) Write(p []byte) (int, error) {
	const edited = dicomPreamble + len("DICM")
	if h.edit == nil {
		return h.w.Write(p)
	}
	if h.head = append(h.head, p...); len(h.head) < edited {
		return len(p), nil
	}
	return len(p), h.flush()
}

func (h *headEditor) flush() error {
	if h.edit == nil {
		return nil
	}
	_, err := h.w.Write(h.edit(h.head))
	h.edit, h.head = nil, nil
	return err
}

// File writes a picture, a video or a network under a name that the user chose.
func File(path string, mark Mark, content Content) error {
	if err := Check(path, mark); err != nil {
		return err
	}
	return Write(path, mark.on(path, content))
}

// Check says why File would refuse a path, so that it can be refused before the work. The inputs are never replaced.
func Check(path string, mark Mark, inputs ...string) error {
	if slices.ContainsFunc(inputs, func(input string) bool { return Same(path, input) }) {
		return fmt.Errorf("%s is the input, and is never written to; choose another name", path)
	}
	if err := CheckName(filepath.Base(path)); err != nil && path != "" {
		return err
	}
	if info, _ := os.Stat(path); info == nil || info.Size() == 0 || !info.Mode().IsRegular() {
		return nil // there is nothing to lose, or Write refuses it
	}
	switch old := MarkOf(path); {
	case old == "":
		return fmt.Errorf("%s was not made by Sonolens, and is never written to; move it, or choose another folder or name", path)
	case old == DataSet:
		return fmt.Errorf("%s is part of a data set, and is never written to; move it, or choose another folder or name", path)
	case old != Result && old != mark:
		return fmt.Errorf("%s is a %s of a scan, and is never written to; move it, or choose another folder or name", path, old)
	}
	return nil
}

// MarkOfCopy is the mark for a copy of a file's frames, which is no more a scan than the file is.
func MarkOfCopy(original string) Mark {
	if mark := MarkOf(original); mark == Result || mark == Translation {
		return mark
	}
	return Copy
}
