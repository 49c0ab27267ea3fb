package inference

import (
	"cmp"
	"errors"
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

// unprompted reports whether nothing is pointed at.
func (p Prompt) unprompted() bool { return len(p.Positive) == 0 && p.Box.Empty() }

// Finding is a network's answer to a prompt.
type Finding struct {
	// Masks has one of the frame's size for each class that was found, by its label's ID. They do not overlap.
	Masks map[int]*mask.Mask
	// Certainty, from 0 to 1, is the Dice that the network's own probabilities expect of the masks, or with no
	// mask the chance that it gives to there being none. It is nil for a label map, and for what was pointed at.
	Certainty *float64
}

// Union returns a new mask of every class.
func (f Finding) Union(size image.Point) *mask.Mask {
	union := mask.New(size.X, size.Y)
	for _, m := range f.Masks {
		union.Union(m)
	}
	return union
}

// Assistant outlines with a network from `train unet`, any segmenter, or a SAM. Goroutines may share it.
type Assistant struct {
	*runner
	decoder *runner // a SAM's

	// What the network made of the last few scans, where that does not depend on the prompt.
	findings   *recent[Finding]
	embeddings *recent[[]tensor]
}

// OpenAssistant loads a network on the first provider that takes it.
func OpenAssistant(options Options) (*Assistant, error) { return openAssistant(options, nil) }

func openAssistant(options Options, content []byte) (*Assistant, error) {
	options.Model = cmp.Or(options.Model, DefaultAssistant)
	r, err := open(options, content, (*Model).takeAsAssistant)
	if err != nil {
		return nil, err
	}
	a := &Assistant{runner: r}
	switch {
	case r.model.isSAM:
		a.embeddings, err = newRecent(a.embed), a.openDecoder(options)
	case r.model.Kind == Segments:
		a.findings, err = newRecent(a.segment), a.learnChannels()
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Close waits for the runs in progress and frees the networks.
func (a *Assistant) Close() error {
	if a.decoder == nil {
		return a.runner.Close()
	}
	return errors.Join(a.decoder.Close(), a.runner.Close())
}

// Prepare does what can be done for a scan before it is clicked: all of a segmenter's work, and nearly all of a SAM's.
func (a *Assistant) Prepare(scan *frame.Frame) (err error) {
	if a.embeddings != nil {
		_, err = a.embeddings.of(scan)
	} else if a.findings != nil {
		_, err = a.findings.of(scan)
	}
	return err
}

// Prepares reports whether Prepare does anything.
func (a *Assistant) Prepares() bool { return a.embeddings != nil || a.findings != nil }

// Predict is Find with every class in one mask.
func (a *Assistant) Predict(scan *frame.Frame, prompt Prompt) (*mask.Mask, error) {
	found, err := a.Find(scan, prompt)
	if err != nil {
		return nil, err
	}
	return found.Union(scan.Size()), nil
}

// Find returns masks that hold every positive click and no negative one, and with positive clicks only the
// pieces that were clicked. They stay inside a box, which grows to hold any positive click.
// Without a positive click or a box there may be none. The caller may change them.
func (a *Assistant) Find(scan *frame.Frame, prompt Prompt) (Finding, error) {
	prompt, err := prompt.checked(scan.Bounds())
	if err != nil {
		return Finding{}, err
	}
	if a.findings != nil {
		all, err := a.findings.of(scan)
		if err != nil {
			return Finding{}, err
		}
		return prompt.choose(all, scan.Size(), a.model.labelOf(1)), nil
	}
	var lesions *mask.Mask
	found := Finding{Masks: map[int]*mask.Mask{}}
	if a.decoder != nil {
		lesions, err = a.decode(scan, prompt)
	} else {
		scan = frame.New(scan.Gray(frame.Luma))
		err = a.anywhere(func() error {
			if !prompt.unprompted() {
				lesions, err = a.follow(scan, prompt)
				return err
			}
			survey, err := a.look(scan, Prompt{}, a.surveyed(scan.Size())...)
			if err != nil {
				return err
			}
			if lesions, err = a.find(scan, survey, prompt.Negative); err == nil {
				found.Certainty = new(survey.certainty(lesions))
			}
			return err
		})
	}
	if err == nil && !lesions.Empty() {
		found.Masks[a.model.labelOf(1)] = lesions
	}
	return found, err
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

// honour is obey for a lesion, which has no holes.
func (p Prompt) honour(answer *mask.Mask) *mask.Mask { return p.obey(answer.FillHoles()) }

// obey changes the network's answer to fit the prompt, with a small disk wherever it went against a click.
func (p Prompt) obey(answer *mask.Mask) *mask.Mask {
	const diskShare = 0.012
	radius := diskShare * float64(max(answer.W, answer.H))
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
func (a *Assistant) find(scan *frame.Frame, survey logitViews, rejected []image.Point) (*mask.Mask, error) {
	// A candidate reaches out to the rim logit, and must somewhere pass the sure one. Beside a larger one it must be certain.
	const rimLogit, sureLogit, certainLogit = -2, 0, 3
	// Where there is none, a fainter one will do: a wrong pre-label costs a key, and a missing one may never be noticed.
	const allowance = 3
	const mostRefined, leastShare = 4, 0.001
	size := scan.Size()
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
			var err error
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
