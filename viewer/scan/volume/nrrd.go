package volume

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sonolens/viewer/scan/internal/source"
)

var nrrdTypes = func() map[string]voxelType {
	types := map[string]voxelType{}
	for t, names := range map[voxelType]string{
		byteVoxel:     "uchar,unsigned char,uint8,uint8_t",
		{signed, 1}:   "signed char,int8,int8_t",
		{unsigned, 2}: "ushort,unsigned short,unsigned short int,uint16,uint16_t",
		{signed, 2}:   "short,short int,signed short,signed short int,int16,int16_t",
		{unsigned, 4}: "uint,unsigned int,uint32,uint32_t",
		{signed, 4}:   "int,signed int,int32,int32_t",
		{unsigned, 8}: "ulonglong,unsigned long long,unsigned long long int,uint64,uint64_t",
		{signed, 8}:   "longlong,long long,long long int,signed long long,signed long long int,int64,int64_t",
		{floating, 4}: "float",
		{floating, 8}: "double",
	} {
		for name := range strings.SplitSeq(names, ",") {
			types[name] = t
		}
	}
	return types
}()

type nrrdEncoding int

const (
	nrrdRaw nrrdEncoding = iota
	nrrdGzip
	nrrdBzip2
	nrrdText
)

var (
	nrrdEncodings = map[string]nrrdEncoding{
		"raw": nrrdRaw, "gzip": nrrdGzip, "gz": nrrdGzip, "bzip2": nrrdBzip2, "bz2": nrrdBzip2,
		"ascii": nrrdText, "text": nrrdText, "txt": nrrdText,
	}
	nrrdOrders      = map[string]binary.ByteOrder{"little": binary.LittleEndian, "big": binary.BigEndian}
	nrrdMillimetres = map[string]float64{"": 1, "mm": 1, "cm": 10, "m": 1000, "um": 0.001, "µm": 0.001, "microns": 0.001}
	nrrdSeconds     = map[string]float64{"s": 1, "sec": 1, "ms": 0.001, "msec": 0.001}
	nrrdDirection   = regexp.MustCompile(`none|\([^)]*\)`)
)

// MatchesNRRD reports whether a file that starts with head is an NRRD header.
func MatchesNRRD(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(head, []byte(byteOrderMark)), []byte("NRRD000"))
}

// OpenNRRD reads the header of a .nrrd or .nhdr file.
func OpenNRRD(file *os.File, length int64) (*source.Source, error) {
	return open("NRRD", func(v *volume) error {
		h, err := readTextHeader(file, length, ":", func(key string) bool { return key == "" })
		if err != nil {
			return err
		}
		v.voxel = choice(h, "type", nrrdTypes)
		v.readNRRDAxes(h)
		v.readTrackedSequence(h)
		v.readSegments(h)
		encoding := choice(h, "encoding", nrrdEncodings)
		if v.voxel.bytes > 1 && encoding != nrrdText {
			v.order = choice(h, "endian", nrrdOrders)
		}
		v.start = int64(max(h.integer("byte skip", 0), atEnd))
		skipLines := h.integer("line skip", 0)
		if h.err != nil {
			return h.err
		}
		data := h.rest
		if name := h.text("data file"); name != "" {
			if data, err = v.openDataFile(file, name); err != nil {
				return err
			}
		}
		return v.readNRRDData(afterLines(data, skipLines), encoding)
	})
}

func (v *volume) readNRRDData(data *io.SectionReader, encoding nrrdEncoding) error {
	switch encoding {
	case nrrdGzip:
		return v.gunzip(data)
	case nrrdBzip2:
		return v.unpack(bzip2.NewReader(data), nil)
	case nrrdText:
		words := bufio.NewScanner(io.NewSectionReader(data, max(v.start, 0), data.Size()))
		words.Split(bufio.ScanWords)
		if v.start = 0; !v.isColor {
			v.voxel = voxelType{floating, 8}
		}
		return v.unpack(&numberReader{words: words, asBytes: v.isColor}, nil)
	}
	v.data = source.Section(data, 0, data.Size())
	return nil
}

func afterLines(data *io.SectionReader, count int) *io.SectionReader {
	var at int64
	for lines := bufio.NewReader(data); count > 0; at++ {
		if b, err := lines.ReadByte(); err != nil {
			break
		} else if b == '\n' {
			count--
		}
	}
	return io.NewSectionReader(data, at, data.Size()-at)
}

func (v *volume) readNRRDAxes(h *textHeader) {
	v.axes = h.axes("sizes", "dimension")
	// Optional lists may be missing, so each is filled up to one entry an axis.
	perAxis := func(words []string) []string { return append(words, make([]string, len(v.axes))...) }
	kinds, units := perAxis(strings.Fields(strings.ToLower(h.text("kinds")))), perAxis(quoted(h.text("units")))
	directions := perAxis(nrrdDirection.FindAllString(h.text("space directions"), -1))
	steps := append(h.numbers("spacings"), make([]float64, len(v.axes))...)
	for axis := range v.axes {
		if vector, ok := strings.CutPrefix(directions[axis], "("); ok {
			steps[axis], units[axis] = 0, perAxis(quoted(h.text("space units")))[0]
			for _, part := range h.parse("space directions", strings.Split(strings.TrimSuffix(vector, ")"), ",")) {
				steps[axis] = math.Hypot(steps[axis], part)
			}
		}
	}
	if len(v.axes) < 2 {
		return
	}
	isSpace := slices.Contains([]string{"", "domain", "space", "???", "none"}, kinds[0]) && directions[0] != "none"
	isBareRGB := v.axes[0] == 3 && kinds[0] == "" && (steps[0] == 0 || math.IsNaN(steps[0]))
	if len(v.axes) > 2 && (!isSpace || isBareRGB) {
		v.channels, v.axes, steps, units, directions = v.axes[0], v.axes[1:], steps[1:], units[1:], directions[1:]
		v.isColor = v.voxel == byteVoxel && (v.channels == 3 || v.channels == 4) && kinds[0] != "list" && kinds[0] != "time"
	}
	if v.channels == 1 && len(v.axes) > 2 && strings.HasSuffix(kinds[len(v.axes)-1], "-color") {
		v.lastAxisIsColor()
	}
	v.mmX, v.mmY = math.Abs(steps[0])*nrrdMillimetres[units[0]], math.Abs(steps[1])*nrrdMillimetres[units[1]]
	v.placeNRRD(h, directions, steps, units)
	if len(v.axes) == 3 {
		v.rate = source.Rate(steps[2] * nrrdSeconds[units[2]])
		v.isCine = kinds[2] == "time"
	}
}

// numberReader turns numbers in text into little-endian doubles, or single bytes.
type numberReader struct {
	words   *bufio.Scanner
	asBytes bool
	pending bytes.Buffer
}

func (r *numberReader) Read(p []byte) (int, error) {
	for r.pending.Len() < len(p) && r.words.Scan() {
		number, err := strconv.ParseFloat(strings.TrimSuffix(r.words.Text(), ","), 64)
		switch {
		case err != nil:
			return 0, errors.New("a value in the text is not a number")
		case r.asBytes:
			r.pending.WriteByte(byte(number))
		default:
			r.pending.Write(binary.LittleEndian.AppendUint64(r.pending.AvailableBuffer(), math.Float64bits(number)))
		}
	}
	if err := r.words.Err(); err != nil {
		return 0, err
	}
	return r.pending.Read(p)
}
