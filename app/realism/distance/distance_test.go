package distance

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"sonolens/app/apptest"
	"sonolens/app/realism/imageset/settest"
	"sonolens/app/report"
	"sonolens/inference"
	"sonolens/inference/onnxtest"
	"sonolens/inference/train/traintest"
	"sonolens/viewer/frame"
)

func run(tb testing.TB, job Job) Results {
	tb.Helper()
	if job.Warn == nil {
		job.Warn = func(message string) { tb.Error(message) }
	}
	results, err := job.Run(tb.Context())
	apptest.Check(tb, err)
	return results
}

func TestALikeSetLiesAtTheFloorAndASmoothOneFarAbove(t *testing.T) {
	realSet := settest.Set{Name: "real", Count: 24, Noise: 60}.Write(t)
	like, smooth := settest.Set{Name: "like", Count: 12, Noise: 60}.Write(t), settest.Set{Name: "smooth", Count: 6, Noise: 20, Generator: "mine.onnx"}.Write(t)
	apptest.Check(t, os.WriteFile(filepath.Join(like, "images", "broken.png"), []byte("\x89PNG\r\n\x1a\n"), 0o666))
	var warnings []string
	results := run(t, Job{Real: realSet, Others: []string{like, smooth, realSet}, Warn: func(message string) { warnings = append(warnings, message) }})
	near, far, same := results[0], results[1], results[2]
	if near.Frechet.Matched.Value > 2*near.Frechet.Floor.Value || far.Frechet.Matched.Low < 10*far.Frechet.Floor.High || same.Distance > 1e-6 {
		t.Errorf("near %+v, far %+v, same %v", near.Frechet, far.Frechet, same.Distance)
	}
	text := report.Text(results)
	if near.Real.Name != "real" || near.Real.Images != 24 || near.Real.Groups != 12 || len(near.Real.Examples) != examples || near.Other.Images != 12 || len(warnings) != 1 || len(far.Notes) != 2 || strings.Contains(text, "FID") {
		t.Errorf("%s\nwarnings %q", text, warnings)
	}
}

func TestOnlyInceptionGivesFID(t *testing.T) {
	realSet, other := settest.Set{Name: "real", Count: 8, Noise: 60}.Write(t), settest.Set{Name: "other", Count: 8}.Write(t)
	for _, c := range []struct {
		features, width int64
		inception       bool
	}{{2048, 7, true}, {2048, 3, false}, {16, 7, false}} {
		n := onnxtest.New(1, 3, 8, 8)
		n.Then("Conv", nil, n.RandomWeights(rand.New(rand.NewPCG(1, 1)), c.features, 3, 1, c.width))
		results := run(t, Job{Real: realSet, Others: []string{other}, Network: inference.Options{Model: n.Save(t), Device: inference.CPU}})
		text := report.Text(results)
		if results[0].Features.Count != int(c.features) || results[0].Kernel == nil || strings.Contains(text, "FID") != c.inception || strings.Contains(text, "KID") != c.inception {
			t.Errorf("%+v:\n%s", c, text)
		}
	}
}

func TestDINOv2IsReadFromItsSafetensors(t *testing.T) {
	realSet := settest.Set{Name: "real", Count: 8, Noise: 60}.Write(t)
	like, smooth := settest.Set{Name: "like", Count: 8, Noise: 60}.Write(t), settest.Set{Name: "smooth", Count: 8}.Write(t)
	weights, file := traintest.Encoder(t), filepath.Join(t.TempDir(), "model.safetensors")
	apptest.Check(t, os.WriteFile(file, weights, 0o666))
	job := Job{Real: realSet, Others: []string{like, smooth}, Network: inference.Options{Model: file, Device: inference.CPU}}
	results := run(t, job)
	text := report.Text(results)
	if results[1].Distance < 3*results[0].Distance || !strings.Contains(text, "128 features of DINOv2") || strings.Contains(text, "FID") ||
		results[0].Features.Network.SHA256 != fmt.Sprintf("%x", sha256.Sum256(weights)) {
		t.Error(text)
	}
	for cause, content := range map[string][]byte{
		"damaged":             weights[:len(weights)/2],
		"unknown names":       bytes.Replace(weights, []byte("pos_embed"), []byte("positions"), 1),
		"no tensor norm.bias": bytes.Replace(weights, []byte(`"norm.bias`), []byte(`"head.bias`), 1),
	} {
		apptest.Check(t, os.WriteFile(file, content, 0o666))
		if _, err := job.Run(t.Context()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

func TestPicturesAreInterpolatedAndMapsPooledInEitherLayout(t *testing.T) {
	picture := frame.New(&image.RGBA{Pix: []uint8{0, 255, 0, 255, 255, 255, 51, 255}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)})
	for _, c := range []struct {
		network *onnxtest.Network
		want    []float64
	}{
		{onnxtest.New(1, 3, 1, 4).Then("Flatten", nil), []float64{-1, -0.5, 0.5, 1, 1, 1, 1, 1, -1, -0.9, -0.7, -0.6}},
		{onnxtest.New(1, 3, 2, 4).Then("Identity", nil), []float64{0, 1, -0.8}},
		{onnxtest.New(1, 2, 4, 3).Then("Identity", nil), []float64{0, 1, -0.8}},
	} {
		embedder, err := inference.OpenEmbedder(inference.Options{Model: c.network.Save(t), Device: inference.CPU}, nil)
		apptest.Check(t, err)
		if got, err := embedder.Embed(picture); err != nil || !floats.EqualApprox(got, c.want, 1e-6) {
			t.Errorf("got %v, want %v: %v", got, c.want, err)
		}
		apptest.Check(t, embedder.Close())
	}
}

func TestTooFewPicturesAreRefused(t *testing.T) {
	folder := settest.Set{Name: "few", Count: 3}.Write(t)
	if _, err := (Job{Real: folder, Others: []string{folder}}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "few has 3") {
		t.Error(err)
	}
}
