package dicom

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/suyashkumar/dicom/pkg/tag"

	"sonolens/viewer/scan/internal/source"
)

const (
	undefinedLength = 0xffffffff
	maxNesting      = 32
	maxValueLength  = 2 << 20                         // of a kept value; the longest is a list of frame times
	maxKeptBytes    = 8 * itemCost * source.MaxFrames // a frame can have seven items that are kept
	maxElements     = 20_000_000
	windowLength    = 16 << 10
	itemCost        = 1 << 10 // what a kept item counts for
	itemGroup       = 0xfffe
)

var (
	errCutHeader     = errors.New("the file is cut short: it ends inside its header, and all frames are missing")
	errDamagedHeader = errors.New("the DICOM header is damaged")
)

// dialect is how elements are written.
type dialect struct {
	explicit bool
	order    binary.ByteOrder
}

var (
	implicitLittle = dialect{false, binary.LittleEndian}
	explicitLittle = dialect{true, binary.LittleEndian}
)

// element is the part of a data element before its value.
type element struct {
	tag    tag.Tag
	vr     string // empty if implicit
	length int64
}

// keep is what a parser keeps of a header, and the bytes past which it takes the header for damaged.
type keep struct {
	limit  int64
	wanted map[tag.Tag]interest
}

// parser walks a data set, keeps the few values that matter and seeks past the rest. The library's parser reads
// through the pixels and trusts lengths, so it cannot open a long cine quickly or a damaged file safely.
type parser struct {
	keep
	data     io.ReaderAt
	at       int64
	window   []byte
	windowAt int64
	elements int
	kept     int64
}

// peek returns the next n bytes, valid until the next call, or io.EOF if there are none at all.
func (p *parser) peek(n int) ([]byte, error) {
	if p.at < p.windowAt || p.at+int64(n) > p.windowAt+int64(len(p.window)) {
		if cap(p.window) < n {
			p.window = make([]byte, max(n, windowLength))
		}
		read, err := p.data.ReadAt(p.window[:cap(p.window)], p.at)
		p.window, p.windowAt = p.window[:read], p.at
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case read == 0 && n > 0:
			return nil, io.EOF
		case read < n:
			return nil, errCutHeader
		}
	}
	return p.window[p.at-p.windowAt:][:n], nil
}

func (p *parser) next(d dialect) (element, error) {
	head, err := p.peek(8)
	if err != nil {
		return element{}, err
	}
	if p.elements++; p.elements > maxElements {
		return element{}, errDamagedHeader
	}
	p.at += 8
	e := element{tag: tag.Tag{Group: d.order.Uint16(head), Element: d.order.Uint16(head[2:])}}
	// Some writers mix implicit elements into an explicit file.
	if !d.explicit || e.tag.Group == itemGroup || !isVR(head[4:6]) {
		e.length = int64(d.order.Uint32(head[4:]))
		return e, nil
	}
	e.vr, e.length = string(head[4:6]), int64(d.order.Uint16(head[6:]))
	switch e.vr {
	case "OB", "OD", "OF", "OL", "OV", "OW", "SQ", "SV", "UC", "UN", "UR", "UT", "UV":
		if head, err = p.peek(4); err != nil {
			return element{}, inside(err)
		}
		p.at += 4
		e.length = int64(d.order.Uint32(head))
	}
	return e, nil
}

func isVR(b []byte) bool { return b[0] >= 'A' && b[0] <= 'Z' && b[1] >= 'A' && b[1] <= 'Z' }

// inside turns the end of the file into a fault.
func inside(err error) error {
	if errors.Is(err, io.EOF) {
		return errCutHeader
	}
	return err
}

// meta reads the file's group 2, if it has one.
func (p *parser) meta() (dataset, error) {
	set := dataset{}
	for {
		head, err := p.peek(2)
		if err != nil || binary.LittleEndian.Uint16(head) != tag.MetadataGroup {
			return set, inside(err)
		}
		e, err := p.next(explicitLittle)
		if err == nil {
			err = p.value(e, explicitLittle, set, 0)
		}
		if err != nil {
			return nil, err
		}
	}
}

// upToPixels reads the main data set and stops at the value of the pixel data. Without any, pixels is nil.
func (p *parser) upToPixels(order binary.ByteOrder, set dataset) (pixels *element, err error) {
	head, err := p.peek(6)
	if err != nil {
		return nil, inside(err)
	}
	d := dialect{isVR(head[4:]), order} // files lie about this
	for {
		e, err := p.next(d)
		switch {
		case errors.Is(err, io.EOF):
			p.at--
			_, err = p.peek(1) // the last value may have been skipped past the end
			return nil, inside(err)
		case err != nil:
			return nil, err
		case e.tag == tag.PixelData:
			return &e, nil
		case e.tag == tag.FloatPixelData, e.tag == tag.DoubleFloatPixelData:
			return nil, errors.New("DICOM with floating-point pixels is not supported")
		}
		if err := p.value(e, d, set, 0); err != nil {
			return nil, err
		}
	}
}

// value moves past an element's value, and puts it into set if it is wanted and set is not nil.
func (p *parser) value(e element, d dialect, set dataset, depth int) error {
	if e.vr == "UN" {
		d = implicitLittle
	}
	kind := p.wanted[e.tag]
	if set == nil {
		kind = unwanted
	}
	switch {
	case kind == wantedSequence || e.length == undefinedLength:
		items, err := p.items(e.length, d, kind == wantedSequence, depth+1)
		if kind == wantedSequence {
			set[e.tag] = value{items: items}
		}
		return err
	case kind == wantedPlace:
		set[e.tag] = value{at: p.at, length: e.length, swapped: d.order == binary.BigEndian && e.vr == "OW"}
	case kind == wantedValue:
		if p.kept += e.length; e.length > maxValueLength || p.kept > p.limit {
			return errDamagedHeader
		}
		bytes, err := p.peek(int(e.length))
		if err != nil {
			return inside(err)
		}
		set[e.tag] = value{bytes: append([]byte(nil), bytes...), order: d.order}
	}
	p.at += e.length
	return nil
}

func (p *parser) items(length int64, d dialect, keep bool, depth int) ([]dataset, error) {
	if depth > maxNesting {
		return nil, errDamagedHeader
	}
	var items []dataset
	err := p.each(length, d, tag.SequenceDelimitationItem, func(item element) error {
		var set dataset
		switch {
		case item.tag != tag.Item, p.kept > p.limit:
			return errDamagedHeader
		case keep:
			set, p.kept = dataset{}, p.kept+itemCost
			items = append(items, set)
		case item.length != undefinedLength:
			p.at += item.length
			return nil
		}
		return p.each(item.length, d, tag.ItemDelimitationItem, func(e element) error { return p.value(e, d, set, depth) })
	})
	return items, err
}

// each visits the elements of the next length bytes, or those before the delimiter.
func (p *parser) each(length int64, d dialect, delimiter tag.Tag, visit func(element) error) error {
	for end := p.at + length; length == undefinedLength || p.at < end; {
		e, err := p.next(d)
		if err != nil || e.tag == delimiter {
			return inside(err)
		}
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}
