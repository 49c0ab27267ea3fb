package area

import (
	"image"
	"math"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// What tells echoes from a scanner's graphics: speckle changes gently at nearly every pixel and lies in wide
// patches, while surround and banners are flat, text has hard edges, and scales and bars are thin.
const (
	cellsOnShortSide = 120
	minCell          = 3
	hardStep         = 100  // grey levels between neighbours
	surroundNoise    = 1    // grey levels above the surround that compression leaves
	maxSurround      = 64   // the brightest that a surround is taken to be
	patchRadius      = 4    // in cells; wider than a line of text
	minPatchShare    = 0.7  // of echo cells in a patch
	minPartShare     = 0.04 // of the largest part, for another to belong to the scan
)

// picture is a frame in grey, divided into square cells.
type picture struct {
	*image.Gray
	cell     int
	surround uint8
}

func newPicture(f *frame.Frame) *picture {
	p := &picture{Gray: f.Gray(frame.Luma), cell: max(min(f.Size().X, f.Size().Y)/cellsOnShortSide, minCell)}
	// The surround is the commonest dark level among flat stretches, if they are a fair part of the picture.
	const stretch, minShare = 8, 0.05
	var counts [maxSurround]int
	for i := 0; i+stretch <= len(p.Pix); i += stretch {
		if level := p.Pix[i]; level < maxSurround && [stretch - 1]byte(p.Pix[i:]) == [stretch - 1]byte(p.Pix[i+1:]) {
			counts[level]++
		}
	}
	if most := slices.Max(counts[:]); float64(most*stretch) > minShare*pixels(p.Rect) {
		p.surround = uint8(slices.Index(counts[:], most))
	}
	return p
}

// countable is the pixels that have neighbours to the right and below.
func (p *picture) countable() image.Rectangle {
	return image.Rectangle{Max: p.Rect.Max.Sub(image.Pt(1, 1))}
}

// count gives how many countable pixels of r are speckled, and how many lie at a hard edge.
func (p *picture) count(r image.Rectangle) (speckles, edges int) {
	r, surround := r.Intersect(p.countable()), int(p.surround)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		at := y*p.Stride + r.Min.X
		row := p.Pix[at:][:r.Dx()]
		next, below := p.Pix[at+1:][:len(row)], p.Pix[at+p.Stride:][:len(row)]
		for x, level := range row {
			across, down, above := int(next[x])-int(level), int(below[x])-int(level), int(level)-surround
			change := max(across*across, down*down)
			speckles += exceeds(change, 0) & exceeds(above*above, surroundNoise*surroundNoise)
			edges += exceeds(change, hardStep*hardStep)
		}
	}
	return speckles, edges
}

// exceeds is 1 if a > b, else 0, without a branch: speckle makes branches unpredictable.
func exceeds(a, b int) int { return int(uint64(b-a) >> 63) }

// echoCells marks the cells inside within that belong to the scan, and its main body among them.
func (p *picture) echoCells(within image.Rectangle) (all, body *mask.Mask) {
	inked := mask.New(p.Rect.Dx()/p.cell, p.Rect.Dy()/p.cell)
	textured := mask.FromFunc(inked.W, inked.H, func(x, y int) bool {
		cell := p.cellsToPixels(image.Rect(x, y, x+1, y+1))
		if !cell.In(within) {
			return false
		}
		speckles, edges := p.count(cell)
		if edges > 0 {
			inked.Set(x, y, true)
		}
		return edges == 0 && 2*speckles >= p.cell*p.cell
	})
	const patchCells = (2*patchRadius + 1) * (2*patchRadius + 1)
	// JPEG leaves ripples around text that pass for speckle.
	clean := textured.Clone().Subtract(crowded(inked, 1, 2))
	cores := largeParts(crowded(clean, patchRadius, minPatchShare*patchCells))
	// Cores stop short of the scan's rim, and far short of a sector's corners.
	for range 2 * patchRadius {
		cores.Union(grown(cores).Intersect(clean))
	}
	return p.layersBeyondFluid(cores.Bounds(), textured).Union(cores), cores
}

// layersBeyondFluid finds the skin above, or the wall below, black fluid that is as wide as the probe. They are too
// thin to hold a patch. Unlike a banner or a line of text they are unbroken speckle, on the scan's axis and no wider than it.
func (p *picture) layersBeyondFluid(echoes image.Rectangle, textured *mask.Mask) *mask.Mask {
	const leastWidthShare, leastCells, mostOffAxis = 0.2, 2 * patchRadius, 0.1
	speckled := mask.FromFunc(textured.W, textured.H, func(x, y int) bool {
		isApart := y+leastCells < echoes.Min.Y || y-leastCells >= echoes.Max.Y
		return isApart && textured.At(x, y) && p.isFullOfSpeckle(p.cellsToPixels(image.Rect(x, y, x+1, y+1)))
	})
	// What is two cells thick: a line is not.
	layers := speckled.Clone().Intersect(speckled.Place(speckled.Size(), image.Pt(0, 1)))
	layers.Union(layers.Place(layers.Size(), image.Pt(0, -1)))
	for _, piece := range layers.Pieces() {
		box, width := piece.Bounds(), float64(echoes.Dx())
		offAxis := math.Abs(float64(box.Min.X+box.Max.X-echoes.Min.X-echoes.Max.X)) / 2
		isWideEnough := box.Dx() >= leastCells && float64(box.Dx()) >= leastWidthShare*width
		layers.SetPiece(piece, isWideEnough && box.Dx() <= echoes.Dx()+patchRadius && offAxis <= mostOffAxis*width)
	}
	return layers
}

// isFullOfSpeckle reports whether a cell changes both ways, as a grey bar does not, and lacks the gaps between letters.
func (p *picture) isFullOfSpeckle(cell image.Rectangle) bool {
	const leastLevel = 32 // above the surround: skin and a far wall are bright, and a scanner's button bar is dim
	var across, down, dark int
	cell = cell.Intersect(p.countable())
	for y := cell.Min.Y; y < cell.Max.Y; y++ {
		for at := y*p.Stride + cell.Min.X; at < y*p.Stride+cell.Max.X; at++ {
			across, down = across+exceeds(int(p.Pix[at]^p.Pix[at+1]), 0), down+exceeds(int(p.Pix[at]^p.Pix[at+p.Stride]), 0)
			dark += exceeds(int(p.surround)+leastLevel, int(p.Pix[at]))
		}
	}
	return float64(2*min(across, down)) > pixels(cell) && float64(4*dark) < pixels(cell)
}

func (p *picture) cellsToPixels(cells image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: cells.Min.Mul(p.cell), Max: cells.Max.Mul(p.cell)}
}

// grown adds the eight neighbours of every marked cell.
func grown(m *mask.Mask) *mask.Mask {
	wider := mask.New(m.W, m.H)
	for run := range m.Runs() {
		wider.Rectangle(image.Rect(run.X0-1, run.Y-1, run.X1+1, run.Y+2), true)
	}
	return wider
}

// crowded marks the cells that have at least enough marked ones in the square of that radius around them.
func crowded(m *mask.Mask, radius int, enough float64) *mask.Mask {
	stride := m.W + 1
	sums := make([]int32, stride*(m.H+1))
	for y := range m.H {
		var row int32
		for x := range m.W {
			if m.At(x, y) {
				row++
			}
			sums[(y+1)*stride+x+1] = sums[y*stride+x+1] + row
		}
	}
	return mask.FromFunc(m.W, m.H, func(x, y int) bool {
		left, right := max(x-radius, 0), min(x+radius+1, m.W)
		top, bottom := max(y-radius, 0)*stride, min(y+radius+1, m.H)*stride
		return float64(sums[bottom+right]-sums[bottom+left]-sums[top+right]+sums[top+left]) >= enough
	})
}

// largeParts drops the connected parts of m that are small beside the largest, and returns m.
func largeParts(m *mask.Mask) *mask.Mask {
	parts, largest := m.Pieces(), 0
	for _, part := range parts {
		largest = max(largest, part.Area())
	}
	for _, part := range parts {
		m.SetPiece(part, float64(part.Area()) >= minPartShare*float64(largest))
	}
	return m
}
