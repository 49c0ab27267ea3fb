package synth

import (
	"math"
	"math/rand/v2"
)

// A lesion's parts have about the same blue: contours are run on that channel, and must be able to cross them.
var (
	solidTint    = tint{224, 198, 174}
	necroticTint = tint{182, 172, 170}
	fluidTint    = tint{138, 150, 172}
)

// lesionSurface is a solid mass, a cyst, or a mixture, with or without septa and calcifications.
type lesionSurface struct {
	swatch swatch
	clouds clouds

	hollow           tint    // the colour of what is not solid
	solidity         float64 // from about -1 for a simple cyst to 1 for a wholly solid mass
	ragged           float64 // from 0 for a smooth margin to 1
	septa, calcified bool
}

func newLesionSurface(textures []Texture, random *rand.Rand) lesionSurface {
	s := lesionSurface{swatch: newSwatch(textures, random), clouds: newClouds(random), hollow: necroticTint}
	if random.IntN(3) == 0 {
		s.hollow, s.solidity, s.septa = fluidTint, -1.2*random.Float64(), random.IntN(3) == 0
	} else {
		s.solidity, s.ragged, s.calcified = 0.2+random.Float64(), random.Float64(), random.IntN(3) == 0
	}
	return s
}

// cover is a place's share of lesion, given the blurred outline there.
func (s lesionSurface) cover(u, v, margin float64) float64 {
	spicules := s.ragged * s.clouds.at(0, 45*u, 70*v)
	return rise(14 * (margin - 0.5 + 1.2*spicules*margin*(1-margin)))
}

// at takes rim, which is ½ at the lesion's edge and 1 well inside it.
func (s lesionSurface) at(u, v, rim float64) tint {
	cloud := func(which int, across, down float64) float64 { return s.clouds.at(which, u*across, v*down) }
	grain := math.Tanh(0.25*s.swatch.at(u-0.5, v-0.5) + 0.35*cloud(1, 55, 110) + 0.45*cloud(2, 26, 44) + 0.35*cloud(7, 12, 17))
	wall := rise((0.68 - rim) * 22)
	solid := max(rise(3*(s.solidity+0.5*cloud(3, 7, 9)+0.3*grain)), wall)
	if s.septa {
		solid = max(solid, ridge(cloud(4, 6, 5)/0.09))
	}
	colour := s.hollow.towards(solidTint, solid).
		shaded(grain*(0.25+0.75*solid), tint{0.11, 0.16, 0.08}).
		shaded(-wall, tint{0.04, 0.07, 0.01})
	if s.calcified {
		colour = colour.towards(glintTint, rise(14*(cloud(5, 95, 110)+0.3*cloud(6, 9, 9)-1.6)))
	}
	return colour
}
