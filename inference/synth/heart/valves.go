package heart

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"
)

// A mesh's valve is a plate. Leaflets take its place: a sheet that runs from hinges on the wall to a free edge.
type valve struct {
	part, upstream, downstream Part
	// normal points downstream, and front and side lie in the annulus.
	centre, normal, front, side r3.Vec
	radius                      float64
	tent                        [ribCount][4]float64 // how far each point of shut moves downstream for a millimetre of tenting
	shut, open                  [ribCount]rib
}

// A rib crosses a leaflet: from the hinge, over the belly, to where shut leaflets meet, to the free edge.
type rib [4]r3.Vec

const (
	ribCount  = 36
	leafletMM = 1.5
)

func newValves(h *Heart, v *volume) []*valve {
	var plates [4][]r3.Vec
	v.eachRun(func(part Part, first r3.Vec, length int) {
		for x := 0; x < length && part.IsValve(); x++ {
			plates[part-MitralValve] = append(plates[part-MitralValve], v.fromVoxel(along(first, float64(x), r3.Vec{X: 1})))
		}
	})
	// The anterior mitral leaflet faces the aortic valve. Each other valve has a commissure that faces a neighbour.
	valves := []*valve{
		{part: MitralValve, upstream: LA, downstream: LV, front: h.Centre(AorticValve)},
		{part: TricuspidValve, upstream: RA, downstream: RV, front: h.Centre(AorticValve)},
		{part: AorticValve, upstream: LV, downstream: Aorta, front: h.Centre(MitralValve)},
		{part: PulmonaryValve, upstream: RV, downstream: PA, front: h.Centre(AorticValve)},
	}
	for i, valve := range valves {
		valve.centre = h.Centre(valve.part)
		valve.normal = facing(plates[i], valve.centre, r3.Sub(h.Centre(valve.downstream), valve.centre))
		valve.front = r3.Unit(flatten(r3.Sub(valve.front, valve.centre), valve.normal))
		valve.side = r3.Cross(valve.normal, valve.front)
		rim := valve.rim(plates[i])
		switch valve.part {
		case MitralValve:
			valve.twoLeaflets(rim)
		case TricuspidValve:
			valve.threeLeaflets(rim)
		default:
			valve.threeCusps(h)
		}
	}
	return valves
}

// facing returns the normal of a flat cloud of points, on the side of towards.
func facing(points []r3.Vec, centre, towards r3.Vec) r3.Vec {
	scatter := mat.NewSymDense(3, nil)
	offset := mat.NewVecDense(3, nil)
	for _, p := range points {
		p = r3.Sub(p, centre)
		copy(offset.RawVector().Data, []float64{p.X, p.Y, p.Z})
		scatter.SymRankOne(scatter, 1, offset)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(scatter, true) {
		return r3.Unit(towards)
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	normal := r3.Vec{X: vectors.At(0, 0), Y: vectors.At(1, 0), Z: vectors.At(2, 0)}
	return r3.Scale(math.Copysign(1, r3.Dot(normal, towards)), normal)
}

// spoke is the direction of a rib's hinge from the centre.
func (v *valve) spoke(i int) r3.Vec {
	sin, cos := math.Sincos(2 * math.Pi * float64(i) / ribCount)
	return along(r3.Scale(cos, v.front), sin, v.side)
}

// rim finds the plate's edge along each spoke, as an offset from the centre, and sets the radius.
func (v *valve) rim(plate []r3.Vec) (rim [ribCount]r3.Vec) {
	var reach, height [ribCount]float64
	for i := range rim {
		spoke, count := v.spoke(i), 0.0
		across := r3.Cross(spoke, v.normal)
		// The strip is wide enough for the voxels of a coarse label volume.
		onSpoke := func(offset r3.Vec) bool { return math.Abs(r3.Dot(offset, across)) < 2.5 }
		for _, p := range plate {
			if offset := r3.Sub(p, v.centre); onSpoke(offset) {
				reach[i] = max(reach[i], r3.Dot(offset, spoke))
			}
		}
		for _, p := range plate {
			if offset := r3.Sub(p, v.centre); onSpoke(offset) && r3.Dot(offset, spoke) > reach[i]-3 {
				height[i], count = height[i]+r3.Dot(offset, v.normal), count+1
			}
		}
		rim[i] = along(r3.Scale(reach[i]+voxelMM, spoke), height[i]/max(count, 1), v.normal)
		v.radius += (reach[i] + voxelMM) / ribCount
	}
	return rim
}

// over is the place that lies some radii downstream of the annulus, over an offset from the centre.
func (v *valve) over(offset r3.Vec, radii float64) r3.Vec {
	return along(r3.Add(v.centre, flatten(offset, v.normal)), radii*v.radius, v.normal)
}

// hang shapes a rib of an inflow valve. Shut, it meets the other leaflets over seam. Open, it hangs into the ventricle by length radii.
func (v *valve) hang(i int, hinge, seam r3.Vec, length float64) {
	root := r3.Add(v.centre, hinge)
	v.shut[i] = rib{root, v.over(between(hinge, seam, 0.6), 0), v.over(seam, 0.03), v.over(seam, 0.35)}
	high := 1 - 0.4*min(r3.Norm2(seam)/(v.radius*v.radius), 1) // the tent is lower towards the commissures
	v.tent[i] = [4]float64{0, 0.45 * high, high, 0.8 * high}
	v.open[i] = rib{root, v.over(between(hinge, seam, 0.16), 0.35*length), v.over(between(hinge, seam, 0.24), 0.7*length), v.over(between(hinge, seam, 0.26), length)}
}

// twoLeaflets meet in a smile, which leaves two thirds of the way across to the anterior one.
func (v *valve) twoLeaflets(rim [ribCount]r3.Vec) {
	halfWidth := r3.Dot(r3.Sub(rim[ribCount/4], rim[3*ribCount/4]), v.side) / 2
	for i, hinge := range rim {
		sideways, forward := r3.Dot(v.spoke(i), v.side), r3.Dot(v.spoke(i), v.front)
		seam := along(r3.Scale(0.85*sideways*halfWidth, v.side), (0.4*sideways*sideways-0.3)*v.radius, v.front)
		v.hang(i, hinge, seam, 0.85+0.55*max(forward, 0))
	}
}

// thirds returns the commissure that is nearest a rib of a valve in three parts, and how near: 1 at it, and 0 midway to the next.
func thirds(i int) (commissure int, nearness float64) {
	const third = ribCount / 3
	commissure = (i + third/2) / third * third
	return commissure % ribCount, 1 - math.Abs(float64(i-commissure))/(third/2)
}

func (v *valve) threeLeaflets(rim [ribCount]r3.Vec) {
	for i, hinge := range rim {
		commissure, nearness := thirds(i)
		v.hang(i, hinge, r3.Scale(0.85*nearness, rim[commissure]), 1-0.25*nearness)
	}
}

// threeCusps hinge on a crown that rises up the artery's wall to the commissures. Shut, they meet in a Y; open, they leave a rounded triangle.
func (v *valve) threeCusps(h *Heart) {
	const crown = 1.15 // radii
	var hinges [ribCount]r3.Vec
	var heights [ribCount]float64
	for i := range hinges {
		_, nearness := thirds(i)
		heights[i] = crown * nearness * nearness * nearness
		hinges[i] = r3.Scale(0.9*v.radius, v.spoke(i)) // where the mesh's artery has ended
		for reach := 0.7 * v.radius; reach < 1.5*v.radius; reach += voxelMM {
			if part := h.At(v.over(r3.Scale(reach, v.spoke(i)), heights[i])); Outside < part && part <= PAWall {
				hinges[i] = r3.Scale(reach, v.spoke(i))
				break
			}
		}
	}
	for i, hinge := range hinges {
		commissure, nearness := thirds(i)
		root, seam, top := v.over(hinge, heights[i]), r3.Scale(nearness, hinges[commissure]), crown*(0.8+0.2*nearness)
		rise := func(share float64) float64 { return heights[i] + share*(top-heights[i]) }
		v.shut[i] = rib{root, v.over(between(hinge, seam, 0.6), rise(0.05)), v.over(seam, rise(0.25)), v.over(seam, top)}
		v.open[i] = rib{root, v.over(between(hinge, seam, 0.15), rise(0.35)), v.over(between(hinge, seam, 0.25), rise(0.7)), v.over(between(hinge, seam, 0.3), rise(1.1))}
	}
}

// draw gives the plate's pixels to the pools on either side, and draws the line where the section cuts the leaflets.
func (v *valve) draw(s *section, h *Heart) {
	centre := s.locate(h.fromVolume(v.centre))
	var ribs [ribCount]rib
	if math.Abs(centre.Z) > 3*v.radius+10 {
		return
	}
	opening := h.beat.Opening(v.part)
	// The ventricle's pressure flattens the tent.
	tenting := h.beat.Tenting * (1 - 0.3*h.beat.Contraction()) * h.motion.length / UsualLength
	for i := range ribs {
		for j := range ribs[i] {
			shut := along(v.shut[i][j], tenting*v.tent[i][j], v.normal)
			ribs[i][j] = s.locate(h.fromVolume(between(shut, v.open[i][j], opening)))
		}
	}
	towards := func(direction r3.Vec) r3.Vec { return s.locate(h.fromVolume(along(v.centre, v.radius/2, direction))) }
	across := func(direction r3.Vec) r3.Vec { return r3.Sub(towards(direction), towards(r3.Scale(-1, direction))) }
	normal := r3.Cross(across(v.front), across(v.side))
	normal = r3.Scale(r3.Dot(normal, across(v.normal)), normal)
	s.each(centre, centre, 3*v.radius+10, func(i int, p r3.Vec) {
		if Part(s.parts.Pix[i]) != v.part {
			return
		}
		s.parts.Pix[i] = uint8(v.upstream)
		if r3.Dot(r3.Sub(p, centre), normal) > 0 {
			s.parts.Pix[i] = uint8(v.downstream)
		}
	})
	for i, a := range ribs {
		b := ribs[(i+1)%ribCount]
		for j := range len(a) - 1 {
			v.drawFacet(s, [3]r3.Vec{a[j], b[j], b[j+1]})
			v.drawFacet(s, [3]r3.Vec{a[j], b[j+1], a[j+1]})
		}
	}
}

func (v *valve) drawFacet(s *section, corners [3]r3.Vec) {
	ends := make([]r3.Vec, 0, 2)
	for i, a := range corners {
		if b := corners[(i+1)%3]; a.Z < 0 != (b.Z < 0) {
			ends = append(ends, between(a, b, a.Z/(a.Z-b.Z)))
		}
	}
	if len(ends) < 2 {
		return
	}
	radius := max(leafletMM, 1.2*s.mm) / 2 // no gaps in a small image
	s.fill(tube{from: ballAt(ends[0], radius), to: ballAt(ends[1], radius)}, v.part, Part.IsBlood)
}
