package mask

// Inverse returns a mask of the pixels that m lacks.
func (m *Mask) Inverse() *Mask {
	inverse := New(m.W, m.H)
	for y := range m.H {
		inverse.SetRun(Run{y, 0, m.W}, true)
	}
	return inverse.Subtract(m)
}

// Grow returns the mask with every pixel within radius of it added.
func (m *Mask) Grow(radius int) *Mask {
	grown, widened, halfWidth := New(m.W, m.H), m.Clone(), 0
	// From the disk's top row to its middle, each row is at least as wide as the last.
	for dy := min(radius, m.H-1); dy >= 0; dy-- {
		for ; (halfWidth+1)*(halfWidth+1)+dy*dy <= radius*radius; halfWidth++ {
			widened.widen()
		}
		shift := dy * m.Stride
		for i, word := range widened.Words[shift:] {
			grown.Words[i] |= word
			grown.Words[i+shift] |= widened.Words[i]
		}
	}
	return grown
}

// widen sets the left and right neighbours of every set pixel.
func (m *Mask) widen() {
	for y := range m.H {
		row, fromLeft := m.Row(y), uint64(0)
		for i, word := range row {
			if row[i] |= word<<1 | word>>1 | fromLeft; i > 0 {
				row[i-1] |= word << 63
			}
			fromLeft = word >> 63
		}
		if spare := m.W & 63; spare != 0 {
			row[len(row)-1] &= 1<<spare - 1
		}
	}
}

// Shrink returns the mask without the pixels within radius of its outside.
// The image's border is not an outside, since a lesion may go on beyond it.
func (m *Mask) Shrink(radius int) *Mask { return m.Inverse().Grow(radius).Inverse() }

// Smooth returns the mask with each pixel set as most are in the square within radius of it.
func (m *Mask) Smooth(radius int) *Mask {
	smooth := m.Shrink(2 * radius) // deep inside, the vote is certain
	for run := range m.Grow(2 * radius).Subtract(smooth).Runs() {
		for x := run.X0; x < run.X1; x++ {
			votes := 0
			for dy := -radius; dy <= radius; dy++ {
				for dx := -radius; dx <= radius; dx++ {
					if m.At(min(max(x+dx, 0), m.W-1), min(max(run.Y+dy, 0), m.H-1)) {
						votes++
					}
				}
			}
			smooth.Set(x, run.Y, 2*votes > (2*radius+1)*(2*radius+1))
		}
	}
	return smooth
}

// FillHoles returns the mask with every enclosed gap filled.
func (m *Mask) FillHoles() *Mask {
	filled := m.Clone()
	for _, gap := range m.Inverse().pieces(false) {
		if bounds := gap.Bounds(); bounds.Min.X > 0 && bounds.Min.Y > 0 && bounds.Max.X < m.W && bounds.Max.Y < m.H {
			filled.SetPiece(gap, true)
		}
	}
	return filled
}

// Largest returns a mask of m's largest piece alone.
func (m *Mask) Largest() *Mask {
	largest := New(m.W, m.H)
	if pieces := m.Pieces(); len(pieces) > 0 {
		largest.SetPiece(pieces[0], true)
	}
	return largest
}

// Touching returns a mask of the pieces of m that share a pixel with other.
func (m *Mask) Touching(other *Mask) *Mask {
	touching := New(m.W, m.H)
	for _, piece := range m.Pieces() {
		if piece.overlaps(other) {
			touching.SetPiece(piece, true)
		}
	}
	return touching
}
