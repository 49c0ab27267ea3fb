package tee

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"sonolens/inference/synth/heart"
)

// ring is a slice of a round ventricle, with 0.6 mm a pixel, whose middle is at pixel 128,140.
func ring() *Slice {
	s := &Slice{Cone: Cone{256, 90}, MMPerPixel: 0.6, Tissue: image.NewGray(image.Rect(0, 0, 256, 256)), Transthoracic: true}
	for i := range s.Tissue.Pix {
		switch radius := math.Hypot(float64(i%256)-127.5, float64(i/256)-139.5); {
		case radius < 40:
			s.Tissue.Pix[i] = uint8(heart.LV)
		case radius < 56:
			s.Tissue.Pix[i] = uint8(heart.LVWall)
		}
	}
	return s
}

// meanEcho averages many looks, and returns the mean grey around a pixel.
func meanEcho(s *Slice, p Params) func(x, y int) float64 {
	const looks, reach = 12, 2
	var pictures []*image.Gray
	for seed := range uint64(looks) {
		pictures = append(pictures, s.Echo(p, rand.New(rand.NewPCG(seed, 1))))
	}
	return func(x, y int) float64 {
		var greys []float64
		for _, picture := range pictures {
			for i := range 4 * reach * reach {
				greys = append(greys, float64(picture.GrayAt(x-reach+i%(2*reach), y-reach+i/(2*reach)).Y))
			}
		}
		return stat.Mean(greys, nil)
	}
}

func TestAWallIsBrightestAcrossTheBeamAndHasAPericardium(t *testing.T) {
	grey := meanEcho(ring(), DefaultRanges().Middle())
	cavity, across, along, pericardium, beyond := grey(128, 140), grey(128, 184), (grey(86, 130)+grey(170, 130))/2, grey(128, 198), grey(128, 245)
	if !(cavity+8 < along && along+8 < across && across < pericardium && beyond+20 < pericardium) {
		t.Errorf("cavity %.0f, wall along the beam %.0f and across it %.0f, pericardium %.0f, beyond %.0f", cavity, along, across, pericardium, beyond)
	}
}

func TestThereIsLessClutterFromTheOesophagus(t *testing.T) {
	s, p := ring(), DefaultRanges().Middle()
	chest := meanEcho(s, p)(128, 130)
	if s.Transthoracic = false; meanEcho(s, p)(128, 130) > chest-5 {
		t.Errorf("the cavity is not darker than the chest's %.0f", chest)
	}
}

func TestSpeckleIsStandardAndWidensWithDepth(t *testing.T) {
	f := newFan(ring())
	speckle := f.speckle(DefaultRanges().Middle()[Blur], 0, rand.New(rand.NewPCG(1, 1)))
	values := make([]float64, len(speckle))
	for i, value := range speckle {
		values[i] = float64(value)
	}
	if mean, deviation := stat.MeanStdDev(values, nil); math.Abs(mean) > 0.1 || math.Abs(deviation-1) > 0.1 {
		t.Errorf("mean %.2f, deviation %.2f", mean, deviation)
	}
	for i, value := range speckle {
		speckle[i] = 128 + 20*value
	}
	picture := f.scanConvert(speckle)
	likeness := func(top int, step image.Point) float64 {
		var here, there []float64
		for i := range 40 * 40 {
			x, y := 108+i%40, top+i/40
			here, there = append(here, float64(picture.GrayAt(x, y).Y)), append(there, float64(picture.GrayAt(x+step.X, y+step.Y).Y))
		}
		return stat.Correlation(here, there, nil)
	}
	if near, far, axial := likeness(40, image.Pt(2, 0)), likeness(200, image.Pt(2, 0)), likeness(200, image.Pt(0, 2)); far < near+0.2 || far < axial+0.2 {
		t.Errorf("correlation across the beam is %.2f near and %.2f far, and %.2f along it", near, far, axial)
	}
}

func TestACinesFramesShareTheirLookButNotAllSpeckle(t *testing.T) {
	s, p := ring(), DefaultRanges().Middle()
	draw := func(seed uint64) []byte { return s.Echo(p, rand.New(rand.NewPCG(seed, 1))).Pix }
	first, again, other := draw(1), draw(1), draw(2)
	s.Frame = 1
	next := draw(1)
	distance := func(pixels []byte) (sum float64) {
		for i, grey := range pixels {
			sum += math.Abs(float64(grey) - float64(first[i]))
		}
		return sum
	}
	if !bytes.Equal(first, again) || distance(next) == 0 || distance(next) > distance(other)/2 {
		t.Errorf("the next frame differs by %v, and another look by %v", distance(next), distance(other))
	}
}

// BenchmarkEcho must stay within 50 ms.
func BenchmarkEcho(b *testing.B) {
	s, p, random := ring(), DefaultRanges().Middle(), rand.New(rand.NewPCG(1, 1))
	for b.Loop() {
		s.Echo(p, random)
	}
}
