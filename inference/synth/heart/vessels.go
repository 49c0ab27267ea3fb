package heart

import (
	"gonum.org/v1/gonum/spatial/r3"
)

// A mesh ends its veins and appendage at their mouths, and its arteries just past their valves. Schematic tubes continue them.

// A stretch is a chain of balls of one part. They are offsets from the centre of anchor, to the patient's left, back and head.
type stretch struct {
	part, anchor Part
	after        Part // the stretch that it continues, if any
	balls        []ball
}

// A course is a vessel as it is set by hand. Its lumen opens through a wall of the mesh.
type course struct {
	wall, opens Part
	wallMM      float64
	stretches   []stretch
}

func vein(part, atrialWall Part, balls ...ball) course {
	return course{VeinWall, atrialWall, 1.5, []stretch{{part, part, Outside, balls}}}
}

var courses = []course{
	{ArteryWall, AortaWall, 2, []stretch{
		{AscendingAorta, Aorta, Outside, []ball{{-3, -2, 12, 13.5}, {-6, -4, 31, 15}, {-5, -2, 51, 14.5}, {0, 4, 65, 13.5}}},
		{Arch, Aorta, AscendingAorta, []ball{{9, 14, 75, 13}, {20, 28, 78, 12.5}, {30, 46, 76, 12}, {36, 62, 66, 12}}},
		{DescendingAorta, Aorta, Arch, []ball{{38, 76, 48, 12}, {37, 81, 10, 12}, {34, 81, -36, 11.5}, {31, 81, -80, 11}, {28, 80, -125, 10.5}}},
	}},
	{ArteryWall, PAWall, 1.5, []stretch{
		{PATrunk, PulmonaryValve, Outside, []ball{{0, 4, 13, 12}, {3, 11, 24, 12.5}, {5, 24, 34, 12}}},
		{RightPA, Aorta, PATrunk, []ball{{15, 21, 32, 10}, {-4, 28, 31, 9.5}, {-31, 30, 29, 9}, {-54, 32, 26, 8}}},
		{LeftPA, Aorta, PATrunk, []ball{{40, 27, 39, 9.5}, {62, 43, 37, 8.5}}},
	}},
	vein(Appendage, LAWall, ball{-1, 1, 0, 8}, ball{9, -5, 2, 8.5}, ball{18, -14, 1, 7}, ball{22, -23, -3, 4.5}, ball{22, -29, -8, 2.5}),
	vein(LSPV, LAWall, ball{-1, 0, -1, 6.5}, ball{12, 0, 5, 6.5}, ball{32, -4, 10, 6}, ball{48, -7, 13, 5}),
	vein(LIPV, LAWall, ball{-1, 0, 0, 6.5}, ball{12, 5, -1, 6.5}, ball{26, 8, -3, 6}, ball{42, 11, -6, 5}),
	vein(RIPV, LAWall, ball{1, 0, 0, 6.5}, ball{-13, 5, -2, 6.5}, ball{-26, 9, -4, 6}, ball{-38, 12, -6, 5}),
	vein(RSPV, LAWall, ball{1, 1, 0, 7}, ball{-13, 2, 3, 7}, ball{-26, -1, 6, 6.5}, ball{-40, -4, 9, 5}),
	vein(SVC, RAWall, ball{-3, -4, -4, 9}, ball{-7, -5, 14, 9}, ball{-10, -7, 32, 9}, ball{-9, -8, 50, 8.5}, ball{-7, -8, 68, 8}),
	vein(IVC, RAWall, ball{0, -3, 3, 10}, ball{0, 4, -15, 10.5}, ball{2, 8, -35, 10.5}, ball{4, 10, -60, 10}),
}

// The oesophagus, where it passes the great vessels, in the same offsets from the aortic lumen.
var vesselWindows = map[string]r3.Vec{
	OesophagusAtRightPA: {X: -1, Y: 45, Z: 30}, OesophagusAtArch: {X: 4.5, Y: 42, Z: 76}, OesophagusAtDescending: {X: 18.5, Y: 70, Z: -36},
}

// farEnd makes the name of the landmark at a vessel's far end.
const farEnd = "-end"

// A vessel is a course that has been fitted to a heart.
type vessel struct {
	course
	limbs []limb
}

// A limb is a smooth chain of joints.
type limb struct {
	part   Part
	joints []joint
}

// A joint is held by the tissue around it, from 0 (it moves with the heart) to 1 (it is still).
type joint struct {
	ball
	held float64
}

// bodyAxes returns the patient's left, back and head, taking the heart to lie in the chest as an average one does.
func bodyAxes(h *Heart) [3]r3.Vec {
	mitral := h.Centre(MitralValve)
	apical := r3.Unit(r3.Sub(h.landmarks[Apex], mitral))
	septal := r3.Unit(flatten(r3.Sub(h.Centre(TricuspidValve), mitral), apical))
	inferior := r3.Unit(flatten(flatten(r3.Sub(mitral, h.Centre(AorticValve)), apical), septal))
	mix := func(s, i, a float64) r3.Vec { return along(along(r3.Scale(s, septal), i, inferior), a, apical) }
	return [3]r3.Vec{mix(-0.84, -0.17, 0.52), mix(-0.48, 0.65, -0.58), mix(-0.24, -0.74, -0.63)}
}

// fitVessels attaches each course whose anchor the heart has, and sets their landmarks.
func fitVessels(h *Heart) (vessels []vessel) {
	const drawnFor = 82 // the length of the left ventricle that the courses are drawn around
	axes, scale := bodyAxes(h), h.length/drawnFor
	place := func(anchor Part, offset r3.Vec) r3.Vec {
		offset = r3.Scale(scale, offset)
		return along(along(along(h.Centre(anchor), offset.X, axes[0]), offset.Y, axes[1]), offset.Z, axes[2])
	}
	mark := func(name string, j joint) { h.landmarks[name], h.held[name] = j.centre(), j.held }
	for _, c := range courses {
		if _, ok := h.landmarks[c.stretches[0].anchor.Key()]; !ok {
			continue
		}
		v, ends := vessel{course: c}, map[Part]joint{}
		for _, s := range c.stretches {
			var joints []joint
			if s.after != Outside {
				joints = append(joints, ends[s.after])
			}
			for _, b := range s.balls {
				j := joint{ballAt(place(s.anchor, b.centre()), scale*b[3]), 1}
				switch {
				case s.part == Appendage:
					j.held = 0
				case s.after == Outside:
					j.held = ramp(r3.Norm(r3.Sub(b.centre(), s.balls[0].centre())), 0, 35)
				}
				joints = append(joints, j)
			}
			ends[s.part] = joints[len(joints)-1]
			mark(s.part.Key()+farEnd, ends[s.part])
			if s.part != s.anchor {
				mark(s.part.Key(), joints[len(joints)/2])
			}
			v.limbs = append(v.limbs, limb{s.part, rounded(joints)})
		}
		vessels = append(vessels, v)
	}
	for name, offset := range vesselWindows {
		mark(name, joint{ballAt(place(Aorta, offset), 0), 1})
	}
	return vessels
}

// rounded cuts the corners of a chain, as in Chaikin's method.
func rounded(joints []joint) []joint {
	mix := func(a, b joint) joint {
		return joint{ballAt(between(a.centre(), b.centre(), 0.25), 0.75*a.ball[3]+0.25*b.ball[3]), 0.75*a.held + 0.25*b.held}
	}
	smooth := []joint{joints[0]}
	for i := 1; i < len(joints)-1; i++ {
		smooth = append(smooth, mix(joints[i], joints[i-1]), mix(joints[i], joints[i+1]))
	}
	return append(smooth, joints[len(joints)-1])
}

// draw fills the space around the heart with the vessel, and opens it into its chamber.
func (v *vessel) draw(s *section, h *Heart) {
	var touched []int
	for _, limb := range v.limbs {
		var t tube
		for n, j := range limb.joints {
			if t.from, t.to = t.to, ballAt(s.locate(h.carry(j.centre(), j.held)), j.ball[3]); n == 0 {
				continue
			}
			s.each(t.from.centre(), t.to.centre(), max(t.from[3], t.to[3])+v.wallMM, func(i int, p r3.Vec) {
				mm, _ := t.distance(p)
				if depth := float32(v.wallMM - mm); depth > s.nearest[i].depth {
					if s.nearest[i].depth == 0 {
						touched = append(touched, i)
					}
					s.nearest[i] = nearest{depth, limb.part}
				}
			})
		}
	}
	for _, i := range touched {
		was, now := Part(s.parts.Pix[i]), s.nearest[i]
		inLumen, free := now.depth > float32(v.wallMM), was == Outside || was == now.part
		if inLumen && (free || was == v.opens) {
			s.parts.Pix[i] = uint8(now.part)
		} else if free {
			s.parts.Pix[i] = uint8(v.wall)
		}
		s.nearest[i] = nearest{}
	}
}

// nearest is the limb that a pixel lies deepest in, measured from the outside of its wall.
type nearest struct {
	depth float32
	part  Part
}

// vesselLandmarks lists the landmarks that fitVessels adds.
func vesselLandmarks() []string {
	names := []string{OesophagusAtRightPA, OesophagusAtArch, OesophagusAtDescending}
	for _, c := range courses {
		for _, s := range c.stretches {
			if s.part != s.anchor {
				names = append(names, s.part.Key())
			}
			names = append(names, s.part.Key()+farEnd)
		}
	}
	return names
}
