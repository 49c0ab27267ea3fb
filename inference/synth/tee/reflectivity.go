package tee

import (
	"math/rand/v2"

	"sonolens/inference/synth/heart"
)

// anatomy is a slice as the beams meet it. But for parts, each map is the share of a cell's neighbourhood that is of some kind.
type anatomy struct {
	parts                            []heart.Part
	blood, nearBlood                 polar
	outside, nearOutside, farOutside polar
	valve, nearValve                 polar
}

func (s *Slice) anatomy(f *fan, random *rand.Rand) anatomy {
	const roughMM, bumpMM = 0.7, 6 // no real wall is as smooth as a mesh
	a := anatomy{parts: make([]heart.Part, beams*samples), blood: newPolar(), outside: newPolar(), valve: newPolar()}
	size, perMM, bumps := s.Cone.Size, float32(1/s.MMPerPixel), newField(random)
	spans := make([][2]int, size)
	for y := range spans {
		spans[y][0], spans[y][1] = s.Cone.Span(y)
	}
	for sample := range samples {
		depth := float32(f.depthMM(sample))
		for beam := range beams {
			across, down := depth*f.sin[beam], depth*f.cos[beam]
			across, down = across+roughMM*bumps.at(across/bumpMM, down/bumpMM), down+roughMM*bumps.at(down/bumpMM, across/bumpMM)
			y := min(max(int(down*perMM), 0), size-1)
			x := max(min(int(across*perMM+float32(size)/2), spans[y][1]-1), spans[y][0])
			i, part := sample*beams+beam, heart.Part(s.Tissue.Pix[y*size+x])
			switch a.parts[i] = part; {
			case part == heart.Outside:
				a.outside[i] = 1
			case part.IsBlood():
				a.blood[i] = 1
			case part.IsValve():
				a.valve[i] = 1
			}
		}
	}
	a.nearBlood, a.nearOutside, a.farOutside, a.nearValve = f.blurred(a.blood, 3.5), f.blurred(a.outside, 4), f.blurred(a.outside, 13), f.blurred(a.valve, 5)
	a.blood, a.outside, a.valve = f.blurred(a.blood, 1), f.blurred(a.outside, 1.5), f.blurred(a.valve, 1.5)
	return a
}

// reflectivity returns the power that each cell sends back, where a usual clutter has 1.
// Levels are in decibels. They were set by eye, and by the mean greys around the walls in CAMUS's training patients.
func (s *Slice) reflectivity(f *fan, p Params, random *rand.Rand) polar {
	a, echoes := s.anatomy(f, random), newPolar()
	slow, patches, fine, lungs := newField(random), newField(random), newField(random), newField(random)
	muscle, pericardium, leaflets := between(random, 13, 22), between(random, 13, 25), between(random, -2, 19)
	surround, mottle := 20*float32(p[Surround])-4, 15*float32(p[Noise])
	annulus := between(random, 3, 12)
	freeWall := between(random, 9, 19) // the lung covers part of the beam there
	inner := between(random, 6, 14)    // the layer next to the blood is the darkest
	trabeculae, specks := between(random, 0, 1), 3.6-3*float32(p[Spots])
	if !s.Transthoracic {
		freeWall, inner, leaflets, pericardium, surround = freeWall/3, inner/2, leaflets/2+8, pericardium-4, surround-4
	}
	for sample := range samples {
		depth := float32(f.depthMM(sample))
		for beam := range beams {
			i, x, y := sample*beams+beam, depth*f.sin[beam], depth*f.cos[beam]
			part, patch := a.parts[i], patches.at(x/7, y/9)
			grain := fine.at(x/2.2, y/1.5)
			level := muscle + (0.7+mottle)*slow.at(x/28, y/36)
			switch {
			case part == heart.Outside:
				_, facing := f.slope(a.nearOutside, sample, beam)
				layers := fine.at(float32(beam)/12, depth/2.5)
				lung, behind := lungs.at(x/32, y/32), 1-a.farOutside[i]
				level = surround + 5*lung + behind*(7+22*facing*ramp(depth, 30, 90)) + 0.8*mottle*patch + 2*layers + 2*grain
				sac := ramp(a.nearOutside[i], 0.98, 0.65) * power(pericardium+5*lung+facing*(10*ramp(depth, 40, 90)-2)+1.3*mottle*patch+2*layers+3*grain)
				echoes[i] = power(level) + sac
			case part.IsValve():
				_, facing := f.slope(a.valve, sample, beam)
				echoes[i] = power(leaflets + 6*facing + 5*patches.at(x/4, y/4) + 3*grain + 10*(1-a.nearBlood[i]))
			case part == heart.LV || part == heart.RV:
				// Trabeculae line the ventricles, the right one most, and chordae cross the plane as specks.
				lining := (1 - a.nearBlood[i]) * (1 + 3*a.farOutside[i]) * (2 + 3*trabeculae)
				if part == heart.RV {
					lining += 1.1
				}
				strands := ramp(lungs.at(x/3, y/7)+lining, 2.2, 3.6)
				echoes[i] = (0.12*strands + 1.2*ramp(patches.at(x/3, y/2.5)+0.5*patch, specks, specks+1)) * power(level+3.5*grain)
			case !part.IsBlood():
				// Fibres send most back when the beam crosses them, and a smooth surface only then.
				_, facing := f.slope(a.nearBlood, sample, beam)
				edge, square := f.slope(a.blood, sample, beam)
				level += 3*facing + 0.7*mottle*patch + 3.8*grain + annulus*ramp(a.nearValve[i], 0, 0.06) - freeWall*ramp(a.farOutside[i], 0.02, 0.2) - inner*ramp(a.nearBlood[i], 0.1, 0.5)
				if part == heart.Papillary {
					level -= 5
				}
				echoes[i] = power(level) * (1 + 6*edge*square*square)
			}
		}
	}
	return echoes
}
