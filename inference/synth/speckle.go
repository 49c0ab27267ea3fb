package synth

import (
	"image"
	"math"
	"math/rand/v2"
)

// Phantom is the acoustic make-up of a slice, pixel by pixel, with the probe along its top edge.
type Phantom struct {
	Size       image.Point
	MMPerPixel float64
	// Echo is the mean strength of the scatterers, in decibels relative to white.
	Echo []float32
	// Attenuation is the loss in decibels per millimetre, there and back, beyond what the
	// scanner's depth gain makes up for. Positive values cast shadows; negative ones enhance.
	Attenuation []float32
}

// NewPhantom returns an even, white phantom.
func NewPhantom(size image.Point, mmPerPixel float64) *Phantom {
	return &Phantom{size, mmPerPixel, make([]float32, size.X*size.Y), make([]float32, size.X*size.Y)}
}

// Probe is how a phantom is imaged.
type Probe struct {
	AxialMM, LateralMM float64 // standard deviations of the point spread
	Looks              int     // independent images that are averaged, as in spatial compounding
	DepthLoss          float64 // decibels per millimetre that the depth gain leaves
	NoiseFloor, Range  float64 // in decibels: the receiver's noise relative to white, and from white to black
}

// DefaultProbe is like a 12 MHz linear array.
var DefaultProbe = Probe{AxialMM: 0.07, LateralMM: 0.2, Looks: 4, DepthLoss: 0.12, NoiseFloor: -52, Range: 48}

// Render images the phantom. Each pixel gets a scatterer of random amplitude and phase; their sum
// under the point spread interferes into speckle, whose power is then compressed to a logarithm.
func (p *Phantom) Render(probe Probe, random *rand.Rand) *image.Gray {
	strength := p.insonify(probe)
	axial, lateral := speckleKernel(probe.AxialMM/p.MMPerPixel), speckleKernel(probe.LateralMM/p.MMPerPixel)
	power, field, scratch := make([]float32, len(strength)), make([]float32, len(strength)), make([]float32, len(strength))
	parts := 2 * probe.Looks // each look is a real and an imaginary part
	for range parts {
		for i, amplitude := range strength {
			field[i] = amplitude * float32(random.NormFloat64())
		}
		speckleSpread(scratch, field, axial, p.Size.X, len(field))
		speckleSpread(field, scratch, lateral, 1, p.Size.X)
		for i, echo := range field {
			power[i] += echo * echo / float32(parts)
		}
	}
	scan := image.NewGray(image.Rectangle{Max: p.Size})
	noise := math.Pow(10, probe.NoiseFloor/10)
	for i := range power {
		level := 1 + 10*math.Log10(float64(power[i])+noise*random.ExpFloat64())/probe.Range
		scan.Pix[i] = uint8(255 * math.Pow(min(max(level, 0), 1), 1.3))
	}
	return scan
}

// insonify returns each pixel's echo amplitude after the losses on the way to it.
func (p *Phantom) insonify(probe Probe) []float32 {
	width := p.Size.X
	strength := make([]float32, len(p.Echo))
	loss, next := make([]float64, width), make([]float64, width)
	for y := range p.Size.Y {
		for x := range width {
			// The beam has a width, so a shadow's edges soften with depth.
			above := (loss[max(x-1, 0)] + loss[x] + loss[min(x+1, width-1)]) / 3
			next[x] = above + (probe.DepthLoss+float64(p.Attenuation[y*width+x]))*p.MMPerPixel
			strength[y*width+x] = float32(math.Exp((float64(p.Echo[y*width+x]) - next[x]) * math.Ln10 / 20))
		}
		loss, next = next, loss
	}
	return strength
}

// speckleKernel is a Gaussian of unit energy, so that spreading keeps the mean power.
func speckleKernel(sigma float64) []float32 {
	radius := int(3*sigma + 0.5)
	taps, energy := make([]float32, 2*radius+1), 0.0
	for i := range taps {
		tap := math.Exp(-0.5 * math.Pow(float64(i-radius)/sigma, 2))
		taps[i], energy = float32(tap), energy+tap*tap
	}
	for i := range taps {
		taps[i] /= float32(math.Sqrt(energy))
	}
	return taps
}

// speckleSpread convolves src, in separate blocks of the given length, with taps that lie step apart.
func speckleSpread(dst, src, taps []float32, step, block int) {
	clear(dst)
	for start := 0; start < len(src); start += block {
		for i, tap := range taps {
			shift := (i - len(taps)/2) * step
			if count := block - max(shift, -shift); count > 0 {
				to, from := dst[start+max(-shift, 0):][:count], src[start+max(shift, 0):][:count]
				for j, value := range from {
					to[j] += tap * value
				}
			}
		}
	}
}
