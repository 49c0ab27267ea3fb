// Package volume reads NIfTI, NRRD and MetaImage files as a run of slices.
// Slices are shown as stored: the first axis across, the second down.
package volume

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sonolens/viewer/frame"
	"sonolens/viewer/scan/internal/source"
)

// volume is what the three formats have in common.
type volume struct {
	format   string
	axes     []int // across, down, then slices and further axes
	mmX, mmY float64
	rate     float64 // frames a second, if the frames are moments and not slices
	voxel    voxelType
	order    binary.ByteOrder
	channels int     // values stored together for each voxel
	isColor  bool    // the channels are red, green, blue and perhaps alpha; else each is a volume of its own
	planar   bool    // each colour is stored as a volume of its own
	isCine   bool    // the third axis is time, whether or not its rate is known
	reversed [2]bool // columns and rows are stored in the opposite order to that shown
	slope    float64
	inter    float64
	grid     *source.Grid
	labelled bool
	labels   []source.Label
	layerOf  []int

	data    source.Data
	start   int64
	closers []io.Closer

	size   image.Point
	stored int // slices in the file, each with all channels
}

// open completes the reading of a header, and releases what it opened if either step fails.
func open(format string, readHeader func(*volume) error) (*source.Source, error) {
	v := &volume{format: format, order: binary.LittleEndian, channels: 1, slope: 1}
	err := readHeader(v)
	var src *source.Source
	if err == nil {
		src, err = v.source()
	}
	if err != nil {
		return nil, errors.Join(err, v.close())
	}
	return src, nil
}

// atEnd is a start that puts the voxels at the end of the data.
const atEnd = -1

func (v *volume) source() (*source.Source, error) {
	if len(v.axes) < 2 {
		return nil, errors.New("the header gives fewer than two axes")
	}
	v.size, v.stored = image.Pt(v.axes[0], v.axes[1]), 1
	for _, length := range v.axes[2:] {
		v.stored = min(v.stored*min(max(length, 0), math.MaxInt32), math.MaxInt32)
	}
	src := &source.Source{
		Format: v.format, Encoding: v.voxel.String(), Size: v.size, Frames: v.stored, FrameRate: v.rate,
		Regions: source.WholeFrame(v.size, v.mmX, v.mmY), Close: v.close, Reversed: v.reversed,
	}
	if v.isColor {
		src.Encoding, src.Frame = "RGB", v.colorFrame
	} else {
		src.Frames *= min(max(v.channels, 0), math.MaxInt32)
		levels := sync.OnceValues(v.findLevels)
		src.Frame = func(i int) (*frame.Frame, error) { return v.grayFrame(i, levels) }
		src.Scale = func() float64 {
			found, _ := levels() // Frame has reported any error
			return found.scale
		}
	}
	src.Grid, src.Labelled, src.Labels = v.grid, v.labelled, v.labels
	if src.LayerOf = v.layerOf; v.labels != nil {
		src.Layers = v.channels
	}
	if src.Grid.Axes = slices.Clone(v.axes); src.Frames > v.stored && v.labels == nil {
		src.Grid.Axes = append(src.Grid.Axes, v.channels)
	}
	if len(v.axes) > 2 && v.axes[2] > 1 && v.rate == 0 && !v.isCine {
		src.Slices = v.axes[2]
	}
	if err := source.CheckSize(v.size, src.Frames); err != nil {
		return nil, err
	}
	if v.sliceLength() > 8*source.MaxPixels {
		return nil, fmt.Errorf("one slice with its %d channels is past the limit of %d MiB", v.channels, 8*source.MaxPixels>>20)
	}
	if v.start == atEnd {
		length, err := v.data.Available(math.MaxInt64)
		if err != nil {
			return nil, errors.New("compressed data cannot be counted from the end of its file")
		}
		v.start = max(length-v.sliceLength()*int64(v.stored), 0)
	}
	return src, source.CheckWhole(v.data, v.start, v.sliceLength(), v.stored)
}

func (v *volume) sliceLength() int64 {
	return int64(v.size.X) * int64(v.size.Y) * int64(v.channels) * int64(v.voxel.bytes)
}

// unpack makes a stream the volume's data.
func (v *volume) unpack(stream io.Reader, err error) error {
	if err != nil {
		return fmt.Errorf("the compressed data is damaged or cut short: %w", err)
	}
	unpacked := source.Unpack(stream)
	v.data, v.closers = unpacked, append(v.closers, unpacked)
	return nil
}

func (v *volume) gunzip(packed io.Reader) error { return v.unpack(gzip.NewReader(packed)) }

// openDataFile opens the file that a header names. A header cannot reach outside its own folder:
// of an absolute path, which rarely survives copying anyway, only the last part is used.
func (v *volume) openDataFile(header *os.File, name string) (*io.SectionReader, error) {
	if first, _, _ := strings.Cut(name, " "); first == "LIST" || strings.Contains(name, "%") && len(strings.Fields(name)) > 3 {
		return nil, errors.New("a volume spread over several data files is not supported")
	}
	if name = strings.ReplaceAll(name, `\`, "/"); !filepath.IsLocal(name) || strings.Contains(name, ":/") {
		name = path.Base(name)
	}
	file, length, err := source.OpenFile(filepath.Join(filepath.Dir(header.Name()), name))
	if err != nil {
		// The name is left out: it may be the patient's, kept from before the files were renamed.
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("the data file that this header names must lie beside it: %w", err)
	}
	v.closers = append(v.closers, file)
	return io.NewSectionReader(file, 0, length), nil
}

func (v *volume) close() (err error) {
	for _, closer := range v.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}
