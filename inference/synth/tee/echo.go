package tee

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"sonolens/inference/internal/smooth"
)

// Echo images the slice as a phased array does: beam by beam, with the losses, clutter and speckle of a real scan.
// The frames of a cine, given generators with one seed, share everything but their anatomy and some of their speckle.
func (s *Slice) Echo(p Params, random *rand.Rand) *image.Gray {
	f := newFan(s)
	echoes := s.reflectivity(f, p, random)
	f.attenuate(echoes, p, s.Transthoracic, random)
	f.pointSpread(echoes, 0.55*p[Blur], 0.3*p[Blur], 0.85*p[Blur])
	f.addClutter(echoes, p, s.Transthoracic, random)
	speckle := f.speckle(p[Blur], s.Frame, random)
	return f.scanConvert(f.compress(echoes, speckle, p, random))
}

// attenuate weakens the echoes near the probe, where the beam has no focus, and at the sides, where a rib or the lung covers it.
func (f *fan) attenuate(echoes polar, p Params, transthoracic bool, random *rand.Rand) {
	const nearDB, dropoutDB, steeringDB = 20, 26, 4
	var covered [beams]float32
	side, from, streaks := float32(2*random.IntN(2)-1), between(random, 0, 0.8), newField(random)
	for beam := range beams {
		aside := (float32(beam)+0.5)/(beams/2) - 1
		covered[beam] = dropoutDB*float32(p[Shadow])*ramp(side*aside, from-0.25, from+0.45) + steeringDB*aside*aside + 1.5*streaks.at(4*aside, 0)
	}
	start, focus := between(random, 0, 50), between(random, 45, 95)
	if !transthoracic {
		focus /= 2.5 // a small probe at a higher frequency
	}
	for sample := range samples {
		depth := float32(f.depthMM(sample))
		near, shadowed := nearDB*float32(0.2+p[NearField])*ramp(depth, focus, focus/5), ramp(depth, start-20, start+20)
		for beam, row := 0, echoes.row(sample); beam < beams; beam++ {
			row[beam] *= power(-near - shadowed*covered[beam])
		}
	}
}

// addClutter adds the echoes that are shown where they did not arise: those of the side lobes, reverberations behind
// bright tissue, and a haze from the layers in front of the heart, which is far fainter from the oesophagus.
func (f *fan) addClutter(echoes polar, p Params, transthoracic bool, random *rand.Rand) {
	const tailMM = 12
	lobes, tails := f.spread(slices.Clone(echoes), 1, 2, 5), power(between(random, -17, -9))
	lobeGain, clouds, arcs := power(between(random, -16, -9)), newField(random), newField(random)
	haze, nearHaze, nearMM := float32(p[Clutter]), between(random, 2, 15), between(random, 45, 110)
	wallMM, wallDB, farHaze := between(random, 10, 30), between(random, 6, 18), between(random, -4, 3)
	if !transthoracic {
		haze, nearHaze, wallMM = haze-8, nearHaze/3, wallMM/4
	}
	tail, keep := make([]float32, beams), float32(math.Exp(-f.sampleMM/tailMM))
	for sample := range samples {
		depth, deep := float32(f.depthMM(sample)), float32(sample)/samples
		level, wall := haze+nearHaze*ramp(depth, nearMM, 0)+farHaze*deep*deep, ramp(depth, 1.3*wallMM, 0.5*wallMM)
		for beam, lobe := range lobes.row(sample) {
			i := sample*beams + beam
			clutter := power(level + 1.9*clouds.at(depth*f.sin[beam]/30, depth/40) + 0.7*arcs.at(float32(beam)/9, depth/3))
			if wall > 0 {
				clutter += wall * power(level+wallDB-6-10*ramp(depth, 12, 2)+4.5*arcs.at(float32(beam)/150, depth/1.6)+2*clouds.at(float32(beam)/40, depth/3))
			}
			tail[beam] = lerp(lobe, tail[beam], keep)
			echoes[i] += clutter + lobeGain*lobe + tails*tail[beam]
		}
	}
}

// speckle is the interference of many scatterers under the beam, on a logarithmic scale, with a mean of 0 and a standard deviation of about 1.
// Half of the scatterers, those of moving tissue and blood, are new in each frame.
func (f *fan) speckle(blurMM float64, frame int, random *rand.Rand) polar {
	const floor, mean, deviation = 0.25, -0.15, 3.1 // scanners fill the nulls, by compounding
	moving, speckle := rand.New(rand.NewPCG(random.Uint64(), uint64(frame))), newPolar()
	for range 2 { // the real and the imaginary part
		wave := newPolar()
		for i := 0; i < len(wave); i += 8 {
			still, fresh := random.Uint64(), moving.Uint64()
			for j := range 8 {
				wave[i+j] = float32(int(uint8(still>>(8*j))) - int(uint8(fresh>>(8*j))))
			}
		}
		f.pointSpread(wave, 0.42+0.2*blurMM, 0.36, 0.42+0.3*blurMM)
		for i, amplitude := range wave {
			speckle[i] += amplitude * amplitude
		}
	}
	// Smoothing takes more power where the beams lie closer, so each depth is scaled by its neighbourhood's mean.
	means := make([]float32, samples)
	for i, value := range speckle {
		means[i/beams] += value / beams
	}
	smooth.Row(means, 6)
	for i, value := range speckle {
		speckle[i] = (decibels(value/means[i/beams]+floor) - mean) / deviation
	}
	return speckle
}

// compress turns powers into greys as a scanner does, with a gain for each depth, a logarithm and an S-shaped grey map.
func (f *fan) compress(echoes, speckle polar, p Params, random *rand.Rand) polar {
	const middleDB = 15.5 // what is shown as middle grey without gain
	byDepth, grain := newField(random), float32(0.132*math.Sqrt(p[Grain]))
	gain, span := float32(p[Gain])-middleDB, float32(p[DynamicRange])
	black, white := float32(p[Black]), float32(p[White])
	for sample := range samples {
		offset := gain + 2.3*byDepth.at(0, 3.5*float32(sample)/samples)
		for beam, echo := range echoes.row(sample) {
			i := sample*beams + beam
			level := 2 * (decibels(echo) + offset) / span
			level += 2 * grain * speckle[i] * (1 + 0.3*ramp(level, -0.5, 0.2))
			level /= float32(math.Sqrt(math.Sqrt(float64(1 + level*level*level*level))))
			echoes[i] = lerp(black, white, clamp(0.5+0.54*level))
		}
	}
	return echoes
}
