// Package realism measures how far two sets of pictures lie apart, from a row of features for each picture.
package realism

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Distance compares two sets, each of at least two rows of one length. It does not change them.
type Distance func(reference, other [][]float64) float64

// Frechet is the squared Fréchet distance between the Gaussians fitted to two sets (Heusel et al., 2017):
// |m₁−m₂|² + tr C₁ + tr C₂ − 2 tr √(C₁C₂). With C = FᵀF, the last trace is the sum of the singular
// values of F₁F₂ᵀ, which takes no matrix root and is exact with fewer rows than features.
func Frechet(reference, other [][]float64) float64 {
	mean1, factor1 := fit(reference)
	mean2, factor2 := fit(other)
	var product mat.Dense
	product.Mul(factor1, factor2.T())
	var svd mat.SVD
	if !svd.Factorize(&product, mat.SVDNone) {
		return math.NaN()
	}
	shift, spread1, spread2 := floats.Distance(mean1, mean2, 2), factor1.Norm(2), factor2.Norm(2)
	return max(shift*shift+spread1*spread1+spread2*spread2-2*floats.Sum(svd.Values(nil)), 0)
}

// fit returns the rows' mean, and a factor F of their covariance that has no more rows than columns.
func fit(rows [][]float64) (mean []float64, factor *mat.Dense) {
	count, length := len(rows), len(rows[0])
	mean, factor = make([]float64, length), mat.NewDense(count, length, nil)
	for _, row := range rows {
		floats.AddScaled(mean, 1/float64(count), row)
	}
	for i, row := range rows {
		floats.Scale(1/math.Sqrt(float64(count-1)), floats.SubTo(factor.RawRowView(i), row, mean))
	}
	if count <= length {
		return mean, factor
	}
	// F = QR leaves FᵀF as it is without Q. Rows lie together in memory, so LQ of the transpose is the quicker way to R.
	transposed := mat.DenseCopyOf(factor.T())
	tau, work := make([]float64, length), []float64{0}
	lapack64.Gelqf(transposed.RawMatrix(), tau, work, -1)
	work = make([]float64, int(work[0]))
	lapack64.Gelqf(transposed.RawMatrix(), tau, work, len(work))
	for i := range length {
		clear(transposed.RawRowView(i)[i+1:])
	}
	return mean, mat.DenseCopyOf(transposed.Slice(0, length, 0, length).T())
}

// StandardFrechet is Frechet with each feature in units of its standard deviation in the reference.
// A feature that is constant there keeps its own units.
func StandardFrechet(reference, other [][]float64) float64 {
	const rounding = 1e-12
	units, column := make([]float64, len(reference[0])), make([]float64, len(reference))
	for j := range units {
		for i, row := range reference {
			column[i] = row[j]
		}
		mean, sd := stat.MeanStdDev(column, nil)
		if units[j] = sd; !(sd > rounding*math.Abs(mean)) {
			units[j] = 1
		}
	}
	scaled := func(rows [][]float64) [][]float64 {
		result := make([][]float64, len(rows))
		for i, row := range rows {
			result[i] = floats.DivTo(make([]float64, len(row)), row, units)
		}
		return result
	}
	return Frechet(scaled(reference), scaled(other))
}

// Kernel is the unbiased squared maximum mean discrepancy under the kernel (x·y/d + 1)³ (Bińkowski et al., 2018).
// Large sets are dealt into subsets of about a thousand rows, whose estimates are averaged.
func Kernel(reference, other [][]float64) float64 {
	const subsetRows = 1000
	subsets := min((max(len(reference), len(other))+subsetRows-1)/subsetRows, min(len(reference), len(other))/2)
	sum := 0.0
	for subset := range subsets {
		x, y := dealt(reference, subset, subsets), dealt(other, subset, subsets)
		sum += meanKernel(x, x) + meanKernel(y, y) - 2*meanKernel(x, y)
	}
	return sum / float64(subsets)
}

// dealt is every step-th row, from the first given.
func dealt(rows [][]float64, first, step int) *mat.Dense {
	var data []float64
	for i := first; i < len(rows); i += step {
		data = append(data, rows[i]...)
	}
	return mat.NewDense(len(data)/len(rows[0]), len(rows[0]), data)
}

// meanKernel is over the pairs of a row of x and a row of y, leaving out a row with itself.
func meanKernel(x, y *mat.Dense) float64 {
	var products mat.Dense
	products.Mul(x, y.T())
	rows, length := x.Dims()
	sum, pairs := 0.0, 0.0
	for i := range rows {
		for j, product := range products.RawRowView(i) {
			if x != y || i != j {
				k := product/float64(length) + 1
				sum, pairs = sum+k*k*k, pairs+1
			}
		}
	}
	return sum / pairs
}
