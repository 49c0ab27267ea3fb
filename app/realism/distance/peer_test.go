package distance

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"sonolens/app/apptest"
	"sonolens/app/pipeline"
	"sonolens/app/realism/imageset/settest"
	"sonolens/assets/sharedtest"
	"sonolens/inference"
	"sonolens/inference/realism"
	"sonolens/segmenter/peertest"
	"sonolens/viewer/frame"
	"sonolens/viewer/scan"
)

type reply struct {
	Frechet, Kernel, Seconds float64
	Features, Other          [][]float64
}

func askPeer(tb testing.TB, script string, job map[string]any) (r reply) {
	tb.Helper()
	if !peertest.Available() {
		tb.Skipf("set %s to a Python that has scikit-image and torchvision", peertest.Variable)
	}
	request, err := json.Marshal(job)
	apptest.Check(tb, err)
	var messages strings.Builder
	peer := exec.CommandContext(tb.Context(), os.Getenv(peertest.Variable), filepath.Join(sharedtest.Root(), "scripts", "peers", script))
	peer.Stdin, peer.Stderr, peer.Env = bytes.NewReader(request), &messages, append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	answer, err := peer.Output()
	if err != nil {
		tb.Fatal(err, messages.String())
	}
	apptest.Check(tb, json.Unmarshal(answer, &r))
	return r
}

func picturesIn(folders ...string) (lists [][]string) {
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join(folder, "images", "*.png")) // the pattern is sound
		lists = append(lists, paths)
	}
	return lists
}

func checkClose(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if tb.Logf("%s differs by %.1e of its value", what, math.Abs(got/want-1)); !scalar.EqualWithinRel(got, want, tolerance) {
		tb.Errorf("%s is %v, but the peer's is %v", what, got, want)
	}
}

func TestDistancesAgainstSciPy(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	correlated := func(count, length int, drift float64) [][]float64 {
		rows := make([][]float64, count)
		for i := range rows {
			for value := 0.0; len(rows[i]) < length; rows[i] = append(rows[i], value) {
				value = 0.7*value + drift + (1+drift)*random.NormFloat64()
			}
		}
		return rows
	}
	for _, shape := range [][3]int{{200, 150, 20}, {12, 9, 64}, {90, 10, 40}} {
		a, b := correlated(shape[0], shape[2], 0), correlated(shape[1], shape[2], 0.3)
		theirs := askPeer(t, "skimage_distance.py", map[string]any{"reference": a, "other": b})
		// SciPy's root of a singular matrix keeps only half the digits.
		checkClose(t, "the Fréchet distance", realism.Frechet(a, b), theirs.Frechet, 1e-6)
		checkClose(t, "the kernel distance", realism.Kernel(a, b), theirs.Kernel, 1e-10)
	}
}

func TestRadiomicFeaturesAgainstScikitImage(t *testing.T) {
	size := image.Pt(realism.RadiomicSide, realism.RadiomicSide)
	a, b := settest.Set{Name: "a", Count: 8, Size: size, Noise: 60}.Write(t), settest.Set{Name: "b", Count: 8, Size: size, Noise: 50}.Write(t)
	theirs := askPeer(t, "skimage_distance.py", map[string]any{"pictures": picturesIn(a, b)})
	for i, path := range picturesIn(a)[0] {
		picture, err := scan.ReadFrame(path, 0)
		apptest.Check(t, err)
		if ours := realism.Radiomic(picture); !floats.EqualApprox(ours, theirs.Features[i], 1e-9) {
			t.Errorf("%s:\n%v\n%v", path, ours, theirs.Features[i])
		}
	}
	checkClose(t, "the distance", run(t, Job{Real: a, Others: []string{b}})[0].Distance, theirs.Frechet, 1e-6)
}

func TestInceptionAgainstPyTorch(t *testing.T) {
	// One set is enlarged for the network, and the other reduced.
	a, b := settest.Set{Name: "a", Count: 4, Size: image.Pt(120, 90), Noise: 60}.Write(t), settest.Set{Name: "b", Count: 4, Size: image.Pt(410, 330), Noise: 90}.Write(t)
	network := filepath.Join(t.TempDir(), "inception.onnx")
	theirs := askPeer(t, "torch_inception.py", map[string]any{"pictures": picturesIn(a, b), "network": network})
	if theirs.Features == nil {
		t.Skipf("%s has no torchvision", peertest.Variable)
	}
	ours := run(t, Job{Real: a, Others: []string{b}, Network: inference.Options{Model: network, Device: inference.CPU}})[0]
	if ours.Features.FrechetName != "FID" {
		t.Errorf("it was not recognised: %+v", ours.Features)
	}
	checkClose(t, "FID", ours.Distance, realism.Frechet(theirs.Features, theirs.Other), 1e-4)
	checkClose(t, "KID", ours.Kernel.Whole.Value, realism.Kernel(theirs.Features, theirs.Other), 1e-4)
}

func TestPretrainedFeaturesAgainstTimm(t *testing.T) {
	for variable, side := range map[string]int{"SONOLENS_TEST_ENCODER": 224, "SONOLENS_TEST_INCEPTION": 299} {
		t.Run(variable, func(t *testing.T) {
			weights := os.Getenv(variable)
			if weights == "" {
				t.Skip("it does not name timm's model.safetensors")
			}
			colours := image.NewRGBA(image.Rect(0, 0, side, side))
			for i := range colours.Pix {
				colours.Pix[i] = [4]uint8{uint8(i / 4 % side), uint8(i / 4 / side * 3), uint8(i * i / 999), 255}[i%4]
			}
			var encoded bytes.Buffer
			path := filepath.Join(t.TempDir(), "colours.png")
			apptest.Check(t, png.Encode(&encoded, colours))
			apptest.Check(t, os.WriteFile(path, encoded.Bytes(), 0o666))
			want := askPeer(t, "timm_features.py", map[string]any{"weights": weights, "pictures": []string{path}}).Features[0]
			network, err := openNetwork(inference.Options{Model: weights, Device: inference.CPU})
			apptest.Check(t, err)
			defer func() { _ = network.Close() }()
			got, err := network.describe(frame.New(colours))
			apptest.Check(t, err)
			difference := floats.Distance(got, want, 2) / floats.Norm(want, 2)
			if t.Logf("%d features differ by %.1e of their length", len(want), difference); !(difference < 1e-4) {
				t.Fail()
			}
		})
	}
}

// BenchmarkDistanceAgainstNumPy takes CAMUS's end-diastolic frames against its end-systolic ones, from the files, on one core.
// The peer gives only the distance, without its interval or the floor, and its start-up is not timed.
func BenchmarkDistanceAgainstNumPy(b *testing.B) {
	camus, folders := sharedtest.Path(b, "camus"), []string{b.TempDir(), b.TempDir()}
	for i, phase := range []string{"ED", "ES"} {
		paths, _ := filepath.Glob(filepath.Join(camus, "images", "*_"+phase+".png"))
		apptest.Check(b, os.Mkdir(filepath.Join(folders[i], "images"), 0o777))
		for _, path := range paths {
			apptest.Check(b, os.Symlink(path, filepath.Join(folders[i], "images", filepath.Base(path))))
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var ours Result
	for b.Loop() {
		ours = run(b, Job{Real: folders[0], Others: folders[1:], Area: pipeline.AreaChoice{Whole: true}})[0]
	}
	seconds := b.Elapsed().Seconds() / float64(b.N)
	theirs := askPeer(b, "skimage_distance.py", map[string]any{"pictures": picturesIn(folders...)})
	checkClose(b, "the distance", ours.Distance, theirs.Frechet, 1e-6)
	b.ReportMetric(seconds, "s/1000-images")
	b.ReportMetric(theirs.Seconds, "s/NumPy")
	b.ReportMetric(theirs.Seconds/seconds, "×NumPy")
}
