package train

import (
	"errors"
	"image"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"sonolens/viewer/frame"
)

// gaussian describes feature vectors. The Mahalanobis distance of one is the length of (it - mean) × whitening.
type gaussian struct {
	mean      []float64
	whitening *mat.Dense
}

// fitGaussian shrinks the covariance towards its diagonal, since there are hardly more scans than features.
func fitGaussian(rows [][]float64) (gaussian, error) {
	const shrinkage, leastVariance = 0.1, 1e-9
	width := len(rows[0])
	data := mat.NewDense(len(rows), width, slices.Concat(rows...))
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, data, nil)
	g := gaussian{mean: make([]float64, width)}
	for i := range width {
		g.mean[i] = stat.Mean(mat.Col(nil, i, data), nil)
		covariance.SetSym(i, i, covariance.At(i, i)*(1+shrinkage)+leastVariance)
	}
	var factors mat.Cholesky
	if !factors.Factorize(&covariance) {
		return g, errors.New("the scans' features are not finite")
	}
	var inverse mat.TriDense
	err := inverse.InverseTri(factors.RawU())
	g.whitening = mat.DenseCopyOf(&inverse)
	return g, err
}

func (g gaussian) distance(row []float64) float64 {
	var offset, white mat.VecDense
	offset.SubVec(mat.NewVecDense(len(row), row), mat.NewVecDense(len(row), g.mean))
	white.MulVec(g.whitening.T(), &offset)
	return white.Norm(2)
}

const noveltyFolds = 10

// fitNovelty is fitGaussian, scaled so that nearly all scans like these, though of other patients, lie within a distance of 1.
// It learns that from runs of neighbouring rows that it holds out, since a patient's scans lie together.
func fitNovelty(rows [][]float64) (gaussian, error) {
	const familiarShare, allowance = 0.97, 1.1
	var distances []float64
	for fold := range noveltyFolds {
		from, to := fold*len(rows)/noveltyFolds, (fold+1)*len(rows)/noveltyFolds
		g, err := fitGaussian(slices.Concat(rows[:from], rows[to:]))
		if err != nil {
			return g, err
		}
		for _, row := range rows[from:to] {
			distances = append(distances, g.distance(row))
		}
	}
	slices.Sort(distances)
	g, err := fitGaussian(rows)
	if err == nil {
		g.whitening.Scale(1/max(allowance*stat.Quantile(familiarShare, stat.Empirical, distances, nil), 1), g.whitening)
	}
	return g, err
}

// learnNovelty describes the training scans by the mean features of the last frozen block, which no step changes.
// It returns nil for a network without frozen blocks, or with too few scans to tell what is usual.
func (t *Trainer) learnNovelty(scans []Example) (*gaussian, error) {
	const fewestScans, mostScans = 2 * noveltyFolds, 1500
	s := t.settings
	if s.Encoder.Frozen == 0 || len(scans) < fewestScans {
		return nil, nil
	}
	s.Encoder.Blocks = s.Encoder.Frozen
	describe := t.store.program(func(p *program, in []node) []node {
		l := graphLayers{p}
		features := encode[node](l, s.Encoder, lesionNet, shrink(l, s, in[0]), nil, s.maskSize()/tokenCell)
		return []node{meanOverPicture(features[s.Encoder.Frozen-1])}
	})
	rows := make([][]float64, min(len(scans), mostScans))
	for i := range rows {
		// Resized as in use: early features would notice the blur of a training view.
		scan := frame.New(scans[i*len(scans)/len(rows)].planes[0]).Resize(image.Pt(s.Size, s.Size))
		features, err := describe.run(whole(scan.Gray(frame.Luma), s.Size))
		if err != nil {
			return nil, err
		}
		for _, value := range features[0].Data {
			rows[i] = append(rows[i], float64(value))
		}
	}
	g, err := fitNovelty(rows)
	return &g, err
}
