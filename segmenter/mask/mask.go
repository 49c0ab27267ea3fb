// Package mask holds the one-bit image that says which pixels belong to a lesion.
package mask

import (
	"image"
	"iter"
	"math/bits"
	"slices"
)

// Mask is a one-bit image. Pixel x of a row is bit x%64 of the row's word x/64;
// the bits past W are always 0.
type Mask struct {
	W, H   int
	Stride int // words per row
	Words  []uint64
}

// New returns an empty mask.
func New(w, h int) *Mask {
	stride := (w + 63) / 64
	return &Mask{W: w, H: h, Stride: stride, Words: make([]uint64, stride*h)}
}

// Size is the mask's width and height.
func (m *Mask) Size() image.Point { return image.Pt(m.W, m.H) }

// Row returns the words of row y, shared with the mask.
func (m *Mask) Row(y int) []uint64 { return m.Words[y*m.Stride : (y+1)*m.Stride] }

// At reports whether a pixel is set. Pixels outside the mask are not.
func (m *Mask) At(x, y int) bool {
	return uint(x) < uint(m.W) && uint(y) < uint(m.H) && m.Words[y*m.Stride+x>>6]>>(x&63)&1 != 0
}

// Set changes one pixel; outside the mask it does nothing.
func (m *Mask) Set(x, y int, on bool) { m.SetRun(Run{Y: y, X0: x, X1: x + 1}, on) }

// Run is the pixels of row Y from X0 up to but not including X1.
type Run struct{ Y, X0, X1 int }

// SetRun changes the part of a run that lies inside the mask.
func (m *Mask) SetRun(run Run, on bool) {
	if uint(run.Y) >= uint(m.H) {
		return
	}
	row := m.Row(run.Y)
	for x, end := max(run.X0, 0), min(run.X1, m.W); x < end; x = (x | 63) + 1 {
		span := ^uint64(0) << (x & 63)
		if end <= x|63 {
			span &= 1<<(end&63) - 1
		}
		if on {
			row[x>>6] |= span
		} else {
			row[x>>6] &^= span
		}
	}
}

// Runs yields the longest runs of set pixels, row by row from the left.
func (m *Mask) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for y := range m.H {
			start, carry := 0, uint64(0)
			for i, word := range m.Row(y) {
				for edges := word ^ (word<<1 | carry); edges != 0; edges &= edges - 1 {
					bit := bits.TrailingZeros64(edges)
					if word>>bit&1 != 0 {
						start = i*64 + bit
					} else if !yield(Run{y, start, i*64 + bit}) {
						return
					}
				}
				carry = word >> 63
			}
			if carry != 0 && !yield(Run{y, start, m.W}) {
				return
			}
		}
	}
}

// Clone returns a copy that shares nothing with m.
func (m *Mask) Clone() *Mask {
	clone := *m
	clone.Words = slices.Clone(m.Words)
	return &clone
}

// Equal reports whether two masks have the same size and pixels.
func (m *Mask) Equal(other *Mask) bool {
	return m.Size() == other.Size() && slices.Equal(m.Words, other.Words)
}

// Area counts the set pixels.
func (m *Mask) Area() int {
	area := 0
	for _, word := range m.Words {
		area += bits.OnesCount64(word)
	}
	return area
}

// Empty reports whether no pixel is set.
func (m *Mask) Empty() bool {
	return !slices.ContainsFunc(m.Words, func(word uint64) bool { return word != 0 })
}

// Bounds is the smallest rectangle that holds every set pixel.
func (m *Mask) Bounds() image.Rectangle {
	var bounds image.Rectangle
	for run := range m.Runs() {
		bounds = bounds.Union(image.Rect(run.X0, run.Y, run.X1, run.Y+1))
	}
	return bounds
}

// Union sets the pixels of other, which must have m's size, and returns m.
func (m *Mask) Union(other *Mask) *Mask {
	for i, word := range other.Words {
		m.Words[i] |= word
	}
	return m
}

// Intersect clears the pixels outside other, which must have m's size, and returns m.
func (m *Mask) Intersect(other *Mask) *Mask {
	for i, word := range other.Words {
		m.Words[i] &= word
	}
	return m
}

// Subtract clears the pixels of other, which must have m's size, and returns m.
func (m *Mask) Subtract(other *Mask) *Mask {
	for i, word := range other.Words {
		m.Words[i] &^= word
	}
	return m
}
