package source

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// Label is what a file says of one of its values.
type Label struct {
	ID    int
	Name  string
	Color string // #rrggbb, or empty
}

// Grid is where a volume's voxels lie, in millimetres towards the patient's left, back and head.
type Grid struct {
	Axes    []int     // across, down, then slices and further axes
	Steps   [3]r3.Vec // from one voxel to the next along the first three axes
	Origin  r3.Vec    // the centre of the first voxel
	Seconds float64   // from one volume to the next, or 0

	NIfTI *NIfTIPlace // as the header has it, to be written again unchanged; nil for other formats
}

// NIfTIPlace is the fields of a NIfTI header that place its voxels. It has two transforms, and programs differ in which they take.
type NIfTIPlace struct {
	Codes      [2]int16    // of the qform and the sform
	Transforms [18]float32 // from quatern_b to the end of srow_z
	PixDim     [8]float32
	Units      uint8

	Readings []*Grid // each transform that is set, without Axes
}

// PlainGrid is the grid that ITK gives a picture or a cine that has no place in space.
func PlainGrid(size image.Point, frames int) *Grid {
	g := &Grid{Axes: []int{size.X, size.Y}, Steps: [3]r3.Vec{{X: 1}, {Y: 1}, {Z: 1}}}
	if frames > 1 {
		g.Axes = append(g.Axes, frames)
	}
	return g
}

// WithSpacing returns the grid with other distances between voxels; 0 leaves an axis as it is.
func (g *Grid) WithSpacing(mm ...float64) *Grid {
	spaced := *g
	for axis, length := range mm[:min(len(mm), len(g.Steps))] {
		if IsScale(length) {
			if spaced.Steps[axis] = r3.Scale(length, r3.Unit(g.Steps[axis])); math.Abs(length/r3.Norm(g.Steps[axis])-1) > 1e-6 {
				spaced.NIfTI = nil
			}
		}
	}
	return &spaced
}

// FirstVolume returns the grid without its axes past the third.
func (g *Grid) FirstVolume() *Grid {
	volume := *g
	volume.Axes = g.Axes[:min(len(g.Axes), len(g.Steps))]
	return &volume
}

// Readings lists the grid, then the others that its header can be taken to mean.
func (g *Grid) Readings() []*Grid {
	if g.NIfTI == nil {
		return []*Grid{g}
	}
	return append([]*Grid{g}, g.NIfTI.Readings...)
}

// InVoxels is how many steps along each axis make up a vector.
func (g *Grid) InVoxels(v r3.Vec) (steps [3]float64) {
	for axis := range steps {
		normal := r3.Cross(g.Steps[(axis+1)%3], g.Steps[(axis+2)%3])
		steps[axis] = r3.Dot(v, normal) / r3.Dot(g.Steps[axis], normal)
	}
	return steps
}

// IsSheared reports whether the axes are not at right angles.
func (g *Grid) IsSheared() bool {
	a, b, c := g.Steps[0], g.Steps[1], g.Steps[2]
	return !(math.Abs(r3.Cos(a, b))+math.Abs(r3.Cos(b, c))+math.Abs(r3.Cos(a, c)) < 1e-3)
}

// LiesOver reports whether a mask on g starts at other's first voxel and runs the same ways.
func (g *Grid) LiesOver(other *Grid) bool {
	for axis := range min(len(g.Axes), len(other.Axes), len(g.Steps)) {
		if g.Axes[axis] > 1 && r3.Cos(g.Steps[axis], other.Steps[axis]) < 0.9999 {
			return false
		}
	}
	return r3.Norm(r3.Sub(g.Origin, other.Origin)) <= r3.Norm(other.Steps[0])/2
}

// IsUnplaced reports whether the grid says nothing of its place, as in most files that scripts write.
func (g *Grid) IsUnplaced() bool {
	diagonal := [3]r3.Vec{{X: g.Steps[0].X}, {Y: g.Steps[1].Y}, {Z: g.Steps[2].Z}}
	return g.Origin == r3.Vec{} && slices.Equal(g.Steps[:], diagonal[:])
}

// Volume is 8-bit slices to be written.
type Volume struct {
	Grid *Grid
	// Slice is called once for each slice, in order.
	Slice     func(i int) (*image.Gray, error)
	Labelled  bool // the values are the numbers of labels
	Labels    []Label
	Synthetic string // what made the slices, for NIfTI's description; empty for a real scan
}
