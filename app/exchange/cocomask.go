package exchange

import (
	"errors"
	"image"
	"slices"
	"sort"

	"sonolens/segmenter/mask"
)

var errBadRuns = errors.New("its runs are damaged, or do not add up to the picture")

// columnCounts gives the lengths of the runs of clear and set pixels in turn, down each column from the left.
func columnCounts(piece mask.Piece, size image.Point) []int {
	box := piece.Bounds()
	inBox := mask.New(box.Dx(), box.Dy())
	for _, run := range piece {
		inBox.SetRun(mask.Run{Y: run.Y - box.Min.Y, X0: run.X0 - box.Min.X, X1: run.X1 - box.Min.X}, true)
	}
	var counts []int
	end := 0 // of the last run
	for x := range inBox.W {
		for y := range inBox.H {
			if !inBox.At(x, y) {
				continue
			}
			at := (box.Min.X+x)*size.Y + box.Min.Y + y
			if at > end || counts == nil {
				counts = append(counts, at-end, 0)
			}
			counts[len(counts)-1]++
			end = at + 1
		}
	}
	if rest := size.X*size.Y - end; rest > 0 {
		counts = append(counts, rest)
	}
	return counts
}

func fromColumnCounts(counts []int, size image.Point) (*mask.Mask, error) {
	m, at := mask.New(size.X, size.Y), 0
	for i, count := range counts {
		if count < 0 || count > size.X*size.Y-at {
			return nil, errBadRuns
		}
		for n := at; n < at+count && i%2 == 1; n++ {
			m.Set(n/size.Y, n%size.Y, true)
		}
		at += count
	}
	if at != size.X*size.Y {
		return nil, errBadRuns
	}
	return m, nil
}

// Packed counts are signed numbers of five bits a character, low bits first, with a sixth bit for
// "more follows". From the fourth on, each is stored as its difference from the one two before.
const (
	packedZero = '0'
	packedBits = 5
	packedMore = 1 << packedBits
	firstDelta = 3
)

func packCounts(counts []int) string {
	var text []byte
	for i, n := range counts {
		if i >= firstDelta {
			n -= counts[i-2]
		}
		for ; n < -packedMore/2 || n >= packedMore/2; n >>= packedBits {
			text = append(text, packedZero+byte(n&(packedMore-1)|packedMore))
		}
		text = append(text, packedZero+byte(n&(packedMore-1)))
	}
	return string(text)
}

func unpackCounts(text string) ([]int, error) {
	var counts []int
	n, shift := 0, 0
	for _, letter := range []byte(text) {
		group := int(letter) - packedZero
		if group < 0 || group >= 2*packedMore || shift > 32 {
			return nil, errBadRuns
		}
		n, shift = n|group%packedMore<<shift, shift+packedBits
		if group >= packedMore {
			continue
		}
		if group >= packedMore/2 {
			n -= 1 << shift
		}
		if len(counts) >= firstDelta {
			n += counts[len(counts)-2]
		}
		counts, n, shift = append(counts, n), 0, 0
	}
	if shift > 0 {
		return nil, errBadRuns
	}
	return counts, nil
}

// COCO's tools draw a polygon's edges on a grid this many times finer than the pixels.
const cocoFine = 5

// fillCOCOPolygons gives the pixels that pycocotools does: each column is filled between the edges that pass its middle.
func fillCOCOPolygons(polygons []numbers, size image.Point) (*mask.Mask, error) {
	m := mask.New(size.X, size.Y)
	for _, polygon := range polygons {
		if len(polygon)%2 != 0 {
			return nil, errors.New("a polygon has an x without a y")
		}
		if err := checkCoordinates(polygon); err != nil {
			return nil, err
		}
		corner := func(i int) image.Point {
			return image.Pt(nearest(cocoFine*polygon[i%len(polygon)]), nearest(cocoFine*polygon[i%len(polygon)+1]))
		}
		crossings := map[int][]int{}
		for i := 0; i < len(polygon); i += 2 {
			a, b := corner(i), corner(i+2)
			for x := max(min(a.X, b.X)/cocoFine, 0); x < size.X; x++ {
				middle := cocoFine*x + cocoFine/2
				if middle >= max(a.X, b.X) {
					break
				} else if middle >= min(a.X, b.X) {
					crossings[x] = append(crossings[x], min(max(fineCrossing(a, b, middle)+cocoFine/2, 0)/cocoFine, size.Y))
				}
			}
		}
		for x, rows := range crossings {
			slices.Sort(rows)
			for pair := range slices.Chunk(rows, 2) {
				m.Rectangle(image.Rect(x, pair[0], x+1, pair[len(pair)-1]), true)
			}
		}
	}
	return m, nil
}

// fineCrossing is the upper of the two rows in which the edge from a to b steps between column x and the next.
func fineCrossing(a, b image.Point, x int) int {
	along := func(from, rise, run, steps int) int {
		return nearest(float64(from) + float64(float64(rise)/float64(run)*float64(steps)))
	}
	if span := (image.Rectangle{Min: a, Max: b}).Canon(); span.Dx() >= span.Dy() {
		if a.X > b.X {
			a, b = b, a
		}
		return min(along(a.Y, b.Y-a.Y, b.X-a.X, x-a.X), along(a.Y, b.Y-a.Y, b.X-a.X, x+1-a.X))
	}
	if a.Y > b.Y {
		a, b = b, a
	}
	return a.Y - 1 + sort.Search(b.Y-a.Y, func(steps int) bool { return along(a.X, b.X-a.X, b.Y-a.Y, steps) > x != (a.X > x) })
}

// nearest rounds as C programs do, which is a little off for negative numbers.
func nearest(value float64) int { return int(value + 0.5) }
