package area

import (
	"image"
	"image/color"
	"slices"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Graphics marks what a scanner has drawn over the echoes, for Fill: calipers, letters, Doppler's box and flow, and body marks.
// Panels are the solid ones at the picture's edge, under which there is no scan to guess at.
func Graphics(f *frame.Frame) (graphics, panels *mask.Mask) {
	const margin, solid = 2, 6
	gray := f.Gray(frame.Luma)
	coloured := offTint(f)
	graphics, panels = whiteInk(gray).Union(boxLines(gray)).Union(coloured).Grow(margin), mask.New(coloured.W, coloured.H)
	for _, piece := range coloured.Grow(margin).Shrink(solid).Pieces() {
		if box := piece.Bounds().Inset(-solid - margin); !box.In(f.Bounds()) {
			panels.Rectangle(box, true)
		}
	}
	return graphics.Union(panels), panels
}

// offTint finds the pixels whose colour is not the one that the scan's own tint gives to their brightness.
// It finds none in a picture that is coloured all over, such as an elastogram or a photograph.
func offTint(f *frame.Frame) *mask.Mask {
	size := f.Size()
	if !f.IsColor() {
		return mask.New(size.X, size.Y)
	}
	const tolerance, mostShare = 8, 0.3
	pix := f.RGBA().Pix
	at := func(i int) (luma, blue, red int) {
		y, cb, cr := color.RGBToYCbCr(pix[4*i], pix[4*i+1], pix[4*i+2])
		return int(y), int(cb) - 128, int(cr) - 128
	}
	// A tint's chroma grows with brightness, and fades again towards white.
	strength := func(luma int) float64 { return float64(min(luma, 255-luma, 80)) }
	var blues, reds []float64
	for i := 0; i < size.X*size.Y; i += 1 + size.X*size.Y/4001 {
		if luma, blue, red := at(i); strength(luma) >= 30 {
			blues, reds = append(blues, float64(blue)/strength(luma)), append(reds, float64(red)/strength(luma))
		}
	}
	var tint [256][2]int
	if len(blues) > 0 {
		slices.Sort(blues)
		slices.Sort(reds)
		for luma := range tint {
			tint[luma] = [2]int{int(blues[len(blues)/2] * strength(luma)), int(reds[len(reds)/2] * strength(luma))}
		}
	}
	off := mask.FromFunc(size.X, size.Y, func(x, y int) bool {
		luma, blue, red := at(y*size.X + x)
		blue, red = blue-tint[luma][0], red-tint[luma][1]
		return blue*blue+red*red > tolerance*tolerance
	})
	if float64(off.Area()) > mostShare*pixels(f.Bounds()) {
		return mask.New(size.X, size.Y)
	}
	return off
}

// whiteInk finds thin white strokes. Echoes are smeared sideways, so only ink steps up from one pixel of a row
// to the next and down again. Level strokes look like fascia, and count only where they join such a step.
func whiteInk(gray *image.Gray) *mask.Mask {
	const leastInk, step, widest, armLength = 185, 55, 4, 10
	size := gray.Rect.Size()
	ink := mask.New(size.X, size.Y)
	level := func(x, y int) int {
		return int(gray.Pix[min(max(y, 0), size.Y-1)*gray.Stride+min(max(x, 0), size.X-1)])
	}
	for y := range size.Y {
		row := gray.Pix[y*gray.Stride:][:size.X]
		for x := 1; x < size.X; x++ {
			if row[x] < leastInk || int(row[x])-int(row[x-1]) < step {
				continue
			}
			for end := x + 1; end <= x+widest && level(end-1, y) >= leastInk; end++ {
				if level(end-1, y)-level(end, y) >= step {
					ink.SetRun(mask.Run{Y: y, X0: x, X1: end}, true)
					break
				}
			}
		}
	}
	for run := range ink.Grow(armLength).Runs() {
		for x := run.X0; x < run.X1; x++ {
			here := level(x, run.Y)
			above, below := min(level(x, run.Y-1), level(x, run.Y-3)), min(level(x, run.Y+1), level(x, run.Y+3))
			if here >= leastInk && here-max(above, below) >= step {
				ink.Set(x, run.Y, true)
			}
		}
	}
	return ink
}

// boxLines finds the upright sides of a faint box, and the level ones that join them.
func boxLines(gray *image.Gray) *mask.Mask {
	const step, shortest = 12, 48
	size := gray.Rect.Size()
	stands := func(at, across int) bool {
		return int(gray.Pix[at])-int(max(gray.Pix[at-2*across], gray.Pix[at+2*across])) >= step
	}
	upright, lengths := mask.New(size.X, size.Y), make([]int, size.X)
	for y := range size.Y {
		for x := 2; x < size.X-2; x++ {
			if !stands(y*gray.Stride+x, 1) {
				lengths[x] = 0
			} else if lengths[x]++; lengths[x] >= shortest {
				upright.Rectangle(image.Rect(x, y+1-shortest, x+1, y+1), true)
			}
		}
	}
	if upright.Empty() {
		return upright
	}
	level := mask.New(size.X, size.Y)
	ridges := mask.FromFunc(size.X, size.Y, func(x, y int) bool { return y >= 2 && y < size.Y-2 && stands(y*gray.Stride+x, gray.Stride) })
	for run := range ridges.Runs() {
		level.SetRun(run, run.X1-run.X0 >= shortest)
	}
	return upright.Union(level.Touching(upright.Grow(step)))
}
