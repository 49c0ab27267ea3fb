package heart

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"
)

// The schematic heart is drawn from tapered tubes of about adult size. Its origin is the mitral valve;
// x points to the tricuspid valve, y to the inferior wall and z to the apex.

// A ball is x, y, z and a radius.
type ball [4]float64

func ballAt(centre r3.Vec, radius float64) ball { return ball{centre.X, centre.Y, centre.Z, radius} }

func (b ball) centre() r3.Vec { return r3.Vec{X: b[0], Y: b[1], Z: b[2]} }

// A tube of blood tapers from one ball to another. If it has a cap, that is what the wall at its far end is called.
type tube struct {
	pool     Part
	from, to ball
	cap      Part
}

var schematicTubes = []tube{
	{LV, ball{0, 0, 17, 23}, ball{0, 0, 38, 24}, 0},
	{LV, ball{0, 0, 38, 24}, ball{0, 0, 56, 21}, 0},
	{LV, ball{0, 0, 56, 21}, ball{0, 0, 71, 14}, 0},
	{LV, ball{4, -6, 25, 14}, ball{15, -19, 3, 11}, 0},
	{LA, ball{0, 0, -13, 19}, ball{4, -3, -26, 20}, 0},
	{LA, ball{-5, -13, -31, 13}, ball{19, -5, -40, 13}, 0},
	{LA, ball{-4, -12, -18, 9}, ball{-8, -20, -18, 6}, Appendage},
	{LA, ball{-6, -16, -32, 8}, ball{-10, -23, -35, 5.5}, LSPV},
	{LA, ball{-8, -10, -31, 7}, ball{-16, -10, -32, 5.5}, LIPV},
	{LA, ball{16, -2, -41, 7}, ball{22, 2, -46, 5.5}, RIPV},
	{LA, ball{20, -9, -41, 7}, ball{26, -15, -45, 5.5}, RSPV},
	{RV, ball{45, 0, 20, 20}, ball{27, -2, 64, 12}, 0},
	{RV, ball{44, -4, 34, 20}, ball{30, -10, 54, 17}, 0},
	{RV, ball{34, -14, 48, 16}, ball{22, -38, 30, 13}, 0},
	{RV, ball{40, -14, 32, 17}, ball{22, -47, 18, 12}, 0},
	{RA, ball{46, 1, -6, 20}, ball{44, 1, -18, 20}, 0},
	{RA, ball{46, -4, -14, 17}, ball{52, -24, -10, 10}, 0},
	{RA, ball{45, -8, -22, 12}, ball{42, -21, -31, 7}, SVC},
	{RA, ball{46, 8, -16, 13}, ball{48, 19, -17, 8}, IVC},
	{Aorta, ball{21, -26, -7, 14}, ball{26, -37, -15, 15}, 0},
	{Aorta, ball{26, -37, -15, 15}, ball{29, -47, -22, 13}, 0},
	{PA, ball{15, -53, 7, 12}, ball{10, -56, 0, 11}, 0},
}

// By pool, from LV.
var (
	schematicWalls     = [6]Part{LVWall, RVWall, LAWall, RAWall, AortaWall, PAWall}
	schematicThickness = [6]float64{9, 4, 2.5, 2.5, 2, 2}
)

var schematicValves = map[[2]Part]Part{{LV, LA}: MitralValve, {RV, RA}: TricuspidValve, {LV, Aorta}: AorticValve, {RV, PA}: PulmonaryValve}

// schematicModes give each control point's momentum at one standard deviation.
var (
	schematicControls = []r3.Vec{{Z: 85}, {X: -28, Z: 35}, {Y: 28, Z: 35}, {Z: -45}, {X: 62, Z: 30}, {X: 62, Z: -22}, {X: 25, Y: -50, Z: -10}}
	schematicModes    = [][]r3.Vec{
		{{Z: 4}, {X: -2}, {Y: 2}, {Z: -3}, {X: 2}, {X: 2, Z: -1}, {Y: -2}}, // size
		{{Z: -5}, {X: -3}, {Y: 3}},    // a rounder left ventricle
		{4: {X: 4}, 5: {X: 3, Z: -2}}, // a larger right heart
		{3: {Z: -4}, 5: {Z: -2}},      // larger atria
		{0: {X: 3}, 6: {X: 2, Y: -2}}, // a bent apex and root
	}
)

// Schematic returns a model of a heart that is drawn here, from no one's anatomy.
var Schematic = sync.OnceValue(func() *Model {
	const kernelWidth = 35
	m := &Model{mean: make([]r3.Vec, len(schematicControls)), modes: schematicModes}
	m.build = flowing(schematicVolume().finish(""), schematicControls, kernelWidth)
	for _, mode := range m.modes {
		sum := 0.0
		for _, momentum := range mode {
			sum += r3.Norm2(momentum)
		}
		m.Deviations = append(m.Deviations, math.Sqrt(sum))
	}
	return m
})

func schematicVolume() *volume {
	const spacing = 0.8
	margin := schematicThickness[0] + 2*spacing
	var whole bounds
	for _, t := range schematicTubes {
		whole.add(t.box(margin).low, t.box(margin).high)
	}
	v := newCubicVolume(whole, spacing)
	for row := range v.size[1] * v.size[2] {
		p := v.fromVoxel(r3.Vec{Y: float64(row % v.size[1]), Z: float64(row / v.size[1])})
		var near []tube
		for _, t := range schematicTubes {
			if t.box(margin).holds(r3.Vec{X: t.from[0], Y: p.Y, Z: p.Z}) {
				near = append(near, t)
			}
		}
		for x := 0; x < v.size[0] && near != nil; x++ {
			part, clearance := schematicPart(along(p, float64(x), v.steps[0]), near)
			v.parts[row*v.size[0]+x] = part
			x += int(clearance / spacing * 0.9) // a taper makes distances a little too long
		}
	}
	return v
}

func (t tube) box(margin float64) bounds {
	var b bounds
	b.add(t.from.centre(), t.to.centre())
	return b.grown(max(t.from[3], t.to[3]) + margin)
}

// distance is negative inside the tube. pastEnd is true around its far end.
func (t *tube) distance(p r3.Vec) (mm float64, pastEnd bool) {
	axis, offset := r3.Sub(t.to.centre(), t.from.centre()), r3.Sub(p, t.from.centre())
	share := r3.Dot(offset, axis) / r3.Norm2(axis)
	if !(share > 0) { // or the tube is a ball
		share = 0
	} else if share > 1 {
		share = 1
	}
	return math.Sqrt(r3.Norm2(along(offset, -share, axis))) - t.from[3] - share*(t.to[3]-t.from[3]), share == 1
}

// schematicPart also returns how far the nearest wall is from a place outside the heart.
func schematicPart(p r3.Vec, tubes []tube) (part Part, clearance float64) {
	const far, partition = 1000, 3.6
	distances, walls := [6]float64{far, far, far, far, far, far}, schematicWalls
	for i := range tubes {
		t := &tubes[i]
		if mm, pastEnd := t.distance(p); mm < distances[t.pool-LV] {
			distances[t.pool-LV], walls[t.pool-LV] = mm, schematicWalls[t.pool-LV]
			if pastEnd && t.cap != Outside {
				walls[t.pool-LV] = t.cap
			}
		}
	}
	// The right ventricle wraps around the left one's wall.
	distances[RV-LV] = max(distances[RV-LV], schematicThickness[0]-distances[0])
	nearest, second := 0, 1
	for i := 1; i < len(distances); i++ {
		if distances[i] < distances[nearest] {
			nearest, second = i, nearest
		} else if distances[i] < distances[second] {
			second = i
		}
	}
	if distances[nearest] < 0 {
		if distances[second]-distances[nearest] > partition {
			return LV + Part(nearest), 0
		}
		if valve, ok := schematicValves[[2]Part{LV + Part(min(nearest, second)), LV + Part(max(nearest, second))}]; ok {
			return valve, 0
		}
	}
	if distances[nearest] < schematicThickness[nearest] {
		return walls[nearest], 0
	}
	// The left ventricle's thick wall ends at its base.
	if distances[0] < schematicThickness[0] && p.Z > 0 {
		return LVWall, 0
	}
	return Outside, max(distances[nearest]-schematicThickness[0], 0)
}
