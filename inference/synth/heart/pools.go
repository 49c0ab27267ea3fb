package heart

import (
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"
)

// pools are found in three dimensions, where each is one closed space. In a slice it may be several, or open.
var pools = []struct {
	pool, wall, valve Part
	open              bool // an artery that ends without a cap
}{
	{LV, LVWall, MitralValve, false}, {LA, LAWall, MitralValve, false},
	{RV, RVWall, TricuspidValve, false}, {RA, RAWall, TricuspidValve, false},
	{Aorta, AortaWall, AorticValve, true}, {PA, PAWall, PulmonaryValve, true},
}

const smallestPoolML = 0.2

// extent is where a part lies, in voxels.
type extent struct {
	box    bounds
	sum    r3.Vec
	voxels int
}

func (e *extent) addRun(first r3.Vec, length int) {
	last := along(first, float64(length-1), r3.Vec{X: 1})
	e.box.add(first, last)
	e.sum, e.voxels = along(e.sum, float64(length)/2, r3.Add(first, last)), e.voxels+length
}

func (e *extent) centre() r3.Vec { return r3.Scale(1/float64(e.voxels), e.sum) }

func (v *volume) extents() (extents [PartCount]extent) {
	v.eachRun(func(part Part, first r3.Vec, length int) { extents[part].addRun(first, length) })
	return extents
}

func (v *volume) fillPools() error {
	extents := v.extents()
	for _, p := range pools {
		wall, valve := extents[p.wall], extents[p.valve]
		if wall.voxels == 0 || valve.voxels == 0 {
			return fmt.Errorf("the %s or the %s has no thickness", p.wall, p.valve)
		}
		empty := Outside
		if p.open {
			empty = enclosed
			wall.box.add(valve.box.low, valve.box.high)
			v.markEnclosed(wall.box, p.wall, p.valve)
		}
		seed := v.beyondValve(valve.centre(), wall.centre())
		if other := v.parts[seed]; other >= LV && other < PartCount {
			return fmt.Errorf("the %s and the %s are not separate", other, p.pool)
		}
		filled, leaks := v.flood(seed, empty, p.pool)
		if leaks {
			return fmt.Errorf("the %s leaks out of the heart", p.pool)
		}
		if float64(filled)*v.voxelML() < smallestPoolML {
			return fmt.Errorf("no %s was found between the %s and the %s", p.pool, p.valve, p.wall)
		}
		if p.open {
			v.eachIn(wall.box, func(i int, _ r3.Vec) {
				if v.parts[i] >= PartCount {
					v.parts[i] = Outside
				}
			})
		}
	}
	return nil
}

// beyondValve returns the first voxel that is not tissue on the way from a valve's centre to a wall's.
func (v *volume) beyondValve(valve, wall r3.Vec) int {
	const clearanceMM = 3 // the centre of a curved valve lies beside it
	way := r3.Sub(wall, valve)
	length := r3.Norm(r3.Sub(v.fromVoxel(wall), v.fromVoxel(valve)))
	for mm := float64(clearanceMM); mm < length; mm += voxelMM / 2 {
		if i := v.index(along(valve, mm/length, way)); v.parts[i] == Outside || v.parts[i] >= LV {
			return i
		}
	}
	return v.index(wall)
}

// flood fills the space around a seed, row by row. It stops if that reaches the volume's border.
func (v *volume) flood(seed int, empty, pool Part) (filled int, leaks bool) {
	row, layer := v.size[0], v.size[0]*v.size[1]
	for seeds := []int{seed}; len(seeds) > 0; {
		at := seeds[len(seeds)-1]
		if seeds = seeds[:len(seeds)-1]; v.parts[at] != empty {
			continue
		}
		rowStart, first, last := at-at%row, at, at
		for first > rowStart && v.parts[first-1] == empty {
			first--
		}
		for last < rowStart+row-1 && v.parts[last+1] == empty {
			last++
		}
		// The border's rows are empty from end to end, so this test covers them too.
		if first == rowStart || last == rowStart+row-1 {
			return filled, true
		}
		for i := first; i <= last; i++ {
			v.parts[i] = pool
		}
		filled += last - first + 1
		for _, offset := range [4]int{-row, row, -layer, layer} {
			for i := first + offset; i <= last+offset; i++ {
				if v.parts[i] == empty && (i == first+offset || v.parts[i-1] != empty) {
					seeds = append(seeds, i)
				}
			}
		}
	}
	return filled, false
}

// Marks on empty voxels that lie on one chord of an artery, and on more.
const (
	crossed = PartCount + iota
	enclosed
)

// markEnclosed closes an artery's open end: its lumen is what lies on chords
// from its wall or valve to its wall or valve, in two or more of 13 directions.
func (v *volume) markEnclosed(box bounds, wall, valve Part) {
	var directions []r3.Vec
	for n := 14; n < 27; n++ {
		directions = append(directions, r3.Vec{X: float64(n%3 - 1), Y: float64(n/3%3 - 1), Z: float64(n/9 - 1)})
	}
	free := func(i int) bool { return v.parts[i] == Outside || v.parts[i] >= crossed }
	own := func(i int) bool { return v.parts[i] == wall || v.parts[i] == valve }
	v.eachIn(box, func(start int, voxel r3.Vec) {
		if !own(start) {
			return
		}
		for _, d := range directions {
			step := (int(d.Z)*v.size[1]+int(d.Y))*v.size[0] + int(d.X)
			end := start + step
			for p := r3.Add(voxel, d); box.holds(p) && free(end); p = r3.Add(p, d) {
				end += step
			}
			for i := start + step; i != end && own(end); i += step {
				v.parts[i] = min(max(v.parts[i]+1, crossed), enclosed)
			}
		}
	})
}

func (v *volume) eachIn(box bounds, visit func(i int, voxel r3.Vec)) {
	for p := box.low; p.Z <= box.high.Z; p.Z++ {
		for p.Y = box.low.Y; p.Y <= box.high.Y; p.Y++ {
			for p.X = box.low.X; p.X <= box.high.X; p.X++ {
				visit(v.index(p), p)
			}
		}
	}
}
