package mask

import (
	"image"
	"slices"
)

// Piece is a set of pixels as runs, row by row from the left.
type Piece []Run

// Area counts the piece's pixels.
func (p Piece) Area() int {
	area := 0
	for _, run := range p {
		area += run.X1 - run.X0
	}
	return area
}

// Bounds is the smallest rectangle that holds the piece.
func (p Piece) Bounds() image.Rectangle {
	var bounds image.Rectangle
	for _, run := range p {
		bounds = bounds.Union(image.Rect(run.X0, run.Y, run.X1, run.Y+1))
	}
	return bounds
}

func (p Piece) overlaps(m *Mask) bool {
	for _, run := range p {
		for x := run.X0; x < run.X1; x++ {
			if m.At(x, run.Y) {
				return true
			}
		}
	}
	return false
}

// SetPiece changes the pixels of a piece.
func (m *Mask) SetPiece(piece Piece, on bool) {
	for _, run := range piece {
		m.SetRun(run, on)
	}
}

// Pieces splits the mask into its connected parts, largest first. Pixels that meet at a corner are connected.
func (m *Mask) Pieces() []Piece { return m.pieces(true) }

func (m *Mask) pieces(throughCorners bool) []Piece {
	runs := slices.Collect(m.Runs())
	parent := make([]int, len(runs))
	root := func(i int) int {
		for parent[i] != i {
			parent[i], i = parent[parent[i]], parent[i]
		}
		return i
	}
	slack := 0
	if throughCorners {
		slack = 1
	}
	above := 0 // the first run that may still touch this one from the row above
	for i, run := range runs {
		parent[i] = i
		for runs[above].Y < run.Y-1 || runs[above].Y == run.Y-1 && runs[above].X1+slack <= run.X0 {
			above++
		}
		for j := above; runs[j].Y == run.Y-1 && runs[j].X0 < run.X1+slack; j++ {
			a, b := root(i), root(j)
			parent[max(a, b)] = min(a, b)
		}
	}
	var pieces []Piece
	places := make([]int, len(runs))
	for i, run := range runs {
		first := root(i)
		if first == i {
			places[i] = len(pieces)
			pieces = append(pieces, nil)
		}
		pieces[places[first]] = append(pieces[places[first]], run)
	}
	slices.SortStableFunc(pieces, func(a, b Piece) int { return b.Area() - a.Area() })
	return pieces
}
