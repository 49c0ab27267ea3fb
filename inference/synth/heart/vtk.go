package heart

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/spatial/r3"
)

// tagArrays are the names, in lower case and in order of preference, of the cell array that holds the tags.
var tagArrays = []string{"id", "elemtag", "elemtags", "tag", "tags"}

// vtkFile is what a heart needs of a legacy VTK file.
type vtkFile struct {
	points       []r3.Vec
	cells        [][]int32
	kinds        []int32 // VTK's cell types
	tags         []int32
	tagsPriority int
}

// VTK's cell types.
const (
	vtkLine     = 3
	vtkPolyLine = 4
	vtkTriangle = 5
	vtkStrip    = 6
	vtkPolygon  = 7
	vtkQuad     = 9
	vtkTetra    = 10
)

var polyDataKinds = map[string]int32{"VERTICES": vtkLine, "LINES": vtkLine, "POLYGONS": vtkPolygon, "TRIANGLE_STRIPS": vtkStrip}

// vtkReader keeps its first error, after which it reads only zeros.
type vtkReader struct {
	rest    []byte
	binary  bool
	section string
	err     error
}

var errCutShort = errors.New("the file is cut short")

func parseVTK(data []byte) (*vtkFile, error) {
	r := &vtkReader{rest: bytes.TrimPrefix(data, []byte("\ufeff")), section: "header"}
	if !strings.HasPrefix(strings.ToLower(strings.Join(r.header(), " ")), "# vtk datafile") {
		return nil, errors.New("it is not a legacy VTK file")
	}
	r.line() // the title
	r.binary = strings.EqualFold(r.word(r.header(), 0), "binary")
	if kind := strings.ToUpper(r.word(r.header(), 1)); r.err == nil && kind != "POLYDATA" && kind != "UNSTRUCTURED_GRID" {
		return nil, fmt.Errorf("it holds a %.40q, not POLYDATA or an UNSTRUCTURED_GRID", kind)
	}
	file := &vtkFile{tagsPriority: len(tagArrays)}
	tuples, ofCells := 0, false
	for words := r.header(); words != nil && r.err == nil; words = r.header() {
		switch r.section = strings.ToUpper(words[0]); r.section {
		case "POINTS":
			for xyz := range slices.Chunk(readNumbers[float64](r, 3*r.count(words, 1), r.word(words, 2)), 3) {
				file.points = append(file.points, r3.Vec{X: xyz[0], Y: xyz[1], Z: xyz[2]})
			}
		case "CELLS":
			file.cells = r.cells(words)
		case "CELL_TYPES":
			file.kinds = readNumbers[int32](r, r.count(words, 1), "int")
		case "VERTICES", "LINES", "POLYGONS", "TRIANGLE_STRIPS":
			cells := r.cells(words)
			file.cells = append(file.cells, cells...)
			file.kinds = append(file.kinds, slices.Repeat([]int32{polyDataKinds[r.section]}, len(cells))...)
		case "CELL_DATA", "POINT_DATA":
			tuples, ofCells = r.count(words, 1), r.section == "CELL_DATA"
		default:
			r.attribute(words, tuples, func(name string, values []int32) {
				if at := slices.Index(tagArrays, strings.ToLower(name)); ofCells && at >= 0 && at < file.tagsPriority {
					file.tags, file.tagsPriority = values, at
				}
			})
		}
	}
	if r.err != nil {
		return nil, fmt.Errorf("%.40s: %w", r.section, r.err)
	}
	return file, nil
}

// attribute reads a section of data about points or cells, and offers the arrays that may be tags.
func (r *vtkReader) attribute(words []string, tuples int, offer func(name string, values []int32)) {
	colorType := "float"
	if r.binary {
		colorType = "unsigned_char"
	}
	switch r.section {
	case "SCALARS":
		components := 1
		if len(words) > 3 {
			components = r.count(words, 3)
		}
		if r.next("LOOKUP_TABLE") {
			r.header()
		}
		offer(r.word(words, 1), readNumbers[int32](r, tuples*components, r.word(words, 2)))
	case "FIELD":
		for i := r.count(words, 2); i > 0 && r.err == nil; i-- {
			array := r.header()
			offer(r.word(array, 0), readNumbers[int32](r, r.count(array, 1)*r.count(array, 2), r.word(array, 3)))
		}
	case "GLOBAL_IDS", "PEDIGREE_IDS":
		readNumbers[float32](r, tuples, r.word(words, 2))
	case "VECTORS", "NORMALS":
		readNumbers[float32](r, 3*tuples, r.word(words, 2))
	case "TENSORS":
		readNumbers[float32](r, 9*tuples, r.word(words, 2))
	case "TEXTURE_COORDINATES":
		readNumbers[float32](r, r.count(words, 2)*tuples, r.word(words, 3))
	case "COLOR_SCALARS":
		readNumbers[float32](r, r.count(words, 2)*tuples, colorType)
	case "LOOKUP_TABLE":
		readNumbers[float32](r, 4*r.count(words, 2), colorType)
	default:
		r.fail(errors.New("this is not a section of a VTK file; the count of the one before may be wrong"))
	}
}

// cells reads either layout: each cell after its length, or version 5's offsets and connectivity.
func (r *vtkReader) cells(words []string) (cells [][]int32) {
	count, size := r.count(words, 1), r.count(words, 2)
	broken := errors.New("the cells' lengths do not add up")
	if r.next("OFFSETS") {
		offsets := readNumbers[int32](r, count, r.word(r.header(), 1))
		corners := readNumbers[int32](r, size, r.word(r.header(), 1))
		for i := 1; i < len(offsets); i++ {
			if offsets[i-1] < 0 || offsets[i] < offsets[i-1] || int(offsets[i]) > len(corners) {
				r.fail(broken)
				return nil
			}
			cells = append(cells, corners[offsets[i-1]:offsets[i]])
		}
		return cells
	}
	for list := readNumbers[int32](r, size, "int"); len(list) > 0; {
		length := int(list[0])
		if length < 0 || length >= len(list) {
			r.fail(broken)
			return nil
		}
		cells, list = append(cells, list[1:1+length]), list[1+length:]
	}
	if len(cells) != count {
		r.fail(broken)
	}
	return cells
}

func (r *vtkReader) fail(err error) {
	if r.err == nil {
		r.err, r.rest = err, nil
	}
}

func (r *vtkReader) line() string {
	var line []byte
	line, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
	return string(line)
}

// header returns the words of the next line that has any, passing over METADATA blocks; nil at the end.
func (r *vtkReader) header() []string {
	inMetadata := false
	for len(r.rest) > 0 {
		switch words := strings.Fields(r.line()); {
		case len(words) == 0:
			inMetadata = false
		case words[0] == "METADATA":
			inMetadata = true
		case !inMetadata:
			return words
		}
	}
	return nil
}

// next reports whether a keyword follows.
func (r *vtkReader) next(keyword string) bool {
	rest := bytes.TrimLeft(r.rest, " \t\r\n")
	return bytes.EqualFold(rest[:min(len(rest), len(keyword))], []byte(keyword))
}

func (r *vtkReader) word(words []string, i int) string {
	if i >= len(words) {
		r.fail(errCutShort)
		return ""
	}
	return words[i]
}

func (r *vtkReader) count(words []string, i int) int {
	n, err := strconv.ParseUint(r.word(words, i), 10, 31)
	if err != nil {
		r.fail(fmt.Errorf("%.40q is not a count", r.word(words, i)))
		return 0
	}
	return int(n)
}

func (r *vtkReader) token() []byte {
	start := 0
	for start < len(r.rest) && r.rest[start] <= ' ' {
		start++
	}
	end := start
	for end < len(r.rest) && r.rest[end] > ' ' {
		end++
	}
	token := r.rest[start:end]
	r.rest = r.rest[end:]
	return token
}

// vtkSizes are the bytes that a number of each type takes in a binary file.
var vtkSizes = map[string]int{
	"char": 1, "signed_char": 1, "unsigned_char": 1, "short": 2, "unsigned_short": 2,
	"int": 4, "unsigned_int": 4, "vtkidtype": 4, "float": 4, "long": 8, "unsigned_long": 8, "double": 8,
	"vtktypeint8": 1, "vtktypeuint8": 1, "vtktypeint16": 2, "vtktypeuint16": 2,
	"vtktypeint32": 4, "vtktypeuint32": 4, "vtktypeint64": 8, "vtktypeuint64": 8,
}

func readNumbers[T int32 | float32 | float64](r *vtkReader, count int, kind string) []T {
	kind = strings.ToLower(kind)
	size := vtkSizes[kind]
	switch {
	case size == 0:
		r.fail(fmt.Errorf("arrays of type %.40q are not read", kind))
	case count > len(r.rest) || r.binary && count*size > len(r.rest):
		r.fail(errCutShort)
	}
	if r.err != nil {
		return nil
	}
	numbers := make([]T, count)
	for i := range numbers {
		if r.binary {
			numbers[i], r.rest = T(bigEndian(r.rest[:size], kind)), r.rest[size:]
			continue
		}
		token := r.token()
		value, err := strconv.ParseFloat(string(token), 64)
		if len(token) == 0 {
			r.fail(errCutShort)
			return nil
		} else if err != nil {
			r.fail(fmt.Errorf("%.40q is not a number", token))
			return nil
		}
		numbers[i] = T(value)
	}
	return numbers
}

// bigEndian reads integers as unsigned, which tags and indices are.
func bigEndian(b []byte, kind string) float64 {
	switch kind {
	case "float":
		return float64(math.Float32frombits(binary.BigEndian.Uint32(b)))
	case "double":
		return math.Float64frombits(binary.BigEndian.Uint64(b))
	}
	var n uint64
	for _, digit := range b {
		n = n<<8 | uint64(digit)
	}
	return float64(min(n, math.MaxInt32))
}
