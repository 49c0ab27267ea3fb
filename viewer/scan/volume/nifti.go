package volume

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"sonolens/viewer/scan/internal/source"
)

const gzipMagic = "\x1f\x8b"

// niftiVersion has the places and types of the fields in nifti1.h or nifti2.h.
type niftiVersion struct {
	length                                        int
	magic                                         string
	magicAt, dim, datatype, pixdim, offset, slope int
	units, intent, codes, quaternion              int
	dimType, realType, offsetType, unitsType      voxelType
	codeType                                      voxelType
}

var niftiVersions = []niftiVersion{
	{
		length: 348, magic: "n+1\x00", magicAt: 344, dim: 40, datatype: 70, pixdim: 76, offset: 108, slope: 112, units: 123,
		intent: 68, codes: 252, quaternion: 256, codeType: voxelType{signed, 2},
		dimType: voxelType{signed, 2}, realType: voxelType{floating, 4}, offsetType: voxelType{floating, 4}, unitsType: byteVoxel,
	},
	{
		length: 540, magic: "n+2\x00", magicAt: 4, dim: 16, datatype: 12, pixdim: 104, offset: 168, slope: 176, units: 500,
		intent: 504, codes: 344, quaternion: 352, codeType: voxelType{signed, 4},
		dimType: voxelType{signed, 8}, realType: voxelType{floating, 8}, offsetType: voxelType{signed, 8}, unitsType: voxelType{signed, 4},
	},
}

var (
	niftiTypes = map[int]voxelType{
		2: byteVoxel, 4: {signed, 2}, 8: {signed, 4}, 16: {floating, 4}, 64: {floating, 8},
		256: {signed, 1}, 512: {unsigned, 2}, 768: {unsigned, 4}, 1024: {signed, 8}, 1280: {unsigned, 8},
	}
	niftiColorChannels = map[int]int{128: 3, 2304: 4}
	// By the codes in xyzt_units. Lengths without a unit are millimetres by custom.
	niftiMillimetres = map[int]float64{0: 1, 1: 1000, 2: 1, 3: 0.001}
	niftiSeconds     = map[int]float64{8: 1, 16: 1e-3, 24: 1e-6}
)

// MatchesNIfTI reports whether a file that starts with head is NIfTI, plain or in gzip.
func MatchesNIfTI(head []byte) bool {
	if unpacked, err := gzip.NewReader(bytes.NewReader(head)); err == nil {
		head, _ = io.ReadAll(io.LimitReader(unpacked, 1<<10)) // head ends before the stream does
	}
	return findNIfTIVersion(head) != nil
}

func findNIfTIVersion(head []byte) *niftiVersion {
	for i, version := range niftiVersions {
		if len(head) > version.magicAt && bytes.HasPrefix(head[version.magicAt:], []byte(version.magic)) {
			return &niftiVersions[i]
		}
	}
	return nil
}

// OpenNIfTI reads the header of a .nii or .nii.gz file.
func OpenNIfTI(file *os.File, length int64) (*source.Source, error) {
	return open("NIfTI", func(v *volume) error {
		v.data = source.Section(file, 0, length)
		head := make([]byte, niftiVersions[1].length)
		if source.ReadFull(file, head[:2], 0) == nil && string(head[:2]) == gzipMagic {
			if err := v.gunzip(io.NewSectionReader(file, 0, length)); err != nil {
				return err
			}
		}
		n, err := v.data.ReadAt(head, 0)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		version := findNIfTIVersion(head[:n])
		if version == nil || n < version.length {
			return errors.New("the file is cut short: it ends inside its header")
		}
		return v.readNIfTI(head, version)
	})
}

func (v *volume) readNIfTI(head []byte, version *niftiVersion) error {
	if int(binary.BigEndian.Uint32(head)) == version.length {
		v.order = binary.BigEndian
	}
	field := func(at int, t voxelType, i int) float64 { return t.read(head[at+i*t.bytes:], v.order) }
	axes, offset := int(field(version.dim, version.dimType, 0)), field(version.offset, version.offsetType, 0)
	if axes < 1 || axes > 7 || math.IsNaN(offset) || offset > math.MaxInt32 {
		return errors.New("the NIfTI header is damaged")
	}
	for i := range axes {
		v.axes = append(v.axes, int(field(version.dim, version.dimType, 1+i)))
	}
	const extensionFlags = 4
	v.start = int64(max(offset, float64(version.length+extensionFlags)))

	datatype := int(field(version.datatype, voxelType{signed, 2}, 0))
	if channels, ok := niftiColorChannels[datatype]; ok {
		v.voxel, v.channels, v.isColor = byteVoxel, channels, true
	} else if v.voxel, ok = niftiTypes[datatype]; !ok {
		return fmt.Errorf("NIfTI data type %d is not supported", datatype)
	}
	if slope := field(version.slope, version.realType, 0); slope != 0 && !math.IsNaN(slope) {
		v.slope = slope
		if inter := field(version.slope, version.realType, 1); !math.IsNaN(inter) {
			v.inter = inter
		}
	}

	const vectorAxis = 5 // where ITK puts the colours of a vector image
	if axes == vectorAxis {
		if v.lastAxisIsColor(); v.isColor && v.axes[3] == 1 {
			v.axes = v.axes[:3]
		}
	}

	units := int(field(version.units, version.unitsType, 0))
	step := func(axis int) float64 { return math.Abs(field(version.pixdim, version.realType, axis)) }
	v.mmX, v.mmY = step(1)*niftiMillimetres[units&0x07], step(2)*niftiMillimetres[units&0x07]
	array := func(at int, t voxelType) func(i int) float64 {
		return func(i int) float64 { return field(at, t, i) }
	}
	v.placeNIfTI(array(version.codes, version.codeType), array(version.quaternion, version.realType),
		array(version.pixdim, version.realType), units)
	v.labelled = field(version.intent, version.codeType, 0) == niftiLabelIntent
	if seconds := step(4) * niftiSeconds[units&0x38]; source.Rate(seconds) > 0 {
		v.grid.Seconds = seconds
	}
	if len(v.axes) >= 4 && v.axes[2] == 1 {
		v.rate = source.Rate(v.grid.Seconds)
	}
	return nil
}
