package tee

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"sonolens/inference/internal/smooth"
)

// A sector probe sends so many beams, and samples each at so many depths.
const beams, samples = 176, 352

// fan is the geometry of a slice's beams.
type fan struct {
	cone     Cone
	sampleMM float64 // between two samples of a beam
	pitch    float64 // between two beams, in radians
	sin, cos [beams]float32
}

// polar has a value for each sample of each beam, with a row for each depth.
type polar []float32

func newPolar() polar { return make(polar, beams*samples) }

func (p polar) row(sample int) []float32 { return p[sample*beams:][:beams] }

func newFan(s *Slice) *fan {
	f := &fan{cone: s.Cone, sampleMM: float64(s.Cone.Size) * s.MMPerPixel / samples, pitch: s.Cone.Degrees * math.Pi / 180 / beams}
	for beam := range beams {
		sin, cos := math.Sincos((float64(beam) + 0.5 - beams/2) * f.pitch)
		f.sin[beam], f.cos[beam] = float32(sin), float32(cos)
	}
	return f
}

func (f *fan) depthMM(sample int) float64 { return (float64(sample) + 0.5) * f.sampleMM }

// spread smooths in place. Its standard deviations are along the beam, and across it as a width and an angle that add in squares.
func (f *fan) spread(p polar, axialMM, lateralMM, lateralDegrees float64) polar {
	smooth.Columns(p, beams, axialMM/f.sampleMM)
	for sample := range samples {
		smooth.Row(p.row(sample), f.inBeams(sample, lateralMM, lateralDegrees))
	}
	return p
}

// pointSpread is spread with a round peak, as a pulse has.
func (f *fan) pointSpread(p polar, axialMM, lateralMM, lateralDegrees float64) {
	for range 2 {
		f.spread(p, axialMM/math.Sqrt2, lateralMM/math.Sqrt2, lateralDegrees/math.Sqrt2)
	}
}

// inBeams is a width across the beams at one depth.
func (f *fan) inBeams(sample int, mm, degrees float64) float64 {
	return min(math.Hypot(mm/f.depthMM(sample), degrees*math.Pi/180)/f.pitch, beams/8)
}

// blurred returns a copy that is smoothed alike in all directions.
func (f *fan) blurred(p polar, mm float64) polar { return f.spread(slices.Clone(p), mm, mm, 0) }

// slope returns how steeply p changes at a cell, per millimetre, and the squared cosine between that direction and the beam.
func (f *fan) slope(p polar, sample, beam int) (steepness, facing float32) {
	along := (p[min(sample+1, samples-1)*beams+beam] - p[max(sample-1, 0)*beams+beam]) / float32(2*f.sampleMM)
	across := (p[sample*beams+min(beam+1, beams-1)] - p[sample*beams+max(beam-1, 0)]) / float32(2*f.depthMM(sample)*f.pitch)
	squares := along*along + across*across + 1e-9
	return float32(math.Sqrt(float64(squares))), along * along / squares
}

// scanConvert fans greys out into the cone.
func (f *fan) scanConvert(greys polar) *image.Gray {
	size := f.cone.Size
	picture := image.NewGray(image.Rect(0, 0, size, size))
	for y := range size {
		for x, end := f.cone.Span(y); x < end; x++ {
			across, down := float64(x)+0.5-float64(size)/2, float64(y)+0.5
			beam := min(max(math.Atan(across/down)/f.pitch+beams/2-0.5, 0), beams-1.001)
			sample := min(max(math.Sqrt(across*across+down*down)/float64(size)*samples-0.5, 0), samples-1.001)
			corner, right, below := greys[int(sample)*beams+int(beam):], float32(beam-math.Floor(beam)), float32(sample-math.Floor(sample))
			picture.Pix[y*size+x] = uint8(lerp(lerp(corner[0], corner[1], right), lerp(corner[beams], corner[beams+1], right), below) + 0.5)
		}
	}
	return picture
}

func lerp(from, to, share float32) float32 { return from + (to-from)*share }

// ramp rises smoothly from 0 at low to 1 at high.
func ramp(x, low, high float32) float32 {
	t := clamp((x - low) / (high - low))
	return t * t * (3 - 2*t)
}

// field is smooth noise over a plane, with a mean of 0, a standard deviation of about 1, and features one unit wide.
type field [fieldSide * fieldSide]float32

const fieldSide = 64 // after which it repeats

func newField(random *rand.Rand) *field {
	const deviation = 1.35 // interpolation takes the rest
	var f field
	for i := range f {
		f[i] = float32(deviation * random.NormFloat64())
	}
	return &f
}

func (f *field) at(x, y float32) float32 {
	const positive, wrap = 16 * fieldSide, fieldSide - 1
	// Turned, so that the lattice does not line up with the image.
	x, y = 0.8*x+0.6*y+positive, 0.8*y-0.6*x+positive
	column, row := int(x), int(y)
	right, below := x-float32(column), y-float32(row)
	right, below = right*right*(3-2*right), below*below*(3-2*below)
	upper, lower, left, next := row&wrap*fieldSide, (row+1)&wrap*fieldSide, column&wrap, (column+1)&wrap
	return lerp(lerp(f[upper+left], f[upper+next], right), lerp(f[lower+left], f[lower+next], right), below)
}

// power turns decibels into a ratio of powers.
func power(decibels float32) float32 { return float32(math.Exp(float64(decibels) * (math.Ln10 / 10))) }

func decibels(power float32) float32 { return float32(math.Log(float64(power)) * (10 / math.Ln10)) }

func between(random *rand.Rand, low, high float32) float32 { return lerp(low, high, random.Float32()) }
