package train

import (
	"image"
	"math/rand/v2"
	"slices"

	"sonolens/inference/internal/smooth"
	"sonolens/inference/synth"
)

// Finding is what a scan's class says of it.
type Finding int

// The findings.
const (
	Unknown  Finding = iota
	Normal           // it has no lesion
	Abnormal         // it has one, somewhere
)

// WithFinding returns an example of which the class is known.
func (e Example) WithFinding(f Finding) Example {
	e.finding = f
	return e
}

// withoutMasks forgets where the scans' lesions are.
func withoutMasks(scans []Example) []Example {
	bare := slices.Clone(scans)
	for i, scan := range bare {
		bare[i].lesions, bare[i].labels = image.NewGray(scan.lesions.Rect), nil
	}
	return bare
}

// implanter makes the pairs of the acoustic opposite loss. The paper asks a generator to draw a tissue picture from its negative,
// which looks like no scan. Here the picture's lesion is drawn into a real scan, and the lesion branch must find it again.
type implanter struct {
	shapes  []*image.Gray
	grounds []Example
	// mayHaveLesions says that no scan is known to be normal, so that the grounds are all the scans.
	mayHaveLesions bool
}

func newImplanter(scans, tissue []Example, seed uint64) *implanter {
	m := &implanter{grounds: slices.DeleteFunc(slices.Clone(scans), func(scan Example) bool { return scan.finding != Normal })}
	if len(m.grounds) == 0 {
		m.grounds, m.mayHaveLesions = scans, true
	}
	for _, picture := range tissue {
		if slices.Max(picture.lesions.Pix) > 0 {
			m.shapes = append(m.shapes, picture.lesions)
		}
	}
	if len(m.shapes) == 0 {
		const count, side = 600, 192
		for _, shape := range synth.LesionShapes(count, side, seed) {
			m.shapes = append(m.shapes, shape.Gray())
		}
	}
	return m
}

// examples stands for so many pictures, which a teacher leaves to show. The first have a lesion drawn in, and the others none.
func (m *implanter) examples(withLesion, without int) []Example {
	all := make([]Example, withLesion+without)
	for i := range all {
		all[i] = m.grounds[i%len(m.grounds)]
		all[i].implanter, all[i].implanted = m, i < withLesion
	}
	return all
}

// show alters a view of one of the examples, in a batch of one.
func (m *implanter) show(b batch, implanted bool, v view, random *rand.Rand) {
	size := b.pictures.Dims[3]
	another := func(v view) []float32 {
		picture := make([]float32, size*size)
		v.sample(picture, size, m.grounds[random.IntN(len(m.grounds))].coarse)
		return picture
	}
	if m.mayHaveLesions {
		brighterOf(b.pictures.Data, another(v), size)
	}
	if !implanted {
		return
	}
	// Mirrored at mid-depth, since the far field is often too dark to have speckle.
	donor := another(view{xx: flippedView(random).xx, yy: 1, x0: between(random, -0.3, 0.3), y0: -0.5 + between(random, -0.1, 0.1)})
	const tries = 3
	shape := make([]float32, size*size)
	for range tries {
		source, place := m.shapes[random.IntN(len(m.shapes))], warpedView(random)
		if place.sample(shape, size, source); synth.Implant(b.pictures.Data, donor, shape, size, random) {
			place.sample(b.lesions.Data, b.lesions.Dims[3], source)
			return
		}
	}
}

// brighterOf takes each region from the brighter of two scans. Their lesions, which are dark, seldom lie in the same place.
func brighterOf(picture, other []float32, size int) {
	const region, steepness = 0.03, 25
	lead := make([]float32, len(picture))
	for i := range lead {
		lead[i] = other[i] - picture[i]
	}
	smooth.Square(lead, size, region*float64(size))
	for i := range picture {
		picture[i] = lerp(picture[i], other[i], sigmoid(steepness*lead[i]))
	}
}
