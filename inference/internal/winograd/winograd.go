// Package winograd has the matrices with which a 3×3 convolution takes about a quarter of the multiplications.
// See Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2016).
package winograd

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// KernelSide is the side of the kernels, and LargestTile that of the largest tile that float32 is exact enough for.
const KernelSide, LargestTile = 3, 6

// points are where polynomials are evaluated, besides infinity. Small and reciprocal ones round least.
var points = [LargestTile + 1]float64{0, 1, -1, 2, -0.5, -2, 0.5}

// Transforms make a tile of outputs from a patch of inputs that is two longer:
// tile = Tile × (Kernel × kernel ⊙ Patch × patch). In a picture, each applies both down and across.
type Transforms struct{ Patch, Kernel, Tile mat.Matrix }

// For returns the transforms for tiles with a side from 1 to LargestTile.
func For(tile int) Transforms {
	patch := PatchSide(tile)
	var interpolation mat.Dense
	_ = interpolation.Inverse(evaluation(patch, patch)) // the points differ, so there is one
	return Transforms{Patch: interpolation.T(), Kernel: evaluation(patch, KernelSide), Tile: evaluation(patch, tile).T()}
}

// PatchSide is the side of the inputs that a tile needs.
func PatchSide(tile int) int { return tile + KernelSide - 1 }

// evaluation takes a polynomial's coefficients to its values at so many points, of which the last is infinity.
func evaluation(count, coefficients int) *mat.Dense {
	m := mat.NewDense(count, coefficients, nil)
	for row, point := range points[:count-1] {
		for power := range coefficients {
			m.Set(row, power, math.Pow(point, float64(power)))
		}
	}
	m.Set(count-1, coefficients-1, 1)
	return m
}

// BothWays is the matrix that applies a transform down and across a square that is laid out row by row.
func BothWays(transform mat.Matrix) mat.Matrix {
	var both mat.Dense
	both.Kronecker(transform, transform)
	return &both
}

// Values lists a matrix row by row.
func Values(m mat.Matrix) (values []float32) {
	rows, columns := m.Dims()
	for i := range rows * columns {
		values = append(values, float32(m.At(i/columns, i%columns)))
	}
	return values
}
