package track

import (
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r2"
)

// The costs of deforming the mesh, against a squared difference of one standard deviation at one sample.
const (
	bendingCost    = 0.15  // of curvature since the key frame
	stretchingCost = 0.1   // of strain since the last frame
	movingCost     = 0.002 // of any motion since the last frame, which holds still what shows nothing
)

// shift moves the mesh as a whole to where the frame best matches the reference, by block matching.
func (m *mesh) shift(reference, found *view, weights *patch) {
	const reach, stride = 16, 2
	const farCost = 0.15 // in correlation, at full reach: tissue in layers matches itself all along them
	var best r2.Vec
	bestScore := -2.0
	for dy := -reach; dy <= reach; dy += stride {
		for dx := -reach; dx <= reach; dx += stride {
			var sums moments
			for y := max(-dy, 0); y < min(side-dy, side); y += stride {
				for x := max(-dx, 0); x < min(side-dx, side); x += stride {
					i, j := y*side+x, (y+dy)*side+x+dx
					sums.add(reference.level[i], found.level[j], weights[i]*reference.seen[i]*found.seen[j])
				}
			}
			if score := sums.correlation() - farCost*float64(dx*dx+dy*dy)/(reach*reach); score > bestScore {
				best, bestScore = r2.Vec{X: float64(dx), Y: float64(dy)}, score
			}
		}
	}
	across, down := m.axes()
	for i := range m {
		m[i] = r2.Add(m[i], r2.Add(r2.Scale(best.X, across), r2.Scale(best.Y, down)))
	}
}

// The unknowns are each node's x and y in turn. Bending ties a node to the one two rows on.
const (
	unknowns = 2 * nodes * nodes
	band     = 4*nodes + 1
)

// equations are the normal equations of a least-squares step, with the upper band of their matrix.
type equations struct {
	matrix [unknowns * (band + 1)]float64
	right  [unknowns]float64
}

// add asks that the sum of some unknowns, each times its factor, be -residual.
func (e *equations) add(indices []int, factors []float64, residual, weight float64) {
	for a, i := range indices {
		weighted := weight * factors[a]
		e.right[i] -= weighted * residual
		for b, j := range indices {
			if j >= i {
				e.matrix[i*band+j] += weighted * factors[b]
			}
		}
	}
}

// restrain asks that a difference between nodes be the same in m as in like.
func (e *equations) restrain(m, like *mesh, among []int, factors []float64, weight float64) {
	var residual r2.Vec
	var xs, ys [4]int
	for a, node := range among {
		residual = r2.Add(residual, r2.Scale(factors[a], r2.Sub(m[node], like[node])))
		xs[a], ys[a] = 2*node, 2*node+1
	}
	e.add(xs[:len(among)], factors, residual.X, weight)
	e.add(ys[:len(among)], factors, residual.Y, weight)
}

func (e *equations) stiffen(m, resting, last *mesh) {
	for i := range m {
		x, y := i%nodes, i/nodes
		e.restrain(m, last, []int{i}, []float64{1}, movingCost)
		for _, along := range [2]struct{ place, next int }{{x, 1}, {y, nodes}} {
			if along.place+1 < nodes {
				e.restrain(m, last, []int{i, i + along.next}, []float64{1, -1}, stretchingCost)
			}
			if along.place+2 < nodes {
				e.restrain(m, resting, []int{i, i + along.next, i + 2*along.next}, []float64{1, -2, 1}, bendingCost)
			}
		}
		if x+1 < nodes && y+1 < nodes {
			e.restrain(m, resting, []int{i, i + 1, i + nodes, i + nodes + 1}, []float64{1, -1, -1, 1}, 2*bendingCost)
		}
	}
}

// match asks for the optical flow that makes found look like reference, whatever the gain.
func (e *equations) match(m *mesh, reference, found *view, weights *patch) {
	const outlier = 0.7 // in standard deviations; a larger difference, such as a valve's leaflet, counts for less and less
	sums := compare(reference, found, weights)
	referenceMean, foundMean := sums.means()
	referenceSpread, foundSpread := sums.spreads()
	slope := func(i, next int) float64 {
		return ((reference.level[i+next]-reference.level[i-next])/referenceSpread + (found.level[i+next]-found.level[i-next])/foundSpread) / 4
	}
	across, down := m.axes()
	area := max(r2.Cross(across, down), 0.05)
	for y := 1; y < side-1; y++ {
		for x := 1 + y%2; x < side-1; x += 2 { // smoothed samples repeat their neighbours
			i := y*side + x
			weight := 2 * weights[i] * reference.seen[i] * found.seen[i]
			if weight < 0.01 {
				continue
			}
			residual := (found.level[i]-foundMean)/foundSpread - (reference.level[i]-referenceMean)/referenceSpread
			slopeAcross, slopeDown := slope(i, 1), slope(i, side)
			slopeX, slopeY := (down.Y*slopeAcross-across.Y*slopeDown)/area, (across.X*slopeDown-down.X*slopeAcross)/area
			var indices [6]int
			var factors [6]float64
			for a, corner := range ties[i].corners {
				indices[2*a], indices[2*a+1] = 2*corner, 2*corner+1
				factors[2*a], factors[2*a+1] = ties[i].shares[a]*slopeX, ties[i].shares[a]*slopeY
			}
			e.add(indices[:], factors[:], residual, weight/(1+residual*residual/(outlier*outlier)))
		}
	}
}

// deform makes one Gauss-Newton step towards the mesh under which the frame looks like the reference.
func (m *mesh) deform(reference, found *view, weights *patch, resting, last *mesh) {
	var e equations
	e.match(m, reference, found, weights)
	e.stiffen(m, resting, last)
	var factors mat.BandCholesky
	var step mat.VecDense
	if !factors.Factorize(mat.NewSymBandDense(unknowns, band, e.matrix[:])) || factors.SolveVecTo(&step, mat.NewVecDense(unknowns, e.right[:])) != nil {
		return // the mesh stays, and is judged by how well it matches
	}
	for i := range m {
		m[i] = r2.Add(m[i], r2.Vec{X: step.AtVec(2 * i), Y: step.AtVec(2*i + 1)})
	}
}
