package inference

import (
	"fmt"
	"image"
	"os"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"sonolens/assets"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// LetteringVariable names the environment variable that points at another network to find lettering with.
const LetteringVariable = "SONOLENS_LETTERING"

// The shape of a network that finds lettering.
const (
	LetteringChannels = 2  // brightness and colourfulness
	LetteringCell     = 4  // the side of the square of pixels that shares a logit
	LetteringMultiple = 16 // divides the sides of its input
)

// A word is what is likely to be text, wherever some of it is surely so. These are logits.
const likelyLettering, sureLettering, certainLettering = -2, 2, 6

const (
	// Text that is too large to have been learned is found in pictures that are smaller by this factor each.
	letteringReduction = 3
	smallestToReduce   = 96
	letteringPadding   = 2  // pixels around a word
	tallLettering      = 40 // pixels
	// Tiles bound the memory. Their margin is wider than a word needs to be recognised.
	letteringTile, letteringMargin = 1024, 48
)

var letteringRunner = sync.OnceValues(func() (*runner, error) {
	model := &Model{Name: "lettering", content: assets.Lettering, inputs: []string{"input"}, outputs: []string{"output"}, layout: layout{channels: LetteringChannels}}
	if path := os.Getenv(LetteringVariable); path != "" {
		var err error
		if model.content, err = os.ReadFile(path); err != nil {
			return nil, fmt.Errorf("%s: %w", LetteringVariable, err)
		}
	}
	return place(model, model.Name, providersFor(Options{Device: CPU, Lanes: cores()}))
})

// FindLettering marks the words that are burned into a frame, on the echoes or beside them. Goroutines may call it at once.
func FindLettering(f *frame.Frame) (*mask.Mask, error) {
	r, err := letteringRunner()
	if err != nil {
		return nil, err
	}
	scores, err := r.scoreLettering(f)
	if err != nil {
		return nil, err
	}
	words := scores.above(likelyLettering).Touching(scores.above(sureLettering)).Grow(letteringPadding)
	words.Union(words.Touching(words.Shrink(tallLettering / 2)).Grow(tallLettering / 5)) // the arm of a large T lies further out
	for least := smallestToReduce; min(f.Size().X, f.Size().Y) >= least; least *= letteringReduction {
		f = f.Resize(f.Size().Div(letteringReduction))
		if scores, err = r.scoreLettering(f); err != nil {
			return nil, err
		}
		words.Union(scores.largeWords(words.Resize(f.Size())).Resize(words.Size()))
	}
	return words, nil
}

// letteringScores has a logit for each cell of a picture, row by row.
type letteringScores struct {
	size, cells image.Point
	logits      []float32
}

func (s letteringScores) above(least float32) *mask.Mask {
	marked := mask.New(s.size.X, s.size.Y)
	for i, logit := range s.logits {
		if logit > least {
			corner := image.Pt(i%s.cells.X, i/s.cells.X).Mul(LetteringCell)
			marked.Rectangle(image.Rect(0, 0, LetteringCell, LetteringCell).Add(corner), true)
		}
	}
	return marked
}

// largeWords picks from a reduced picture what the larger ones have not shown whole. From afar Doppler flow looks
// like text too, so a word must be certain, or partly known already.
func (s letteringScores) largeWords(known *mask.Mask) *mask.Mask {
	const leastRadius, rim, leastKnownShare = 4, 2, 0.25
	sure := s.above(sureLettering + 1)
	words, cores := s.above(likelyLettering+1).Touching(sure.Shrink(leastRadius)), sure.Shrink(rim)
	certain := words.Touching(s.above(certainLettering).Shrink(leastRadius))
	known = known.Grow(1)
	for _, word := range words.Pieces() {
		core := mask.New(s.size.X, s.size.Y)
		core.SetPiece(word, true)
		whole := core.Intersect(cores).Area()
		found := core.Intersect(known).Area()
		isText := certain.At(word[0].X0, word[0].Y) || float64(found) >= leastKnownShare*float64(whole)
		words.SetPiece(word, isText && found < whole)
	}
	return words.Grow(letteringPadding)
}

func (r *runner) scoreLettering(f *frame.Frame) (letteringScores, error) {
	s := letteringScores{size: f.Size(), cells: f.Size().Add(image.Pt(LetteringCell-1, LetteringCell-1)).Div(LetteringCell)}
	s.logits = make([]float32, s.cells.X*s.cells.Y)
	for y := 0; y < s.size.Y; y += letteringTile {
		for x := 0; x < s.size.X; x += letteringTile {
			tile := image.Rect(x, y, x+letteringTile, y+letteringTile).Intersect(f.Bounds())
			seen := tile.Inset(-letteringMargin).Intersect(f.Bounds())
			logits, columns, err := r.letteringLogits(f.Crop(seen))
			if err != nil {
				return s, err
			}
			for i, logit := range logits {
				if cell := seen.Min.Div(LetteringCell).Add(image.Pt(i%columns, i/columns)); cell.Mul(LetteringCell).In(tile) {
					s.logits[cell.Y*s.cells.X+cell.X] = logit
				}
			}
		}
	}
	return s, nil
}

func (r *runner) letteringLogits(f *frame.Frame) (logits []float32, columns int, err error) {
	padded := f.Size().Add(image.Pt(LetteringMultiple-1, LetteringMultiple-1)).Div(LetteringMultiple).Mul(LetteringMultiple)
	input := tensor{ort.NewShape(1, LetteringChannels, int64(padded.Y), int64(padded.X)), make([]float32, LetteringChannels*padded.X*padded.Y)}
	LetteringPlanes(input.data, f, padded)
	columns = padded.X / LetteringCell
	err = r.anywhere(func() error {
		output, err := r.compute(input)
		if logits = output.data; err == nil && len(logits) != columns*padded.Y/LetteringCell {
			err = fmt.Errorf("its output of shape %v is not that of a network from `train lettering`", output.shape)
		}
		return err
	})
	return logits, columns, err
}

// LetteringPlanes lays a frame out as the network takes it. Its last row and column fill the margin of
// a larger size, since a mirrored margin makes shapes that pass for letters.
func LetteringPlanes(planes []float32, f *frame.Frame, padded image.Point) {
	size, luma, colourful := f.Size(), f.Gray(frame.Luma).Pix, planes[padded.X*padded.Y:]
	rgba, isColor := f.Image.(*image.RGBA)
	clear(colourful)
	for y := range padded.Y {
		for x := range padded.X {
			from := min(y, size.Y-1)*size.X + min(x, size.X-1)
			if planes[y*padded.X+x] = float32(luma[from])*(2.0/255) - 1; isColor {
				rgb := rgba.Pix[4*from:][:3]
				colourful[y*padded.X+x] = float32(max(rgb[0], rgb[1], rgb[2])-min(rgb[0], rgb[1], rgb[2])) / 128
			}
		}
	}
}
