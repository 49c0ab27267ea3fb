package heart

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

const (
	flowSteps = 10
	flowStep  = 1.0 / flowSteps
	// Beyond this many kernel widths, control points are taken to have no effect.
	flowReach = 4
)

// Flow is a deformation that is shot from momenta at control points, as in
// Deformetrica: Euler steps along the geodesic of a Gaussian kernel.
type Flow struct {
	width           float64
	points, momenta [flowSteps][]r3.Vec
}

// Shoot integrates the control points and their momenta. The kernel is exp(−distance²/width²).
func Shoot(points, momenta []r3.Vec, width float64) *Flow {
	f := &Flow{width: width}
	f.points[0], f.momenta[0] = points, momenta
	sharpness, limit := 1/(width*width), flowReach*flowReach*width*width
	for t := 1; t < flowSteps; t++ {
		q, p := f.points[t-1], f.momenta[t-1]
		nextQ, nextP := slices.Clone(q), slices.Clone(p)
		for i, qi := range q {
			nextQ[i] = along(nextQ[i], flowStep, p[i])
			for j, qj := range q[:i] {
				apart := r3.Sub(qi, qj)
				if squared := r3.Norm2(apart); squared < limit {
					k := flowStep * math.Exp(-squared*sharpness)
					push := 2 * sharpness * k * r3.Dot(p[i], p[j])
					nextQ[i], nextQ[j] = along(nextQ[i], k, p[j]), along(nextQ[j], k, p[i])
					nextP[i], nextP[j] = along(nextP[i], push, apart), along(nextP[j], -push, apart)
				}
			}
		}
		f.points[t], f.momenta[t] = nextQ, nextP
	}
	return f
}

// Move carries a point along the flow.
func (f *Flow) Move(x r3.Vec) r3.Vec {
	for t := range flowSteps {
		var velocity r3.Vec
		for j, q := range f.points[t] {
			if squared := r3.Norm2(r3.Sub(x, q)) / (f.width * f.width); squared < flowReach*flowReach {
				velocity = along(velocity, math.Exp(-squared), f.momenta[t][j])
			}
		}
		x = along(x, flowStep, velocity)
	}
	return x
}

// deform returns the heart that the flow makes of template. Its voxels stay
// where they are: what is kept is the way back to them, on a coarse grid.
func (f *Flow) deform(template *Heart, name string) *Heart {
	var box bounds
	box.add(f.points[0]...)
	box.add(f.points[flowSteps-1]...)
	box, spacing := box.grown(2.5*f.width), f.width/2
	back, velocity := newField(box, spacing), newField(box, spacing)
	recent := make([]r3.Vec, len(back.values))
	for t := flowSteps - 1; t >= 0; t-- {
		velocity.spread(f.points[t], f.momenta[t], f.width)
		for i, moved := range back.values {
			// A step is undone with the velocity at its start, which is found from the one before.
			if t == flowSteps-1 {
				recent[i] = velocity.values[i].vec()
			}
			recent[i] = velocity.at(along(r3.Add(back.node(i), moved.vec()), -flowStep, recent[i]))
			back.values[i] = pack(along(moved.vec(), -flowStep, recent[i]))
		}
	}
	h := &Heart{Name: name, template: template.template, toVolume: back, landmarks: template.landmarks}
	h.measure()
	return h
}

// field is a smooth vector field on a grid, and zero beyond it.
type field struct {
	size    [3]int
	origin  r3.Vec
	spacing float64
	values  []packed
}

type packed struct{ x, y, z float32 }

func pack(v r3.Vec) packed   { return packed{float32(v.X), float32(v.Y), float32(v.Z)} }
func (p packed) vec() r3.Vec { return r3.Vec{X: float64(p.x), Y: float64(p.y), Z: float64(p.z)} }

func newField(box bounds, spacing float64) *field {
	size := box.nodes(spacing)
	return &field{size, box.low, spacing, make([]packed, size[0]*size[1]*size[2])}
}

func (f *field) node(i int) r3.Vec {
	row := i / f.size[0]
	return along(f.origin, f.spacing, r3.Vec{X: float64(i % f.size[0]), Y: float64(row % f.size[1]), Z: float64(row / f.size[1])})
}

// spread sets the field to the sum of a Gaussian around each point, which is a product of one along each axis.
func (f *field) spread(points, momenta []r3.Vec, width float64) {
	clear(f.values)
	reach := 2.75 * width / f.spacing // where the kernel is down to 1/2000
	var weights [3][]float32
	for j, p := range points {
		var first [3]int
		p = r3.Scale(1/f.spacing, r3.Sub(p, f.origin))
		for axis, centre := range [3]float64{p.X, p.Y, p.Z} {
			first[axis], weights[axis] = max(int(math.Ceil(centre-reach)), 0), weights[axis][:0]
			for n := first[axis]; n < f.size[axis] && float64(n) <= centre+reach; n++ {
				apart := (float64(n) - centre) * f.spacing / width
				weights[axis] = append(weights[axis], float32(math.Exp(-apart*apart)))
			}
		}
		momentum := pack(momenta[j])
		for z, wz := range weights[2] {
			for y, wy := range weights[1] {
				m := packed{momentum.x * wy * wz, momentum.y * wy * wz, momentum.z * wy * wz}
				row := f.values[((first[2]+z)*f.size[1]+first[1]+y)*f.size[0]+first[0]:][:len(weights[0])]
				for x, w := range weights[0] {
					row[x] = packed{row[x].x + w*m.x, row[x].y + w*m.y, row[x].z + w*m.z}
				}
			}
		}
	}
}

// at interpolates with Catmull-Rom splines.
func (f *field) at(p r3.Vec) r3.Vec {
	p = r3.Scale(1/f.spacing, r3.Sub(p, f.origin))
	if !(p.X >= 1 && p.Y >= 1 && p.Z >= 1 && p.X < float64(f.size[0]-2) && p.Y < float64(f.size[1]-2) && p.Z < float64(f.size[2]-2)) {
		return r3.Vec{}
	}
	ix, iy, iz := int(p.X), int(p.Y), int(p.Z)
	wx, wy, wz := spline(p.X-float64(ix)), spline(p.Y-float64(iy)), spline(p.Z-float64(iz))
	var sum packed
	for z := range wz {
		for y := range wy {
			r, w := (*[4]packed)(f.values[((iz+z-1)*f.size[1]+iy+y-1)*f.size[0]+ix-1:]), wy[y]*wz[z]
			sum.x += w * (wx[0]*r[0].x + wx[1]*r[1].x + wx[2]*r[2].x + wx[3]*r[3].x)
			sum.y += w * (wx[0]*r[0].y + wx[1]*r[1].y + wx[2]*r[2].y + wx[3]*r[3].y)
			sum.z += w * (wx[0]*r[0].z + wx[1]*r[1].z + wx[2]*r[2].z + wx[3]*r[3].z)
		}
	}
	return sum.vec()
}

func spline(share float64) [4]float32 {
	t := float32(share)
	return [4]float32{t * (t*(2-t) - 1) / 2, (t*t*(3*t-5) + 2) / 2, t * (t*(4-3*t) + 1) / 2, t * t * (t - 1) / 2}
}
