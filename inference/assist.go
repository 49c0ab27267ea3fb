package inference

import (
	"fmt"
	"image"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/inference/internal/cue"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// DefaultAssistant is the built-in assistant.
const DefaultAssistant = "assist"

// Prompt says, in a frame's pixels, what to outline. The zero value asks for every lesion that is found.
type Prompt struct {
	Positive, Negative []image.Point
	Box                image.Rectangle // empty for none
}

// Assistant outlines lesions with a network from `train unet`. Goroutines may share it.
type Assistant struct{ *runner }

// OpenAssistant loads a network on the first provider that takes it.
func OpenAssistant(options Options) (*Assistant, error) {
	r, err := open(options, DefaultAssistant, Assists)
	if err != nil {
		return nil, err
	}
	return &Assistant{r}, nil
}

// Predict returns a mask of the frame's size. It holds every positive click and no negative one, and with positive
// clicks only the pieces that were clicked. It stays inside a box, which grows to hold any positive click.
// Without a positive click or a box it may be empty: nothing was found.
func (a *Assistant) Predict(scan *frame.Frame, prompt Prompt) (*mask.Mask, error) {
	prompt, err := prompt.checked(scan.Bounds())
	if err != nil {
		return nil, err
	}
	scan = frame.New(scan.Gray(frame.Luma))
	var lesions *mask.Mask
	err = a.anywhere(func() (err error) {
		if len(prompt.Positive) == 0 && prompt.Box.Empty() {
			lesions, err = a.find(scan, prompt.Negative)
		} else {
			lesions, err = a.follow(scan, prompt)
		}
		return err
	})
	return lesions, err
}

// checked refuses a prompt that cannot be followed, and fits its box to the frame and the positive clicks.
func (p Prompt) checked(bounds image.Rectangle) (Prompt, error) {
	for _, click := range slices.Concat(p.Positive, p.Negative) {
		if !click.In(bounds) {
			return p, fmt.Errorf("the click at %d,%d is outside the %d×%d scan", click.X, click.Y, bounds.Dx(), bounds.Dy())
		}
	}
	for _, click := range p.Positive {
		if slices.Contains(p.Negative, click) {
			return p, fmt.Errorf("the click at %d,%d is both positive and negative", click.X, click.Y)
		}
	}
	if p.Box = p.Box.Canon(); p.Box.Empty() {
		return p, nil
	}
	if !p.Box.Overlaps(bounds) {
		return p, fmt.Errorf("the box is outside the %d×%d scan", bounds.Dx(), bounds.Dy())
	}
	p.Box = p.Box.Intersect(bounds).Union(marked(bounds.Size(), p.Positive).Bounds())
	return p, nil
}

func marked(size image.Point, clicks []image.Point) *mask.Mask {
	m := mask.New(size.X, size.Y)
	for _, click := range clicks {
		m.Set(click.X, click.Y, true)
	}
	return m
}

// follow outlines what a prompt points at: first in the whole scan, then closely.
func (a *Assistant) follow(scan *frame.Frame, prompt Prompt) (*mask.Mask, error) {
	whole, err := a.look(scan, prompt, scan.Bounds())
	if err != nil {
		return nil, err
	}
	return a.refine(scan, prompt, prompt.honour(whole.above(0)))
}

// refine looks again at the surroundings of a rough outline. A segmenter trained without prompts has never seen such views.
func (a *Assistant) refine(scan *frame.Frame, prompt Prompt, lesion *mask.Mask) (*mask.Mask, error) {
	for _, times := range []float64{2.2, 2} { // the window's size, as a multiple of the lesion's
		around := lesion.Bounds().Union(prompt.Box)
		if !a.model.prompted || around.Empty() {
			break
		}
		near, err := a.look(scan, prompt, cue.Pixels(cue.Around(cue.Within(around, scan.Size()), times), scan.Size()))
		if err != nil {
			return nil, err
		}
		lesion = prompt.honour(near.above(0))
	}
	return lesion, nil
}

// honour makes the network's answer obey the prompt, with a small disk wherever it went against a click.
func (p Prompt) honour(answer *mask.Mask) *mask.Mask {
	const diskShare = 0.012
	radius := diskShare * float64(max(answer.W, answer.H))
	answer = answer.FillHoles()
	insist := func(clicks []image.Point, on bool) {
		for _, click := range clicks {
			if answer.At(click.X, click.Y) != on {
				answer.Disk(mask.Centre(click), radius, on)
			}
		}
	}
	insist(p.Positive, true)
	insist(p.Negative, false)
	if !p.Box.Empty() {
		answer = answer.Crop(p.Box).Place(answer.Size(), p.Box.Min)
	}
	clicked := marked(answer.Size(), p.Positive)
	answer.Union(clicked).Subtract(marked(answer.Size(), p.Negative))
	if len(p.Positive) == 0 {
		return answer.Largest()
	}
	return answer.Touching(clicked)
}

// surveyed lists the windows to search: the whole scan and, for a network that knows close views, three parts of it.
func (a *Assistant) surveyed(size image.Point) []image.Rectangle {
	windows := []image.Rectangle{{Max: size}}
	if a.model.prompted {
		for _, part := range []r2.Box{r2.NewBox(0, 0, 0.75, 0.75), r2.NewBox(0.25, 0, 1, 0.75), r2.NewBox(0.1, 0, 0.9, 0.9)} {
			windows = append(windows, cue.Pixels(part, size))
		}
	}
	return windows
}

// find outlines each lesion that the network is sure enough of, as if it had been clicked, unless it was rejected.
func (a *Assistant) find(scan *frame.Frame, rejected []image.Point) (*mask.Mask, error) {
	// A candidate reaches out to the rim logit, and must somewhere pass the sure one. Beside a larger one it must be certain.
	const rimLogit, sureLogit, certainLogit = -2, 0, 3
	// Where there is none, a fainter one will do: a wrong pre-label costs a key, and a missing one may never be noticed.
	const allowance = 3
	const mostRefined, leastShare = 4, 0.001
	size := scan.Size()
	survey, err := a.look(scan, Prompt{}, a.surveyed(size)...)
	if err != nil {
		return nil, err
	}
	rim := float32(0)
	if a.model.prompted {
		rim = rimLogit // the close look will settle it
	}
	sure := survey.above(sureLogit)
	if sure.Empty() && a.model.prompted {
		sure, rim = survey.above(sureLogit-allowance), rimLogit-allowance
	}
	candidates := survey.above(rim).Touching(sure).FillHoles()
	candidates.Subtract(candidates.Touching(marked(size, rejected)))
	if !a.model.prompted {
		return candidates, nil
	}
	candidates = candidates.Largest().Union(candidates.Touching(survey.above(certainLogit)))
	lesions := mask.New(size.X, size.Y)
	for i, piece := range candidates.Pieces() {
		if float64(piece.Area()) < leastShare*float64(size.X*size.Y) {
			break
		}
		lesion := mask.New(size.X, size.Y)
		lesion.SetPiece(piece, true)
		if i < mostRefined {
			if lesion, err = a.refine(scan, Prompt{Positive: []image.Point{middle(lesion)}, Negative: rejected}, lesion); err != nil {
				return nil, err
			}
		}
		lesions.Union(lesion)
	}
	return lesions, nil
}

// middle is a pixel deep inside a mask that is not empty. It is sought on a small copy, so that large scans cost no more.
func middle(lesion *mask.Mask) image.Point {
	const longest = 64
	bounds := lesion.Bounds()
	step := max(bounds.Dx(), bounds.Dy())/longest + 1
	start := lesion.Pieces()[0][0]
	origin := image.Pt(bounds.Min.X+(start.X0-bounds.Min.X)%step, start.Y).Sub(image.Pt(step, step))
	small := mask.FromFunc(longest+2, longest+2, func(x, y int) bool { return lesion.At(origin.X+x*step, origin.Y+y*step) })
	core := cue.Core(small).Pieces()[0]
	run := core[len(core)/2]
	return origin.Add(image.Pt((run.X0+run.X1-1)/2, run.Y).Mul(step))
}
