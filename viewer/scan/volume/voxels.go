package volume

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

type voxelKind string

const (
	unsigned voxelKind = "uint"
	signed   voxelKind = "int"
	floating voxelKind = "float"
)

type voxelType struct {
	kind  voxelKind
	bytes int
}

var byteVoxel = voxelType{unsigned, 1}

func (t voxelType) String() string { return fmt.Sprintf("%s%d", t.kind, 8*t.bytes) }

func (t voxelType) read(b []byte, order binary.ByteOrder) float64 {
	var bits uint64
	switch t.bytes {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(order.Uint16(b))
	case 4:
		bits = uint64(order.Uint32(b))
	default:
		bits = order.Uint64(b)
	}
	switch unused := 64 - 8*t.bytes; {
	case t.kind == unsigned:
		return float64(bits)
	case t.kind == signed:
		return float64(int64(bits<<unused) >> unused)
	case t.bytes == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (v *volume) readSlice(i int) ([]byte, error) {
	stored := make([]byte, v.sliceLength())
	defer v.turnUpright(stored)
	if !v.planar {
		return stored, source.ReadFull(v.data, stored, v.start+int64(i)*v.sliceLength())
	}
	plane := make([]byte, len(stored)/v.channels)
	for channel := range v.channels {
		if err := source.ReadFull(v.data, plane, v.start+int64(channel*v.stored+i)*int64(len(plane))); err != nil {
			return nil, err
		}
		for n, level := range plane {
			stored[n*v.channels+channel] = level
		}
	}
	return stored, nil
}

// lastAxisIsColor takes the slowest axis for red, green, blue and perhaps alpha, if it could be.
func (v *volume) lastAxisIsColor() {
	if last := len(v.axes) - 1; v.voxel == byteVoxel && v.channels == 1 && (v.axes[last] == 3 || v.axes[last] == 4) {
		v.channels, v.axes, v.isColor, v.planar = v.axes[last], v.axes[:last], true, true
	}
}

// value reads the nth number of a slice. One that is not finite counts as 0.
func (v *volume) value(stored []byte, n int) float64 {
	value := v.voxel.read(stored[n*v.voxel.bytes:], v.order)*v.slope + v.inter
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0
	}
	return value
}

func (v *volume) colorFrame(i int) (*frame.Frame, error) {
	stored, err := v.readSlice(i)
	if err != nil {
		return nil, err
	}
	if v.channels == 3 {
		return frame.New(source.InterleavedRGB(v.size, stored)), nil
	}
	return frame.New(&image.NRGBA{Pix: stored, Stride: 4 * v.size.X, Rect: image.Rectangle{Max: v.size}}), nil
}

// levels says how the values of a whole volume become pixels: (value - zero) × scale.
type levels struct {
	zero, scale          float64
	deep                 bool
	black, white, offset int
}

var eightBits = levels{scale: 1, white: math.MaxUint8}

func (v *volume) isPlainBytes() bool { return v.voxel == byteVoxel && v.slope == 1 && v.inter == 0 }

// findLevels reads the whole volume. Whole numbers that fit 16 bits are kept, whatever type holds them.
func (v *volume) findLevels() (levels, error) {
	if v.isPlainBytes() {
		return eightBits, nil
	}
	var depth source.Depth
	low, high, whole := math.Inf(1), math.Inf(-1), true
	for i := range v.stored {
		stored, err := v.readSlice(i)
		if err != nil {
			return levels{}, err
		}
		for n := range len(stored) / v.voxel.bytes {
			value := v.value(stored, n)
			low, high, whole = min(low, value), max(high, value), whole && value == math.Trunc(value)
			depth.Add(int(value))
		}
	}
	zero := min(low, 0)
	switch {
	case whole && low >= 0 && high <= math.MaxUint8:
		return eightBits, nil
	case whole && high-zero <= math.MaxUint16 && -zero <= math.MaxUint16:
		black, white := depth.Range()
		return levels{zero: zero, scale: 1, deep: true, black: black - int(zero), white: white - int(zero), offset: -int(zero)}, nil
	case low >= 0 && high <= 1:
		high = 1
	case low >= 0 && high > math.MaxUint8/4 && high <= math.MaxUint8: // a resampled 8-bit scan
		high = math.MaxUint8
	}
	return levels{zero: zero, scale: math.MaxUint16 / (max(high, 0) - zero), deep: true, white: math.MaxUint16}, nil
}

func (v *volume) grayFrame(i int, findLevels func() (levels, error)) (*frame.Frame, error) {
	l, err := findLevels()
	if err != nil {
		return nil, err
	}
	stored, err := v.readSlice(i % v.stored)
	if err != nil {
		return nil, err
	}
	bounds, channel := image.Rectangle{Max: v.size}, i/v.stored
	f := &frame.Frame{Black: l.black, White: l.white, Offset: l.offset}
	switch {
	case v.isPlainBytes() && v.channels == 1:
		f.Image = &image.Gray{Pix: stored, Stride: v.size.X, Rect: bounds}
	case l.deep:
		img := image.NewGray16(bounds)
		for n := range v.size.X * v.size.Y {
			binary.BigEndian.PutUint16(img.Pix[2*n:], uint16((v.value(stored, n*v.channels+channel)-l.zero)*l.scale+0.5))
		}
		f.Image = img
	default:
		img := image.NewGray(bounds)
		for n := range img.Pix {
			img.Pix[n] = byte(v.value(stored, n*v.channels+channel))
		}
		f.Image = img
	}
	return f, nil
}
