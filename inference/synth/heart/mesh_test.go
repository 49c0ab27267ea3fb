package heart_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/inference/synth/heart"
	"sonolens/inference/synth/heart/hearttest"
)

func meshHeart(data []byte) (*heart.Heart, error) {
	mesh, err := heart.ParseVTK(data, 0)
	if err != nil {
		return nil, err
	}
	return mesh.Heart("blocks")
}

// checkBlocks looks at the centre of every block.
func checkBlocks(t *testing.T, h *heart.Heart, v heart.Voxels) {
	t.Helper()
	pools := map[heart.Part]int{}
	for i, tag := range v.Tags {
		p := v.Origin
		for axis, n := range [3]int{i % v.Size[0], i / v.Size[0] % v.Size[1], i / v.Size[0] / v.Size[1]} {
			p = r3.Add(p, r3.Scale(float64(n), v.Steps[axis]))
		}
		if part := h.At(p); tag == 0 {
			pools[part]++
		} else if part != heart.Part(tag) {
			t.Fatalf("block %d is %s, want %s", i, part, heart.Part(tag))
		}
	}
	for pool, want := range hearttest.PoolBlocks {
		if pools[pool] != want {
			t.Errorf("the %s has %d blocks, want %d", pool, pools[pool], want)
		}
	}
}

func turned(v heart.Voxels, angle float64) heart.Voxels {
	v.Origin = r3.Vec{X: 100 * angle, Y: -30}
	for i, step := range v.Steps {
		v.Steps[i] = r3.Rotate(step, angle, r3.Vec{X: 1, Y: 2, Z: 3})
	}
	return v
}

func TestEveryFormatGivesTheSameHeartAnyWayRound(t *testing.T) {
	for i, format := range []hearttest.Format{{}, {Tetrahedra: true, Binary: true}, {Tetrahedra: true, Version5: true}, {Binary: true, Version5: true}} {
		v := turned(hearttest.Blocks(), 0.7*float64(i))
		data := hearttest.VTK(v, format)
		if !format.Binary {
			data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
		}
		h, err := meshHeart(data)
		if err != nil {
			t.Fatalf("%+v: %v", format, err)
		}
		checkBlocks(t, h, v)
		if h, err = v.Heart("volume"); err != nil {
			t.Fatal(err)
		}
		checkBlocks(t, h, v)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	blocks := func(change func(v *heart.Voxels)) []byte {
		v := hearttest.Blocks()
		change(&v)
		return hearttest.VTK(v, hearttest.Format{Tetrahedra: true})
	}
	remove := func(x, y, z int) []byte {
		return blocks(func(v *heart.Voxels) { v.Tags[(z*v.Size[1]+y)*v.Size[0]+x] = 0 })
	}
	squares := hearttest.VTK(hearttest.Blocks(), hearttest.Format{})
	for want, data := range map[string][]byte{
		"lacks tag 8 (tricuspid valve)":            blocks(func(v *heart.Voxels) { v.Tags = bytes.ReplaceAll(v.Tags, []byte{8}, []byte{2}) }),
		"LA cavity leaks out of the heart, and it": remove(3, 3, 0),
		"LV cavity and the LA cavity are not sep":  remove(1, 1, 5),
		"must be in millimetres":                   blocks(func(v *heart.Voxels) { v.Steps[2].Z *= 1000 }),
		"tag 3 (LA wall) has a hole":               bytes.Replace(squares, []byte(" 4 0 15 210 195"), []byte(" 4 0 0 0 0"), 1),
		"uses point 99999":                         bytes.Replace(squares, []byte("\n4 0 "), []byte("\n4 99999 "), 1),
		"point 0 is not finite":                    bytes.Replace(squares, []byte("float\n-2"), []byte("float\nnan"), 1),
		"CELLS: the file is cut short":             squares[:len(squares)/2],
		"no cell array":                            hearttest.VTK(hearttest.Blocks(), hearttest.Format{Untagged: true}),
		"not a legacy VTK":                         []byte(`<VTKFile type="UnstructuredGrid">`),
	} {
		if _, err := meshHeart(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDamagedFilesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	small := heart.Voxels{Size: [3]int{2, 1, 1}, Steps: hearttest.Blocks().Steps, Tags: []uint8{1, 2}}
	refused := 0
	for i := range 4000 {
		data := hearttest.VTK(small, hearttest.Format{Tetrahedra: i&1 > 0, Binary: i&2 > 0, Version5: i&4 > 0})
		at := random.IntN(len(data))
		data = slices.Replace(data, at, min(at+random.IntN(4), len(data)), []byte([]string{"-", "99999999", "\n", " ", "\xff"}[random.IntN(5)])...)
		if _, err := heart.ParseVTK(data, 0); err != nil {
			refused++
		}
	}
	if refused < 2000 {
		t.Errorf("only %d of 4000 were refused", refused)
	}
}

func TestVertexModelFindsShapeAndIgnoresPose(t *testing.T) {
	var meshes []*heart.Mesh
	for i, stretch := range []float64{1, 0.9, 1.1} {
		v := hearttest.Blocks()
		v.Steps[2].Z *= stretch
		mesh, err := heart.ParseVTK(hearttest.VTK(turned(v, float64(i)), hearttest.Format{Binary: true}), 0)
		if meshes = append(meshes, mesh); err != nil || !mesh.Corresponds(meshes[0]) {
			t.Fatal("the meshes do not correspond:", err)
		}
	}
	model, err := heart.NewVertexModel(meshes)
	if err != nil || model.Share(0) < 0.9999 {
		t.Fatalf("one mode must explain a stretch: %v, %v", model, err)
	}
	height := func(weight float64) float64 {
		h, err := model.Heart("", []float64{weight})
		if err != nil {
			t.Fatal(err)
		}
		return r3.Norm(r3.Sub(h.Centre(heart.LV), h.Centre(heart.LA)))
	}
	// The stretches have a standard deviation of a tenth, and the pools' centres lie 7 blocks apart along it.
	if change := math.Abs(height(1) - height(-1)); math.Abs(change-0.2*7*hearttest.BlockMM) > 0.8 {
		t.Errorf("two standard deviations move the pools %.2f mm apart", change)
	}
}

func TestAPartsFileNamesItsTag(t *testing.T) {
	for name, want := range map[string]int{"07_MV": 7, "12": 12, "3-atrium": 3, "Atlas__Template_APP": 11, "ivcb_tetra": 24, "heart": 0, "": 0} {
		if got := heart.TagInName(name); got != want {
			t.Errorf("%q has tag %d, want %d", name, got, want)
		}
	}
}
