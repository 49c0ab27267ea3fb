package inference

import (
	"fmt"
	"image"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/inference/internal/cue"
	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// largestLogit bounds the say of any one view, and lets logits be resized as a picture.
const largestLogit = 8

// logitViews holds an assistant's logits for parts of a scan, as grey levels, at the scan's resolution.
type logitViews struct {
	size  image.Point
	views []*image.Gray // each with its place in the scan as its bounds
}

// above is the mask of the pixels whose mean logit, over the views that hold them, is more than a level.
func (o logitViews) above(logit float32) *mask.Mask {
	level := (logit/largestLogit + 1) / 2 * 255
	var seen image.Rectangle
	for _, view := range o.views {
		seen = seen.Union(view.Rect)
	}
	excess := make([]float32, seen.Dx()*seen.Dy())
	for _, view := range o.views {
		corner := view.Rect.Min.Sub(seen.Min)
		for y := range view.Rect.Dy() {
			row := excess[(corner.Y+y)*seen.Dx()+corner.X:]
			for x, value := range view.Pix[y*view.Stride:][:view.Rect.Dx()] {
				row[x] += float32(value) - level
			}
		}
	}
	return mask.FromFunc(seen.Dx(), seen.Dy(), func(x, y int) bool { return excess[y*seen.Dx()+x] > 0 }).Place(o.size, seen.Min)
}

// certainty is the Finding's, for a mask that came of these logits.
func (o logitViews) certainty(found *mask.Mask) float64 {
	var belief belief
	sums, counts := make([]float32, o.size.X), make([]float32, o.size.X)
	for y := range o.size.Y {
		clear(sums)
		clear(counts)
		for _, view := range o.views {
			for x := view.Rect.Min.X; x < view.Rect.Max.X && y >= view.Rect.Min.Y && y < view.Rect.Max.Y; x++ {
				sums[x] += float32(view.Pix[view.PixOffset(x, y)])
				counts[x]++
			}
		}
		for x, sum := range sums {
			belief.add(levelChances[uint8(sum/max(counts[x], 1))], found.At(x, y))
		}
	}
	return certaintyOf(belief)
}

// levelChances is the probability that each of a view's grey levels stands for.
var levelChances = func() (chances [256]float32) {
	for level := range chances {
		chances[level] = sigmoid((2*float32(level)/255 - 1) * largestLogit)
	}
	return chances
}()

// look shows the network windows of a grey scan in one batch, each also mirrored if it was trained so.
func (a *Assistant) look(scan *frame.Frame, prompt Prompt, windows ...image.Rectangle) (logitViews, error) {
	m := a.model
	side, cells, copies := m.size.X, m.size.X/cue.Cell, 1
	if m.mirrors {
		copies = 2
	}
	count := int64(copies * len(windows))
	pictures := tensor{shape: ort.NewShape(count, 1, int64(side), int64(side))}
	maps := tensor{shape: ort.NewShape(count, cue.Channels, int64(cells), int64(cells))}
	for _, window := range windows {
		picture := toTensor(scan.Crop(window).Resize(m.size), m.layout, m.size, m.Range())
		drawn := make([]float32, cue.Channels*cells*cells)
		if m.prompted {
			prompt.cues(window).Draw(drawn, cells)
		}
		for range copies {
			pictures.data, maps.data = append(pictures.data, picture...), append(maps.data, drawn...)
			mirrorRows(picture, side)
			mirrorRows(drawn, cells)
		}
	}
	logits, err := a.compute(pictures, maps)
	if err != nil {
		return logitViews{}, err
	}
	if shape := logits.shape; len(shape) != 4 || shape[0] != count || shape[1] != 1 || len(logits.data) == 0 {
		return logitViews{}, fmt.Errorf("its output has shape %v, which is not one map for each picture", shape)
	}
	o, size := logitViews{size: scan.Size()}, image.Pt(int(logits.shape[3]), int(logits.shape[2]))
	area := size.X * size.Y
	for i, window := range windows {
		mean := logits.data[i*copies*area:][:area]
		if m.mirrors {
			mirrored := logits.data[(i*copies+1)*area:][:area]
			mirrorRows(mirrored, size.X)
			for p := range mean {
				mean[p] = (mean[p] + mirrored[p]) / 2
			}
		}
		levels, err := fromTensor(mean, layout{channels: 1}, size, Range{-largestLogit, largestLogit})
		if err != nil {
			return logitViews{}, err
		}
		view := *levels.Resize(window.Size()).Gray(frame.Luma)
		view.Rect = window
		o.views = append(o.views, &view)
	}
	return o, nil
}

func mirrorRows(values []float32, width int) {
	for row := range slices.Chunk(values, width) {
		slices.Reverse(row)
	}
}

// cues places the prompt in a window of the scan, without the clicks outside it.
func (p Prompt) cues(window image.Rectangle) cue.Cues {
	place := func(pixels image.Rectangle) r2.Box { return cue.Within(pixels.Sub(window.Min), window.Size()) }
	inside := func(clicks []image.Point) (placed []r2.Vec) {
		for _, click := range clicks {
			if click.In(window) {
				placed = append(placed, place(image.Rectangle{click, click.Add(image.Pt(1, 1))}).Center())
			}
		}
		return placed
	}
	return cue.Cues{Positive: inside(p.Positive), Negative: inside(p.Negative), Box: place(p.Box)}
}
