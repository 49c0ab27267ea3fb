package scan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/scan/internal/source"
)

// Label is what a file says of one of its labels: ID, Name and Color (#rrggbb or empty).
type Label = source.Label

// LabelMasks is a mask for each label that a frame has, by its number from 1 to 255. They do not overlap.
type LabelMasks = map[int]*mask.Mask

// ignored stands in place of a label for the pixels that nobody has judged.
const ignored = 0

// Masks is what a mask file holds. It is not changed once made.
type Masks struct {
	Space                    Space
	Frames                   []LabelMasks
	Ignored                  map[int]*mask.Mask // by frame: pixels that are neither label nor background
	Labels                   []Label            // those that have a name
	MMPerPixelX, MMPerPixelY float64            // 0 if unknown
	Overlapped               bool               // labels shared pixels, which Paint gave to one

	path       string
	isNumbered bool // a value of the file's is a label's number, or "ignore"
	isCropped  bool // the format leaves out what is empty
	planes     []SegmentPlane
}

// ReadMasks reads any file of masks on the file's own grid; On puts them on a scan.
// key gives its values their labels. Without one the file is judged alone.
func ReadMasks(path string, key *Key) (*Masks, error) {
	s, err := Open(path)
	if errors.Is(err, ErrNoImage) {
		return ReadSegmentation(path, "", key)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	return s.Masks(key)
}

// Masks is ReadMasks for a file that is open.
func (s *Scan) Masks(key *Key) (*Masks, error) {
	c, err := s.findCoding()
	if err != nil {
		return nil, err
	}
	m := &Masks{Space: s.Space(), path: s.path, isCropped: len(s.source.Labels) > 0}
	m.MMPerPixelX, m.MMPerPixelY, _ = s.Calibration()
	m.isNumbered = slices.ContainsFunc(c.values, value.isNumber)
	var ids []int
	if ids, m.Labels, err = key.number(s.path, c.usage); err != nil {
		return nil, named(s.path, err)
	}
	m.Frames = make([]LabelMasks, m.Space.Frames)
	for i := range s.Frames {
		f, err := c.decode(i)
		if err != nil {
			return nil, err
		}
		layer, index := i/len(m.Frames), i%len(m.Frames)
		split := c.split(f, layer, ids)
		if layer == 0 {
			m.Frames[index] = split
			continue
		}
		for _, id := range slices.Sorted(maps.Keys(split)) {
			m.Overlapped = Paint(m.Frames[index], id, split[id]) || m.Overlapped
		}
	}
	m.setIgnoredAside()
	return m, nil
}

func (m *Masks) setIgnoredAside() {
	m.Ignored = map[int]*mask.Mask{}
	for i, labels := range m.Frames {
		if labels[ignored] != nil {
			m.Ignored[i] = labels[ignored]
			delete(labels, ignored)
		}
	}
}

// Union is frame i's labels together.
func (m *Masks) Union(i int) *mask.Mask {
	union := mask.New(m.Space.Size.X, m.Space.Size.Y)
	for _, label := range m.Frames[i] {
		union.Union(label)
	}
	return union
}

// ReadMask reads the first frame of a file that lies over no particular scan, with its labels together.
func ReadMask(path string) (*mask.Mask, error) {
	m, err := ReadMasks(path, nil)
	if err != nil {
		return nil, err
	}
	return m.Union(0), nil
}

// ReadMaskPair reads two files of masks of one scan onto one grid: the reference's, unless it is the one that leaves something out.
func ReadMaskPair(referencePath, otherPath string) (reference, other *Masks, err error) {
	if reference, err = ReadMasks(referencePath, nil); err != nil {
		return nil, nil, err
	}
	if other, err = ReadMasks(otherPath, nil); err != nil {
		return nil, nil, err
	}
	if max(len(reference.Labels), len(other.Labels)) > 1 && !reference.isNumbered && !other.isNumbered {
		key := NewKey(func() []string { return []string{referencePath, otherPath} }) // so that a grey, colour or name is one label in both
		if reference, err = ReadMasks(referencePath, key); err != nil {
			return nil, nil, err
		}
		if other, err = ReadMasks(otherPath, key); err != nil {
			return nil, nil, err
		}
	}
	if reference.isCropped && (!other.isCropped || other.Space.voxels() > reference.Space.voxels()) {
		if placed, err := reference.On(other.Space); err == nil && len(placed.Frames) == len(other.Frames) {
			return placed, other, nil
		}
	}
	if reference.Space.Size != other.Space.Size && other.IsPlain() {
		a, b := other.Space.Size, reference.Space.Size
		return nil, nil, fmt.Errorf("%s: the mask is %d×%d but the reference is %d×%d", otherPath, a.X, a.Y, b.X, b.Y)
	}
	if other, err = other.On(reference.Space); err == nil && len(other.Frames) != len(reference.Frames) {
		err = fmt.Errorf("%s has %d frames but %s has %d", otherPath, len(other.Frames), referencePath, len(reference.Frames))
	}
	return reference, other, err
}

// Paint gives a shape's pixels to a label, and reports whether another had any of them. A piece of another label
// that lies mostly inside a larger shape keeps its pixels, so that a lesion survives the organ around it.
// labels keeps shape, and its masks are changed in place.
func Paint(labels LabelMasks, id int, shape *mask.Mask) (overlapped bool) {
	area := shape.Area()
	for otherID, other := range labels {
		if otherID == id || !other.Bounds().Overlaps(shape.Bounds()) {
			continue
		}
		for _, piece := range other.Pieces() {
			shared := 0
			for _, run := range piece {
				for x := run.X0; x < run.X1; x++ {
					if shape.At(x, run.Y) {
						shared++
					}
				}
			}
			if overlapped = overlapped || shared > 0; 2*shared > piece.Area() && piece.Area() < area {
				shape.SetPiece(piece, false)
			}
		}
		if other.Subtract(shape).Empty() {
			delete(labels, otherID)
		}
	}
	if labels[id] != nil {
		labels[id].Union(shape)
	} else if !shape.Empty() {
		labels[id] = shape
	}
	return overlapped
}
