package tee

import (
	"image"
	"math"
	"math/rand/v2"

	"sonolens/inference/synth"
	"sonolens/inference/synth/heart"
)

// Speckle images the slice with the speckle simulator, beam by beam, and fans the beams out into the cone.
func (s *Slice) Speckle(p Params, random *rand.Rand) *image.Gray {
	const (
		beams, samples = 192, 384
		rangeDB        = 50
		boundaryDB     = 9 // added where a beam enters or leaves the heart, or meets a wall from the blood
	)
	size, angle := float64(s.Cone.Size), s.Cone.Degrees*math.Pi/180
	phantom := synth.NewPhantom(image.Pt(beams, samples), size*s.MMPerPixel/samples)
	echoes := echoLevels(p[Surround])
	gain, mottle := s.gain(p, random).whole(s.Cone.Size), newNoise(s.Cone.Size, 4/s.MMPerPixel, random).whole(s.Cone.Size)
	for beam := range beams {
		sin, cos := math.Sincos(((float64(beam)+0.5)/beams - 0.5) * angle)
		before := heart.Outside
		for sample := range samples {
			radius := (float64(sample) + 0.5) * size / samples
			y := int(radius * cos)
			first, end := s.Cone.Span(y)
			pixel := y*s.Cone.Size + min(max(int(size/2+radius*sin), first), end-1)
			part := heart.Part(s.Labels.Pix[pixel])
			echo := echoes[part] + 9*float32(p[Noise])*mottle[pixel] + 25*(gain[pixel]-1)
			if !part.IsBlood() && (before.IsBlood() || (before == heart.Outside) != (part == heart.Outside)) {
				echo += boundaryDB
			}
			phantom.Echo[sample*beams+beam], before = echo, part
		}
	}
	// The phantom's columns are angles, so the beam widens with depth as a sector probe's does.
	spread := max(p[Blur], 0.1)
	probe := synth.Probe{AxialMM: spread * 0.45, LateralMM: spread * 1.8 * phantom.MMPerPixel, Looks: 2, DepthLoss: 0.02, NoiseFloor: -48, Range: rangeDB}
	fan := phantom.Render(probe, random)

	picture := image.NewGray(s.Labels.Rect)
	for y := range s.Cone.Size {
		for x, end := s.Cone.Span(y); x < end; x++ {
			across, down := float64(x)+0.5-size/2, float64(y)+0.5
			level := interpolate(fan, (math.Atan2(across, down)/angle+0.5)*beams-0.5, math.Hypot(across, down)/size*samples-0.5)
			picture.Pix[y*s.Cone.Size+x] = uint8(p[Black] + level/255*(p[White]-p[Black]) + 0.5)
		}
	}
	return picture
}

// echoLevels are in decibels below white.
func echoLevels(surround float64) (levels [heart.PartCount]float32) {
	greys := brightness(surround)
	for part, level := range greys[:heart.PartCount] {
		levels[part] = 47*level - 44
	}
	return levels
}

func (t *texture) whole(size int) []float32 {
	values := make([]float32, 0, size*size)
	for y := range size {
		values = append(values, t.row(y, 0, size)...)
	}
	return values
}

func interpolate(picture *image.Gray, x, y float64) float64 {
	x, y = min(max(x, 0), float64(picture.Rect.Dx())-1.001), min(max(y, 0), float64(picture.Rect.Dy())-1.001)
	fx, fy, p := x-math.Floor(x), y-math.Floor(y), picture.Pix[int(y)*picture.Stride+int(x):]
	top := float64(p[0]) + fx*(float64(p[1])-float64(p[0]))
	bottom := float64(p[picture.Stride]) + fx*(float64(p[picture.Stride+1])-float64(p[picture.Stride]))
	return top + fy*(bottom-top)
}
