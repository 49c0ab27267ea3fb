package segmenter

import (
	"context"
	"image"
	"iter"
	"math/bits"
	"slices"

	"sonolens/segmenter/mask"
)

// maxGrowth is how many pixels a contour's bounding box can grow in one iteration:
// one by the balloon and one by attachment. Smoothing never leaves the box.
const maxGrowth = 2

// margin is the spare word at each end of a level set, which lets any 64 rows be read with the rows beside them.
const margin = 1

// evolution moves one contour.
//
// The passes of two iterations form a ring, and each keeps its last result. A pass
// recomputes only the words whose neighbourhood differs from what it saw the last time
// round. So parts of the contour that rest, or that flicker between two states, cost
// nothing, and when no word is stale the ring holds every later iteration.
//
// A level set covers only the window that the contour can reach. It is stored by columns
// of words, inside a border of words that stay 0.
type evolution struct {
	field         *field
	left, top     int // the window's first word and row in the image
	columns, rows int
	pitch         int // words from one column to the next: a multiple of 64

	passes []operator
	step   int  // passes made so far
	fixed  bool // the ring holds every later iteration

	levelSets []uint64 // one for each pass
	// These have a bit for each word of a level set.
	stale, nextStale []uint64
	inWindow         []uint64 // for one column: the rows that are not border
}

// run evolves start, and adds what it is after each of the rising counts of iterations to that count's mask.
// With automatic iterations, every mask gets the contour that has settled.
func (e *evolution) run(ctx context.Context, found []*mask.Mask, counts []int, start iter.Seq[mask.Run], f *field, params Params) (Course, error) {
	var bounds image.Rectangle
	for run := range start {
		bounds = bounds.Union(image.Rect(run.X0, run.Y, run.X1, run.Y+1))
	}
	if bounds.Empty() {
		return Course{}, nil
	}
	most := slices.Max(counts)
	if params.AutoIterations {
		most = int(Iterations.Spec().High)
	}
	e.passes, e.step, e.fixed = schedule(params), 0, false
	e.reset(f, bounds.Inset(-maxGrowth*most).Intersect(image.Rectangle{Max: found[0].Size()}), len(e.passes))
	e.load(e.after(0), start)
	if params.AutoIterations {
		return e.runUntilSettled(ctx, found, most)
	}
	return e.runFor(ctx, found, counts)
}

// after is the level set after so many passes.
func (e *evolution) after(steps int) []uint64 {
	size := len(e.levelSets) / len(e.passes)
	return e.levelSets[steps%len(e.passes)*size:][:size]
}

// advance returns the level set after a count of iterations that is no lower than the last, unless ctx ends first.
func (e *evolution) advance(ctx context.Context, count int) []uint64 {
	ring := len(e.passes)
	steps := count * ring / 2
	for ; e.step < steps && !e.fixed && ctx.Err() == nil; e.step++ {
		// The start is new to the first pass, and is not the last one's own result.
		if e.step == 0 || e.step == ring-1 {
			e.markAround(e.after(0))
		}
		changed := e.apply(e.passes[e.step%ring], e.after(e.step+1), e.after(e.step))
		e.fixed = !changed && e.step >= ring-1
	}
	return e.after(steps)
}

func area(levelSet []uint64) (pixels int) {
	for _, word := range levelSet {
		pixels += bits.OnesCount64(word)
	}
	return pixels
}

func (e *evolution) reset(f *field, window image.Rectangle, levelSets int) {
	e.field = f
	e.left, e.top = window.Min.X/64, window.Min.Y
	e.columns, e.rows = (window.Max.X+63)/64-e.left, window.Dy()
	e.pitch = (e.rows + 2 + 63) / 64 * 64
	size := (e.columns + 2) * e.pitch
	e.levelSets = zeroed(e.levelSets, levelSets*(size+2*margin))
	e.stale, e.nextStale = zeroed(e.stale, size/64), zeroed(e.nextStale, size/64)
	e.inWindow = zeroed(e.inWindow, e.pitch/64)
	for row := 1; row <= e.rows; row++ {
		e.inWindow[row/64] |= 1 << (row % 64)
	}
}

func zeroed(words []uint64, n int) []uint64 {
	if cap(words) < n {
		return make([]uint64, n)
	}
	clear(words[:n])
	return words[:n]
}

// index is the place in a level set of one word of the image's row y.
func (e *evolution) index(column, y int) int {
	return margin + (column-e.left+1)*e.pitch + y - e.top + 1
}

func (e *evolution) load(levelSet []uint64, runs iter.Seq[mask.Run]) {
	for run := range runs {
		for column := run.X0 / 64; column*64 < run.X1; column++ {
			from, to := max(run.X0-column*64, 0), min(run.X1-column*64, 64)
			levelSet[e.index(column, run.Y)] |= ^uint64(0) >> (64 - (to - from)) << from
		}
	}
}

func (e *evolution) addTo(found *mask.Mask, levelSet []uint64) {
	for column := e.left; column < e.left+e.columns; column++ {
		for row, word := range levelSet[e.index(column, e.top):][:e.rows] {
			if word != 0 {
				found.Row(e.top + row)[column] |= word
			}
		}
	}
}

// markAround makes every word stale that has a set pixel in or beside it.
func (e *evolution) markAround(levelSet []uint64) {
	group := 0
	for words := range slices.Chunk(levelSet[margin:len(levelSet)-margin], 64) {
		var set changes
		for row, word := range words {
			set.add(row, word)
		}
		set.mark(e.stale, group, len(e.inWindow))
		group++
	}
}

// apply brings dst, the result of op on src, up to date, and reports whether that changed it.
func (e *evolution) apply(op operator, dst, src []uint64) (changed bool) {
	groups := len(e.inWindow)
	for column := 1; column <= e.columns; column++ {
		for i, stale := range e.stale[column*groups:][:groups] {
			if stale &= e.inWindow[i]; stale == 0 {
				continue
			}
			group := column*groups + i
			made := e.update(op, dst, src, group, stale, e.left+column-1, e.top+i*64-1)
			made.mark(e.nextStale, group, groups)
			changed = changed || made.anywhere != 0
		}
	}
	clear(e.stale)
	e.stale, e.nextStale = e.nextStale, e.stale
	return changed
}

// update recomputes the stale words in a group of 64, which begins at the image's given column and row.
func (e *evolution) update(op operator, dst, src []uint64, group int, stale uint64, column, firstY int) (made changes) {
	// Each column is read from a row above the group to a row below it.
	type span = [1 + 64 + 1]uint64
	at := margin + group*64
	left, middle, right := (*span)(src[at-e.pitch-1:]), (*span)(src[at-1:]), (*span)(src[at+e.pitch-1:])
	out := (*[64]uint64)(dst[at:])

	for ; stale != 0; stale &= stale - 1 {
		row := bits.TrailingZeros64(stale) & 63
		north, u, south := middle[row], middle[row+1], middle[row+2]
		west, east := u<<1|left[row+1]>>63, u>>1|right[row+1]<<63
		if op == attach {
			u = e.attached(u, west, east, north, south, column, firstY+row)
		} else {
			northWest, northEast := north<<1|left[row]>>63, north>>1|right[row]<<63
			southWest, southEast := south<<1|left[row+2]>>63, south>>1|right[row+2]<<63
			switch op {
			case supInf:
				u &= west&east | north&south | northWest&southEast | northEast&southWest
			case infSup:
				u |= (west | east) & (north | south) & (northWest | southEast) & (northEast | southWest)
			case inflate:
				if rim := (west | east | north | south | northWest | northEast | southWest | southEast) &^ u; rim != 0 {
					u |= rim & e.field.forceAt(column, firstY+row).gate
				}
			default:
				if rim := u &^ (west & east & north & south & northWest & northEast & southWest & southEast); rim != 0 {
					u &^= rim & e.field.forceAt(column, firstY+row).gate
				}
			}
		}
		made.add(row, u^out[row])
		out[row] = u
	}
	return made
}

// attached returns one word after the attachment pass. Unlike morphology, for which
// everything outside the image is 0, the level set's gradient is one-sided at the edge.
func (e *evolution) attached(u, west, east, north, south uint64, column, y int) uint64 {
	plane := e.field.plane
	if column == 0 {
		west |= u & 1
	}
	if column == e.field.columns-1 {
		east |= u & (1 << ((plane.W - 1) & 63))
	}
	if y == 0 {
		north = u
	}
	if y == plane.H-1 {
		south = u
	}
	if west == east && north == south {
		return u
	}
	return e.field.forceAt(column, y).attract(u, west, east, north, south)
}

// changes has a bit for each of a group's 64 words that changed.
type changes struct {
	anywhere              uint64
	firstPixel, lastPixel uint64 // these reach the columns on either side
}

func (c *changes) add(row int, pixels uint64) {
	row &= 63
	c.anywhere |= (pixels | -pixels) >> 63 << row
	c.firstPixel |= pixels & 1 << row
	c.lastPixel |= pixels >> 63 << row
}

// mark makes the words stale whose neighbourhood holds a change.
func (c changes) mark(stale []uint64, group, groupsPerColumn int) {
	markRows(stale, group, c.anywhere)
	markRows(stale, group-groupsPerColumn, c.firstPixel)
	markRows(stale, group+groupsPerColumn, c.lastPixel)
}

func markRows(stale []uint64, group int, rows uint64) {
	if rows == 0 {
		return
	}
	stale[group] |= rows | rows<<1 | rows>>1
	if rows&1 != 0 {
		stale[group-1] |= 1 << 63
	}
	if rows>>63 != 0 {
		stale[group+1] |= 1
	}
}
