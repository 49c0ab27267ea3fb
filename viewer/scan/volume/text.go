package volume

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

const (
	maxHeaderLength = 64 << 20 // tracked sequences list a pose for every frame
	byteOrderMark   = "\ufeff"
)

// textHeader holds the fields of an NRRD or MetaImage header, by their names in lower case without spaces.
type textHeader struct {
	fields     map[string]string
	timestamps []string          // of a tracked sequence's frames
	rest       *io.SectionReader // the file after the header
	err        error             // the first fault met by a getter
}

func fieldKey(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "")) }

// readTextHeader reads lines of name, separator and value, up to the one for which isLast is true.
func readTextHeader(file io.ReaderAt, length int64, separator string, isLast func(key string) bool) (*textHeader, error) {
	h := &textHeader{fields: map[string]string{}}
	lines := bufio.NewReader(io.NewSectionReader(file, 0, min(length, maxHeaderLength)))
	for at := int64(0); ; {
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if at += int64(len(line)); at == maxHeaderLength {
			return nil, fmt.Errorf("the header is past the limit of %d MiB", maxHeaderLength>>20)
		}
		if strings.Contains(strings.TrimSpace(line), "\r") {
			return nil, errors.New("the header's lines must end in LF or CR LF, not in CR alone")
		}
		name, value, _ := strings.Cut(strings.TrimPrefix(line, byteOrderMark), separator)
		key := fieldKey(name)
		value, isFreeForm := strings.CutPrefix(value, "=")
		switch value = strings.TrimSpace(value); {
		case strings.HasPrefix(key, "seq_frame"): // mostly poses
			if strings.HasSuffix(key, "_timestamp") {
				h.timestamps = append(h.timestamps, value)
			}
		case !isFreeForm:
			h.fields[key] = value
		case strings.HasPrefix(key, "segment"), key == "ultrasoundimageorientation":
			h.fields[key] = nrrdUnescapes.Replace(value)
		}
		if errors.Is(err, io.EOF) || isLast(key) {
			h.rest = io.NewSectionReader(file, at, length-at)
			return h, nil
		}
	}
}

func (h *textHeader) text(name string) string { return h.fields[fieldKey(name)] }

func (h *textHeader) fail(name, fault string) {
	if h.err == nil {
		h.err = fmt.Errorf("the header's field %q %s", name, fault)
	}
}

// numbers reads a list, which is empty if the field is missing.
func (h *textHeader) numbers(name string) []float64 {
	return h.parse(name, strings.Fields(h.text(name)))
}

func (h *textHeader) parse(name string, words []string) []float64 {
	numbers := make([]float64, len(words))
	for i, word := range words {
		var err error
		if numbers[i], err = strconv.ParseFloat(strings.TrimSpace(word), 64); err != nil {
			h.fail(name, "must hold numbers, written with a decimal point")
		}
	}
	return numbers
}

func (h *textHeader) integers(name string) []int {
	var integers []int
	for _, number := range h.numbers(name) {
		if number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
			h.fail(name, "must hold whole numbers below 2^31")
		}
		integers = append(integers, int(number))
	}
	return integers
}

func (h *textHeader) integer(name string, otherwise int) int {
	integers := h.integers(name)
	if len(integers) == 0 {
		return otherwise
	}
	if len(integers) > 1 {
		h.fail(name, "must hold one number")
	}
	return integers[0]
}

// axes reads the lengths of the axes, which must be as many as another field says.
func (h *textHeader) axes(name, countName string) []int {
	axes := h.integers(name)
	if len(axes) == 0 {
		h.fail(name, "is missing")
	} else if len(axes) != h.integer(countName, len(axes)) {
		h.fail(name, fmt.Sprintf("does not have as many numbers as %q says", countName))
	}
	return axes
}

// choice looks a field's value up, in any case. A missing field has the value "".
func choice[T any](h *textHeader, name string, options map[string]T) T {
	value := strings.ToLower(h.text(name))
	option, ok := options[value]
	if !ok && value == "" {
		h.fail(name, "is missing")
	} else if !ok {
		h.fail(name, "has a value that is not supported")
	}
	return option
}

// quoted splits a list of words in quotation marks, keeping empty ones.
func quoted(text string) []string {
	var words []string
	for i, part := range strings.Split(text, `"`) {
		if i%2 == 1 {
			words = append(words, strings.TrimSpace(part))
		}
	}
	return words
}
