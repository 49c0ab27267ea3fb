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
	const uint8Type, maxAxes = 2, 7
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
	place := grid.NIfTI
	if place == nil {
		place = niftiPlace(grid)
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
	put(version.pixdim, place.PixDim)
	put(version.offset, float32(len(head)))
	put(version.slope, float32(1))
	put(version.units, place.Units)
	put(version.codes, place.Codes)
	put(version.quaternion, place.Transforms)
	copy(head[version.magicAt:], version.magic)
	return writePacked(w, head, volume)
}

// niftiPlace sets both transforms. A qform cannot be sheared, so it is the nearest that is not, without which ITK refuses the file.
func niftiPlace(grid *source.Grid) *source.NIfTIPlace {
	const scannerCode, inMillimetres, inSeconds, firstRow = 1, 2, 8, 6
	place := &source.NIfTIPlace{Codes: [2]int16{scannerCode, scannerCode}, PixDim: [8]float32{1, 1, 1, 1, 1, 1, 1, 1}, Units: inMillimetres}
	for i, column := range append(grid.Steps[:], grid.Origin) {
		column = otherHand(column)
		place.Transforms[firstRow+i], place.Transforms[firstRow+4+i], place.Transforms[firstRow+8+i] = float32(column.X), float32(column.Y), float32(column.Z)
	}
	for axis, step := range grid.Steps {
		place.PixDim[1+axis] = float32(r3.Norm(step))
	}
	if grid.Seconds > 0 {
		place.PixDim[4], place.Units = float32(grid.Seconds), inMillimetres|inSeconds
	}
	x, origin := r3.Unit(otherHand(grid.Steps[0])), otherHand(grid.Origin)
	z := r3.Unit(r3.Cross(x, otherHand(grid.Steps[1])))
	if r3.Dot(z, otherHand(grid.Steps[2])) < 0 {
		place.PixDim[0] = -1
	}
	q := quaternion(x, r3.Cross(z, x), z)
	for i, number := range []float64{q[1], q[2], q[3], origin.X, origin.Y, origin.Z} {
		place.Transforms[i] = float32(number)
	}
	return place
}

// quaternion is that of the rotation which takes the axes to x, y and z, with a real part that is not negative.
func quaternion(x, y, z r3.Vec) [4]float64 {
	// Row i is the quaternion times four times its own part i, so the one with the largest part is the most exact.
	rows := [4][4]float64{
		{1 + x.X + y.Y + z.Z, y.Z - z.Y, z.X - x.Z, x.Y - y.X},
		{y.Z - z.Y, 1 + x.X - y.Y - z.Z, x.Y + y.X, z.X + x.Z},
		{z.X - x.Z, x.Y + y.X, 1 - x.X + y.Y - z.Z, y.Z + z.Y},
		{x.Y - y.X, z.X + x.Z, y.Z + z.Y, 1 - x.X - y.Y + z.Z},
	}
	best := 0
	for i := range rows {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	q, length := rows[best], math.Copysign(2*math.Sqrt(rows[best][best]), rows[best][0])
	for i := range q {
		q[i] /= length
	}
	return q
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
