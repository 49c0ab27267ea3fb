package train

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"sonolens/inference"
	"sonolens/inference/train/traintest"
	"sonolens/viewer/frame"
)

func TestDistanceIsMahalanobis(t *testing.T) {
	random, rows := rand.New(rand.NewPCG(1, 1)), make([][]float64, 50)
	data := mat.NewDense(len(rows), 3, nil)
	for i := range rows {
		shared := random.NormFloat64()
		rows[i] = []float64{5 + shared, 3*shared + random.NormFloat64(), random.Float64()}
		data.SetRow(i, rows[i])
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, data, nil)
	for i := range 3 {
		covariance.SetSym(i, i, 1.1*covariance.At(i, i))
	}
	var factors mat.Cholesky
	factors.Factorize(&covariance)
	g := must(fitGaussian(rows))
	for _, row := range rows {
		if got, want := g.distance(row), stat.Mahalanobis(mat.NewVecDense(3, row), mat.NewVecDense(3, g.mean), &factors); math.Abs(got-want) > 1e-6 {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestOnlyScansUnlikeTheTrainingOnesAreNovel(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	speckle := func(level func(y int) int) *frame.Frame {
		picture := image.NewGray(image.Rect(0, 0, 80, 80))
		for i := range picture.Pix {
			picture.Pix[i] = uint8(level(i/80) + random.IntN(60))
		}
		return frame.New(picture)
	}
	fading, striped := func(y int) int { return 150 - y }, func(y int) int { return 180 * (y / 4 % 2) }
	s := tinySettings()
	s.Encoder, s.WarmSteps, s.CycleSteps = Encoder{Blocks: traintest.Blocks, Frozen: 1}, 0, 0
	var scans []Example
	for range 60 {
		scans = append(scans, NewScan(speckle(fading), nil, s.Size))
	}
	trainer := must(New(s, scans, nil, oneCore))
	defer trainer.Close()
	must(0, trainer.Import(traintest.Encoder(t)))
	translator := must(inference.OpenContent(exported(trainer, ToTissue), inference.Options{Device: inference.CPU}))
	defer func() { _ = translator.Close() }()
	novel := func(level func(int) int) (count int) {
		for range 10 {
			_, signs, err := translator.Draw(speckle(level))
			if err != nil || signs.Novelty == nil || signs.Doubt == nil || *signs.Doubt < 0 || *signs.Doubt > 1 {
				t.Fatalf("signs %+v, error %v", signs, err)
			}
			if *signs.Novelty > 1 {
				count++
			}
		}
		return count
	}
	if alike, unlike := novel(fading), novel(striped); alike > 1 || unlike < 10 {
		t.Errorf("of ten each, %d like scans and %d unlike ones are novel", alike, unlike)
	}
}
