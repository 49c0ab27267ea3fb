package volume

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lucasb-eyer/go-colorful"
	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/viewer/scan/internal/source"
)

// vector takes the first three numbers, with 0 for those missing.
func vector(numbers []float64) r3.Vec {
	numbers = append(slices.Clone(numbers), 0, 0, 0)
	return r3.Vec{X: numbers[0], Y: numbers[1], Z: numbers[2]}
}

// otherHand changes between right-front-head, which NIfTI uses, and left-back-head.
func otherHand(v r3.Vec) r3.Vec { return r3.Vec{X: -v.X, Y: -v.Y, Z: v.Z} }

// place sets the grid from the directions of the first axes. One that is missing or unusable keeps its plain one.
func (v *volume) place(directions []r3.Vec, spacing []float64, origin r3.Vec) {
	v.grid = source.PlainGrid(v.size, 1)
	for axis, direction := range directions[:min(len(directions), len(v.grid.Steps))] {
		if source.IsScale(r3.Norm(direction)) {
			v.grid.Steps[axis] = direction
		}
	}
	if length := r3.Norm(origin); !math.IsNaN(length) && !math.IsInf(length, 0) {
		v.grid.Origin = origin
	}
	v.grid = v.grid.WithSpacing(spacing...)
}

// placeNIfTI chooses between a header's two transforms as ITK does, and so ITK-SNAP and 3D Slicer.
// codes and numbers read the fields from qform_code and from quatern_b onwards.
func (v *volume) placeNIfTI(codes, numbers, pixdim func(i int) float64, units int) {
	const scannerCode, firstRow = 1, 6
	mm, header := niftiMillimetres[units&0x07], &source.NIfTIPlace{Codes: [2]int16{int16(codes(0)), int16(codes(1))}, Units: uint8(units)}
	for i := range header.Transforms {
		header.Transforms[i] = float32(numbers(i))
	}
	for i := range header.PixDim {
		header.PixDim[i] = float32(pixdim(i))
	}
	read := func(spacing []float64, columns ...r3.Vec) *source.Grid {
		for i := range columns {
			columns[i] = r3.Scale(cmp.Or(mm, 1), otherHand(columns[i]))
		}
		v.place(columns[:3], spacing, columns[3])
		header.Readings = append(header.Readings, new(*v.grid))
		return v.grid
	}
	spacing := []float64{v.mmX, v.mmY, math.Abs(pixdim(3)) * mm}
	v.place(nil, spacing, r3.Vec{})
	chosen := v.grid
	if codes(0) > 0 {
		b, c, d := numbers(0), numbers(1), numbers(2)
		turn := r3.Rotation{Real: math.Sqrt(max(1-b*b-c*c-d*d, 0)), Imag: b, Jmag: c, Kmag: d}
		chosen = read(spacing, turn.Rotate(r3.Vec{X: 1}), turn.Rotate(r3.Vec{Y: 1}), turn.Rotate(r3.Vec{Z: math.Copysign(1, pixdim(0))}),
			r3.Vec{X: numbers(3), Y: numbers(4), Z: numbers(5)})
	}
	if codes(1) > 0 {
		column := func(i int) r3.Vec {
			return r3.Vec{X: numbers(firstRow + i), Y: numbers(firstRow + 4 + i), Z: numbers(firstRow + 8 + i)}
		}
		exact, scaled := read(nil, column(0), column(1), column(2), column(3)), read(spacing, column(0), column(1), column(2), column(3))
		if codes(0) <= 0 || codes(1) == scannerCode && !exact.IsSheared() {
			if chosen = scaled; pixdim(1) == 1 && pixdim(2) == 1 { // the writer set the sform alone
				chosen, v.mmX, v.mmY = exact, millimetres(exact.Steps[0]), millimetres(exact.Steps[1])
			}
		}
	}
	v.grid = chosen
	v.grid.NIfTI = header
}

// millimetres is a step's length, without the error of the single precision that it was stored in.
func millimetres(step r3.Vec) float64 { return math.Round(r3.Norm(step)*1e6) / 1e6 }

// placeNRRD takes the direction and the step, in the file's units, of each axis that is not one of channels.
func (v *volume) placeNRRD(h *textHeader, directions []string, steps []float64, units []string) {
	space := strings.ToLower(h.text("space"))
	read := func(text string) r3.Vec {
		if !strings.HasPrefix(text, "(") {
			return r3.Vec{}
		}
		found := vector(h.parse("space origin", strings.Split(strings.Trim(text, "()"), ",")))
		if strings.HasPrefix(space, "right-anterior") || strings.HasPrefix(space, "ras") {
			found = otherHand(found)
		} else if strings.HasPrefix(space, "left-anterior") || strings.HasPrefix(space, "las") {
			found.Y = -found.Y
		}
		return found
	}
	var axes []r3.Vec
	var spacing []float64
	for axis := range v.axes {
		axes, spacing = append(axes, read(directions[axis])), append(spacing, math.Abs(steps[axis])*nrrdMillimetres[units[axis]])
	}
	v.place(axes, spacing, r3.Scale(nrrdMillimetres[units[0]], read(h.text("space origin"))))
}

func (v *volume) placeMetaImage(h *textHeader, spacing []float64) {
	var axes []r3.Vec
	matrix := slices.Concat(h.numbers("TransformMatrix"), h.numbers("Rotation"), h.numbers("Orientation"))
	for direction := range slices.Chunk(matrix, max(len(v.axes), 1)) {
		axes = append(axes, vector(direction))
	}
	v.place(axes, spacing, vector(slices.Concat(h.numbers("Offset"), h.numbers("Position"), h.numbers("Origin"))))
}

// readSegments reads the labels that 3D Slicer lists in a .seg.nrrd. Those that overlap lie in layers, stored as
// channels. Before version 4.11 each had its own layer, with the value 1.
func (v *volume) readSegments(h *textHeader) {
	for i := 0; ; i++ {
		field := func(name string) string { return fmt.Sprintf("Segment%d_%s", i, name) }
		if h.text(field("LabelValue")) == "" && h.text(field("ID")) == "" {
			return
		}
		layer := 0
		if h.text(field("LabelValue")) == "" {
			layer = i
		}
		if layer = h.integer(field("Layer"), layer); layer < 0 || layer >= v.channels {
			h.fail(field("Layer"), "names a layer that the file lacks")
		}
		rgb := vector(h.numbers(field("Color")))
		color := colorful.Color{R: rgb.X, G: rgb.Y, B: rgb.Z}.Clamped().Hex()
		v.labelled, v.isColor, v.layerOf = true, false, append(v.layerOf, layer)
		v.labels = append(v.labels, source.Label{ID: h.integer(field("LabelValue"), 1), Name: h.text(field("Name")), Color: color})
	}
}
