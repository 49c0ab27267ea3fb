package heart

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// bounds is a box along the axes. The zero value is empty.
type bounds struct {
	low, high r3.Vec
	used      bool
}

func (b *bounds) add(points ...r3.Vec) {
	for _, p := range points {
		if !b.used {
			*b = bounds{p, p, true}
		}
		b.low = r3.Vec{X: min(b.low.X, p.X), Y: min(b.low.Y, p.Y), Z: min(b.low.Z, p.Z)}
		b.high = r3.Vec{X: max(b.high.X, p.X), Y: max(b.high.Y, p.Y), Z: max(b.high.Z, p.Z)}
	}
}

func (b bounds) size() r3.Vec     { return r3.Sub(b.high, b.low) }
func (b bounds) longest() float64 { return max(b.size().X, b.size().Y, b.size().Z) }

func (b bounds) grown(margin float64) bounds {
	m := r3.Vec{X: margin, Y: margin, Z: margin}
	return bounds{r3.Sub(b.low, m), r3.Add(b.high, m), true}
}

// nodes is how many points of a grid cover the box along each axis.
func (b bounds) nodes(spacing float64) [3]int {
	s := r3.Scale(1/spacing, b.size())
	return [3]int{int(s.X) + 2, int(s.Y) + 2, int(s.Z) + 2}
}

func (b bounds) holds(p r3.Vec) bool {
	return p.X >= b.low.X && p.Y >= b.low.Y && p.Z >= b.low.Z && p.X <= b.high.X && p.Y <= b.high.Y && p.Z <= b.high.Z
}

// along returns the point that lies a multiple of step away from another.
func along(from r3.Vec, times float64, step r3.Vec) r3.Vec {
	return r3.Vec{X: from.X + times*step.X, Y: from.Y + times*step.Y, Z: from.Z + times*step.Z}
}

// grid is where voxels lie.
type grid struct {
	origin  r3.Vec    // the centre of the first voxel
	steps   [3]r3.Vec // from a voxel to the next along each axis
	inverse [3]r3.Vec
}

// volume has a part in each voxel, and none in those on its border.
type volume struct {
	grid
	size  [3]int
	parts []Part
}

func newVolume(size [3]int, origin r3.Vec, steps [3]r3.Vec) *volume {
	v := &volume{grid{origin: origin, steps: steps}, size, make([]Part, size[0]*size[1]*size[2])}
	for i := range steps {
		normal := r3.Cross(steps[(i+1)%3], steps[(i+2)%3])
		v.inverse[i] = r3.Scale(1/r3.Dot(normal, steps[i]), normal)
	}
	return v
}

func newCubicVolume(box bounds, spacing float64) *volume {
	return newVolume(box.nodes(spacing), box.low, [3]r3.Vec{{X: spacing}, {Y: spacing}, {Z: spacing}})
}

func (v *grid) toVoxel(p r3.Vec) r3.Vec {
	p = r3.Sub(p, v.origin)
	return r3.Vec{X: r3.Dot(p, v.inverse[0]), Y: r3.Dot(p, v.inverse[1]), Z: r3.Dot(p, v.inverse[2])}
}

func (v *grid) fromVoxel(p r3.Vec) r3.Vec {
	return along(along(along(v.origin, p.X, v.steps[0]), p.Y, v.steps[1]), p.Z, v.steps[2])
}

func (v *volume) index(voxel r3.Vec) int {
	return (int(voxel.Z+0.5)*v.size[1]+int(voxel.Y+0.5))*v.size[0] + int(voxel.X+0.5)
}

func (v *volume) voxelML() float64 {
	return math.Abs(r3.Dot(r3.Cross(v.steps[0], v.steps[1]), v.steps[2])) / 1000
}

// eachRun visits the stretches of one part along the rows.
func (v *volume) eachRun(visit func(part Part, first r3.Vec, length int)) {
	for row := range v.size[1] * v.size[2] {
		voxels := v.parts[row*v.size[0]:][:v.size[0]]
		for x := 0; x < len(voxels); {
			start, part := x, voxels[x]
			for x < len(voxels) && voxels[x] == part {
				x++
			}
			if part != Outside {
				visit(part, r3.Vec{X: float64(start), Y: float64(row % v.size[1]), Z: float64(row / v.size[1])}, x-start)
			}
		}
	}
}

// MaxVoxels is the size of the largest label volume.
const MaxVoxels = 1 << 28

// Voxels is a label volume whose values are the tags of a mesh. Other values count as empty.
type Voxels struct {
	Size   [3]int
	Origin r3.Vec    // the centre of the first voxel
	Steps  [3]r3.Vec // from a voxel to the next along each axis
	Tags   []uint8   // the first axis varies fastest
}

// Heart finds the pools between the volume's walls.
func (in Voxels) Heart(name string) (*Heart, error) {
	// An empty border is added.
	origin := r3.Sub(in.Origin, r3.Add(in.Steps[0], r3.Add(in.Steps[1], in.Steps[2])))
	v := newVolume([3]int{in.Size[0] + 2, in.Size[1] + 2, in.Size[2] + 2}, origin, in.Steps)
	if !(v.voxelML() > 0) {
		return nil, errors.New("its voxels have no size")
	}
	var tags tagSet
	for row := range in.Size[1] * in.Size[2] {
		voxels := v.parts[((row/in.Size[1]+1)*v.size[1]+row%in.Size[1]+1)*v.size[0]+1:]
		for x, tag := range in.Tags[row*in.Size[0]:][:in.Size[0]] {
			if tag != 0 && tag <= lastTag {
				tags[tag], voxels[x] = true, partOfTag(int(tag))
			}
		}
	}
	if err := tags.requireWallsAndValves(); err != nil {
		return nil, err
	}
	return v.heart(name, &tags)
}

// heart fills the pools of a volume of walls.
func (v *volume) heart(name string, tags *tagSet) (*Heart, error) {
	if err := v.fillPools(); err != nil {
		if missing := tags.missing(lastTag); missing != "" {
			return nil, fmt.Errorf("%w, and it lacks tag %s", err, missing)
		}
		return nil, err
	}
	return v.finish(name), nil
}
