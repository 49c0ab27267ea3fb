package scan

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

// voxels are labels by their place in a scan.
type voxels map[[3]int]int

func voxelsOf(m *Masks) voxels {
	found := voxels{}
	for z, labels := range m.Frames {
		for id, plane := range labels {
			for run := range plane.Runs() {
				for x := run.X0; x < run.X1; x++ {
					found[[3]int{x, run.Y, z}] = id
				}
			}
		}
	}
	return found
}

// storedAs is a box of a scan's voxels with its axes in another order, and some of them reversed.
func (v voxels) storedAs(scan *Grid, corner, extent [3]int, order []int, reversed [3]bool) Volume {
	g := &Grid{Origin: scan.Origin}
	inScan := func(own [3]int) (at [3]int) {
		for i, axis := range order {
			if at[axis] = corner[axis] + own[i]; reversed[i] {
				at[axis] = corner[axis] + extent[axis] - 1 - own[i]
			}
		}
		return at
	}
	for i, axis := range order {
		g.Axes, g.Origin = append(g.Axes, extent[axis]), r3.Add(g.Origin, r3.Scale(float64(inScan([3]int{})[axis]), scan.Steps[axis]))
		if g.Steps[i] = scan.Steps[axis]; reversed[i] {
			g.Steps[i] = r3.Scale(-1, g.Steps[i])
		}
	}
	return Volume{Grid: g, Slice: func(z int) (*image.Gray, error) {
		slice := image.NewGray(image.Rect(0, 0, g.Axes[0], g.Axes[1]))
		for i := range slice.Pix {
			slice.Pix[i] = uint8(v[inScan([3]int{i % g.Axes[0], i / g.Axes[0], z})])
		}
		return slice, nil
	}}
}

func placed(t *testing.T, maskPath, scanPath string) (voxels, error) {
	t.Helper()
	m, err := ReadMasks(maskPath, nil)
	if err == nil {
		m, err = m.On(mustOpen(t, scanPath).Space())
	}
	if err != nil {
		return nil, err
	}
	return voxelsOf(m), nil
}

var upright = []int{0, 1, 2}

func TestMasksLandOnTheirVoxelsHoweverTheyAreStored(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 150 {
		whole := [3]int{7, 7 - round%2, 1 + round%3*3}
		grid, corner, extent := randomGrid(random, whole[:]...), [3]int{}, whole
		scanPath := saveNIfTI(t, voxels{}.storedAs(grid, corner, whole, upright, [3]bool{}))
		if round%5 == 0 { // a scan with no place, as ITK reads it
			grid, scanPath = PlainGrid(image.Pt(whole[0], whole[1]), whole[2]).WithSpacing(0.4, 0.3), save(t, "a", greyDICOM(image.Pt(whole[0], whole[1]), whole[2]).file())
		}
		if round%4 < 2 {
			corner, extent = [3]int{1, 2, whole[2] / 3}, [3]int{4, 3, (whole[2] + 1) / 2}
		}
		want := voxels{}
		for range 9 {
			want[[3]int{corner[0] + random.IntN(extent[0]), corner[1] + random.IntN(extent[1]), corner[2] + random.IntN(extent[2])}] = 1 + random.IntN(3)
		}
		stored := want.storedAs(grid, corner, extent, random.Perm(3), [3]bool{random.IntN(2) == 0, random.IntN(2) == 0, random.IntN(2) == 0})
		var nrrd bytes.Buffer
		if err := WriteNRRD(&nrrd, stored); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{saveNIfTI(t, stored), save(t, "a.nrrd", nrrd.Bytes())} {
			if got, err := placed(t, path, scanPath); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("round %d, %+v: got %v and %v, want %v", round, stored.Grid, got, err, want)
			}
		}
	}
}

func TestMasksThatDoNotFitAreRefused(t *testing.T) {
	grid, whole, marked := randomGrid(rand.New(rand.NewPCG(5, 6)), 8, 6, 4), [3]int{8, 6, 4}, voxels{{1, 1, 1}: 1, {9, 1, 1}: 1}
	scanPath := saveNIfTI(t, voxels{}.storedAs(grid, [3]int{}, whole, upright, [3]bool{}))
	shifted := *grid
	shifted.Origin = r3.Add(grid.Origin, r3.Scale(1.5, grid.Steps[0]))
	for want, stored := range map[string]Volume{
		"lies outside its scan": marked.storedAs(grid, [3]int{3, 0, 0}, whole, upright, [3]bool{}),
		"is 4×3 but its scan":   marked.storedAs(grid, [3]int{}, [3]int{4, 3, 4}, upright, [3]bool{}),
		"has 2 slices":          marked.storedAs(grid, [3]int{}, [3]int{8, 6, 2}, upright, [3]bool{}),
		"resample it":           marked.storedAs(&shifted, [3]int{}, whole, upright, [3]bool{}),
	} {
		_, err := placed(t, saveNIfTI(t, stored), scanPath)
		wantError(t, err, want)
	}
}

func TestSegmentationsByPosition(t *testing.T) {
	const tagPosition, tagOrientation = 0x00200032, 0x00200037
	volume := save(t, "volume", greyDICOM(image.Pt(4, 3), 3).with(fields{
		tagPosition: {"DS", `10\20\30`}, tagOrientation: {"DS", `1\0\0\0\1\0`}, tagSpacing: {"DS", `1\0.5`}, 0x00180088: {"DS", "2"},
	}).file())
	for name, test := range map[string]struct {
		size                           image.Point
		position, orientation, spacing string
		want                           string
	}{
		"as stored":   {image.Pt(4, 3), `10\20\32`, `1\0\0\0\1\0`, `1\0.5`, "map[[1 0 1]:1]"},
		"upside down": {image.Pt(4, 3), `10\22\34`, `1\0\0\0\-1\0`, `1\0.5`, "map[[1 2 2]:1]"},
		"transposed":  {image.Pt(3, 4), `10\20\30`, `0\1\0\1\0\0`, `0.5\1`, "map[[0 1 0]:1]"},
		"cropped":     {image.Pt(2, 2), `11\21\32`, `1\0\0\0\1\0`, `1\0.5`, "map[[3 1 1]:1]"},
		"coronal":     {image.Pt(4, 3), `10\21\34`, `1\0\0\0\0\-1`, `2\0.5`, "map[[1 1 2]:1]"},
		"elsewhere":   {image.Pt(4, 3), `10\20\90`, `1\0\0\0\1\0`, `1\0.5`, "map[]"},
	} {
		seg := madeDICOM(littleUID, "MONOCHROME2", test.size, 1, field{"OB", []byte{0b10, 0}}).with(fields{
			0x00080016: {"UI", "1.2.840.10008.5.1.4.1.1.66.4"}, 0x00620002: sequence(fields{0x00620004: us(1)}),
			tagShared:   sequence(fields{0x00209116: sequence(fields{tagOrientation: {"DS", test.orientation}}), tagMeasures: sequence(fields{tagSpacing: {"DS", test.spacing}})}),
			tagPerFrame: sequence(fields{0x00209113: sequence(fields{tagPosition: {"DS", test.position}}), 0x0062000a: sequence(fields{0x0062000b: us(1)})}),
		})
		if got, err := placed(t, save(t, "seg", seg.file()), volume); fmt.Sprint(got) != test.want || (err != nil) != (name == "elsewhere") {
			t.Errorf("%s: %v and %v, want %s", name, got, err, test.want)
		}
	}
}

func TestSlicersLayersOldAndNew(t *testing.T) {
	const start = "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 3 4 1 1\nkinds: list domain domain domain\nencoding: raw\n" +
		"Segment0_ID:=a\nSegment0_Name:=nodule\nSegment1_ID:=b\nSegment1_Name:=gland\nSegment2_ID:=c\nSegment2_Name:=unused\n"
	const data = "\n\x00\x01\x00\x01\x01\x00\x00\x01\x00\x00\x00\x00"
	for _, layers := range []string{"", "Segment0_Layer:=0\nSegment0_LabelValue:=1\nSegment1_Layer:=1\nSegment1_LabelValue:=1\n"} {
		m, err := ReadMasks(save(t, "a.seg.nrrd", []byte(start+layers+data)), nil)
		if err != nil || fmt.Sprint(voxelsOf(m)) != "map[[0 0 0]:2 [1 0 0]:1 [2 0 0]:2]" || m.Labels[1].Name != "gland" {
			t.Errorf("got %+v, %v", m, err)
		}
	}
}
