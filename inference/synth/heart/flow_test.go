package heart

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/assets/sharedtest"
)

func TestAtlasMatchesItsReference(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(sharedtest.Path(t, "heart/"+name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	points, err := ParseControlPoints(read("ControlPoints.txt"))
	if err != nil {
		t.Fatal(err)
	}
	subjects, err := ParseMomenta(read("OriginalDataSet.csv"), len(points))
	if err != nil {
		t.Fatal(err)
	}
	model, err := analyse(subjects, nil)
	if err != nil || len(model.Deviations) != 18 {
		t.Fatalf("want 18 modes: %v", err)
	}
	for k, want := range [][2]float64{{32.31, 32.7}, {24.65, 19.0}, {20.79, 13.5}, {15.21, 7.2}, {12.86, 5.2}} {
		if math.Abs(model.Deviations[k]-want[0]) > 0.005 || math.Abs(100*model.Share(k)-want[1]) > 0.05 {
			t.Errorf("mode %d: deviation %v and share %v, want %v", k+1, model.Deviations[k], model.Share(k), want)
		}
	}

	_, table, _ := strings.Cut(read("shooting_check.csv"), "\n")
	checks, err := parseRows(table, 8)
	if err != nil {
		t.Fatal(err)
	}
	flows, backs := map[float64]*Flow{}, map[float64]*field{}
	var forward, back float64
	for _, c := range checks {
		if flows[c[0]] == nil {
			flows[c[0]] = Shoot(points, subjects[int(c[0])], AtlasWidth)
			backs[c[0]] = flows[c[0]].deform(&Heart{template: &template{}}, "").toVolume
		}
		before, after := r3.Vec{X: c[2], Y: c[3], Z: c[4]}, r3.Vec{X: c[5], Y: c[6], Z: c[7]}
		forward = max(forward, r3.Norm(r3.Sub(flows[c[0]].Move(before), after)))
		back = max(back, r3.Norm(r3.Sub(r3.Add(after, backs[c[0]].at(after)), before)))
	}
	t.Logf("largest errors: %.5f mm forward, %.3f mm back", forward, back)
	if forward > 0.001 || back > voxelMM/2 {
		t.Errorf("errors of %v mm forward and %v mm back", forward, back)
	}
}

func TestCutsAgreeWithSinglePlaces(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	h, _ := Schematic().Heart("", Schematic().Weights(7))
	for range 8 {
		axis := r3.Vec{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}
		size := 50 + random.IntN(100)
		turn, mm := r3.NewRotation(6*random.Float64(), axis), 130/float64(size)
		plane := Plane{h.Centre(AorticValve), turn.Rotate(r3.Vec{X: mm}), turn.Rotate(r3.Vec{Y: mm})}
		plane.Origin = plane.At(-float64(size)/2, -float64(size)/2)
		differing, inside := 0, 0
		for i, part := range h.Cut(plane, size, nil).Pix {
			if Part(part) != h.At(plane.At(float64(i%size), float64(i/size))) {
				differing++
			}
			inside += min(int(part), 1)
		}
		if differing*200 >= inside {
			t.Errorf("%d of %d pixels differ", differing, inside)
		}
	}
}

func TestSchematicPoolsAreSealed(t *testing.T) {
	v := schematicVolume()
	drawn := v.extents()
	for i, part := range v.parts {
		if part >= LV {
			v.parts[i] = Outside
		}
	}
	if err := v.fillPools(); err != nil {
		t.Fatal(err)
	}
	found := v.extents()
	for pool := LV; pool < PartCount; pool++ {
		if ratio := float64(found[pool].voxels) / float64(drawn[pool].voxels); math.Abs(ratio-1) > 0.01 {
			t.Errorf("%.3f of the %s was found", ratio, pool)
		}
	}
}

func TestTablesAreReadOrRefused(t *testing.T) {
	for _, text := range []string{"1 2 3.5\n", "# points\r\n\r\n1,2,3.5", "\"1\";\"2\";\"3.5\"\r"} {
		if points, err := ParseControlPoints(text); err != nil || !slices.Equal(points, []r3.Vec{{X: 1, Y: 2, Z: 3.5}}) {
			t.Errorf("%q: %v, %v", text, points, err)
		}
	}
	for text, want := range map[string]string{"1;2;3,5": "decimal points", "1 2 3\n1 nan 3": "line 2", "": "no numbers", "#N/A,1,2": "line 1"} {
		if _, err := ParseControlPoints(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
