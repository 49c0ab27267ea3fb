package metrics

import (
	"bytes"
	"encoding/json"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/assets/sharedtest"
)

func TestAgainstSciPy(t *testing.T) {
	python := os.Getenv("SONOLENS_PEER_PYTHON")
	if python == "" {
		t.Skip("set SONOLENS_PEER_PYTHON to a Python that has SciPy")
	}
	random := rand.New(rand.NewPCG(5, 5))
	var jobs []map[string]any
	var ours []map[string]float64
	for range 40 {
		size, pixel := image.Pt(20+random.IntN(150), 20+random.IntN(90)), r2.Vec{X: 0.1 + random.Float64(), Y: 0.1 + random.Float64()}
		reference, found := randomMask(random, size), randomMask(random, size)
		jobs = append(jobs, map[string]any{
			"shape": []int{size.Y, size.X}, "spacing": []float64{pixel.Y, pixel.X}, "reference": reference.Gray().Pix, "found": found.Gray().Pix,
		})
		s, _ := Compare(reference, found) // the sizes are equal
		d := BoundaryOf(reference).Distances(BoundaryOf(found), pixel)
		ours = append(ours, map[string]float64{
			"dice": s.Dice, "iou": s.IoU, "precision": s.Precision, "recall": s.Recall,
			"center_error_pct": s.CenterErrorPct, "area_index_pct": s.AreaIndexPct, "hd95": d.HD95, "msd": d.Mean,
		})
	}
	for _, n := range []int{9, exactGroups, 80} {
		scores, groups := normalScores(random, n, 0.2)
		jobs = append(jobs, map[string]any{"differences": scores})
		estimate := Bootstrap(scores, groups)
		ours = append(ours, map[string]float64{"low": estimate.Low, "high": estimate.High, "p": PairedP(scores, groups)})
	}

	request, err := json.Marshal(jobs)
	if err != nil {
		t.Fatal(err)
	}
	peer := exec.CommandContext(t.Context(), python, filepath.Join(sharedtest.Root(), "scripts", "peers", "scipy_metrics.py"))
	peer.Stdin, peer.Stderr = bytes.NewReader(request), os.Stderr
	reply, err := peer.Output()
	if err != nil {
		t.Fatal(err)
	}
	var theirs []map[string]float64
	if err := json.Unmarshal(reply, &theirs); err != nil || len(theirs) != len(ours) {
		t.Fatalf("%d answers to %d jobs: %v", len(theirs), len(ours), err)
	}
	// Two programs draw different resamples.
	tolerance := map[string]float64{"low": 0.06, "high": 0.06, "p": 0.01}
	for i := range ours {
		for name, got := range ours[i] {
			if want, ok := theirs[i][name]; !ok || !(math.Abs(got-want) <= tolerance[name]+1e-9) {
				t.Errorf("job %d: %s is %v, but SciPy's is %v", i, name, got, want)
			}
		}
	}
}
