package volume

import (
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/lucasb-eyer/go-colorful"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/viewer/scan/internal/source"
)

const niftiLabelIntent = 1002

// WriteNIfTI writes a .nii.gz file.
func WriteNIfTI(w io.Writer, volume source.Volume) error {
	const uint8Type, scannerCode, millimetres, seconds, maxAxes = 2, 1, 2, 8, 7
	version, grid := niftiVersions[0], volume.Grid
	if len(grid.Axes) > maxAxes || slices.Max(grid.Axes) > math.MaxInt16 {
		return fmt.Errorf("NIfTI holds at most %d axes of %d voxels; use NRRD", maxAxes, math.MaxInt16)
	}
	head := make([]byte, version.length+4)
	put := func(at int, values any) { _, _ = binary.Encode(head[at:], binary.LittleEndian, values) } // they all fit
	dim := [8]int16{int16(len(grid.Axes)), 1, 1, 1, 1, 1, 1, 1}
	for axis, length := range grid.Axes {
		dim[1+axis] = int16(length)
	}
	pixdim := [8]float32{1, 1, 1, 1, 1, 1, 1, 1}
	var rows [3][4]float32
	for i, column := range append(grid.Steps[:], grid.Origin) {
		column = otherHand(column)
		rows[0][i], rows[1][i], rows[2][i] = float32(column.X), float32(column.Y), float32(column.Z)
	}
	for axis, step := range grid.Steps {
		pixdim[1+axis] = float32(r3.Norm(step))
	}
	if head[version.units] = millimetres; grid.Seconds > 0 {
		pixdim[4], head[version.units] = float32(grid.Seconds), millimetres|seconds
	}
	if volume.Labelled {
		put(version.intent, int16(niftiLabelIntent))
	}
	if volume.Synthetic != "" {
		const description, length = 148, 79
		copy(head[description:][:length], source.SyntheticPrefix+volume.Synthetic)
	}
	put(0, int32(version.length))
	put(version.dim, dim)
	put(version.datatype, []int16{uint8Type, 8})
	put(version.pixdim, pixdim)
	put(version.offset, float32(len(head)))
	put(version.slope, float32(1))
	put(version.codes, []int16{0, scannerCode})
	put(version.quaternion+6*version.realType.bytes, rows)
	copy(head[version.magicAt:], version.magic)
	return writePacked(w, head, volume)
}

// WriteNRRD writes a .nrrd file as ITK lays it out, with the labels as 3D Slicer lists them.
func WriteNRRD(w io.Writer, volume source.Volume) error {
	grid := volume.Grid
	axes := grid.Axes
	if len(axes) == 2 && (grid.Steps[0].Z != 0 || grid.Steps[1].Z != 0 || grid.Origin.Z != 0) {
		axes = []int{axes[0], axes[1], 1} // a tilted slice needs a third dimension
	}
	tuple := func(v r3.Vec, furtherAxis int) string {
		numbers := append([]float64{v.X, v.Y, v.Z}, make([]float64, len(axes))...)[:len(axes)]
		if furtherAxis > 0 {
			numbers[furtherAxis] = 1
		}
		return "(" + joined(numbers, ",") + ")"
	}
	directions := make([]string, len(axes))
	for axis := range axes {
		if axis < len(grid.Steps) {
			directions[axis] = tuple(grid.Steps[axis], 0)
		} else {
			directions[axis] = tuple(r3.Vec{}, axis)
		}
	}
	space := "space: left-posterior-superior"
	if len(axes) != 3 {
		space = fmt.Sprint("space dimension: ", len(axes))
	}
	lines := []string{
		"NRRD0004", "type: unsigned char", fmt.Sprint("dimension: ", len(axes)), space, "sizes: " + joined(axes, " "),
		"space directions: " + joined(directions, " "), "kinds:" + strings.Repeat(" domain", len(axes)),
		"encoding: gzip", "space origin: " + tuple(grid.Origin, 0),
	}
	for i, label := range volume.Labels {
		c, _ := colorful.Hex(label.Color) // black if it has none
		for _, field := range []string{
			fmt.Sprint("ID:=Segment_", label.ID), "Name:=" + nrrdEscapes.Replace(label.Name), fmt.Sprint("LabelValue:=", label.ID),
			"Layer:=0", fmt.Sprintf("Color:=%.6f %.6f %.6f", c.R, c.G, c.B),
		} {
			lines = append(lines, fmt.Sprintf("Segment%d_%s", i, field))
		}
	}
	if _, err := io.WriteString(w, strings.Join(lines, "\n")+"\n\n"); err != nil {
		return err
	}
	return writePacked(w, nil, volume)
}

var (
	nrrdEscapes   = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", " ")
	nrrdUnescapes = strings.NewReplacer(`\\`, `\`, `\n`, "\n")
)

func joined[T any](values []T, separator string) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = fmt.Sprint(value)
	}
	return strings.Join(words, separator)
}

func writePacked(w io.Writer, head []byte, volume source.Volume) error {
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	if _, err := packed.Write(head); err != nil {
		return err
	}
	count := 1
	for _, length := range volume.Grid.Axes[2:] {
		count *= length
	}
	for i := range count {
		slice, err := volume.Slice(i)
		if err == nil {
			_, err = packed.Write(slice.Pix[:volume.Grid.Axes[0]*volume.Grid.Axes[1]])
		}
		if err != nil {
			return err
		}
	}
	return packed.Close()
}
