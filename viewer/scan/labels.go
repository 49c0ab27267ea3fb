package scan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"maps"
	"math"
	"math/bits"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

// Label is what a file says of one of its labels: ID, Name and Color (#rrggbb or empty).
type Label = source.Label

// LabelMasks is a mask for each label that a frame has, by its number from 1 to 255.
type LabelMasks = map[int]*mask.Mask

// A picture's only level is a label's number up to this; above it, it is a colour that was turned grey.
const maxLoneLabel = 16

// ReadLabels reads every frame as a mask that may have several labels. Small whole numbers keep their
// values; several flat greys or colours are numbered in order; anything else is label 1, as ReadMask reads it.
func (s *Scan) ReadLabels() ([]LabelMasks, []Label, error) {
	decode := s.Frame
	if s.source.Indices != nil {
		decode = func(i int) (*frame.Frame, error) { return s.checked(i, s.source.Indices) }
	}
	firstFrame, err := decode(0)
	if err != nil {
		return nil, nil, err
	}
	again := func(i int) (*frame.Frame, error) {
		if i == 0 {
			return firstFrame, nil
		}
		return decode(i)
	}
	levels, err := s.survey(again)
	if err != nil {
		return nil, nil, err
	}
	ids, labels := s.number(levels, firstFrame.IsColor())
	frames := make([]LabelMasks, s.Frames)
	for i := range frames {
		f, err := again(i)
		if err == nil && ids == nil && s.source.Indices != nil {
			f, err = s.Frame(i)
		}
		if err == nil {
			frames[i], err = s.split(f, i, ids)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return frames, labels, nil
}

// split gives each level's pixels to its label. Without ids the frame is one mask.
func (s *Scan) split(f *frame.Frame, i int, ids map[int]int) (LabelMasks, error) {
	masks := LabelMasks{}
	if ids == nil {
		m, err := s.maskOf(f, i)
		if err == nil && !m.Empty() {
			masks[1] = m
		}
		return masks, err
	}
	eachLevelRun(f, func(run mask.Run, level int, _ bool) {
		if id := ids[level]; id != 0 {
			if masks[id] == nil {
				masks[id] = mask.New(s.Size.X, s.Size.Y)
			}
			masks[id].SetRun(run, true)
		}
	})
	return masks, nil
}

// A level's cover is how many pixels have it, and about how many of those lie among others that do.
type cover struct{ pixels, inner int }

// survey finds the levels in all frames, or nil if they cannot be labels.
func (s *Scan) survey(decode func(i int) (*frame.Frame, error)) (map[int]cover, error) {
	if s.isLossy() || s.source.Scale != nil && s.source.Scale() != 1 {
		return nil, nil
	}
	levels := map[int]cover{}
	for i := range s.Frames {
		f, err := decode(i)
		if err != nil {
			return nil, err
		}
		eachLevelRun(f, func(run mask.Run, level int, goesOnBelow bool) {
			c := levels[level]
			if c.pixels += run.X1 - run.X0; goesOnBelow {
				c.inner += run.X1 - run.X0 - 1
			}
			if len(levels) <= math.MaxUint8+1 {
				levels[level] = c
			}
		})
		if len(levels) > math.MaxUint8+1 {
			return nil, nil
		}
	}
	return levels, nil
}

// number gives each level its label, or nil if the levels are those of one mask's soft edge or noise.
func (s *Scan) number(levels map[int]cover, isColour bool) (ids map[int]int, labels []Label) {
	_, hasBackground := levels[0]
	delete(levels, 0)
	if len(levels) == 0 && s.Frames > 1 && hasBackground {
		return map[int]int{}, nil
	} else if len(levels) == 0 || len(levels) > math.MaxUint8 {
		return nil, nil
	}
	order, flat := slices.Sorted(maps.Keys(levels)), 0
	for _, c := range levels {
		if 4*c.inner >= c.pixels {
			flat++
		}
	}
	top, isVolume, isPalette := order[len(order)-1], s.Grid != nil, s.source.Indices != nil
	areSmall := !isPalette && (top <= maxLoneLabel || top <= maxLabel && (len(order) > 1 || isVolume))
	areFlat := hasBackground && 2*flat > len(order)
	ids = map[int]int{}
	switch {
	case !isColour && top <= math.MaxUint8 && (s.Labelled || areSmall || len(order) > 1 && areFlat && (isVolume || isPalette)):
		for _, level := range order {
			ids[level] = level
		}
		return ids, s.source.Labels
	case len(order) == 1 && hasBackground:
		return map[int]int{top: 1}, nil
	case !areFlat:
		return nil, nil
	}
	if isColour {
		slices.Reverse(order) // red, green, blue
	}
	for i, level := range order {
		label := Label{ID: i + 1, Name: fmt.Sprint("value ", level)}
		if isColour {
			label.Color = fmt.Sprintf("#%06x", level)
			label.Name = label.Color
		}
		ids[level], labels = label.ID, append(labels, label)
	}
	return ids, labels
}

// eachLevelRun visits the runs of equal pixels. A colour's level is 0xrrggbb.
func eachLevelRun(f *frame.Frame, visit func(run mask.Run, level int, goesOnBelow bool)) {
	var pix []byte
	var width int // bytes a pixel
	switch img := f.Image.(type) {
	case *image.Gray:
		pix, width = img.Pix, 1
	case *image.Gray16:
		pix, width = img.Pix, 2
	case *image.RGBA:
		pix, width = img.Pix, 4
	}
	size := f.Size()
	stride := width * size.X
	for y := range size.Y {
		row := pix[y*stride:][:stride]
		for x, end := 0, 0; x < size.X; x = end {
			pixel := row[x*width:][:width]
			end = x + 1 + commonPrefix(row[x*width:], row[(x+1)*width:])/width
			level := 0
			for _, part := range pixel[:min(width, 3)] {
				level = level<<8 | int(part)
			}
			goesOnBelow := y+1 < size.Y && bytes.HasPrefix(pix[(y+1)*stride+(x+end)/2*width:], pixel)
			visit(mask.Run{Y: y, X0: x, X1: end}, max(level-f.Offset, 0), goesOnBelow)
		}
	}
}

// commonPrefix counts the equal bytes at the start of a and b, which is not the longer.
func commonPrefix(a, b []byte) (n int) {
	for ; n+8 <= len(b); n += 8 {
		if unlike := binary.LittleEndian.Uint64(a[n:]) ^ binary.LittleEndian.Uint64(b[n:]); unlike != 0 {
			return n + bits.TrailingZeros64(unlike)/8
		}
	}
	for n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
