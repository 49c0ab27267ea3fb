package track

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"sonolens/segmenter/mask"
)

const (
	cell  = 8             // samples from one node to the next
	nodes = side/cell + 1 // along each side
)

// mesh says where each node of a patch lies in a frame, in samples. Each cell is two triangles.
type mesh [nodes * nodes]r2.Vec

// restingMesh is the patch's own square, with its corner at origin.
func restingMesh(origin r2.Vec) (m mesh) {
	for i := range m {
		m[i] = r2.Add(origin, r2.Vec{X: float64(i % nodes * cell), Y: float64(i / nodes * cell)})
	}
	return m
}

// A tie holds a sample to the corners of its triangle: the right angle, the one beside it, and the one above or below.
type tie struct {
	corners [3]int
	shares  [3]float64
}

var ties = func() (ties [side * side]tie) {
	for i := range ties {
		x, y := i%side, i/side
		first := y/cell*nodes + x/cell
		across, down := (float64(x%cell)+0.5)/cell, (float64(y%cell)+0.5)/cell
		if across+down <= 1 {
			ties[i] = tie{triangles(first)[0], [3]float64{1 - across - down, across, down}}
		} else {
			ties[i] = tie{triangles(first)[1], [3]float64{across + down - 1, 1 - across, 1 - down}}
		}
	}
	return ties
}()

// triangles are those of the cell whose top left node is first.
func triangles(first int) [2][3]int {
	last := first + nodes + 1
	return [2][3]int{{first, first + 1, first + nodes}, {last, last - 1, last - nodes}}
}

func (m *mesh) at(t *tie) r2.Vec {
	a, b, c := m[t.corners[0]], m[t.corners[1]], m[t.corners[2]]
	return r2.Vec{X: t.shares[0]*a.X + t.shares[1]*b.X + t.shares[2]*c.X, Y: t.shares[0]*a.Y + t.shares[1]*b.Y + t.shares[2]*c.Y}
}

// axes are how far a step across the patch, and one down it, go in the frame: on average, over its middle half.
func (m *mesh) axes() (across, down r2.Vec) {
	const low, high = nodes / 4, nodes - 1 - nodes/4
	const scale = 1.0 / ((high - low) * cell * (high - low + 1))
	for i := low; i <= high; i++ {
		across = r2.Add(across, r2.Sub(m[i*nodes+high], m[i*nodes+low]))
		down = r2.Add(down, r2.Sub(m[high*nodes+i], m[low*nodes+i]))
	}
	return r2.Scale(scale, across), r2.Scale(scale, down)
}

// warp moves a mask from one mesh to another. A sample is step pixels long.
func warp(m *mask.Mask, from, to *mesh, step float64) *mask.Mask {
	moved := mask.New(m.W, m.H)
	for first := range nodes * (nodes - 1) {
		if first%nodes == nodes-1 {
			continue
		}
		for _, corners := range triangles(first) {
			var source, target r2.Triangle
			for i, corner := range corners {
				source[i], target[i] = r2.Scale(step, from[corner]), r2.Scale(step, to[corner])
			}
			copyTriangle(moved, target, m, source)
		}
	}
	return moved
}

func copyTriangle(moved *mask.Mask, target r2.Triangle, m *mask.Mask, source r2.Triangle) {
	const seam = 1e-9
	a, b, c := target[0], target[1], target[2]
	u, v := r2.Sub(b, a), r2.Sub(c, a)
	area := r2.Cross(u, v)
	if math.Abs(area) < seam {
		return
	}
	sourceU, sourceV := r2.Sub(source[1], source[0]), r2.Sub(source[2], source[0])
	for y := max(int(min(a.Y, b.Y, c.Y)), 0); y <= min(int(max(a.Y, b.Y, c.Y)), m.H-1); y++ {
		for x := max(int(min(a.X, b.X, c.X)), 0); x <= min(int(max(a.X, b.X, c.X)), m.W-1); x++ {
			offset := r2.Vec{X: float64(x) + 0.5 - a.X, Y: float64(y) + 0.5 - a.Y}
			s, t := r2.Cross(offset, v)/area, r2.Cross(u, offset)/area
			if s < -seam || t < -seam || s+t > 1+seam {
				continue
			}
			if p := mask.Pixel(r2.Add(source[0], r2.Add(r2.Scale(s, sourceU), r2.Scale(t, sourceV)))); m.At(p.X, p.Y) {
				moved.Set(x, y, true)
			}
		}
	}
}
