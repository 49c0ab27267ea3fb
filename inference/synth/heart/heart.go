package heart

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"
)

// Heart is one anatomy at one moment. It does not change, so goroutines may share it.
type Heart struct {
	Name string
	*template
	toVolume  *field            // the displacement from a place in the heart to its place in volume; nil if there is none
	landmarks map[string]r3.Vec // as they lie in volume
	length    float64
	beat      Beat
	squeeze   float64 // the beat's contraction times its strength
}

// A template is what the hearts of an atlas share: a volume at end-diastole, and what was fitted to it.
type template struct {
	volume  *bricks
	motion  *motion
	valves  []*valve
	muscles []tube
	vessels []vessel
	held    map[string]float64 // as for a joint, by landmark
}

// Beating returns the heart in another state. Its landmarks move with it.
func (h *Heart) Beating(beat Beat) *Heart {
	beating := *h
	beating.beat, beating.squeeze = beat, beat.Strength*beat.Contraction()
	return &beating
}

// The landmarks that are not the centre of a part.
const (
	Apex       = "apex"    // of the LV cavity
	RVApex     = "rv-apex" // of the RV cavity
	Oesophagus = "oesophagus"
	Stomach    = "stomach"
	Chest      = "chest" // over the apex

	AnterolateralMuscle = "al-papillary"
	PosteromedialMuscle = "pm-papillary"

	OesophagusAtRightPA    = "oesophagus-rpa"
	OesophagusAtArch       = "oesophagus-arch"
	OesophagusAtDescending = "oesophagus-desc"
)

// LandmarkNames lists every landmark that a heart can have.
func LandmarkNames() []string {
	return slices.Concat(partKeys(PA), []string{Apex, RVApex, AnterolateralMuscle, PosteromedialMuscle, Stomach, Chest, Oesophagus}, vesselLandmarks())
}

// Landmark returns a named place. Only those of the appendage and the veins can be missing.
func (h *Heart) Landmark(name string) (r3.Vec, error) {
	p, ok := h.landmarks[name]
	if !ok {
		var part Part
		if err := part.UnmarshalText([]byte(strings.TrimSuffix(name, farEnd))); err != nil {
			return p, err
		}
		return p, fmt.Errorf("heart %s lacks tag %d (%s)", h.Name, part, part)
	}
	return h.carry(p, h.held[name]), nil
}

// Centre is the landmark of a wall, valve or pool.
func (h *Heart) Centre(part Part) r3.Vec { return h.fromVolume(h.landmarks[part.Key()]) }

// Length is the distance from the mitral valve to the apex at end-diastole.
func (h *Heart) Length() float64 { return h.length }

func (h *Heart) measure() {
	h.length = r3.Norm(r3.Sub(h.fromVolume(h.landmarks[Apex]), h.Centre(MitralValve)))
}

// finish packs a volume that has its pools, and finds its landmarks. They
// rest on no axis of the volume, so a heart may lie any way round.
func (v *volume) finish(name string) *Heart {
	marks := map[string]r3.Vec{}
	for part, e := range v.extents() {
		if e.voxels > 0 {
			marks[Part(part).Key()] = v.fromVoxel(e.centre())
		}
	}
	h := &Heart{Name: name, template: &template{volume: v.pack(), held: map[string]float64{}}, landmarks: marks}
	mitral := h.Centre(MitralValve)
	marks[Apex] = v.tip(LV, func(p r3.Vec) float64 { return r3.Norm(r3.Sub(p, mitral)) })
	axis := r3.Unit(r3.Sub(marks[Apex], mitral))
	marks[RVApex] = v.tip(RV, func(p r3.Vec) float64 { return r3.Dot(p, axis) })

	// The oesophagus is behind the left atrium, opposite the aortic valve.
	marks[Oesophagus] = h.Exit(h.Centre(LA), r3.Unit(r3.Sub(h.Centre(LA), h.Centre(AorticValve))))
	// The stomach is under the inferior wall: seen along the axis, opposite the pulmonary valve and a little to the septum.
	middle := r3.Scale(0.5, r3.Add(mitral, marks[Apex]))
	toward := func(part Part) r3.Vec {
		return r3.Unit(flatten(r3.Sub(h.Centre(part), mitral), axis))
	}
	marks[Stomach] = h.Exit(middle, r3.Unit(r3.Sub(r3.Scale(0.6, toward(TricuspidValve)), toward(PulmonaryValve))))
	marks[Chest] = h.Exit(middle, axis)

	h.measure()
	h.motion, h.valves = newMotion(h), newValves(h, v)
	h.muscles, h.vessels = papillaryMuscles(h, h.motion), fitVessels(h)
	return h
}

// tip is the centre of the few millimetres of a part that reach farthest.
func (v *volume) tip(part Part, reach func(r3.Vec) float64) r3.Vec {
	const tipMM = 4
	var ends []r3.Vec
	farthest := math.Inf(-1)
	v.eachRun(func(p Part, first r3.Vec, length int) {
		if p == part {
			a, b := v.fromVoxel(first), v.fromVoxel(along(first, float64(length-1), r3.Vec{X: 1}))
			ends, farthest = append(ends, a, b), max(farthest, reach(a), reach(b))
		}
	})
	var sum r3.Vec
	count := 0.0
	for _, p := range ends {
		if reach(p) > farthest-tipMM {
			sum, count = r3.Add(sum, p), count+1
		}
	}
	return r3.Scale(1/count, sum)
}

// Exit returns where a ray, along a unit vector, last leaves the heart; or its start if it meets none.
func (h *Heart) Exit(from, direction r3.Vec) r3.Vec {
	for mm := float64(largestMM) / 2; mm > 0; mm -= voxelMM {
		if p := along(from, mm, direction); h.At(p) != Outside {
			return p
		}
	}
	return from
}

// At returns the part at a place.
func (h *Heart) At(p r3.Vec) Part {
	var part [1]uint8
	h.volume.sample(part[:], h.placeOf(p), place{})
	return Part(part[0])
}

func (h *Heart) moved() bool { return h.squeeze != 0 || h.beat.Hypertrophy != 0 }

// inVolume undoes the heart's own shape and then its beat.
func (h *Heart) inVolume(p r3.Vec) r3.Vec {
	if h.toVolume != nil {
		p = r3.Add(p, h.toVolume.at(p))
	}
	if h.moved() {
		p = h.motion.relax(p, h.squeeze, h.beat.Hypertrophy)
	}
	return p
}

// fromVolume inverts inVolume by iteration. A step that overshoots, where tissue is squeezed hard, halves the later ones.
func (h *Heart) fromVolume(target r3.Vec) r3.Vec {
	const steps, toleranceMM = 40, 0.02
	p, rate, last := target, 1.0, math.Inf(1)
	for range steps {
		miss := r3.Sub(target, h.inVolume(p))
		mm := r3.Norm(miss)
		if mm < toleranceMM {
			break
		}
		if mm > 0.8*last {
			rate = max(rate/2, 0.25)
		}
		p, last = along(p, rate, miss), mm
	}
	return p
}

// carry is fromVolume for a place that is held back from the beat by a share.
func (h *Heart) carry(p r3.Vec, held float64) r3.Vec {
	still := Heart{template: h.template, toVolume: h.toVolume}
	switch held {
	case 0:
		return h.fromVolume(p)
	case 1:
		return still.fromVolume(p)
	}
	return between(h.fromVolume(p), still.fromVolume(p), held)
}

func (h *Heart) placeOf(p r3.Vec) place {
	p = r3.Scale(1<<fractionBits, h.volume.toVoxel(h.inVolume(p)))
	return place{int(p.X), int(p.Y), int(p.Z)}
}

// Plane is a grid of pixels in space.
type Plane struct {
	Origin      r3.Vec // the centre of the first pixel
	Right, Down r3.Vec // from a pixel to the next
}

// At is the place of a pixel.
func (p Plane) At(x, y float64) r3.Vec { return along(along(p.Origin, x, p.Right), y, p.Down) }

// Cut returns a square of pixels whose values are parts. If span is not nil,
// only the columns from first up to end of each row are filled.
func (h *Heart) Cut(plane Plane, size int, span func(y int) (first, end int)) *image.Gray {
	// The deformation is smooth, so it is taken at a lattice of pixels and interpolated between them.
	latticeMM := 5.0
	if h.moved() {
		latticeMM = 3 // the beat has corners, at the walls' surfaces
	}
	shift := min(max(math.Ilogb(latticeMM/r3.Norm(plane.Right)), 0), 6)
	step := 1 << shift
	nodes := (size-1)>>shift + 2
	lattice, known := make([]place, nodes*nodes), make([]bool, nodes*nodes)
	node := func(column, row int) place {
		i := row*nodes + column
		if !known[i] {
			lattice[i], known[i] = h.placeOf(plane.At(float64(column*step), float64(row*step))), true
		}
		return lattice[i]
	}
	slope := func(a, b place) place { return place{(b.x - a.x) >> shift, (b.y - a.y) >> shift, (b.z - a.z) >> shift} }
	advance := func(p place, n int, by place) place { return place{p.x + n*by.x, p.y + n*by.y, p.z + n*by.z} }
	labels := image.NewGray(image.Rect(0, 0, size, size))
	for y := range size {
		x, end := 0, size
		if span != nil {
			x, end = span(y)
		}
		edge := func(column int) place {
			top := node(column, y>>shift)
			return advance(top, y&(step-1), slope(top, node(column, y>>shift+1)))
		}
		for left := edge(x >> shift); x < end; {
			column := x >> shift
			right, stop := edge(column+1), min(end, (column+1)*step)
			across := slope(left, right)
			h.volume.sample(labels.Pix[y*size+x:y*size+stop], advance(left, x&(step-1), across), across)
			left, x = right, stop
		}
	}
	return labels
}
