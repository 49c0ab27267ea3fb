package train

import (
	"image"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/inference/internal/cue"
	"sonolens/segmenter/mask"
)

// teacher draws a segmenter's batches, and plays the user who clicks on them.
type teacher struct {
	settings Settings
	scans    []Example
	lesions  []knownLesion
	healthy  []Example
	classes  []Label
	others   []knownLesion // structures that are only ever prompted
}

type knownLesion struct {
	scan   Example
	bounds r2.Box
}

func newTeacher(settings Settings, scans []Example) teacher {
	const fewestPixels = 16
	t := teacher{settings: settings}
	for _, scan := range scans {
		m := mask.FromFunc(scan.lesions.Rect.Dx(), scan.lesions.Rect.Dy(), func(x, y int) bool { return scan.lesions.GrayAt(x, y).Y > 127 })
		known := &t.others
		if !scan.promptedOnly {
			t.scans, known = append(t.scans, scan), &t.lesions
			if m.Empty() && !scan.implanted {
				t.healthy = append(t.healthy, scan)
			}
		}
		for _, piece := range m.Pieces() {
			if piece.Area() >= fewestPixels {
				*known = append(*known, knownLesion{scan, cue.Within(piece.Bounds(), m.Size())})
			}
		}
	}
	return t
}

// lesson is a batch with the prompts that go with it.
type lesson struct {
	batch
	maps array
	cues []cue.Cues
}

// draw makes a batch whose first pictures, up to the given number, are all prompted.
func (t teacher) draw(count, prompted int, random *rand.Rand) lesson {
	const unpromptedShare, closeShare, otherShare = 0.45, 0.62, 0.12
	size := t.settings.Size
	drawn := lesson{
		batch: batch{newArray(count, 1, size, size), newArray(count, t.settings.maskChannels(), size/outlineCell, size/outlineCell)},
		maps:  newArray(count, cue.Channels, size/cue.Cell, size/cue.Cell),
		cues:  make([]cue.Cues, count),
	}
	for i := range count {
		scan, v := t.scans[random.IntN(len(t.scans))], t.farView(random)
		prompt := t.settings.Prompts && len(t.lesions) > 0 && (i < prompted || random.Float64() > unpromptedShare)
		if prompt {
			lesion := t.lesions[random.IntN(len(t.lesions))]
			if len(t.others) > 0 && random.Float64() < otherShare {
				lesion = t.others[random.IntN(len(t.others))]
			}
			if scan = lesion.scan; random.Float64() < closeShare {
				v = t.settings.allowed(closeViews(lesion.bounds, random))
			}
		}
		one := batch{drawn.pictures.item(i), drawn.lesions.item(i)}
		t.show(one, scan, v, random)
		if t.mixes() {
			t.mix(one, v, !prompt, random)
		}
		if !t.settings.Rigid {
			for range 1 + random.IntN(4)/3 { // a quarter of the time twice, for scanners that differ more
				varyGain(one.pictures.Data, size, random)
			}
		}
		if prompt {
			drawn.cues[i] = firstPrompt(drawn.lesions.item(i).above(0.5), random)
			drawn.cues[i].Draw(drawn.maps.item(i).Data, size/cue.Cell)
		}
	}
	signed(drawn.pictures)
	return drawn
}

func (t teacher) mixes() bool { return t.settings.Mix && !t.settings.Rigid }

// farView shows most or all of a scan.
func (t teacher) farView(random *rand.Rand) view {
	v := warpedView(random)
	if t.mixes() {
		v = v.strained(random)
	}
	return t.settings.allowed(v, wholeView())
}

// show fills a batch of one with a view of a scan, in values from 0 to 1.
func (t teacher) show(b batch, scan Example, v view, random *rand.Rand) {
	size := b.pictures.Dims[3]
	v.sample(b.pictures.Data, size, scan.planeFor(v, size, random))
	scan.sampleMasks(b.lesions, v, t.classes)
	if scan.implanter != nil {
		scan.implanter.show(b, scan.implanted, v, random)
	}
}

// closeViews frames a lesion as the assistant's second look does, when its first was only roughly right.
func closeViews(lesion r2.Box, random *rand.Rand) (varied, plain view) {
	within := func(limit float64) float64 { return between(random, -limit, limit) }
	size := lesion.Size()
	reach := r2.Vec{X: size.X / 2 * math.Exp(within(0.25)), Y: size.Y / 2 * math.Exp(within(0.25))}
	centre := r2.Add(lesion.Center(), r2.Vec{X: size.X * within(0.25), Y: size.Y * within(0.25)})
	window := cue.Around(r2.Box{Min: r2.Sub(centre, reach), Max: r2.Add(centre, reach)}, 2*math.Exp(within(0.4)))
	width, height := window.Size().X, window.Size().Y
	plain = view{xx: width, yy: height, x0: window.Center().X - 0.5, y0: window.Center().Y - 0.5}
	varied = plain
	varied.xx *= flippedView(random).xx
	varied.xy, varied.yx = within(0.25)*width, within(0.25)*height
	varied.slide = wave{within(0.035) * width, between(random, 4, 14), within(math.Pi)}
	varied.heave = wave{within(0.035) * height, between(random, 4, 14), within(math.Pi)}
	return varied, plain
}

// planeFor chooses the sharp or the coarse copy of a scan: the one that a view will not alias, though not always, for variety.
func (e Example) planeFor(v view, size int, random *rand.Rand) *image.Gray {
	step := math.Sqrt(math.Abs(v.xx*v.yy)) * float64(e.planes[0].Rect.Dx()) / float64(size)
	if e.coarse != nil && step*math.Exp(between(random, -0.5, 0.7)) > 1.6 {
		return e.coarse
	}
	return e.planes[0]
}

// above is the mask of a square picture's values over a level.
func (a array) above(level float32) *mask.Mask {
	side := a.Dims[3]
	return mask.FromFunc(side, side, func(x, y int) bool { return a.Data[y*side+x] > level })
}

// firstPrompt is what a user might begin with: a box, or a click near a lesion's middle or anywhere in it.
func firstPrompt(lesions *mask.Mask, random *rand.Rand) cue.Cues {
	pieces := lesions.Pieces()
	if len(pieces) == 0 {
		return cue.Cues{}
	}
	lesion := mask.New(lesions.W, lesions.H)
	lesion.SetPiece(pieces[random.IntN(len(pieces))*random.IntN(2)], true)
	switch choice := random.Float64(); {
	case choice < 0.15:
		box := cue.Within(lesion.Bounds(), lesion.Size())
		slack := func() r2.Vec {
			return r2.Vec{X: box.Size().X * between(random, -0.05, 0.15), Y: box.Size().Y * between(random, -0.05, 0.15)}
		}
		return cue.Cues{Box: r2.Box{Min: r2.Sub(box.Min, slack()), Max: r2.Add(box.Max, slack())}}
	case choice < 0.7:
		lesion = cue.Core(lesion).Grow(random.IntN(3)).Intersect(lesion)
	}
	return cue.Cues{Positive: []r2.Vec{clickIn(lesion, random)}}
}

// clickIn picks any place in a mask that is not empty.
func clickIn(m *mask.Mask, random *rand.Rand) r2.Vec {
	left := random.IntN(m.Area())
	for run := range m.Runs() {
		if left < run.X1-run.X0 {
			return r2.Vec{X: (float64(run.X0+left) + random.Float64()) / float64(m.W), Y: (float64(run.Y) + random.Float64()) / float64(m.H)}
		}
		left -= run.X1 - run.X0
	}
	return r2.Vec{}
}

// correct adds up to three clicks to each picture that there are logits for, each in the worst mistake left.
func (l lesson) correct(logits array, random *rand.Rand) {
	for i := range logits.Dims[0] {
		truth, guess, cues := l.lesions.item(i).above(0.5), logits.item(i).above(0), &l.cues[i]
		missed, added := truth.Clone().Subtract(guess), guess.Subtract(truth)
		for range 1 + random.IntN(3) {
			mistakes, clicks := missed, &cues.Positive
			if added.Largest().Area() > missed.Largest().Area() {
				mistakes, clicks = added, &cues.Negative
			}
			if worst := mistakes.Largest(); !worst.Empty() {
				*clicks = append(*clicks, clickIn(cue.Core(worst).Grow(1).Intersect(worst), random))
				mistakes.Subtract(worst)
			}
		}
		cues.Draw(l.maps.item(i).Data, l.maps.Dims[3])
	}
}
