package area

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Speckle is smeared sideways, so along a row of pixels it never rises and falls sharply. Letters do, several
// times close together and in one ink.
const (
	strokeStep     = 56 // grey levels, within two pixels
	maxStrokeWidth = 8
	maxStrokeGap   = 20
	minStrokes     = 3  // in a row of pixels
	inkTolerance   = 48 // in each channel
	minLetterRows  = 5
)

// stroke is a thin bright stretch of a row.
type stroke struct {
	x0, x1 int
	ink    [3]int
}

// Lettering marks the words that are burned into a frame, on the echoes or beside them, as padded boxes for Fill.
// It finds text that is brighter than its ground, from about three letters up; it is an aid and no guarantee.
func Lettering(f *frame.Frame) *mask.Mask {
	size := f.Size()
	crossings, joined := mask.New(size.X, size.Y), mask.New(size.X, size.Y)
	shown := newInkRows(f)
	var strokes []stroke
	for y := range size.Y {
		strokes = shown.strokes(strokes[:0], y)
		for first := 0; first < len(strokes); {
			last := first
			for last+1 < len(strokes) && strokes[last].isFollowedBy(strokes[last+1]) {
				last++
			}
			if last-first+1 >= minStrokes {
				run := mask.Run{Y: y, X0: strokes[first].x0, X1: strokes[last].x1}
				crossings.SetRun(run, true)
				joined.Rectangle(image.Rect(run.X0, y-1, run.X1, y+2), true) // a letter's crossbar hides its strokes
			}
			first = last + 1
		}
	}
	words := mask.New(size.X, size.Y)
	for _, part := range joined.Pieces() {
		box := part.Bounds()
		// The first and last letters may have arms and the line its tall letters, which are not strokes.
		height := min(box.Dy(), maxStrokeGap)
		padding := image.Pt(height, height/3)
		padded := image.Rectangle{Min: box.Min.Sub(padding), Max: box.Max.Add(padding)}.Intersect(f.Bounds())
		if isWord(crossings, box) && !shown.isFlow(padded) {
			words.Rectangle(padded, true)
		}
	}
	return words
}

func isWord(crossings *mask.Mask, box image.Rectangle) bool {
	rows, covered := 0, 0
	for y := box.Min.Y; y < box.Max.Y; y++ {
		before := covered
		for x := box.Min.X; x < box.Max.X; x++ {
			if crossings.At(x, y) {
				covered++
			}
		}
		rows += exceeds(covered, before)
	}
	return rows >= minLetterRows && float64(covered) >= 0.25*pixels(box)
}

func (s stroke) isFollowedBy(next stroke) bool {
	for c, level := range s.ink {
		if max(level-next.ink[c], next.ink[c]-level) > inkTolerance {
			return false
		}
	}
	return next.x0-s.x1 <= maxStrokeGap
}

// inkRows reads a frame as it is shown, a row at a time.
type inkRows struct {
	samples raster
	row     []byte // each pixel's brightest channel, so that coloured text stands out too
}

func newInkRows(f *frame.Frame) inkRows {
	rows := inkRows{row: make([]byte, f.Size().X)}
	if f.IsColor() {
		rows.samples = raster{f.RGBA().Pix, 4, 3}
	} else {
		rows.samples = raster{f.Gray(frame.Luma).Pix, 1, 1}
	}
	return rows
}

// strokes appends those of row y.
func (r inkRows) strokes(found []stroke, y int) []stroke {
	row, pix := r.row, r.samples.pix[y*len(r.row)*r.samples.pixelBytes:]
	if r.samples.channels == 1 {
		row = pix[:len(row)]
	} else {
		for x := range row {
			row[x] = max(pix[4*x], pix[4*x+1], pix[4*x+2])
		}
	}
	rise := -1
	for x := 2; x < len(row); x++ {
		level := int(row[x])
		switch {
		case level-int(min(row[x-1], row[x-2])) >= strokeStep && row[x] > row[x-1]:
			rise = x
		case rise >= 0 && int(max(row[x-1], row[x-2]))-level >= strokeStep:
			if x-rise <= maxStrokeWidth {
				s := stroke{x0: rise, x1: x}
				brightest := rise + slices.Index(row[rise:x], slices.Max(row[rise:x]))
				for c := range r.samples.channels {
					s.ink[c] = r.samples.at(y*len(row)+brightest, c)
				}
				found = append(found, s)
			}
			rise = -1
		}
	}
	return found
}

// isFlow reports whether a box holds strong colours of several hues, as Doppler does and text does not,
// and no white letters over them.
func (r inkRows) isFlow(box image.Rectangle) bool {
	if r.samples.channels == 1 {
		return false
	}
	const strong, maxSpread = 100, 0.12 // grey levels; radians
	var sum r3.Vec
	var count, whites float64
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			rgb := r.samples.pix[4*(y*len(r.row)+x):][:3]
			if grey := slices.Min(rgb); slices.Max(rgb)-grey > strong {
				hue := r3.Unit(r3.Vec{X: float64(rgb[0] - grey), Y: float64(rgb[1] - grey), Z: float64(rgb[2] - grey)})
				sum, count = r3.Add(sum, hue), count+1
			} else if grey > 2*strong {
				whites++
			}
		}
	}
	return count > 0.03*pixels(box) && whites < 0.04*pixels(box) && r3.Norm(sum) < count*math.Cos(maxSpread)
}
