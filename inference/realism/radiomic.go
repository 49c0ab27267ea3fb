package realism

import (
	"image"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"sonolens/viewer/frame"
)

const (
	// RadiomicSide is that of the square that pictures are resized to.
	RadiomicSide = 224
	// RadiomicFeatures is five of each of three families, on the picture and on six wavelet bands.
	RadiomicFeatures = 7 * 3 * len(family{})

	levels = 32
)

// band is a square picture.
type band struct {
	side int
	pix  []uint8
}

func newBand(side int) band { return band{side, make([]uint8, side*side)} }

func (b band) row(y int) []uint8 { return b.pix[y*b.side:][:b.side] }

// family is one kind of features of one band.
type family [5]float64

// Radiomic describes a picture's greys and texture: first-order, co-occurrence and run-length features
// at 32 levels, of its luma and of the magnitudes of its Haar details at two scales.
func Radiomic(picture *frame.Frame) []float64 {
	const scales = 2
	coarse := band{RadiomicSide, picture.Resize(image.Pt(RadiomicSide, RadiomicSide)).Gray(frame.Luma).Pix}
	bands := []band{newBand(RadiomicSide)}
	for i := range bands[0].pix {
		bands[0].pix[i] = coarse.pix[i] / (256 / levels)
	}
	for range scales {
		var details [3]band
		coarse, details = haar(coarse)
		bands = append(bands, details[:]...)
	}
	features := make([]float64, 0, RadiomicFeatures)
	for _, b := range bands {
		for _, f := range []family{firstOrder(b), meanOver(b, cooccurrence, allDirections), meanOver(b, runLengths, allDirections[:2])} {
			features = append(features, f[:]...)
		}
	}
	return features
}

// haar halves a picture, and gives the size of its changes down, across and along the diagonal, up to the last level.
func haar(b band) (coarse band, details [3]band) {
	half := b.side / 2
	coarse, details = newBand(half), [3]band{newBand(half), newBand(half), newBand(half)}
	level := func(change int) uint8 { return uint8(min(max(change, -change)/2, levels-1)) }
	for y := range half {
		upper, lower := b.row(2*y), b.row(2*y+1)
		for x := range half {
			p, q, r, s, at := int(upper[2*x]), int(upper[2*x+1]), int(lower[2*x]), int(lower[2*x+1]), y*half+x
			coarse.pix[at] = uint8((p + q + r + s + 2) / 4)
			details[0].pix[at], details[1].pix[at], details[2].pix[at] = level(p+q-r-s), level(p-q+r-s), level(p-q-r+s)
		}
	}
	return coarse, details
}

// firstOrder is the mean, standard deviation, skewness, kurtosis and entropy of the levels.
func firstOrder(b band) family {
	var counts [levels]int
	for _, level := range b.pix {
		counts[level%levels]++
	}
	values, shares := make([]float64, levels), make([]float64, levels)
	for level, count := range counts {
		values[level], shares[level] = float64(level), float64(count)/float64(len(b.pix))
	}
	moment := func(order float64) float64 { return stat.Moment(order, values, shares) }
	f := family{stat.Mean(values, shares), math.Sqrt(moment(2)), 0, 0, stat.Entropy(shares)}
	if sd := f[1]; sd > 0 {
		f[2], f[3] = moment(3)/(moment(2)*sd), moment(4)/(moment(2)*moment(2))
	}
	return f
}

var allDirections = []image.Point{{1, 0}, {0, 1}, {1, 1}, {-1, 1}}

func meanOver(b band, describe func(band, image.Point) family, directions []image.Point) (mean family) {
	for _, direction := range directions {
		f := describe(b, direction)
		floats.AddScaled(mean[:], 1/float64(len(directions)), f[:])
	}
	return mean
}

// cooccurrence is the contrast, homogeneity, angular second moment, correlation and entropy of neighbours' levels.
func cooccurrence(b band, step image.Point) family {
	var counts [levels][levels]int32
	width := b.side - max(step.X, -step.X)
	for y := range b.side - step.Y {
		neighbours := b.row(y + step.Y)[max(step.X, 0):][:width]
		for x, level := range b.row(y)[max(-step.X, 0):][:width] {
			counts[level%levels][neighbours[x]%levels]++
		}
	}
	pairs := float64(2 * width * (b.side - step.Y)) // each counts both ways
	var contrast, homogeneity, secondMoment, entropy, mean, meanSquare float64
	for i := range levels {
		for j := range levels {
			if count := counts[i][j] + counts[j][i]; count > 0 {
				share, gap := float64(count)/pairs, float64((i-j)*(i-j))
				contrast += share * gap
				homogeneity += share / (1 + gap)
				secondMoment += share * share
				entropy -= share * math.Log(share)
				mean += share * float64(i)
				meanSquare += share * float64(i*i)
			}
		}
	}
	correlation := 1.0
	if contrast > 0 {
		correlation -= contrast / (2 * (meanSquare - mean*mean))
	}
	return family{contrast, homogeneity, secondMoment, correlation, entropy}
}

// runLengths is the short- and long-run emphasis, the non-uniformity of levels and of lengths, and the
// runs to a pixel, along rows or columns.
func runLengths(b band, step image.Point) family {
	along, across := step.X+step.Y*b.side, step.Y+step.X*b.side
	var byLevel [levels]int
	var byLength [RadiomicSide + 1]int
	for line := range b.side {
		at := line * across
		level, length := b.pix[at], 1
		for range b.side - 1 {
			at += along
			ended := 0 // a number, because speckle makes a branch unpredictable
			if b.pix[at] != level {
				ended = 1
			}
			byLevel[level%levels] += ended
			byLength[length] += ended
			level, length = b.pix[at], length*(1-ended)+1
		}
		byLevel[level%levels]++
		byLength[length]++
	}
	var runs, short, long, sameLevel, sameLength float64
	for length := 1; length <= b.side; length++ {
		count, square := float64(byLength[length]), float64(length*length)
		runs, short, long, sameLength = runs+count, short+count/square, long+count*square, sameLength+count*count
	}
	for _, count := range byLevel {
		sameLevel += float64(count * count)
	}
	return family{short / runs, long / runs, sameLevel / (runs * runs), sameLength / (runs * runs), runs / float64(len(b.pix))}
}
