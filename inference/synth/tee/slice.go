package tee

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/inference/synth/heart"
)

// Cone is the imaged sector. Its tip is the middle of a square picture's top edge, and its radius the picture's side.
type Cone struct {
	Size    int
	Degrees float64
}

// Span returns the columns of a row that are inside the cone, from first up to end.
func (c Cone) Span(y int) (first, end int) {
	depth, radius := float64(y)+0.5, float64(c.Size)
	half := min(depth*math.Tan(c.Degrees/2*math.Pi/180), math.Sqrt(radius*radius-depth*depth))
	first = max(int(math.Ceil(radius/2-half-0.5)), 0)
	return first, max(c.Size-first, first)
}

// Crop blackens what lies outside the cone.
func (c Cone) Crop(picture *image.Gray) {
	for y := range c.Size {
		first, end := c.Span(y)
		row := picture.Pix[y*picture.Stride:][:c.Size]
		clear(row[:first])
		clear(row[end:])
	}
}

// Slice is one view of one heart.
type Slice struct {
	Cone          Cone
	Plane         heart.Plane
	MMPerPixel    float64
	Labels        *image.Gray // each pixel is a heart.Part
	Tissue        *image.Gray // what to draw: Labels, with heart.Papillary in the LV cavity
	Phase         float64     // as the setting
	Contraction   float64     // 0 at end-diastole and 1 at end-systole
	Frame         int         // in a cine, from 0
	Transthoracic bool        // the beam crosses the chest wall
}

// Cut places the probe and labels what it sees.
func (v View) Cut(h *heart.Heart, p Params, size int) (*Slice, error) {
	pose, err := v.pose(h.Beating(p.Beat()), p)
	if err != nil {
		return nil, fmt.Errorf("view %s: %w", v.Name, err)
	}
	mm := v.DepthMM * p[Depth] * h.Length() / heart.UsualLength / float64(size)
	plane := heart.Plane{Origin: pose.probe, Right: r3.Scale(mm, pose.right), Down: r3.Scale(mm, pose.beam)}
	plane.Origin = plane.At(0.5-float64(size)/2, 0.5)
	return Slice{Cone: Cone{size, cmp.Or(p[ConeAngle], v.cone().middle())}, Plane: plane, MMPerPixel: mm, Transthoracic: v.Probe == "apex"}.at(h, p.Beat()), nil
}

// at labels the slice's plane in one state of the heart.
func (s Slice) at(h *heart.Heart, beat heart.Beat) *Slice {
	s.Phase, s.Contraction = beat.Phase, beat.Contraction()
	s.Tissue = h.Beating(beat).Section(s.Plane, s.Cone.Size, s.Cone.Span)
	s.Labels = image.NewGray(s.Tissue.Rect)
	for i, part := range s.Tissue.Pix {
		if heart.Part(part) == heart.Papillary {
			part = uint8(heart.LV)
		}
		s.Labels.Pix[i] = part
	}
	return &s
}

// pose is the probe's place, with unit vectors down and across the picture.
type pose struct{ probe, beam, right r3.Vec }

func (v View) pose(h *heart.Heart, p Params) (pose, error) {
	var problem error
	find := func(p Point) r3.Vec {
		place, err := p.In(h)
		if problem == nil {
			problem = err
		}
		return place
	}
	// direction refuses a vector so short that it would swing about from heart to heart.
	direction := func(d r3.Vec, least float64, complaint string) r3.Vec {
		if problem == nil && !(r3.Norm(d) >= least) {
			problem = errors.New(complaint)
		}
		return r3.Unit(d)
	}
	anchor := find(v.Through[0])
	var normal r3.Vec
	if len(v.Across) > 0 {
		normal = direction(r3.Sub(find(v.Across[1]), find(v.Across[0])), 1, "the points of across coincide")
	} else {
		normal = direction(r3.Cross(r3.Sub(find(v.Through[1]), anchor), r3.Sub(find(v.Through[2]), anchor)), 10, "the points of through lie on one line")
	}
	inPlane := func(p r3.Vec) r3.Vec { return r3.Sub(p, r3.Scale(r3.Dot(r3.Sub(p, anchor), normal), normal)) }
	window, aim := windows[v.Probe], inPlane(find(v.Aim))
	from := v.From
	if from == nil {
		from = Point{{1, window.landmark}}
	}
	probe := inPlane(find(from))
	beam := direction(r3.Sub(aim, probe), 1, "aim lies at the probe")
	right := r3.Cross(beam, normal)
	across := r3.Dot(right, r3.Sub(find(v.LeftToRight[1]), find(v.LeftToRight[0])))
	right = direction(r3.Scale(across, right), 0.5, "the points of left_to_right do not lie side by side")
	if problem != nil {
		return pose{}, problem
	}
	// These turns are about the aim, which so stays in the picture.
	const degree = math.Pi / 180
	right = r3.Rotate(right, p[Rotation]*degree, beam)
	beam = r3.Rotate(beam, p[Tilt]*degree, right)
	normal = r3.Cross(beam, right)
	back := r3.Rotate(r3.Scale(-1, beam), p[Slide]*degree, normal)
	gap := cmp.Or(v.GapMM, window.gap)
	turn := r3.NewRotation((p[Slide]+p[Swing])*degree, normal)
	if v.From == nil {
		probe = r3.Add(h.Exit(aim, back), r3.Scale(gap*p[Standoff], back))
	} else {
		// A probe with a place of its own stays there, and the plane turns about it.
		probe = r3.Add(probe, r3.Scale(gap*(p[Standoff]-1), back))
	}
	return pose{probe, turn.Rotate(beam), turn.Rotate(right)}, nil
}

// Areas returns how many square millimetres of each part the slice shows, with the papillary muscles apart from the LV cavity.
func (s *Slice) Areas() (areas [heart.Papillary + 1]float64) {
	var pixels [256]int
	for _, part := range s.Tissue.Pix {
		pixels[part]++
	}
	for part := range areas {
		areas[part] = float64(pixels[part]) * s.MMPerPixel * s.MMPerPixel
	}
	return areas
}

// The least square millimetres that count as showing a pool or lumen, and anything else.
const leastBlood, leastTissue = 40, 4

// Missing lists the structures that a view must show, of which the slice has too little.
func (v View) Missing(s *Slice) []heart.Part {
	areas := s.Areas()
	return slices.DeleteFunc(slices.Clone(v.Shows), func(part heart.Part) bool {
		if least, set := v.LeastMM2[part.Key()]; set {
			return areas[part] >= least
		}
		return areas[part] >= leastBlood || !part.IsBlood() && areas[part] >= leastTissue
	})
}

// Unwanted lists the structures in the slice that make it another view.
func (v View) Unwanted(s *Slice) []heart.Part {
	areas := s.Areas()
	return slices.DeleteFunc(slices.Clone(v.Hides), func(part heart.Part) bool { return areas[part] < leastTissue })
}

// startsInBlood reports whether the probe lies in a vessel, as one that is tilted far around the left atrium can.
func (s *Slice) startsInBlood() bool {
	return heart.Part(s.Tissue.GrayAt(s.Cone.Size/2, 1).Y).IsBlood()
}

// Colored shows the labels in their colours.
func (s *Slice) Colored() *image.RGBA {
	const emptyCone = 0x1c
	picture := image.NewRGBA(s.Labels.Rect)
	for y := range s.Cone.Size {
		first, end := s.Cone.Span(y)
		for x := range s.Cone.Size {
			part := heart.Part(s.Tissue.GrayAt(x, y).Y)
			c := part.Color()
			if part == heart.Outside && x >= first && x < end {
				c.R, c.G, c.B = emptyCone, emptyCone, emptyCone
			}
			picture.SetRGBA(x, y, c)
		}
	}
	return picture
}
