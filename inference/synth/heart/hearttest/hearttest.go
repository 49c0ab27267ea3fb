// Package hearttest makes a heart of boxes, whose volumes are known, in the formats that users bring.
package hearttest

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/inference/synth/heart"
)

// BlockMM is the side of a block.
const BlockMM = 4

// PoolBlocks is the size of each pool.
var PoolBlocks = map[heart.Part]int{heart.LV: 400, heart.RV: 400, heart.LA: 100, heart.RA: 100, heart.Aorta: 75, heart.PA: 75}

// Blocks returns two ventricles side by side, each over an atrium and an artery that is open at its far end.
func Blocks() heart.Voxels {
	v := heart.Voxels{Size: [3]int{14, 12, 15}, Steps: [3]r3.Vec{{X: BlockMM}, {Y: BlockMM}, {Z: BlockMM}}}
	for z := range v.Size[2] {
		for y := range v.Size[1] {
			for x := range v.Size[0] {
				part := leftSide(x%7, y, z)
				if part != heart.Outside {
					part += heart.Part(x / 7) // each right part follows its left one
				}
				v.Tags = append(v.Tags, uint8(part))
			}
		}
	}
	return v
}

func leftSide(x, y, z int) heart.Part {
	rim := x == 0 || x == 6 || y == 0 || y == 11
	switch divider := y == 6 || y == 7; {
	case z > 5 && (rim || z == 14), z == 5 && (rim || divider):
		return heart.LVWall
	case z == 5 && y < 6:
		return heart.MitralValve
	case z == 5:
		return heart.AorticValve
	case z < 5 && y <= 6 && (rim || divider || z == 0):
		return heart.LAWall
	case z < 5 && (rim || divider):
		return heart.AortaWall
	}
	return heart.Outside
}

// Format is a way to write a legacy VTK file.
type Format struct {
	Tetrahedra, Binary bool
	Version5           bool // offsets and connectivity, with the tags in a field
	Untagged           bool
}

// VTK writes each block as six tetrahedra or six squares.
func VTK(v heart.Voxels, format Format) []byte {
	row, layer := v.Size[0]+1, (v.Size[0]+1)*(v.Size[1]+1)
	var points []float32
	for i := range layer * (v.Size[2] + 1) {
		p := v.Origin
		for axis, n := range [3]int{i % row, i % layer / row, i / layer} {
			p = r3.Add(p, r3.Scale(float64(n)-0.5, v.Steps[axis]))
		}
		points = append(points, float32(p.X), float32(p.Y), float32(p.Z))
	}
	shapes, kind := [][4]int{{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}}, int32(9)
	if format.Tetrahedra {
		shapes, kind = [][4]int{{0, 1, 3, 7}, {0, 1, 5, 7}, {0, 2, 3, 7}, {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 4, 6, 7}}, 10
	}
	var counted, kinds, tags []int32
	offsets, corners := []int64{0}, []int64{}
	for i, tag := range v.Tags {
		first := i%v.Size[0] + i/v.Size[0]%v.Size[1]*row + i/v.Size[0]/v.Size[1]*layer
		for _, shape := range shapes {
			if tag == 0 {
				break
			}
			counted = append(counted, 4)
			for _, c := range shape {
				point := first + c&1 + c>>1&1*row + c>>2*layer
				counted, corners = append(counted, int32(point)), append(corners, int64(point))
			}
			offsets, kinds, tags = append(offsets, int64(len(corners))), append(kinds, kind), append(tags, int32(tag))
		}
	}

	var file bytes.Buffer
	section := func(numbers any, header string, args ...any) {
		fmt.Fprintf(&file, header+"\n", args...)
		if format.Binary {
			_ = binary.Write(&file, binary.BigEndian, numbers) // a buffer takes any slice of numbers
		} else {
			file.Write(bytes.Trim(fmt.Append(nil, numbers), "[]"))
		}
		file.WriteByte('\n')
	}
	encoding := map[bool]string{false: "ASCII", true: "BINARY"}[format.Binary]
	section(points, "# vtk DataFile Version 3.0\nblocks\n%s\nDATASET UNSTRUCTURED_GRID\nPOINTS %d float", encoding, len(points)/3)
	tagHeader := "CELL_DATA %d\nSCALARS ID int 1\nLOOKUP_TABLE default"
	if format.Version5 {
		section(offsets, "METADATA\nINFORMATION 0\n\nCELLS %d %d\nOFFSETS vtktypeint64", len(offsets), len(corners))
		section(corners, "CONNECTIVITY vtktypeint64")
		tagHeader = "CELL_DATA %d\nFIELD FieldData 1\nelemTag 1 %[1]d int"
	} else {
		section(counted, "CELLS %d %d", len(kinds), len(counted))
	}
	section(kinds, "CELL_TYPES %d", len(kinds))
	if !format.Untagged {
		section(tags, tagHeader, len(tags))
	}
	return file.Bytes()
}
