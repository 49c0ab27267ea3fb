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
			case part == heart.Outside || s.isRemote(part):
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

// patient is how one person's tissues reflect. Levels are in decibels above a usual clutter. They were
// set by eye, and by the mean greys around the walls in CAMUS's training patients.
type patient struct {
	*fan
	anatomy
	slow, patches, fine, lungs *field

	muscle, pericardium, leaflets, annulus, surround, mottle float32
	// So much fainter are the free walls, where the lung covers part of the beam, and the layer next to the blood.
	freeWall, innerLayer float32
	trabeculae, specks   float32
}

// cell is one sample of one beam, with the noise that lies there.
type cell struct {
	i, sample, beam int
	x, y, depth     float32 // in millimetres
	patch, grain    float32
}

// reflectivity returns the power that each cell sends back.
func (s *Slice) reflectivity(f *fan, p Params, random *rand.Rand) polar {
	t := patient{
		fan: f, anatomy: s.anatomy(f, random),
		slow: newField(random), patches: newField(random), fine: newField(random), lungs: newField(random),
		muscle: between(random, 13, 22), pericardium: between(random, 13, 26), leaflets: between(random, -2, 20), annulus: between(random, 4, 15),
		surround: 20*float32(p[Surround]) - 4, mottle: 15 * float32(p[Noise]),
		freeWall: between(random, 10, 23), innerLayer: between(random, 6, 14),
		trabeculae: between(random, 2, 5), specks: 3.5 - 3*float32(p[Spots]),
	}
	if !s.Transthoracic {
		t.freeWall, t.innerLayer, t.leaflets, t.pericardium, t.surround = t.freeWall/4, t.innerLayer/2, t.leaflets/2+8, t.pericardium-5, t.surround-4
	}
	echoes := newPolar()
	for i, part := range t.parts {
		c := cell{i: i, sample: i / beams, beam: i % beams, depth: float32(f.depthMM(i / beams))}
		c.x, c.y = c.depth*f.sin[c.beam], c.depth*f.cos[c.beam]
		c.patch, c.grain = t.patches.at(c.x/7, c.y/9), t.fine.at(c.x/2.2, c.y/1.5)
		switch {
		case part == heart.Outside:
			echoes[i] = t.surroundings(c) + t.sac(c)
		case s.isRemote(part):
			if echoes[i] = t.surroundings(c); part.IsBlood() {
				echoes[i] *= 0.15
			}
		case part.IsValve():
			echoes[i] = t.leaflet(c)
		case part == heart.LV || part == heart.RV:
			echoes[i] = t.ventricle(c, part)
		case part == heart.Papillary:
			echoes[i] = 0.3 * t.wall(c)
		case !part.IsBlood():
			echoes[i] = t.wall(c) + t.sac(c)
		}
	}
	return echoes
}

// isRemote reports a vessel that is seen from the chest wall, where it is only a darker patch in the surroundings.
func (s *Slice) isRemote(part heart.Part) bool { return s.Transthoracic && part.IsSchematic() }

func (t *patient) muscleAt(c cell) float32 {
	return t.muscle + (0.7+t.mottle)*t.slow.at(c.x/28, c.y/36) + 3.8*c.grain
}

// layered is the texture of what lies around the heart.
func (t *patient) layered(c cell) float32 {
	return 5.5*t.lungs.at(c.x/32, c.y/32) + 2*t.fine.at(float32(c.beam)/12, c.depth/2.5)
}

// surroundings are brightest just behind the heart, since blood weakens the beam so little.
func (t *patient) surroundings(c cell) float32 {
	_, facing := t.slope(t.nearOutside, c.sample, c.beam)
	behind := (1 - t.farOutside[c.i]) * (12 + 17*facing*ramp(c.depth, 30, 90))
	return power(t.surround + behind + t.layered(c) + 0.8*t.mottle*c.patch + 2*c.grain)
}

// sac is the pericardium. Its echo spills over the outer part of a thick wall.
func (t *patient) sac(c cell) float32 {
	share := ramp(t.nearOutside[c.i], 0.98, 0.65) * ramp(t.nearOutside[c.i], 0.1, 0.5) * ramp(t.nearBlood[c.i], 0.5, 0.05)
	if share == 0 {
		return 0
	}
	_, facing := t.slope(t.nearOutside, c.sample, c.beam)
	return share * power(t.pericardium+t.layered(c)+facing*(10*ramp(c.depth, 40, 90)-2)+1.3*t.mottle*c.patch+3*c.grain)
}

func (t *patient) leaflet(c cell) float32 {
	_, facing := t.slope(t.valve, c.sample, c.beam)
	return power(t.leaflets + 6*facing + 5*t.patches.at(c.x/4, c.y/4) + 3*c.grain + 10*(1-t.nearBlood[c.i]))
}

// ventricle is blood, with trabeculae along the walls, most of all the right one's, and chordae that cross the plane as specks.
func (t *patient) ventricle(c cell, part heart.Part) float32 {
	lining := (1 - t.nearBlood[c.i]) * (1 + 3*t.farOutside[c.i]) * t.trabeculae
	if part == heart.RV {
		lining += 1.4
	}
	strands := ramp(t.lungs.at(c.x/3, c.y/7)+lining, 2.2, 3.6)
	chordae := ramp(t.patches.at(c.x/3, c.y/2.5)+0.5*c.patch+0.8*ramp(t.nearValve[c.i], 0, 0.03), t.specks, t.specks+1)
	return (0.12*strands + 1.2*chordae) * power(t.muscleAt(c))
}

// wall is muscle. Its fibres send most back when the beam crosses them, and its smooth surface only then.
func (t *patient) wall(c cell) float32 {
	_, facing := t.slope(t.nearBlood, c.sample, c.beam)
	edge, squarely := t.slope(t.blood, c.sample, c.beam)
	level := t.muscleAt(c) + 3*facing + 0.7*t.mottle*c.patch + t.annulus*ramp(t.nearValve[c.i], 0, 0.06)
	level -= t.freeWall*ramp(t.farOutside[c.i], 0.02, 0.2) + t.innerLayer*ramp(t.nearBlood[c.i], 0.1, 0.5)
	return power(level) * (1 + 6*edge*squarely*squarely)
}
