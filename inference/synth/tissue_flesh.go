package synth

import (
	"math"
	"math/rand/v2"
)

// Healthy tissue keeps its blue below a lesion's, but for glints.
var (
	fatTint    = tint{200, 128, 84}
	glandTint  = tint{198, 122, 116}
	muscleTint = tint{138, 50, 50}
	unlitTint  = tint{58, 40, 44}
)

// flesh is skin, lobules of fat, gland and muscle, from the top down. Places and lengths are in picture widths.
type flesh struct {
	gland, muscle swatch
	clouds        clouds

	fatEnd, glandEnd float64 // depths
	unlitFrom        float64 // the depth at which the cut falls out of the light; often beyond the picture
	tilt, sag        float64
	scale            float64 // of lobules and fibres; larger is finer
	wetness          float64
}

func newFlesh(textures []Texture, random *rand.Rand) flesh {
	f := flesh{gland: newSwatch(textures, random), muscle: newSwatch(textures, random), clouds: newClouds(random)}
	f.fatEnd = 0.12 + 0.25*random.Float64()
	f.glandEnd = f.fatEnd + 0.08 + 0.3*random.Float64()
	f.unlitFrom = 0.75 + 1.3*random.Float64()
	f.tilt, f.sag = 0.1*random.NormFloat64(), 0.02+0.05*random.Float64()
	f.scale, f.wetness = 0.8+0.5*random.Float64(), random.Float64()
	return f
}

// relief is the cut surface at one place. Each of its three scales runs from about -1 to 1.
type relief struct {
	fibres, strands, lobes float64
	gland, muscle          float64 // shares; the rest is fat
	unlit                  float64
}

func (r relief) height() float64 { return 0.6*r.fibres + 1.8*r.strands + 5*r.lobes }

func (f flesh) reliefAt(u, v float64) (r relief) {
	cloud := func(which int, across, down float64) float64 {
		return f.clouds.at(which, u*across*f.scale, v*down*f.scale)
	}
	v += min(5*v, 1) * (f.tilt*(u-0.5) + f.sag*cloud(0, 2.5, 3)) // the skin stays level
	r.muscle = rise((v - f.glandEnd + 0.06*cloud(1, 4, 6)) * 18)
	v += min(12*v, 1) * (1 - 0.7*r.muscle) * (0.014*cloud(2, 9, 9) + 0.004*cloud(3, 26, 22))

	skin := rise((0.035 - v) * 150)
	fat := rise((f.fatEnd-v+0.09*cloud(4, 5, 10))*45) * (1 - skin)
	// Sheets of connective tissue lie where a cloud crosses zero: they wall the lobules, and thin out here and there.
	sheets := ridge(cloud(5, 3.5, 14)/0.18) * rise(3*cloud(6, 7, 9)+2*fat)
	mottled := (0.8*cloud(7, 11, 52) + 0.45*cloud(8, 28, 85)) * 2 * rise(1.3*cloud(13, 3, 7))
	r.strands = math.Tanh(mottled*(1-0.55*fat) + 1.8*sheets + 1.2*ridge((v-0.025)/0.008) - 0.25)
	r.lobes = math.Tanh(0.6*cloud(9, 8, 20) + 0.3*cloud(10, 3, 4) + 0.25*sheets)
	photographed := f.gland.at(u-0.5, v-0.25)*(1-r.muscle) + f.muscle.at(u-0.5, v-0.75)*r.muscle
	r.fibres = (0.35*photographed+0.45*cloud(11, 40, 170))*(1-0.3*fat) + 0.4*r.strands
	r.gland = rise(2.2 - 4*fat - 4*r.muscle + 2*r.lobes + 1.5*r.strands)
	r.unlit = rise((v - f.unlitFrom + 0.12*cloud(12, 3, 3) - 0.05*r.lobes) * 30)
	return r
}

// lit colours the surface as if lit from above, so that what faces upwards is bright and glints. It takes the slopes of its height.
func (f flesh) lit(r relief, upwards, sideways float64) tint {
	tone := math.Tanh(0.6*r.fibres + 0.45*r.strands + 0.3*r.lobes + 0.9*upwards)
	crease := rise(-3.5*(r.strands+r.lobes+0.6*r.fibres) - 5)
	glint := rise(9 * (upwards - 0.9*math.Abs(sideways) + 0.3*r.fibres + 0.1*r.strands + 0.3*f.wetness - 0.72))
	return fatTint.towards(muscleTint, r.muscle).towards(glandTint, r.gland).
		shaded(tone, tint{0.22, 0.42, 0.4}).shaded(-crease, tint{0.35, 0.65, 0.5}).
		towards(glintTint, 0.9*glint).towards(unlitTint, r.unlit)
}
