// Package tracktest makes cines whose motion is known, for testing trackers.
package tracktest

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
	"sonolens/viewer/frame"
)

// Cine sets a scan and its object in motion. Over a cycle of about 25 frames the object swings by 30% of its size each way,
// turns by 10°, is squeezed by 20% and 12% along its axes, and ripples by 4%; the gain swings by 15%.
// The scan's own speckle, which would be easy to follow, is blurred away, and every frame gets a new one.
func Cine(scan *frame.Frame, object *mask.Mask, count int, seed uint64) (frames []*frame.Frame, truths []*mask.Mask) {
	random, size, bounds := rand.New(rand.NewPCG(seed, 0)), scan.Size(), object.Bounds()
	tissue := frame.New(imaging.Blur(scan.Gray(frame.Luma), 2)).Gray(frame.Luma)
	centre := r2.Scale(0.5, r2.Add(mask.Centre(bounds.Min), mask.Centre(bounds.Max)))
	length := math.Sqrt(float64(object.Area()))
	var rates [7]float64
	for i := range rates {
		rates[i] = 2 * math.Pi / (18 + 14*random.Float64()) * float64(1-2*random.IntN(2))
	}
	for t := range count {
		swing := func(i int) float64 { return math.Sin(rates[i] * float64(t)) }
		moved := r2.Add(centre, r2.Scale(0.3*length, r2.Vec{X: swing(0), Y: swing(1)}))
		sin, cos := math.Sincos(swing(2) * 10 * math.Pi / 180)
		wide, tall, gain := 1+0.2*swing(3), 1+0.12*swing(4), 1+0.15*swing(5)
		ripple := make([]float64, max(size.X, size.Y))
		for i := range ripple {
			ripple[i] = 0.04 * length * swing(6) * math.Sin(2*math.Pi*float64(i)/(1.2*length))
		}
		picture, grain := image.NewGray(scan.Bounds()), speckle(size, random)
		truths = append(truths, mask.FromFunc(size.X, size.Y, func(x, y int) bool {
			d := r2.Sub(mask.Centre(image.Pt(x, y)), moved)
			from := mask.Pixel(r2.Add(centre, r2.Vec{X: (cos*d.X+sin*d.Y)/wide + ripple[y], Y: (cos*d.Y-sin*d.X)/tall + ripple[x]}))
			level := tissue.Pix[mirror(from.Y, size.Y)*size.X+mirror(from.X, size.X)]
			picture.Pix[y*size.X+x] = uint8(min(float64(level)*gain*float64(grain[y*size.X+x])/meanGrain, 255))
			return object.At(from.X, from.Y)
		}))
		frames = append(frames, frame.New(picture))
	}
	return frames, truths
}

func mirror(i, length int) int { return max(min(max(i, -1-i), 2*length-1-i), 0) }

const meanGrain = 64

// speckle has Rayleigh amplitudes, in grains of 4 by 2 pixels.
func speckle(size image.Point, random *rand.Rand) []uint8 {
	grains := image.NewGray(image.Rect(0, 0, size.X/4+1, size.Y/2+1))
	for i := range grains.Pix {
		grains.Pix[i] = uint8(min(meanGrain*math.Sqrt(4/math.Pi*random.ExpFloat64()), 255))
	}
	return frame.New(grains).Resize(size).Gray(frame.Luma).Pix
}
