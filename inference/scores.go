package inference

import (
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
)

// scores is a network's output as one map for each channel.
type scores struct {
	maps [][]float32
	size image.Point
	// scan is the extent, in the maps' pixels and from their top left corner, that shows the scan. The rest is padding.
	scan r2.Vec
}

// layoutOfScores reads an output for one picture, with its channels first, last or left out. It may be smaller or larger than
// the input by a whole factor.
func layoutOfScores(shape []int64, input layout, padded image.Point) (layout, image.Point, error) {
	axes := slices.Clone(shape)
	if len(axes) == 3 {
		axes = slices.Insert(axes, 1, 1)
	}
	if len(axes) != 4 || axes[0] != 1 || slices.Contains(axes, 0) {
		return layout{}, image.Point{}, fmt.Errorf("its output has shape %v, which is not a map of the scan", shape)
	}
	type reading struct {
		layout
		size image.Point
	}
	readings := []reading{
		{layout{channels: int(axes[1])}, image.Pt(int(axes[3]), int(axes[2]))},
		{layout{channels: int(axes[3]), channelsLast: true}, image.Pt(int(axes[2]), int(axes[1]))},
	}
	if len(shape) == 4 && input.channelsLast {
		slices.Reverse(readings)
	}
	for _, r := range readings {
		if r.channels <= mostClasses+1 && (r.size == padded.Mul(r.size.X/padded.X) || padded == r.size.Mul(padded.X/r.size.X)) {
			return r.layout, r.size, nil
		}
	}
	if readings[0].channels > mostClasses+1 {
		return layout{}, image.Point{}, fmt.Errorf("its output has shape %v, which is more than %d classes", shape, mostClasses)
	}
	return layout{}, image.Point{}, errOutOfRegister(padded, readings[0].size)
}

// scoresOf takes the output for a picture that had the scan in its top left corner.
func scoresOf(output tensor, input layout, scan, padded image.Point) (scores, error) {
	l, size, err := layoutOfScores(output.shape, input, padded)
	if err != nil {
		return scores{}, err
	}
	if slices.ContainsFunc(output.data, func(value float32) bool { return value-value != 0 }) {
		return scores{}, errors.New("its output holds values that are not numbers")
	}
	data, area := output.data, size.X*size.Y
	if l.channelsLast {
		data = make([]float32, len(data))
		for i, value := range output.data {
			data[i%l.channels*area+i/l.channels] = value
		}
	}
	extent := r2.Scale(float64(size.X)/float64(padded.X), r2.Vec{X: float64(scan.X), Y: float64(scan.Y)})
	return scores{slices.Collect(slices.Chunk(data, area)), size, extent}, nil
}

func (s scores) all(holds func(float32) bool) bool {
	return !slices.ContainsFunc(s.maps, func(values []float32) bool {
		return slices.ContainsFunc(values, func(value float32) bool { return !holds(value) })
	})
}

// areProbabilities goes by the values: logits do not keep to so narrow a range over a whole picture.
func (s scores) areProbabilities() bool {
	const rounding = 1e-3
	return s.all(func(value float32) bool { return value >= -rounding && value <= 1+rounding })
}

// sumToOne reports whether probabilities came from a softmax.
func (s scores) sumToOne() bool {
	for i := range s.maps[0] {
		var sum float32
		for _, values := range s.maps {
			sum += values[i]
		}
		if sum < 0.98 || sum > 1.02 {
			return false
		}
	}
	return true
}

func (s scores) isLabelMap() bool {
	return len(s.maps) == 1 && s.all(func(value float32) bool { return value >= 0 && value <= mostClasses && value == float32(int(value)) })
}

// sample is where a pixel's centre lies between two of the maps', along one axis.
type sample struct {
	before, after int
	share         float32 // of after
}

func samples(count int, extent float64, length int) []sample {
	all := make([]sample, count)
	for i := range all {
		whole, part := math.Modf(max((float64(i)+0.5)*extent/float64(count)-0.5, 0))
		all[i] = sample{min(int(whole), length-1), min(int(whole)+1, length-1), float32(part)}
	}
	return all
}

func (s sample) nearest() int {
	if s.share < 0.5 {
		return s.before
	}
	return s.after
}

// masksByValue makes a mask for each value but 0 that valuesOf gives to the pixels of a row.
func masksByValue(size image.Point, valuesOf func(y int, row []uint8)) map[int]*mask.Mask {
	masks, row := map[int]*mask.Mask{}, make([]uint8, size.X)
	for y := range size.Y {
		valuesOf(y, row)
		for start, end := 0, 0; start < size.X; start = end {
			for end = start + 1; end < size.X && row[end] == row[start]; {
				end++
			}
			if value := int(row[start]); value > 0 {
				if masks[value] == nil {
					masks[value] = mask.New(size.X, size.Y)
				}
				masks[value].SetRun(mask.Run{Y: y, X0: start, X1: end}, true)
			}
		}
	}
	return masks
}

// labelled resizes a label map to the scan's size, as a mask for each value.
func (s scores) labelled(size image.Point) map[int]*mask.Mask {
	across, down := samples(size.X, s.scan.X, s.size.X), samples(size.Y, s.scan.Y, s.size.Y)
	return masksByValue(size, func(y int, row []uint8) {
		values := s.maps[0][down[y].nearest()*s.size.X:]
		for x, at := range across {
			row[x] = uint8(values[at.nearest()])
		}
	})
}

// winners interpolates the maps at the scan's size, and gives each but the first a mask of the pixels where it is highest.
func (s scores) winners(size image.Point) map[int]*mask.Mask {
	across, down := samples(size.X, s.scan.X, s.size.X), samples(size.Y, s.scan.Y, s.size.Y)
	line, best := make([]float32, s.size.X), make([]float32, size.X)
	return masksByValue(size, func(y int, row []uint8) {
		for channel, values := range s.maps {
			above, below := values[down[y].before*s.size.X:], values[down[y].after*s.size.X:]
			for x := range line {
				line[x] = above[x] + down[y].share*(below[x]-above[x])
			}
			for x, at := range across {
				if value := line[at.before] + at.share*(line[at.after]-line[at.before]); channel == 0 || value > best[x] {
					row[x], best[x] = uint8(channel), value
				}
			}
		}
	})
}

// against is one channel after a background of a constant level.
func (s scores) against(level float32, channel int) scores {
	s.maps = [][]float32{slices.Repeat([]float32{level}, len(s.maps[channel])), s.maps[channel]}
	return s
}

// beliefs has one for each map but the first, the background's. Logits go through a softmax.
func (s scores) beliefs(areLogits bool) []belief {
	all, chances := make([]belief, len(s.maps)), make([]float32, len(s.maps))
	for y := range int(math.Ceil(s.scan.Y)) {
		for x := range int(math.Ceil(s.scan.X)) {
			winner := 0
			for channel, values := range s.maps {
				if chances[channel] = values[y*s.size.X+x]; chances[channel] > chances[winner] {
					winner = channel
				}
			}
			if areLogits {
				softmax(chances, chances[winner])
			}
			for channel, chance := range chances {
				all[channel].add(chance, channel == winner)
			}
		}
	}
	return all[1:]
}

func softmax(logits []float32, highest float32) {
	var sum float32
	for i, logit := range logits {
		logits[i] = float32(math.Exp(float64(logit - highest)))
		sum += logits[i]
	}
	for i := range logits {
		logits[i] /= sum
	}
}

func sigmoid(logit float32) float32 { return float32(1 / (1 + math.Exp(-float64(logit)))) }

// belief sums a class's probabilities over a scan.
type belief struct{ area, inside, total, highest float64 }

func (b *belief) add(chance float32, inMask bool) {
	b.total, b.highest = b.total+float64(chance), max(b.highest, float64(chance))
	if inMask {
		b.area, b.inside = b.area+1, b.inside+float64(chance)
	}
}

// certaintyOf is the mean of the classes that were found, or if none was, that of the one that came nearest.
func certaintyOf(classes ...belief) float64 {
	var sum, found, highest float64
	for _, b := range classes {
		if highest = max(highest, b.highest); b.area > 0 {
			sum, found = sum+2*b.inside/(b.area+b.total), found+1
		}
	}
	if found == 0 {
		return min(max(1-highest, 0), 1)
	}
	return min(sum/found, 1)
}
