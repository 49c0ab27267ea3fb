package heart

import (
	"image"
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// Section is Cut with what a mesh lacks: the great vessels, leaflets in place of its valves' plates, and papillary muscles.
// Pixels must be square.
func (h *Heart) Section(plane Plane, size int, span func(y int) (first, end int)) *image.Gray {
	s := &section{parts: h.Cut(plane, size, span), origin: plane.Origin, mm: r3.Norm(plane.Right), span: span}
	s.axes = [3]r3.Vec{r3.Unit(plane.Right), r3.Unit(plane.Down), r3.Unit(r3.Cross(plane.Right, plane.Down))}
	s.nearest = make([]nearest, size*size)
	for i := range h.vessels {
		h.vessels[i].draw(s, h)
	}
	for _, valve := range h.valves {
		valve.draw(s, h)
	}
	for _, muscle := range h.muscles {
		carry := func(b ball) ball { return ballAt(s.locate(h.fromVolume(b.centre())), b[3]) }
		s.fill(tube{from: carry(muscle.from), to: carry(muscle.to)}, Papillary, func(p Part) bool { return p == LV })
	}
	return s.parts
}

// A section is a cut that is being drawn on. Places on it are in millimetres: x across, y down and z out of its plane.
type section struct {
	parts   *image.Gray
	origin  r3.Vec
	axes    [3]r3.Vec
	mm      float64 // a pixel's side
	span    func(y int) (first, end int)
	nearest []nearest // by pixel, for the vessel being drawn
}

func (s *section) locate(p r3.Vec) r3.Vec {
	p = r3.Sub(p, s.origin)
	return r3.Vec{X: r3.Dot(p, s.axes[0]), Y: r3.Dot(p, s.axes[1]), Z: r3.Dot(p, s.axes[2])}
}

// each visits the pixels in the box around two places, widened by a margin.
func (s *section) each(a, b r3.Vec, margin float64, visit func(pixel int, p r3.Vec)) {
	if !(min(a.Z, b.Z) < margin && max(a.Z, b.Z) > -margin) {
		return
	}
	size := s.parts.Rect.Dx()
	pixel := func(mm float64) int { return int(min(max(math.Ceil(mm/s.mm), 0), float64(size))) }
	for y, bottom := pixel(min(a.Y, b.Y)-margin), pixel(max(a.Y, b.Y)+margin); y < bottom; y++ {
		first, end := 0, size
		if s.span != nil {
			first, end = s.span(y)
		}
		end = min(end, pixel(max(a.X, b.X)+margin))
		for x := max(first, pixel(min(a.X, b.X)-margin)); x < end; x++ {
			visit(y*size+x, r3.Vec{X: float64(x) * s.mm, Y: float64(y) * s.mm})
		}
	}
}

// fill draws a tube over the parts that pass a test.
func (s *section) fill(t tube, part Part, over func(Part) bool) {
	s.each(t.from.centre(), t.to.centre(), max(t.from[3], t.to[3]), func(i int, p r3.Vec) {
		if mm, _ := t.distance(p); mm < 0 && over(Part(s.parts.Pix[i])) {
			s.parts.Pix[i] = uint8(part)
		}
	})
}

// papillaryMuscles rise from the LV's free wall towards the two ends of the mitral valve's seam. It sets their landmarks.
func papillaryMuscles(h *Heart, m *motion) (muscles []tube) {
	scale := m.length / UsualLength
	back := r3.Unit(flatten(r3.Sub(h.Centre(MitralValve), h.Centre(AorticValve)), m.up))
	medial := r3.Unit(flatten(m.toRV, back))
	for i, name := range []string{PosteromedialMuscle, AnterolateralMuscle} {
		outward := r3.Unit(along(r3.Scale(0.4, back), float64(1-2*i), medial))
		fromWall := func(height, mm, radius float64) ball {
			p := r3.Add(along(m.apex, height*m.length, m.up), m.ringAt(height*m.length).centre)
			for h.At(p) == LV {
				p = along(p, voxelMM, outward)
			}
			return ballAt(along(p, -mm*scale, outward), radius*scale)
		}
		foot, belly, tip := fromWall(0.37, -1, 5.5), fromWall(0.51, 4.5, 5.5), fromWall(0.67, 9, 3)
		muscles = append(muscles, tube{from: foot, to: belly}, tube{from: belly, to: tip})
		h.landmarks[name] = belly.centre()
	}
	return muscles
}
