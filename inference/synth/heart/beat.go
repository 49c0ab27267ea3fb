package heart

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// The phases that divide the cardiac cycle. It begins at 0, which is end-diastole too.
const (
	EndSystole  = 1
	EndDiastole = 2
)

// Beat is the state of a beating heart.
type Beat struct {
	Phase       float64 // from 0 through EndSystole to EndDiastole
	Strength    float64 // of the contraction; 1 is normal
	Hypertrophy float64 // millimetres that the LV wall has grown into its cavity
	Tenting     float64 // millimetres from the annulus to where the mitral and tricuspid leaflets meet, at end-diastole
}

// A curve passes smoothly through pairs of x and y, and is level at each.
type curve [][2]float64

func (c curve) at(x float64) float64 {
	for i, to := range c[1:] {
		if from := c[i]; x < to[0] {
			return from[1] + (to[1]-from[1])*ramp(x, from[0], to[0])
		}
	}
	return c[len(c)-1][1]
}

// ramp rises smoothly from 0 to 1 as x goes from one value to another.
func ramp(x, from, to float64) float64 {
	t := min(max((x-from)/(to-from), 0), 1)
	return t * t * (3 - 2*t)
}

// Over the cycle. The ventricles keep their volume while all valves are shut, then fill early, pause, and fill again as the atria contract.
var (
	contraction    = curve{{0.06, 0}, {0.96, 1}, {1.08, 1}, {1.45, 0.25}, {1.72, 0.2}, {1.97, 0}}
	outflowOpening = curve{{0.06, 0}, {0.24, 1}, {0.7, 0.9}, {0.96, 0}}
	inflowOpening  = curve{{1.08, 0}, {1.25, 1}, {1.55, 0.45}, {1.68, 0.45}, {1.82, 0.8}, {1.98, 0}}
)

// Contraction is how far the ventricles have contracted: 0 at end-diastole and 1 at end-systole.
func (b Beat) Contraction() float64 { return contraction.at(b.Phase) }

// Opening is how far a valve is open, from 0 to 1.
func (b Beat) Opening(valve Part) float64 {
	if valve == AorticValve || valve == PulmonaryValve {
		return outflowOpening.at(b.Phase)
	}
	return inflowOpening.at(b.Phase)
}

// UsualLength is the length of an adult's left ventricle. Sizes that are set by hand are meant for it, and scaled to each heart.
const UsualLength = 85

// A normal contraction, in a heart of UsualLength.
const (
	mitralDescentMM    = 12
	tricuspidDescentMM = 18
	apexThickeningMM   = 2
	lvShortening       = 0.28 // of the cavity's width
	rvShortening       = 0.25
	atrialWidening     = 0.12
	lvWallMM           = 9
	atriumMM           = 55 // from the mitral valve to the atria's roof, which stays still
)

// motion is what the contraction needs to know of a heart at end-diastole. Heights are measured from the apex towards the mitral valve.
type motion struct {
	apex, up, toRV r3.Vec
	length         float64
	rings          [ringCount + 1]ring
	widest         float64
	atria          [2]r3.Vec
	oesophagus     r3.Vec
}

const ringCount = 16

// A ring is the circle with the centre and area of the LV cavity at one height. Its centre is an offset from the long axis.
type ring struct {
	centre r3.Vec
	radius float64
}

func newMotion(h *Heart) *motion {
	m := &motion{apex: h.landmarks[Apex], length: h.length, atria: [2]r3.Vec{h.Centre(LA), h.Centre(RA)}, oesophagus: h.landmarks[Oesophagus]}
	m.up = r3.Unit(r3.Sub(h.Centre(MitralValve), m.apex))
	m.toRV = r3.Unit(flatten(r3.Sub(h.Centre(RV), m.apex), m.up))
	const reach = 30
	step, sideways := m.length/50, r3.Cross(m.up, m.toRV)
	for i := range m.rings {
		// The last rings repeat one below the valves, where the cavity is still whole.
		centre := along(m.apex, m.length*min(float64(i)/ringCount, 0.8), m.up)
		var sum r3.Vec
		count := 0.0
		for y := -reach; y <= reach; y++ {
			for x := -reach; x <= reach; x++ {
				offset := along(r3.Scale(float64(x)*step, m.toRV), float64(y)*step, sideways)
				if h.At(r3.Add(centre, offset)) == LV {
					sum, count = r3.Add(sum, offset), count+1
				}
			}
		}
		m.rings[i] = ring{r3.Scale(1/max(count, 1), sum), max(step*math.Sqrt(count/math.Pi), step)}
		m.widest = max(m.widest, m.rings[i].radius)
	}
	return m
}

func (m *motion) ringAt(height float64) ring {
	place := min(max(height/m.length, 0), 1) * ringCount
	i := min(int(place), ringCount-1)
	below, above, share := m.rings[i], m.rings[i+1], place-float64(i)
	return ring{between(below.centre, above.centre, share), below.radius + share*(above.radius-below.radius)}
}

// relax returns where the tissue at a place lay at end-diastole, given how hard the heart is squeezing.
func (m *motion) relax(p r3.Vec, squeeze, hypertrophy float64) r3.Vec {
	scale := m.length / UsualLength
	wall := lvWallMM * scale
	height, aside := r3.Dot(r3.Sub(p, m.apex), m.up), flatten(r3.Sub(p, m.apex), m.up)
	rightward := r3.Dot(aside, m.toRV)

	// Along the axis, the base descends between a still apex and a still roof, and so stretches the atria.
	descent := squeeze * scale * (mitralDescentMM + (tricuspidDescentMM-mitralDescentMM)*ramp(rightward/scale, 15, 50))
	tip, roof := scale*(squeeze*apexThickeningMM+hypertrophy/2), m.length+atriumMM*scale
	height = remap(height, [4]float64{-wall, tip, m.length - descent, roof}, [4]float64{-wall, 0, m.length, roof})

	// Across it, the cavity narrows and the wall keeps its volume, which thickens it. The annulus narrows least.
	ring := m.ringAt(height)
	taper := 1 - ramp(height, 0.7*m.length, 1.2*m.length)
	inner, outer := ring.radius, ring.radius+wall
	thickened := inner * (1 - taper*min(hypertrophy*scale/m.widest, 0.5))
	newInner := thickened * (1 - taper*squeeze*lvShortening)
	shortened := 1 - taper*squeeze*mitralDescentMM/UsualLength
	newOuter := min(math.Sqrt(newInner*newInner+(outer*outer-thickened*thickened)/shortened), outer)
	aside = r3.Sub(aside, ring.centre)
	radius := r3.Norm(aside) + 1e-9
	was := remap(radius, [4]float64{0, newInner, newOuter, outer + 8*wall}, [4]float64{0, inner, outer, outer + 8*wall})
	// The RV's free wall moves towards the septum.
	was += taper * squeeze * rvShortening * ramp(rightward/radius, -0.2, 0.6) * min(max(radius-newOuter, 0), 4*wall)
	rest := along(along(r3.Add(m.apex, ring.centre), height, m.up), was/radius, aside)

	for _, centre := range m.atria {
		offset := r3.Sub(rest, centre)
		rest = along(rest, -squeeze*atrialWidening*(1-ramp(r3.Norm(offset)/scale, 15, 45)), flatten(offset, m.up))
	}
	// The left atrium stays against the oesophagus.
	return between(p, rest, ramp(r3.Norm(r3.Sub(p, m.oesophagus))/scale, 0, 35))
}

// remap interpolates between rising knots, and changes nothing beyond them.
func remap(x float64, from, to [4]float64) float64 {
	for i := range 3 {
		if from[i] <= x && x < from[i+1] {
			return to[i] + (x-from[i])*(to[i+1]-to[i])/(from[i+1]-from[i])
		}
	}
	return x
}

// flatten removes a vector's component along a unit vector.
func flatten(v, normal r3.Vec) r3.Vec { return along(v, -r3.Dot(v, normal), normal) }

func between(from, to r3.Vec, share float64) r3.Vec { return along(from, share, r3.Sub(to, from)) }
