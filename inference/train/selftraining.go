package train

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"sonolens/segmenter/mask"
)

// unpairedPhases teach the lesion branch without any scan's mask: first on drawn lesions, and then,
// in each round of self-training, also on its own surest outlines of the real scans.
func (t *Trainer) unpairedPhases(scans, tissue []Example) []phase {
	s := t.settings
	shrunk := sync.OnceValue(func() []Example { return shrinkAll(scans, s.maskSize()) })
	drawn := sync.OnceValue(func() *implanter { return newImplanter(shrunk(), tissue, s.Seed) })
	learn, phases := t.lesionProgram(), make([]phase, s.Rounds+1)
	for round := range phases {
		name, first := fmt.Sprint("self-training-", round), s.LesionSteps*round/len(phases)
		if round == 0 {
			name = "drawn-lesions"
		}
		phases[round] = t.lesionPhase(name, learn, first, s.LesionSteps*(round+1)/len(phases)-first, func() ([]Example, error) {
			var sure []Example
			if round > 0 {
				guesses, err := t.guesses(scans, round)
				if err != nil {
					return nil, err
				}
				const fewest, most = 0.5, 0.95
				sure = surest(shrunk(), guesses, fewest+(most-fewest)*float64(round-1)/float64(max(s.Rounds-1, 1)))
			}
			if len(sure) == 0 {
				return drawn().examples(3*len(scans), len(scans)), nil
			}
			// Real scans are about half of the pictures, and drawn lesions under a third.
			sure = slices.Repeat(sure, 1+2*len(scans)/len(sure))
			return append(sure, drawn().examples(len(sure)*60/100, len(sure)*35/100)...), nil
		})
	}
	return phases
}

// guess is a pseudo-label: the lesion branch's own outline of a scan, and how sure of it the branch is, from 0 to 1.
type guess struct {
	lesion   *mask.Mask
	sureness float32
}

// withGuess is the scan with a guess in place of a mask.
func (e Example) withGuess(g guess) Example {
	e.lesions = shares(g.lesion, e.lesions.Rect.Size())
	return e
}

// surest returns a share of the scans in which a lesion was found, with their guesses. Finding none
// proves little, and a branch that learned from such scans would miss more in every round.
func surest(scans []Example, guesses []guess, share float64) (sure []Example) {
	var order []int
	for i, g := range guesses {
		if !g.lesion.Empty() {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(guesses[b].sureness, guesses[a].sureness) })
	for _, i := range order[:int(share*float64(len(order)))] {
		sure = append(sure, scans[i].withGuess(guesses[i]))
	}
	return sure
}

// guessesRecord is the variable that holds a round's guesses, since the weights that made them have moved on by the next checkpoint.
const guessesRecord = "guesses"

// guesses returns each scan's for a round, which are made when the round begins.
func (t *Trainer) guesses(scans []Example, round int) ([]guess, error) {
	s := t.settings
	if saved := t.store.variables[guessesRecord]; saved != nil {
		if values := arrayOf(saved).Data; int(values[0]) == round {
			return unpackGuesses(values[1:], s.maskSize()/outlineCell), nil
		}
	}
	if t.guesser == nil {
		t.guesser = t.store.program(func(p *program, in []node) []node {
			l := graphLayers{p}
			seen := lookTwice[node](l, s, in[0])
			return []node{seen.plain, seen.mirrored, gated(l, s, seen.logits, nil)}
		})
	}
	guesses := make([]guess, len(scans))
	for i, scan := range scans {
		if guesses[i].lesion = mask.New(s.maskSize()/outlineCell, s.maskSize()/outlineCell); scan.finding == Normal {
			continue
		}
		logits, err := t.guesser.run(scan.whole(s.Size))
		if err != nil {
			return nil, err
		}
		guesses[i] = newGuess(logits[0], logits[1], scan.finding == Abnormal || slices.Max(logits[2].Data) > 0)
	}
	values := append([]float32{float32(round)}, packGuesses(guesses)...)
	t.store.set(guessesRecord, array{Dims: []int{len(values)}, Data: values}.tensor())
	return guesses, nil
}

// newGuess outlines the likeliest lesion from the logits of a scan and of its mirror image. It is sure as far as each agrees with that.
func newGuess(plain, mirrored array, hasLesion bool) guess {
	side, mean := plain.Dims[3], newArray(plain.Dims...)
	for i := range mean.Data {
		mean.Data[i] = (sigmoid(plain.Data[i]) + sigmoid(mirrored.Data[i])) / 2
	}
	g, highest := guess{lesion: mask.New(side, side)}, slices.Max(mean.Data)
	if !hasLesion {
		return g
	}
	within := func(piece mask.Piece, value func(at int) float32) (total float32) {
		for _, run := range piece {
			for x := run.X0; x < run.X1; x++ {
				total += value(run.Y*side + x)
			}
		}
		return total
	}
	pieces := mean.above(0.45 * highest).FillHoles().Pieces()
	if len(pieces) == 0 {
		return g
	}
	// A high power prefers a small, sure piece to a broad and doubtful one.
	weight := func(piece mask.Piece) float32 {
		return within(piece, func(at int) float32 { return float32(math.Pow(float64(mean.Data[at]), 8)) })
	}
	best := slices.MaxFunc(pieces, func(a, b mask.Piece) int { return cmp.Compare(weight(a), weight(b)) })
	g.lesion.SetPiece(best, true)
	g.sureness = 1
	for _, logits := range []array{plain, mirrored} {
		total := float32(best.Area())
		for _, logit := range logits.Data {
			total += sigmoid(logit)
		}
		g.sureness *= 2 * within(best, func(at int) float32 { return sigmoid(logits.Data[at]) }) / total
	}
	return g
}

// packGuesses writes, for each, its sureness, the number of its runs, and their rows, starts and ends.
func packGuesses(guesses []guess) (values []float32) {
	for _, g := range guesses {
		runs := slices.Collect(g.lesion.Runs())
		values = append(values, g.sureness, float32(len(runs)))
		for _, run := range runs {
			values = append(values, float32(run.Y), float32(run.X0), float32(run.X1))
		}
	}
	return values
}

func unpackGuesses(values []float32, side int) (guesses []guess) {
	for len(values) > 0 {
		g, end := guess{mask.New(side, side), values[0]}, 2+3*int(values[1])
		for run := range slices.Chunk(values[2:end], 3) {
			g.lesion.SetRun(mask.Run{Y: int(run[0]), X0: int(run[1]), X1: int(run[2])}, true)
		}
		guesses, values = append(guesses, g), values[end:]
	}
	return guesses
}

// outlinedBySelf gives the generators' phases the finished branch's guesses where guidance would give them masks.
func (t *Trainer) outlinedBySelf(scans []Example, phases []phase) []phase {
	bare := slices.Clone(scans)
	outline := sync.OnceValue(func() error {
		guesses, err := t.guesses(bare, t.settings.Rounds+1)
		for i, g := range guesses {
			scans[i] = bare[i].withGuess(g)
		}
		return err
	})
	for i, p := range phases {
		phases[i].step = func(step int, random *rand.Rand) ([]array, error) {
			if err := outline(); err != nil {
				return nil, err
			}
			return p.step(step, random)
		}
	}
	return phases
}
