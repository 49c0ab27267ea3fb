package heart

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

// Mesh is a heart, or some of one, as a closed surface for each tag.
type Mesh struct {
	Points   []r3.Vec
	surfaces [lastTag + 1][]triangle
}

type triangle [3]int32

// ErrUntagged is the error for a mesh that does not say which part each cell belongs to.
var ErrUntagged = errors.New("it has no cell array named ID or elemTag")

// ParseVTK reads a legacy VTK file of surfaces or tetrahedra. Without a tag array,
// all its cells get fileTag, unless that is 0. Cells with tags outside 1 to 24 are left out.
func ParseVTK(data []byte, fileTag int) (*Mesh, error) {
	file, err := parseVTK(data)
	if err != nil {
		return nil, err
	}
	if file.tags == nil && fileTag != 0 {
		file.tags = slices.Repeat([]int32{int32(fileTag)}, len(file.cells))
	}
	if err := file.check(); err != nil {
		return nil, err
	}
	mesh := &Mesh{Points: file.points}
	var solids [lastTag + 1][][]int32
	for i, cell := range file.cells {
		tag, kind := file.tags[i], file.kinds[i]
		switch {
		case tag < 1 || tag > lastTag || kind <= vtkPolyLine:
		case kind == vtkTetra && len(cell) == 4:
			solids[tag] = append(solids[tag], cell)
		case kind == vtkTriangle || kind == vtkPolygon || kind == vtkQuad || kind == vtkStrip:
			for j := 2; j < len(cell); j++ {
				first := cell[0]
				if kind == vtkStrip {
					first = cell[j-2]
				}
				mesh.surfaces[tag] = append(mesh.surfaces[tag], triangle{first, cell[j-1], cell[j]})
			}
		default:
			return nil, fmt.Errorf("cell %d, of VTK type %d with %d corners, is neither a polygon nor a tetrahedron", i, kind, len(cell))
		}
	}
	for tag, tetrahedra := range solids {
		if tetrahedra != nil {
			mesh.surfaces[tag] = boundary(tetrahedra, len(mesh.Points))
		}
	}
	return mesh, nil
}

func (f *vtkFile) check() error {
	switch {
	case len(f.cells) == 0:
		return errors.New("it has no cells")
	case f.tags == nil:
		return ErrUntagged
	case len(f.kinds) != len(f.cells) || len(f.tags) != len(f.cells):
		return fmt.Errorf("it has %d cells, but %d cell types and %d tags", len(f.cells), len(f.kinds), len(f.tags))
	}
	if at := slices.IndexFunc(f.points, func(p r3.Vec) bool { return !(r3.Norm2(p) < math.Inf(1)) }); at >= 0 {
		return fmt.Errorf("point %d is not finite", at)
	}
	for i, cell := range f.cells {
		for _, corner := range cell {
			if corner < 0 || int(corner) >= len(f.points) {
				return fmt.Errorf("cell %d uses point %d, but there are %d", i, corner, len(f.points))
			}
		}
	}
	return nil
}

// boundary returns the faces that only one of the tetrahedra has.
func boundary(tetrahedra [][]int32, points int) []triangle {
	open := make([][][2]int32, points) // by their lowest corner
	for _, cell := range tetrahedra {
		c := [4]int32(cell)
		slices.Sort(c[:])
		for _, face := range [4]triangle{{c[0], c[1], c[2]}, {c[0], c[1], c[3]}, {c[0], c[2], c[3]}, {c[1], c[2], c[3]}} {
			faces, rest := open[face[0]], [2]int32(face[1:])
			if at := slices.Index(faces, rest); at >= 0 {
				open[face[0]] = slices.Delete(faces, at, at+1)
			} else {
				open[face[0]] = append(faces, rest)
			}
		}
	}
	var surface []triangle
	for first, faces := range open {
		for _, rest := range faces {
			surface = append(surface, triangle{int32(first), rest[0], rest[1]})
		}
	}
	return surface
}

// Add takes in the surfaces of another mesh.
func (m *Mesh) Add(other *Mesh) {
	first := int32(len(m.Points))
	m.Points = append(m.Points, other.Points...)
	for tag, surface := range other.surfaces {
		for _, t := range surface {
			m.surfaces[tag] = append(m.surfaces[tag], triangle{first + t[0], first + t[1], first + t[2]})
		}
	}
}

// Tags lists the tags that have a surface.
func (m *Mesh) Tags() (tags []int) {
	for tag, surface := range m.surfaces {
		if surface != nil {
			tags = append(tags, tag)
		}
	}
	return tags
}

// Corresponds reports whether two meshes differ only in where their points lie.
func (m *Mesh) Corresponds(other *Mesh) bool {
	return len(m.Points) == len(other.Points) && slices.EqualFunc(m.surfaces[:], other.surfaces[:], slices.Equal)
}

const (
	voxelMM = 0.5
	// A heart's longest side, which tells a mesh in other units.
	smallestMM, largestMM = 30, 300
)

// Heart fills the mesh's surfaces and finds the pools between them.
func (m *Mesh) Heart(name string) (*Heart, error) {
	var tags tagSet
	var box bounds
	for _, tag := range m.Tags() {
		tags[tag] = true
		for _, t := range m.surfaces[tag] {
			box.add(m.Points[t[0]], m.Points[t[1]], m.Points[t[2]])
		}
	}
	if err := tags.requireWallsAndValves(); err != nil {
		return nil, err
	}
	if size := box.size(); box.longest() < smallestMM || box.longest() > largestMM {
		return nil, fmt.Errorf("it measures %.4g × %.4g × %.4g, but a heart must be in millimetres and %d to %d long", size.X, size.Y, size.Z, smallestMM, largestMM)
	}
	// The odd margin keeps the rows of voxels off vertices at round coordinates.
	v := newCubicVolume(box.grown(math.Sqrt2), voxelMM)
	inVoxels := make([]r3.Vec, len(m.Points))
	for i, p := range m.Points {
		inVoxels[i] = v.toVoxel(p)
	}
	crossings := make([][]float32, v.size[1]*v.size[2])
	for _, tag := range m.Tags() {
		for _, t := range m.surfaces[tag] {
			v.cross(crossings, inVoxels[t[0]], inVoxels[t[1]], inVoxels[t[2]])
		}
		if !v.fillBetween(crossings, partOfTag(tag)) {
			return nil, fmt.Errorf("the surface of tag %d (%s) has a hole", tag, partOfTag(tag))
		}
	}
	return v.heart(name, &tags)
}

// cross notes where each row of voxels passes through a triangle.
func (v *volume) cross(crossings [][]float32, a, b, c r3.Vec) {
	for z := math.Ceil(min(a.Z, b.Z, c.Z)); z <= max(a.Z, b.Z, c.Z); z++ {
		for y := math.Ceil(min(a.Y, b.Y, c.Y)); y <= max(a.Y, b.Y, c.Y); y++ {
			wa, leftA := sideOf(b, c, y, z)
			wb, leftB := sideOf(c, a, y, z)
			wc, leftC := sideOf(a, b, y, z)
			if sum := wa + wb + wc; leftA == leftB && leftB == leftC && sum != 0 {
				row := int(z)*v.size[1] + int(y)
				crossings[row] = append(crossings[row], float32((wa*a.X+wb*b.X+wc*c.X)/sum))
			}
		}
	}
}

// sideOf gives exactly opposite answers for an edge and its reverse, even for a
// row that meets it, so that just one of two neighbouring triangles is crossed.
func sideOf(from, to r3.Vec, y, z float64) (area float64, left bool) {
	area = float64((from.Y-y)*(to.Z-z)) - float64((from.Z-z)*(to.Y-y)) // the conversions forbid fused rounding
	if area == 0 {
		return 0, from.Z > to.Z || from.Z == to.Z && from.Y < to.Y
	}
	return area, area > 0
}

// fillBetween fills by the even-odd rule and empties crossings. It is false if the surface is open.
func (v *volume) fillBetween(crossings [][]float32, part Part) bool {
	for row, xs := range crossings {
		if len(xs)%2 == 1 {
			return false
		}
		slices.Sort(xs)
		voxels := v.parts[row*v.size[0]:]
		for i := 0; i < len(xs); i += 2 {
			for x := int(xs[i]) + 1; x <= int(xs[i+1]); x++ {
				voxels[x] = part
			}
		}
		crossings[row] = xs[:0]
	}
	return true
}
