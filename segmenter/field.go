package segmenter

import (
	"context"
	"image"
	"iter"
	"math"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"sonolens/viewer/frame"
)

const (
	tileWidth  = 64 // one word of a mask
	tileHeight = 16

	// A patch is a tile with a border of one pixel for central differences.
	patchWidth  = tileWidth + 2
	patchHeight = tileHeight + 2

	// bandHeight is how many rows of tiles one core measures at a time when all are needed.
	bandHeight = 2
)

type patch [patchHeight][patchWidth]float64

// fieldSettings is all that the forces depend on, apart from the image.
type fieldSettings struct{ sigma, alpha, gateLevel float64 }

// tile caches the field of one part of the image.
type tile struct {
	forces    [tileHeight]force
	settings  fieldSettings // those of forces
	sigma     float64       // that of magnitude
	magnitude patch
}

// The four directions in which the edge map's slope is taken.
const (
	alongX = iota
	alongY
	alongDiagonal     // x + y
	alongAntidiagonal // x − y
	directions
)

// force is what the image does to the 64 pixels of one word.
//
// The gradient of a binary level set points along one of four directions, so the sign
// of its product with the edge map's gradient needs only the signs of four slopes.
type force struct {
	gate    uint64             // the balloon acts
	sloped  [directions]uint64 // the slope is not 0
	falling [directions]uint64 // the slope, if there is one, is negative
}

// field computes the image's forces tile by tile, as the contour asks for them.
type field struct {
	plane    *frame.Plane
	columns  int
	tiles    []*tile
	settings fieldSettings
	kernel   kernel
	scratch  gradientScratch
}

func newField(plane *frame.Plane) *field {
	columns, rows := (plane.W+tileWidth-1)/tileWidth, (plane.H+tileHeight-1)/tileHeight
	return &field{plane: plane, columns: columns, tiles: make([]*tile, columns*rows)}
}

func (f *field) setSigma(sigma float64) {
	if sigma != f.settings.sigma {
		f.settings.sigma, f.kernel = sigma, newKernel(sigma)
	}
}

// forceAt returns the force on one word of row y.
func (f *field) forceAt(column, y int) *force {
	index := int(uint(y)/tileHeight)*f.columns + column
	t := f.tiles[index]
	if t == nil || t.settings != f.settings {
		// A wide kernel needs margins of several tiles, so then as many are measured together.
		across := 1 + 2*len(f.kernel)/tileWidth
		row, first := index/f.columns, column/across*across
		f.measure(image.Rect(first, row, min(first+across, f.columns), row+1), &f.scratch)
		t = f.tiles[index]
		t.deriveForces(f.area(index), image.Pt(f.plane.W, f.plane.H), f.settings)
	}
	return &t.forces[uint(y)%tileHeight]
}

// area is the part of the image that a tile covers.
func (f *field) area(index int) image.Rectangle {
	x, y := index%f.columns*tileWidth, index/f.columns*tileHeight
	return image.Rect(x, y, min(x+tileWidth, f.plane.W), min(y+tileHeight, f.plane.H))
}

// measure brings the gradient magnitude of a block of tiles up to date.
// Filtering them together spares the margins that each would need alone.
func (f *field) measure(block image.Rectangle, scratch *gradientScratch) {
	stale := false
	for row := block.Min.Y; row < block.Max.Y; row++ {
		for index := row*f.columns + block.Min.X; index < row*f.columns+block.Max.X; index++ {
			if f.tiles[index] == nil {
				f.tiles[index] = new(tile)
			}
			stale = stale || f.tiles[index].sigma != f.settings.sigma
			f.tiles[index].sigma = f.settings.sigma
		}
	}
	if !stale {
		return
	}
	x0, x1 := block.Min.X*tileWidth-1, min(block.Max.X*tileWidth, f.plane.W)+1
	for y := block.Min.Y*tileHeight - 1; y <= min(block.Max.Y*tileHeight, f.plane.H); y++ {
		magnitudes := scratch.magnitude(f.plane, y, x0, x1, f.kernel)
		// A tile's first and last rows are also its neighbours' borders.
		for row := max((y-1)/tileHeight, block.Min.Y); row <= min((y+1)/tileHeight, block.Max.Y-1); row++ {
			for i, t := range f.tiles[row*f.columns:][block.Min.X:block.Max.X] {
				copy(t.magnitude[y+1-row*tileHeight][:], magnitudes[i*tileWidth:])
			}
		}
	}
}

// measureAll measures every tile, on all cores.
func (f *field) measureAll(ctx context.Context) error {
	var group errgroup.Group
	var taken atomic.Int64
	rows := (f.plane.H + tileHeight - 1) / tileHeight
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			var scratch gradientScratch
			for ctx.Err() == nil {
				top := int(taken.Add(bandHeight)) - bandHeight
				if top >= rows {
					break
				}
				f.measure(image.Rect(0, top, f.columns, min(top+bandHeight, rows)), &scratch)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// magnitudes yields the whole image's gradient magnitude in pieces of rows, with where each begins.
// measureAll must have run.
func (f *field) magnitudes() iter.Seq2[image.Point, []float64] {
	return func(yield func(image.Point, []float64) bool) {
		for index, t := range f.tiles {
			area := f.area(index)
			for y := range area.Dy() {
				if !yield(area.Min.Add(image.Pt(0, y)), t.magnitude[y+1][1:][:area.Dx()]) {
					return
				}
			}
		}
	}
}

// deriveForces turns the magnitude of the tile that covers area into its forces.
func (t *tile) deriveForces(area image.Rectangle, imageSize image.Point, settings fieldSettings) {
	width, height := area.Dx(), area.Dy()
	var edges patch
	for y := range height + 2 {
		for x, magnitude := range t.magnitude[y][:width+2] {
			edges[y][x] = edgeValue(settings.alpha, magnitude)
		}
	}

	// At the image's edge both gradients, the edge map's and the level set's, are
	// one-sided and not halved, so their product weighs four times as much.
	const oneSided = 4
	var weightX [tileWidth]float64
	for x := range weightX {
		weightX[x] = 1
	}
	if area.Min.X == 0 {
		edges.copyColumn(0, 1)
		weightX[0] = oneSided
	}
	if area.Max.X == imageSize.X {
		edges.copyColumn(width+1, width)
		weightX[width-1] = oneSided
	}
	for y := range height {
		above, below, weightY := &edges[y], &edges[y+2], 1.0
		if area.Min.Y+y == 0 {
			above, weightY = &edges[y+1], oneSided
		}
		if area.Min.Y+y == imageSize.Y-1 {
			below, weightY = &edges[y+1], oneSided
		}
		t.forces[y] = rowForce(above, &edges[y+1], below, weightX[:width], weightY, settings.gateLevel)
	}
	t.settings = settings
}

func (p *patch) copyColumn(to, from int) {
	for y := range p {
		p[y][to] = p[y][from]
	}
}

// rowForce packs the force on as many pixels as weightX has, from three rows of the edge map.
func rowForce(above, row, below *[patchWidth]float64, weightX []float64, weightY, gateLevel float64) force {
	var gate, fallsX, fallsY, fallsDiagonal, fallsAntidiagonal uint64
	inside := ^uint64(0) >> (tileWidth - len(weightX))
	sloped := [directions]uint64{inside, inside, inside, inside}
	for x := min(len(weightX), tileWidth) - 1; x >= 0; x-- {
		gx := (row[x+2] - row[x]) * weightX[x]
		gy := (below[x+1] - above[x+1]) * weightY
		diagonal, antidiagonal := gx+gy, gx-gy
		gate = gate<<1 | signBit(gateLevel-row[x+1])
		fallsX = fallsX<<1 | signBit(gx)
		fallsY = fallsY<<1 | signBit(gy)
		fallsDiagonal = fallsDiagonal<<1 | signBit(diagonal)
		fallsAntidiagonal = fallsAntidiagonal<<1 | signBit(antidiagonal)
		// Speckle is hardly ever flat, so one test stands in for four.
		if gx*gy*diagonal*antidiagonal == 0 {
			for direction, slope := range [directions]float64{gx, gy, diagonal, antidiagonal} {
				if slope == 0 {
					sloped[direction] &^= 1 << x
				}
			}
		}
	}
	return force{gate, sloped, [directions]uint64{fallsX, fallsY, fallsDiagonal, fallsAntidiagonal}}
}

func signBit(value float64) uint64 { return math.Float64bits(value) >> 63 }

// edgeValue is the inverse Gaussian gradient of one pixel.
//
// Here and elsewhere, float64(a*b) keeps the compiler from fusing a multiply
// and an add, which would round differently from one processor to the next.
func edgeValue(alpha, magnitude float64) float64 {
	return 1 / math.Sqrt(1+float64(alpha*magnitude))
}
