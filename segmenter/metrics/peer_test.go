package metrics

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/assets/sharedtest"
	"sonolens/segmenter/mask"
)

func TestAgainstSciPy(t *testing.T) {
	needPeer(t, "scipy")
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

	// Two programs draw different resamples.
	checkPeer(t, "scipy_metrics.py", jobs, ours, map[string]float64{"low": 0.06, "high": 0.06, "p": 0.01})
}

func TestAgainstMONAI(t *testing.T) {
	needPeer(t, "monai")
	random := rand.New(rand.NewPCG(7, 7))
	var jobs []map[string]any
	var ours []map[string]float64
	for range 40 {
		size, depth := image.Pt(20+random.IntN(60), 20+random.IntN(40)), 1+random.IntN(12)
		voxel := r3.Vec{X: 0.1 + random.Float64(), Y: 0.1 + random.Float64(), Z: 0.1 + 3*random.Float64()}
		reference, found := randomVolume(random, size, depth), randomVolume(random, size, depth)
		job := map[string]any{"shape": []int{depth, size.Y, size.X}, "spacing": []float64{voxel.Z, voxel.Y, voxel.X}, "reference": voxels(reference), "found": voxels(found)}
		s, d := compareVolumes(reference, found, voxel)
		if depth == 1 {
			job["shape"], job["spacing"] = []int{size.Y, size.X}, []float64{voxel.Y, voxel.X}
			s, _ = Compare(reference[0], found[0]) // the sizes are equal
			d = BoundaryOf(reference[0]).Distances(BoundaryOf(found[0]), r2.Vec{X: voxel.X, Y: voxel.Y})
		}
		jobs, ours = append(jobs, job), append(ours, map[string]float64{"dice": s.Dice, "iou": s.IoU, "hd95": d.HD95, "msd": d.Mean})
	}
	// MONAI works in single precision.
	checkPeer(t, "monai_metrics.py", jobs, ours, map[string]float64{"dice": 1e-6, "iou": 1e-6, "hd95": 1e-4, "msd": 1e-4})
}

func voxels(volume []*mask.Mask) (all []byte) {
	for _, slice := range volume {
		all = append(all, slice.Gray().Pix...)
	}
	return all
}

func needPeer(t *testing.T, module string) {
	python := os.Getenv("SONOLENS_PEER_PYTHON")
	found := fmt.Sprintf("import importlib.util as u; exit(not u.find_spec(%q))", module)
	if python == "" || exec.CommandContext(t.Context(), python, "-c", found).Run() != nil {
		t.Skip("set SONOLENS_PEER_PYTHON to a Python that has " + module)
	}
}

func checkPeer(t *testing.T, script string, jobs []map[string]any, ours []map[string]float64, tolerance map[string]float64) {
	request, err := json.Marshal(jobs)
	if err != nil {
		t.Fatal(err)
	}
	peer := exec.CommandContext(t.Context(), os.Getenv("SONOLENS_PEER_PYTHON"), filepath.Join(sharedtest.Root(), "scripts", "peers", script))
	peer.Stdin, peer.Stderr = bytes.NewReader(request), os.Stderr
	reply, err := peer.Output()
	if err != nil {
		t.Fatal(err)
	}
	var theirs []map[string]float64
	if err := json.Unmarshal(reply, &theirs); err != nil || len(theirs) != len(ours) {
		t.Fatalf("%d answers to %d jobs: %v", len(theirs), len(ours), err)
	}
	for i := range ours {
		for name, got := range ours[i] {
			if want, ok := theirs[i][name]; !ok || !(math.Abs(got-want) <= tolerance[name]+1e-9) {
				t.Errorf("job %d: %s is %v, but the peer's is %v", i, name, got, want)
			}
		}
	}
}
