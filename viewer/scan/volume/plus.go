package volume

import (
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"

	"sonolens/viewer/scan/internal/source"
)

// readTrackedSequence reads what the PLUS toolkit adds to a header: the frames' times, and which way up they are stored.
// PLUS shows them with the probe's marked side on the right and the far field below, which it calls MF.
func (v *volume) readTrackedSequence(h *textHeader) {
	if stored := strings.ToUpper(h.text("UltrasoundImageOrientation")); len(stored) >= 2 && slices.Contains([]string{"MF", "MN", "UF", "UN"}, stored[:2]) {
		v.reversed = [2]bool{stored[0] == 'U', stored[1] == 'N'}
	}
	if len(v.axes) < 2 {
		return
	}
	for axis, reversed := range v.reversed {
		if step := v.grid.Steps[axis]; reversed {
			v.grid.Origin, v.grid.Steps[axis] = r3.Add(v.grid.Origin, r3.Scale(float64(v.axes[axis]-1), step)), r3.Scale(-1, step)
		}
	}
	if len(v.axes) != 3 {
		return
	}
	v.isCine = v.isCine || len(h.timestamps) > 0 || strings.HasSuffix(strings.ToLower(h.text("Kinds")), "list")
	if count := len(h.timestamps); count > 1 {
		first, _ := strconv.ParseFloat(h.timestamps[0], 64) // what is no time gives no rate
		last, _ := strconv.ParseFloat(h.timestamps[count-1], 64)
		v.rate = source.Rate((last - first) / float64(count-1))
	}
}

// turnUpright reverses a stored slice's rows or columns in place.
func (v *volume) turnUpright(stored []byte) {
	voxel := v.channels * v.voxel.bytes
	row := v.size.X * voxel
	for y := 0; y < v.size.Y && v.reversed[0]; y++ {
		reverseItems(stored[y*row:][:row], voxel)
	}
	if v.reversed[1] {
		reverseItems(stored, row)
	}
}

func reverseItems(items []byte, length int) {
	for a, b := 0, len(items)-length; a < b; a, b = a+length, b-length {
		for i := range length {
			items[a+i], items[b+i] = items[b+i], items[a+i]
		}
	}
}
