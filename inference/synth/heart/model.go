package heart

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"
)

// MaxSubjects is the most hearts that a model is built from.
const MaxSubjects = 200

// Model makes hearts from a mean shape and its modes of variation.
type Model struct {
	// Deviations are the modes' standard deviations, in the units of the shapes.
	Deviations []float64
	mean       []r3.Vec
	modes      [][]r3.Vec // each is one standard deviation long
	build      func(name string, shape []r3.Vec) (*Heart, error)
}

// Heart makes the heart that lies the given standard deviations along the first modes. Without any it is the mean.
func (m *Model) Heart(name string, weights []float64) (*Heart, error) {
	return m.build(name, m.shape(weights))
}

func (m *Model) shape(weights []float64) []r3.Vec {
	shape := slices.Clone(m.mean)
	for k, weight := range weights[:min(len(weights), len(m.modes))] {
		for i, change := range m.modes[k] {
			shape[i] = along(shape[i], weight, change)
		}
	}
	return shape
}

// Weights draws the weights of the heart with a seed: normal, within two standard deviations.
func (m *Model) Weights(seed uint64) []float64 {
	random := rand.New(rand.NewPCG(seed, 0x6865617274))
	weights := make([]float64, len(m.modes))
	for k := range weights {
		for weights[k] = random.NormFloat64(); math.Abs(weights[k]) > 2; {
			weights[k] = random.NormFloat64()
		}
	}
	return weights
}

// Share is the part of all variance that a mode has.
func (m *Model) Share(mode int) float64 {
	total := 0.0
	for _, deviation := range m.Deviations {
		total += deviation * deviation
	}
	return m.Deviations[mode] * m.Deviations[mode] / total
}

// AtlasWidth is the width of the atlas's kernel.
const AtlasWidth = 10

// NewAtlasModel builds a model on the momenta that carry a template to each subject.
func NewAtlasModel(template *Heart, controlPoints []r3.Vec, momenta [][]r3.Vec) (*Model, error) {
	var box bounds
	if box.add(controlPoints...); box.longest() > 2*largestMM || !box.grown(AtlasWidth).holds(template.Centre(LV)) {
		return nil, errors.New("the control points do not lie around the template")
	}
	for i, subject := range momenta {
		if slices.ContainsFunc(subject, func(p r3.Vec) bool { return r3.Norm(p) > 5*AtlasWidth }) {
			return nil, fmt.Errorf("subject %d has a momentum above %d mm, which would tear the heart", i+1, 5*AtlasWidth)
		}
	}
	return analyse(momenta, flowing(template, controlPoints, AtlasWidth))
}

func flowing(template *Heart, controlPoints []r3.Vec, width float64) func(string, []r3.Vec) (*Heart, error) {
	return func(name string, momenta []r3.Vec) (*Heart, error) {
		return Shoot(controlPoints, momenta, width).deform(template, name), nil
	}
}

// NewVertexModel builds a model on the points of meshes in correspondence, turned and moved onto the first.
func NewVertexModel(meshes []*Mesh) (*Model, error) {
	shapes := make([][]r3.Vec, len(meshes))
	for i, mesh := range meshes {
		shapes[i] = align(mesh.Points, meshes[0].Points)
	}
	surfaces := meshes[0].surfaces
	return analyse(shapes, func(name string, points []r3.Vec) (*Heart, error) {
		return (&Mesh{points, surfaces}).Heart(name)
	})
}

// analyse finds the principal components from the products of the subjects, which are far fewer than their coordinates.
func analyse(shapes [][]r3.Vec, build func(string, []r3.Vec) (*Heart, error)) (*Model, error) {
	n := len(shapes)
	if n > MaxSubjects {
		return nil, fmt.Errorf("a shape model takes at most %d hearts", MaxSubjects)
	}
	m := &Model{mean: mix(shapes, slices.Repeat([]float64{1 / float64(n)}, n)), build: build}
	products := mat.NewSymDense(n, nil)
	for a := range n {
		for b := range a + 1 {
			sum := 0.0
			for i, mean := range m.mean {
				sum += r3.Dot(r3.Sub(shapes[a][i], mean), r3.Sub(shapes[b][i], mean))
			}
			products.SetSym(a, b, sum)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(products, true) {
		return nil, errors.New("the shapes' modes could not be found")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	for k := n - 1; k > 0 && values[k] > 1e-9*max(values[n-1], 1); k-- {
		// These shares sum to zero, so the mean drops out. Their sign is fixed, for a seed to keep its heart.
		shares := mat.Col(nil, k, &vectors)
		scale := math.Copysign(1/math.Sqrt(float64(n-1)), slices.Max(shares)+slices.Min(shares))
		for i := range shares {
			shares[i] *= scale
		}
		m.modes, m.Deviations = append(m.modes, mix(shapes, shares)), append(m.Deviations, math.Sqrt(values[k]/float64(n-1)))
	}
	return m, nil
}

func mix(shapes [][]r3.Vec, shares []float64) []r3.Vec {
	sum := make([]r3.Vec, len(shapes[0]))
	for s, shape := range shapes {
		for i, p := range shape {
			sum[i] = along(sum[i], shares[s], p)
		}
	}
	return sum
}

// align returns points after the rigid motion that brings them closest to target (Kabsch's method).
func align(points, target []r3.Vec) []r3.Vec {
	var from, to r3.Vec
	for i := range points {
		from, to = along(from, 1/float64(len(points)), points[i]), along(to, 1/float64(len(points)), target[i])
	}
	covariance, term := r3.NewMat(nil), r3.NewMat(nil)
	for i := range points {
		term.Outer(1, r3.Sub(target[i], to), r3.Sub(points[i], from))
		covariance.Add(covariance, term)
	}
	var svd mat.SVD
	var u, v, product mat.Dense
	if !svd.Factorize(covariance, mat.SVDFull) {
		return points
	}
	svd.UTo(&u)
	svd.VTo(&v)
	product.Product(&u, mat.NewDiagDense(3, []float64{1, 1, mat.Det(&u) * mat.Det(&v)}), v.T())
	rotation := r3.NewMat(product.RawMatrix().Data)
	aligned := make([]r3.Vec, len(points))
	for i, p := range points {
		aligned[i] = r3.Add(to, rotation.MulVec(r3.Sub(p, from)))
	}
	return aligned
}
