package annotation

import (
	"bytes"
	"fmt"
	"image"
	"slices"

	"sonolens/segmenter/mask"
)

// Lesion is one object of a frame's mask. It may have several pieces, and may touch another of its label.
// Nothing that it refers to is changed in place.
type Lesion struct {
	Number int     `json:"number"` // unique in its frame, from 1
	Label  int     `json:"label"`
	Pixels Runs    `json:"pixels"`
	Source *Source `json:"source,omitempty"`
	// Painted and Erased are the corrections by hand, which outlast a new outline from the source.
	Painted Runs `json:"painted,omitempty"`
	Erased  Runs `json:"erased,omitempty"`
}

// Source is the handles that a lesion was made with, and can be made again from: clicks, or a polygon's corners.
type Source struct {
	Method   string  `json:"method,omitempty"` // as --method names it; empty for a polygon
	Positive []Point `json:"positive,omitempty"`
	Negative []Point `json:"negative,omitempty"`
	Box      [4]int  `json:"box,omitzero"` // x, y, width, height

	Corners  [][2]float64 `json:"corners,omitempty"`
	Subtract bool         `json:"subtract,omitempty"` // the polygon is cut out of Start

	// Start is the pixels that a contour starts from, or that a polygon changes.
	Start Runs `json:"start,omitempty"`
}

// Runs is a set of pixels. It is stored as text: "Y X0 X1" for each run, joined by commas, with X1 past the run's end.
type Runs mask.Piece

// RunsOf lists a mask's pixels.
func RunsOf(m *mask.Mask) Runs { return slices.Collect(m.Runs()) }

// Mask returns a new mask of the pixels.
func (r Runs) Mask(size image.Point) *mask.Mask {
	m := mask.New(size.X, size.Y)
	m.SetPiece(mask.Piece(r), true)
	return m
}

// Area counts the pixels.
func (r Runs) Area() int { return mask.Piece(r).Area() }

// Bounds is the smallest rectangle that holds the pixels.
func (r Runs) Bounds() image.Rectangle { return mask.Piece(r).Bounds() }

// Contains reports whether a pixel is among them.
func (r Runs) Contains(p image.Point) bool {
	return slices.ContainsFunc(r, func(run mask.Run) bool { return run.Y == p.Y && run.X0 <= p.X && p.X < run.X1 })
}

// MarshalText implements encoding.TextMarshaler.
func (r Runs) MarshalText() (text []byte, _ error) {
	for _, run := range r {
		text = fmt.Appendf(text, "%d %d %d,", run.Y, run.X0, run.X1)
	}
	return bytes.TrimSuffix(text, []byte(",")), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Runs) UnmarshalText(text []byte) error {
	*r = nil
	for field := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == ',' }) {
		var run mask.Run
		if _, err := fmt.Sscan(string(field), &run.Y, &run.X0, &run.X1); err != nil {
			return fmt.Errorf("%q is not a run of pixels", field)
		}
		*r = append(*r, run)
	}
	return nil
}
