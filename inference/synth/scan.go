package synth

import (
	"image"
	"math"
	"math/rand/v2"

	"sonolens/segmenter/mask"
)

// ScanClass is what a simulated breast scan holds.
type ScanClass string

// The classes, as BUSI has them.
const (
	BenignScan    ScanClass = "benign"
	MalignantScan ScanClass = "malignant"
	NormalScan    ScanClass = "normal"
)

func (c ScanClass) String() string { return string(c) }

// ScanWidthMM is the width of every simulated scan, that of a common linear probe.
const ScanWidthMM = 40.0

// SimulateScan makes a breast scan with its true lesion mask. The same seed gives the same pixels.
func SimulateScan(class ScanClass, size image.Point, seed uint64) (*image.Gray, *mask.Mask) {
	random := rand.New(rand.NewPCG(seed, 0x5ca9))
	phantom := NewPhantom(size, ScanWidthMM/float64(size.X))
	depthMM := float64(size.Y) * phantom.MMPerPixel
	layers := newPhantomLayers(random, depthMM)
	lesion := newPhantomLesion(random, class, depthMM)
	truth := mask.New(size.X, size.Y)
	for i := range phantom.Echo {
		x, y := (float64(i%size.X)+0.5)*phantom.MMPerPixel, (float64(i/size.X)+0.5)*phantom.MMPerPixel
		decibels, attenuation := layers.at(x, y), 0.0
		if class != NormalScan {
			var inside bool
			decibels, attenuation, inside = lesion.at(x, y, decibels)
			truth.Set(i%size.X, i/size.X, inside)
		}
		phantom.Echo[i], phantom.Attenuation[i] = float32(decibels), float32(attenuation)
	}
	return phantom.Render(DefaultProbe, random), truth
}

// phantomLayers is the breast from the skin down: fat, gland, muscle, and the chest wall.
type phantomLayers struct {
	fatEnd, glandEnd, muscleEnd float64 // depths in mm
	noise                       *phantomNoise
}

func newPhantomLayers(random *rand.Rand, depth float64) phantomLayers {
	return phantomLayers{
		fatEnd:    depth * (0.16 + 0.1*random.Float64()),
		glandEnd:  depth * (0.6 + 0.1*random.Float64()),
		muscleEnd: depth * (0.82 + 0.08*random.Float64()),
		noise:     newPhantomNoise(random),
	}
}

// at is the echo in decibels, relative to white.
func (l phantomLayers) at(x, y float64) float64 {
	const skinEnd = 1.6
	noise := l.noise.at
	wavy := y + (2.2*noise(x/11, y/14)+0.6*noise(x/3+9, y/4))*min(y/8, 1)
	// Where a noise crosses zero there is a thin bright sheet: a ligament or a fascia.
	sheet := func(value, thickness float64) float64 { return math.Exp(-value * value / (thickness * thickness)) }
	fascia := 9*sheet(wavy-l.glandEnd, 0.35) + 12*sheet(wavy-l.muscleEnd, 0.5)
	grain := 2.5 * noise(x/1.6+70, wavy/0.45)
	switch {
	case wavy < skinEnd:
		return -11 + 5*sheet(wavy-skinEnd, 0.3) + grain
	case wavy < l.fatEnd:
		return -25 + 11*sheet(noise(x/8+20, wavy/2.2), 0.09) + grain
	case wavy < l.glandEnd:
		return -17 + 6*noise(x/6+40, wavy/1.8) + 3*noise(x/2.5, wavy/0.9+30) + grain + fascia
	case wavy < l.muscleEnd:
		return -28 + 10*sheet(noise(x/14+60, wavy/1.1), 0.16) + grain + fascia
	}
	return -27 - 1.8*(wavy-l.muscleEnd) + grain + fascia
}

type phantomLesion struct {
	x, y, halfWidth, halfDepth, tilt float64
	roughness, blur                  float64
	decibels, attenuation            float64
	noise                            *phantomNoise
}

func newPhantomLesion(random *rand.Rand, class ScanClass, depth float64) phantomLesion {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	lesion := phantomLesion{x: ScanWidthMM * between(0.35, 0.65), y: depth * between(0.34, 0.44), tilt: between(-0.25, 0.25), noise: newPhantomNoise(random)}
	if class == MalignantScan { // ragged, nearly as tall as wide, and casting a shadow
		lesion.halfWidth = between(4.5, 6.5)
		lesion.halfDepth = lesion.halfWidth * between(0.75, 1)
		lesion.roughness, lesion.blur, lesion.decibels, lesion.attenuation = 0.3, 0.09, between(-40, -35), between(0.5, 1)
	} else { // smooth, lying flat, and brightening what is behind it
		lesion.halfWidth = between(4, 7)
		lesion.halfDepth = lesion.halfWidth * between(0.5, 0.7)
		lesion.roughness, lesion.blur, lesion.decibels, lesion.attenuation = 0.05, 0.025, between(-50, -38), between(-0.8, -0.4)
	}
	lesion.halfDepth = min(lesion.halfDepth, depth/4)
	return lesion
}

// at mixes the lesion into tissue of the given echo.
func (l phantomLesion) at(x, y, tissue float64) (decibels, attenuation float64, inside bool) {
	sin, cos := math.Sincos(l.tilt)
	u, v := ((x-l.x)*cos+(y-l.y)*sin)/l.halfWidth, ((y-l.y)*cos-(x-l.x)*sin)/l.halfDepth
	radius := math.Hypot(u, v)
	if radius > 2 {
		return tissue, 0, false
	}
	u, v = u/max(radius, 1e-9), v/max(radius, 1e-9)
	outside := radius - 1 - l.roughness*(l.noise.at(1.5*u+5, 1.5*v+5)+0.5*l.noise.at(4*u+20, 4*v+20))
	share := rise(-outside / l.blur)
	own := l.decibels + 2.5*l.noise.at(x/1.5+40, y)
	return tissue + share*(own-tissue), share * l.attenuation, outside < 0
}

// phantomNoise is smooth value noise from −1 to 1, with features about one unit apart.
type phantomNoise [128][128]float64

func newPhantomNoise(random *rand.Rand) *phantomNoise {
	var noise phantomNoise
	for y := range noise {
		for x := range noise[y] {
			noise[y][x] = 2*random.Float64() - 1
		}
	}
	return &noise
}

func (n *phantomNoise) at(x, y float64) float64 {
	const wrap = len(n) - 1
	mix := func(a, b, t float64) float64 { return a + (b-a)*t*t*(3-2*t) }
	left, top := math.Floor(x), math.Floor(y)
	above, below := &n[int(top)&wrap], &n[(int(top)+1)&wrap]
	i, j := int(left)&wrap, (int(left)+1)&wrap
	return mix(mix(above[i], above[j], x-left), mix(below[i], below[j], x-left), y-top)
}
